package record

import (
	"encoding/binary"
	"errors"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/tinylib/msgp/msgp"
)

// A packed record is a run of MessagePack values: its Input, source, row and time, then its own
// fields in the order below. Millions of them take little memory and hold no pointers.

// ErrDamaged says that bytes are not packed records.
var ErrDamaged = errors.New("packed records are damaged")

func packHead(b []byte, input Input, o Origin, at Time) []byte {
	b = msgp.AppendUint32(append(b, byte(input)), uint32(o.Source))
	return msgp.AppendInt64(msgp.AppendUint32(b, o.Row), int64(at))
}

func packTexts(b []byte, texts ...string) []byte {
	for _, text := range texts {
		if len(text) < 32 {
			b = append(append(b, 0xa0|byte(len(text))), text...)
		} else {
			b = msgp.AppendString(b, text)
		}
	}
	return b
}

// packAmount writes an integer where the amount fits one, and 16 bytes otherwise.
func packAmount(b []byte, a money.Amount) []byte {
	hi, lo := a.Bits()
	if hi == int64(lo)>>63 {
		return msgp.AppendInt64(b, int64(lo))
	}
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(append(b, 0xc4, 16), uint64(hi)), lo)
}

func packMoney(b []byte, m money.Money) []byte {
	return append(packAmount(b, m.Amount), 0xa3, m.Currency[0], m.Currency[1], m.Currency[2])
}

// Pack appends the record to b.
func (r *Intent) Pack(b []byte) []byte {
	b = packTexts(packHead(b, Intents, r.Origin, r.At), r.ID, r.OrderRef, r.CustomerRef)
	return append(packMoney(b, r.Amount), byte(r.State))
}

func (u *unpacker) intent(r *Intent) {
	r.Origin, r.At = u.head()
	r.ID, r.OrderRef, r.CustomerRef = u.text(), u.text(), u.text()
	r.Amount, r.State = u.money(), State(u.byte())
}

// Pack appends the record to b.
func (r *Attempt) Pack(b []byte) []byte {
	b = packTexts(packHead(b, Attempts, r.Origin, r.At),
		r.ID, r.IntentID, r.Account, r.Key, r.PSPRef, r.PSPParentRef, r.MerchantRef, r.Method)
	return append(packMoney(b, r.Amount), byte(r.Operation), byte(r.Status))
}

func (u *unpacker) attempt(r *Attempt) {
	r.Origin, r.At = u.head()
	r.ID, r.IntentID, r.Account, r.Key = u.text(), u.text(), u.text(), u.text()
	r.PSPRef, r.PSPParentRef, r.MerchantRef, r.Method = u.text(), u.text(), u.text(), u.text()
	r.Amount, r.Operation, r.Status = u.money(), Operation(u.byte()), Status(u.byte())
}

// Pack appends the record to b.
func (r *Sending) Pack(b []byte) []byte {
	b = packTexts(packHead(b, Sendings, r.Origin, r.At), r.Key, r.AttemptID, r.RequestHash, r.RequestID)
	return append(msgp.AppendInt64(b, int64(r.StoredAt)), byte(r.Result))
}

func (u *unpacker) sending(r *Sending) {
	r.Origin, r.At = u.head()
	r.Key, r.AttemptID, r.RequestHash, r.RequestID = u.text(), u.text(), u.text(), u.text()
	r.StoredAt, r.Result = Time(u.integer()), Status(u.byte())
}

// Pack appends the record to b.
func (r *Entry) Pack(b []byte) []byte {
	b = packTexts(packHead(b, Entries, r.Origin, r.At), r.ID, r.JournalID, r.LedgerAccount, r.SourceRef, r.EventID)
	return msgp.AppendBool(packMoney(b, r.Amount), r.Vanished)
}

func (u *unpacker) entry(r *Entry) {
	r.Origin, r.At = u.head()
	r.ID, r.JournalID, r.LedgerAccount, r.SourceRef, r.EventID = u.text(), u.text(), u.text(), u.text(), u.text()
	r.Amount, r.Vanished = u.money(), u.flag()
}

// Pack appends the record to b.
func (r *Line) Pack(b []byte) []byte {
	b = packTexts(packHead(b, Lines, r.Origin, r.At), r.Account, r.Identity, r.OwnID,
		r.ParentIDs[0], r.ParentIDs[1], r.MerchantRefs[0], r.MerchantRefs[1], r.Batch, r.Type)
	b = packAmount(packMoney(packMoney(b, r.Amount), r.Gross), r.Fee)
	return msgp.AppendBool(append(b, byte(r.Kind)), r.AmountFromGross)
}

