package seal

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"slices"
	"strconv"

	"github.com/paidonce/paidonce/internal/parallel"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// Stream digests what is written to it.
type Stream struct {
	*bufio.Writer
	hash hash.Hash
}

// NewStream returns an empty stream. Writing to it cannot fail.
func NewStream() Stream {
	h := sha256.New()
	return Stream{bufio.NewWriter(h), h}
}

// Values adds each value as its length in bytes, a colon, the bytes and a comma.
func (s Stream) Values(values ...string) {
	for _, value := range values {
		b := append(strconv.AppendInt(s.AvailableBuffer(), int64(len(value)), 10), ':')
		_, _ = s.Write(append(append(b, value...), ','))
	}
}

// Digest covers all that was written so far.
func (s Stream) Digest() Digest {
	_ = s.Flush()
	return Digest(hex.EncodeToString(s.hash.Sum(nil)))
}

// OfWaiting digests the waiting items, of which there can be too many for JSON.
func OfWaiting(waiting []result.Wait) Digest {
	s, number := NewStream(), func(n record.Time) string { return strconv.FormatInt(int64(n), 10) }
	for i := range waiting {
		w := &waiting[i]
		s.Values(w.Account, w.Input.String(), w.ID, w.What, w.Order, w.Amount.Amount.String(), w.Amount.Currency.String(),
			number(w.At), number(w.Due), string(w.Reason), w.Source, strconv.Itoa(int(w.Row)))
	}
	return s.Digest()
}

// fingerprint is the first half of a record's SHA-256.
type fingerprint struct{ high, low uint64 }

// Sorting many small lists, by the fingerprints' first bits, is several times quicker than sorting one.
const prefixBits = 12

// Fingerprints digests records whatever their order: it hashes their fingerprints, sorted.
// The zero value is ready for use.
type Fingerprints struct {
	// lists has one set for each worker.
	lists [][1 << prefixBits][]fingerprint
}

// OfRecords digests records that are all at hand.
func OfRecords(blocks []record.Block) Digest {
	var all Fingerprints
	all.Add(blocks)
	return all.Digest()
}

// Add keeps 16 bytes for each record.
func (f *Fingerprints) Add(blocks []record.Block) {
	if f.lists == nil {
		f.lists = make([][1 << prefixBits][]fingerprint, parallel.Workers())
	}
	parallel.Do(len(blocks), func(worker int) func(int) {
		return func(block int) {
			for packed := range blocks[block].Each {
				sum := sha256.Sum256(packed)
				list := &f.lists[worker][binary.BigEndian.Uint16(sum[:])>>(16-prefixBits)]
				*list = append(*list, fingerprint{binary.BigEndian.Uint64(sum[:]), binary.BigEndian.Uint64(sum[8:])})
			}
		}
	})
}

// Digest covers all that was added.
func (f *Fingerprints) Digest() Digest {
	f.Add(nil)
	all := &f.lists[0]
	parallel.Do(len(all), func(int) func(int) {
		return func(prefix int) {
			for other := 1; other < len(f.lists); other++ {
				all[prefix], f.lists[other][prefix] = append(all[prefix], f.lists[other][prefix]...), nil
			}
			slices.SortFunc(all[prefix], func(a, b fingerprint) int {
				if a.high != b.high {
					return cmp.Compare(a.high, b.high)
				}
				return cmp.Compare(a.low, b.low)
			})
		}
	})
	s := NewStream()
	for _, list := range all {
		for _, one := range list {
			_, _ = s.Write(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(s.AvailableBuffer(), one.high), one.low))
		}
	}
	return s.Digest()
}

// EventColumns are those of a case's event that a seal covers, in order.
var EventColumns = [...]string{
	"sequence", "recorded_at", "id", "event", "person", "os_user", "text", "status", "rule", "cause", "amount", "currency",
	"facts", "number", "revision", "run_id", "as_of", "stamp",
}

// Event is an event in a case's history, as text under EventColumns.
type Event [len(EventColumns)]string

// Value returns the text under a column.
func (e *Event) Value(column string) string { return e[slices.Index(EventColumns[:], column)] }

// OfEvents digests events in their order.
func OfEvents(events []Event) Digest {
	s := NewStream()
	for i := range events {
		s.Values(events[i][:]...)
	}
	return s.Digest()
}
