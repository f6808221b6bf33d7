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

// The MessagePack types that have one width. Rows, times and amounts always take these, since
// choosing the shortest form costs more time than it saves memory.
const (
	shortText = 0xa0
	isTrue    = 0xc3
	bytes8    = 0xc4
	uint32Tag = 0xce
	int64Tag  = 0xd3
)

func packInteger(b []byte, n int64) []byte {
	return binary.BigEndian.AppendUint64(append(b, int64Tag), uint64(n))
}

func packHead(b []byte, input Input, o Origin, at Time) []byte {
	if b = append(b, byte(input)); o.Source < 0x80 {
		b = append(b, byte(o.Source))
	} else {
		b = binary.BigEndian.AppendUint32(append(b, uint32Tag), uint32(o.Source))
	}
	return packInteger(binary.BigEndian.AppendUint32(append(b, uint32Tag), o.Row), int64(at))
}

func packTexts(b []byte, texts ...string) []byte {
	for _, text := range texts {
		if len(text) < 32 {
			b = append(append(b, shortText|byte(len(text))), text...)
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
		return packInteger(b, int64(lo))
	}
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(append(b, bytes8, 16), uint64(hi)), lo)
}

func packMoney(b []byte, m money.Money) []byte {
	return binary.BigEndian.AppendUint32(packAmount(b, m.Amount), (shortText|3)<<24|m.Currency.Bits())
}

// Pack appends the record to b.
func (r *Intent) Pack(b []byte) []byte {
	b = packTexts(packHead(b, Intents, r.Origin, r.At), r.ID, r.OrderRef, r.CustomerRef)
	return append(packMoney(b, r.Amount), byte(r.State))
}

func (u *unpacker) intent(r *Intent) {
	r.Origin, r.At = u.head()
	u.texts(&r.ID, &r.OrderRef, &r.CustomerRef)
	u.money(&r.Amount)
	r.State = State(u.byte())
}

// Pack appends the record to b.
func (r *Attempt) Pack(b []byte) []byte {
	b = packTexts(packHead(b, Attempts, r.Origin, r.At),
		r.ID, r.IntentID, r.Account, r.Key, r.PSPRef, r.PSPParentRef, r.MerchantRef, r.Method)
	if b = append(packMoney(b, r.Amount), byte(r.Operation)); !r.Alone {
		return append(b, byte(r.Status))
	}
	return packTexts(append(b, byte(r.Status)|aloneBit, byte(r.State)), r.OrderRef, r.CustomerRef)
}

// aloneBit, in an attempt's status, says that the fields of its intent follow.
const aloneBit = 0x40

func (u *unpacker) attempt(r *Attempt) {
	r.Origin, r.At = u.head()
	u.texts(&r.ID, &r.IntentID, &r.Account, &r.Key, &r.PSPRef, &r.PSPParentRef, &r.MerchantRef, &r.Method)
	u.money(&r.Amount)
	r.Operation, r.Status = Operation(u.byte()), Status(u.byte())
	if r.Alone, r.State, r.OrderRef, r.CustomerRef = r.Status&aloneBit != 0, Unstated, "", ""; r.Alone {
		r.Status, r.State = r.Status&^aloneBit, State(u.byte())
		u.texts(&r.OrderRef, &r.CustomerRef)
	}
}

// Pack appends the record to b.
func (r *Sending) Pack(b []byte) []byte {
	b = packTexts(packHead(b, Sendings, r.Origin, r.At), r.Key, r.AttemptID, r.RequestHash, r.RequestID)
	return append(packInteger(b, int64(r.StoredAt)), byte(r.Result))
}

func (u *unpacker) sending(r *Sending) {
	r.Origin, r.At = u.head()
	u.texts(&r.Key, &r.AttemptID, &r.RequestHash, &r.RequestID)
	r.StoredAt, r.Result = Time(u.integer()), Status(u.byte())
}

// Pack appends the record to b.
func (r *Entry) Pack(b []byte) []byte {
	b = packTexts(packHead(b, Entries, r.Origin, r.At), r.ID, r.JournalID, r.LedgerAccount, r.SourceRef, r.EventID)
	return msgp.AppendBool(packMoney(b, r.Amount), r.Vanished)
}

func (u *unpacker) entry(r *Entry) {
	r.Origin, r.At = u.head()
	u.texts(&r.ID, &r.JournalID, &r.LedgerAccount, &r.SourceRef, &r.EventID)
	u.money(&r.Amount)
	r.Vanished = u.flag()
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
	u.texts(&r.Account, &r.Identity, &r.OwnID, &r.ParentIDs[0], &r.ParentIDs[1], &r.MerchantRefs[0], &r.MerchantRefs[1], &r.Batch, &r.Type)
	u.money(&r.Amount)
	u.money(&r.Gross)
	r.Fee, r.Kind, r.AmountFromGross = u.amount(), Kind(u.byte()), u.flag()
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

func (u *unpacker) byte() byte {
	u.at++
	return u.packed[u.at-1]
}

func (u *unpacker) flag() bool { return u.byte() == isTrue }

func (u *unpacker) integer() int64 {
	u.at += 9
	return int64(binary.BigEndian.Uint64(u.packed[u.at-8:]))
}

func (u *unpacker) origin() (o Origin) {
	if o.Source = SourceID(u.byte()); o.Source == uint32Tag {
		o.Source, u.at = SourceID(binary.BigEndian.Uint32(u.packed[u.at:])), u.at+4
	}
	o.Row, u.at = binary.BigEndian.Uint32(u.packed[u.at+1:]), u.at+5
	return o
}

func (u *unpacker) head() (Origin, Time) { return u.origin(), Time(u.integer()) }

// texts reads strings that follow each other. One loop for them all keeps the position in a register.
func (u *unpacker) texts(into ...*string) {
	rest := u.packed[u.at:]
	for _, text := range into {
		if lead := rest[0]; lead&0xe0 == shortText {
			length := int(lead&0x1f) + 1
			*text, rest = msgp.UnsafeString(rest[1:length]), rest[length:]
			continue
		}
		long, after, err := msgp.ReadStringZC(rest)
		if err != nil {
			panic(ErrDamaged)
		}
		*text, rest = msgp.UnsafeString(long), after
	}
	u.at = len(u.packed) - len(rest)
}

func (u *unpacker) amount() money.Amount {
	if u.packed[u.at] == bytes8 {
		u.at += 18
		return money.FromBits(int64(binary.BigEndian.Uint64(u.packed[u.at-16:])), binary.BigEndian.Uint64(u.packed[u.at-8:]))
	}
	n := u.integer()
	return money.FromBits(n>>63, uint64(n))
}

func (u *unpacker) money(into *money.Money) {
	into.Amount = u.amount()
	into.Currency, u.at = money.CurrencyFromBits(binary.BigEndian.Uint32(u.packed[u.at:])&0xffffff), u.at+4
}

// Content returns one packed record without its input and origin, so that copies compare equal.
func Content(packed []byte) []byte {
	u := unpacker{packed: packed, at: 1}
	u.origin()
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