func (u *unpacker) line(r *Line) {
	r.Origin, r.At = u.head()
	r.Account, r.Identity, r.OwnID = u.text(), u.text(), u.text()
	r.ParentIDs, r.MerchantRefs = [2]string{u.text(), u.text()}, [2]string{u.text(), u.text()}
	r.Batch, r.Type = u.text(), u.text()
	r.Amount, r.Gross, r.Fee = u.money(), u.money(), u.amount()
	r.Kind, r.AmountFromGross = Kind(u.byte()), u.flag()
}

// Pack appends all the records to b.
func (r *Rows) Pack(b []byte) []byte {
	for i := range r.Intents {
		b = r.Intents[i].Pack(b)
	}
	for i := range r.Attempts {
		b = r.Attempts[i].Pack(b)
	}
	for i := range r.Sendings {
		b = r.Sendings[i].Pack(b)
	}
	for i := range r.Entries {
		b = r.Entries[i].Pack(b)
	}
	for i := range r.Lines {
		b = r.Lines[i].Pack(b)
	}
	return b
}

// UnpackOne adds the record at the start of packed to r, and returns its input and length.
// The record's strings share the memory of packed, which must not change afterwards.
// It panics on damaged bytes; what comes from storage goes through Check first.
func (r *Rows) UnpackOne(packed []byte) (input Input, length int) {
	u := unpacker{packed: packed}
	switch input = Input(u.byte()); input {
	case Intents:
		u.intent(grow(&r.Intents))
	case Attempts:
		u.attempt(grow(&r.Attempts))
	case Sendings:
		u.sending(grow(&r.Sendings))
	case Entries:
		u.entry(grow(&r.Entries))
	case Lines:
		u.line(grow(&r.Lines))
	default:
		panic(ErrDamaged)
	}
	return input, u.at
}

// grow lengthens a list by one element, which the caller overwrites whole.
func grow[T any](list *[]T) *T {
	n := len(*list)
	if n < cap(*list) {
		*list = (*list)[:n+1]
	} else {
		*list = append(*list, *new(T))
	}
	return &(*list)[n]
}

type unpacker struct {
	packed []byte
	at     int
}

func (u *unpacker) take(n int) []byte {
	u.at += n
	return u.packed[u.at-n : u.at : len(u.packed)]
}

func (u *unpacker) skipTo(rest []byte, err error) {
	if err != nil {
		panic(ErrDamaged)
	}
	u.at = len(u.packed) - len(rest)
}

func (u *unpacker) byte() byte {
	u.at++
	return u.packed[u.at-1]
}

func (u *unpacker) flag() bool { return u.byte() == 0xc3 }

func (u *unpacker) integer() int64 {
	n, rest, err := msgp.ReadInt64Bytes(u.packed[u.at:])
	u.skipTo(rest, err)
	return n
}

func (u *unpacker) head() (Origin, Time) {
	return Origin{SourceID(u.integer()), uint32(u.integer())}, Time(u.integer())
}

func (u *unpacker) text() string {
	if lead := u.packed[u.at]; lead&0xe0 == 0xa0 {
		u.at++
		return msgp.UnsafeString(u.take(int(lead & 0x1f)))
	}
	text, rest, err := msgp.ReadStringZC(u.packed[u.at:])
	u.skipTo(rest, err)
	return msgp.UnsafeString(text)
}

func (u *unpacker) amount() money.Amount {
	if u.packed[u.at] == 0xc4 {
		b := u.take(18)
		return money.FromBits(int64(binary.BigEndian.Uint64(b[2:])), binary.BigEndian.Uint64(b[10:]))
	}
	n := u.integer()
	return money.FromBits(n>>63, uint64(n))
}

func (u *unpacker) money() money.Money {
	return u.amount().In(money.Currency(u.take(4)[1:]))
}

// Content returns one packed record without its input and origin, so that copies compare equal.
func Content(packed []byte) []byte {
	u := unpacker{packed: packed, at: 1}
	u.integer()
	u.integer()
	return packed[u.at:]
}

// Head is what every packed record starts with.
type Head struct {
	Input Input
	Origin
	At Time
}

// HeadOf reads the start of one packed record.
func HeadOf(packed []byte) (h Head) {
	u := unpacker{packed: packed}
	h.Input = Input(u.byte())
	h.Origin, h.At = u.head()
	return h
}
