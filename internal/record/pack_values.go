package record

import (
	"encoding/binary"
	"math"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/tinylib/msgp/msgp"
)

// The MessagePack types in use. A number has one short form and one long one, since choosing among
// more costs more time than it saves memory.
const (
	shortText = 0xa0
	isTrue    = 0xc3
	bytes8    = 0xc4
	uint32Tag = 0xce
	int32Tag  = 0xd2
	int64Tag  = 0xd3
	text8     = 0xd9
)

// The short forms count in these: an int32 amount is hundredths, and a uint32 time is seconds.
const (
	hundredth = 1_000_000
	second    = 1_000_000
)

func packUint32(b []byte, tag byte, n uint32) []byte {
	return append(b, tag, byte(n>>24), byte(n>>16), byte(n>>8), byte(n))
}

func packInt64(b []byte, n int64) []byte {
	return binary.BigEndian.AppendUint64(append(b, int64Tag), uint64(n))
}

func packTime(b []byte, t Time) []byte {
	if seconds := uint64(t) / second; seconds <= math.MaxUint32 && Time(seconds*second) == t {
		return packUint32(b, uint32Tag, uint32(seconds))
	}
	return packInt64(b, int64(t))
}

func packHead(b []byte, input Input, o Origin, at Time) []byte {
	b = append(b, byte(input))
	if o.Source < 0x80 {
		b = append(b, byte(o.Source))
	} else {
		b = packUint32(b, uint32Tag, uint32(o.Source))
	}
	return packTime(packUint32(b, uint32Tag, o.Row), at)
}

func packTexts(b []byte, texts ...string) []byte {
	for _, text := range texts {
		switch {
		case text == "":
			b = append(b, shortText)
		case len(text) < 32:
			b = append(append(b, shortText|byte(len(text))), text...)
		default:
			b = msgp.AppendString(b, text)
		}
	}
	return b
}

// packAmount writes 16 bytes where the amount fits no integer.
func packAmount(b []byte, a money.Amount) []byte {
	hi, lo := a.Bits()
	if hi != int64(lo)>>63 {
		return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(append(b, bytes8, 16), uint64(hi)), lo)
	}
	if hundredths := int32(int64(lo) / hundredth); int64(hundredths)*hundredth == int64(lo) {
		return packUint32(b, int32Tag, uint32(hundredths))
	}
	return packInt64(b, int64(lo))
}

func packMoney(b []byte, m money.Money) []byte {
	return binary.BigEndian.AppendUint32(packAmount(b, m.Amount), (shortText|3)<<24|m.Currency.Bits())
}

// unpacker reads values in turn. It panics past the end of the bytes.
type unpacker struct {
	packed []byte
	at     int
}

func (u *unpacker) byte() byte {
	u.at++
	return u.packed[u.at-1]
}

func (u *unpacker) flag() bool { return u.byte() == isTrue }

func (u *unpacker) uint32() uint32 {
	u.at += 4
	return binary.BigEndian.Uint32(u.packed[u.at-4:])
}

func (u *unpacker) uint64() uint64 {
	u.at += 8
	return binary.BigEndian.Uint64(u.packed[u.at-8:])
}

func (u *unpacker) time() Time {
	if u.byte() == uint32Tag {
		return Time(u.uint32()) * second
	}
	return Time(u.uint64())
}

func (u *unpacker) origin() Origin {
	source := SourceID(u.byte())
	if source == uint32Tag {
		source = SourceID(u.uint32())
	}
	u.at++
	return Origin{source, u.uint32()}
}

// texts reads strings that follow each other. One loop for them all keeps the position in a register.
func (u *unpacker) texts(into ...*string) {
	all, at := msgp.UnsafeString(u.packed), u.at
	for _, text := range into {
		start := at + 1
		switch lead := all[at]; {
		case lead&0xe0 == shortText:
			at = start + int(lead&0x1f)
		case lead == text8:
			at = start + 1 + int(all[start])
			start++
		default:
			start, at = longText(u.packed, at)
		}
		*text = all[start:at]
	}
	u.at = at
}

func longText(packed []byte, at int) (start, end int) {
	text, after, err := msgp.ReadStringZC(packed[at:])
	if err != nil {
		panic(ErrDamaged)
	}
	end = len(packed) - len(after)
	return end - len(text), end
}

func (u *unpacker) amount() money.Amount {
	var n int64
	switch u.byte() {
	case int32Tag:
		n = int64(int32(u.uint32())) * hundredth
	case bytes8:
		u.at++
		return money.FromBits(int64(u.uint64()), u.uint64())
	default:
		n = int64(u.uint64())
	}
	return money.FromBits(n>>63, uint64(n))
}

func (u *unpacker) money() money.Money {
	return u.amount().In(money.CurrencyFromBits(u.uint32() & 0xffffff))
}
