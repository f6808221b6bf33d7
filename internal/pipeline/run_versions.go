package pipeline

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/store"
	"github.com/zeebo/xxh3"
)

// versions knows the latest stored version of rows of the books whose file or query is read again
// tonight, so that only what differs is stored once more. It keeps hashes, and none of the records.
type versions struct {
	// names gives the sources that have been read again their name.
	names  map[record.SourceID]string
	latest map[rowKey]version
	// clash is set once tonight's reading has a row both as it is stored and otherwise.
	clash   error
	scratch record.Rows
}

// rowKey stands for a row within one file or query.
type rowKey xxh3.Uint128

type version struct {
	content uint64
	at      record.Time
	payment int64
	source  record.SourceID
	// Tonight's reading has the row as it is stored, or has it otherwise.
	same, changed bool
}

// keyOfRow hashes a row's id. A sending has none, so its content serves as one.
func keyOfRow(source string, packed []byte, only *record.Rows) rowKey {
	if len(only.Sendings) > 0 {
		return rowKey(xxh3.Hash128Seed(record.Content(packed), xxh3.HashString(source)))
	}
	return rowKey(xxh3.HashString128Seed(only.ID(), xxh3.HashString(source)))
}

func newVersions(stored []store.Source, tonight []*intake) *versions {
	again := map[string]*record.Source{}
	for _, in := range tonight {
		if in.Source.Input != record.Lines {
			again[in.Source.Name] = &in.Source
		}
	}
	v := &versions{names: map[record.SourceID]string{}, latest: map[rowKey]version{}}
	for _, source := range slices.Backward(stored) {
		now := again[source.Name]
		switch {
		case now == nil || source.Input == record.Lines || source.Withdrawal != "":
		case source.Reading == now.Reading && source.Generation == now.Generation:
			v.names[source.ID] = source.Name
		default:
			// Its rows may stand in front of those of earlier versions.
			delete(again, source.Name)
		}
	}
	return v
}

// note takes in the stored versions among some records.
func (v *versions) note(fragment store.Fragment) {
	if len(v.names) == 0 {
		return
	}
	for packed, only := range fragment.Each {
		head := record.HeadOf(packed)
		name, readAgain := v.names[head.Source]
		if !readAgain {
			continue
		}
		key := keyOfRow(name, packed, only)
		if v.latest[key].source < head.Source {
			v.latest[key] = version{content: contentHash(packed), at: head.At, payment: fragment.Payment, source: head.Source}
		}
	}
}

// differs reports whether a row of tonight's is new or changed, as far as the noted versions tell.
func (v *versions) differs(source string, packed []byte) bool {
	_, differs := v.meet(source, packed)
	return differs
}

func (v *versions) meet(source string, packed []byte) (key rowKey, differs bool) {
	v.scratch.Reset()
	v.scratch.UnpackOne(packed)
	key = keyOfRow(source, packed, &v.scratch)
	known, found := v.latest[key]
	if !found {
		return key, true
	}
	differs = known.content != contentHash(packed)
	known.same, known.changed = known.same || !differs, known.changed || differs
	v.latest[key] = known
	if known.same && known.changed {
		v.clash = cmp.Or(v.clash, fmt.Errorf(
			"%s: two different rows share the id %q. Give each row its own id; in a query, look for a join that multiplies rows.", source, v.scratch.ID()))
	}
	return key, differs
}

// dropUnchanged removes the rows that are stored as they are. Those that changed then count as the latest.
func (v *versions) dropUnchanged(in *intake) error {
	if len(v.latest) == 0 || in.Source.Input == record.Lines {
		return nil
	}
	updates := map[rowKey]version{}
	in.keep(func(packed []byte) bool {
		key, differs := v.meet(in.Source.Name, packed)
		if v.latest[key].changed {
			updates[key] = version{content: contentHash(packed), source: in.Source.ID}
		}
		return differs
	})
	maps.Copy(v.latest, updates)
	return v.clash
}

// unconfirmed lists the payments with a row within some spans that tonight's reading does not have as it is stored.
func (v *versions) unconfirmed(spans []record.Span) (payments []int64) {
	for _, known := range v.latest {
		if !known.same && isWithin(spans, known.at) {
			payments = append(payments, known.payment)
		}
	}
	return payments
}

// unseenEntries returns a fragment's entries within some spans that tonight's reading does not have there at all.
func (v *versions) unseenEntries(fragment store.Fragment, spans []record.Span) (unseen []record.Entry) {
	for packed, only := range fragment.Each {
		head := record.HeadOf(packed)
		known := v.latest[keyOfRow(v.names[head.Source], packed, only)]
		if known.source == head.Source && !known.same && !known.changed && isWithin(spans, head.At) && !only.Entries[0].Vanished {
			unseen = append(unseen, record.Unpack(record.Block{Packed: bytes.Clone(packed)}).Entries[0])
		}
	}
	return unseen
}
