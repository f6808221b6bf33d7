// Package money holds exact amounts and the currencies that they are in.
package money

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
)

// Decimals is how many decimal places an Amount keeps. Providers' fees have up to eight.
const Decimals = 8

// maxWholeDigits bounds what Parse accepts, so that ten billion amounts add up without overflow.
const maxWholeDigits = 19

var powersOfTen = [...]uint64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// The reasons for which text is not an amount.
var (
	ErrSyntax     = errors.New("is not a number")
	ErrTooPrecise = errors.New("has more than 8 decimals")
	ErrTooLarge   = errors.New("has more than 19 digits before the decimal point")
)

// Amount is a signed 128-bit count of hundred-millionths of a major unit. Equal amounts are ==.
type Amount struct {
	hi int64
	lo uint64
}

// New returns units / 10^decimals, for decimals from 0 to 8: New(1999, 2) is 19.99.
func New(units int64, decimals int) Amount {
	return Amount{hi: units >> 63, lo: uint64(units)}.Times(int64(powersOfTen[Decimals-decimals]))
}

// FromBits is the inverse of Bits.
func FromBits(hi int64, lo uint64) Amount { return Amount{hi, lo} }

// Bits returns the two's-complement halves of the count of hundred-millionths.
func (a Amount) Bits() (hi int64, lo uint64) { return a.hi, a.lo }

// Parse reads a plain decimal such as -1234.5 or .11. It never rounds.
func Parse(text string) (Amount, error) {
	negative := false
	if text != "" && (text[0] == '-' || text[0] == '+') {
		negative, text = text[0] == '-', text[1:]
	}
	var whole, fraction uint64
	wholeDigits, i := 0, 0
	for ; i < len(text) && text[i]-'0' <= 9; i++ {
		if wholeDigits == maxWholeDigits {
			return Amount{}, ErrTooLarge
		}
		if whole = whole*10 + uint64(text[i]-'0'); whole > 0 {
			wholeDigits++
		}
	}
	digits, places := i, 0
	if i < len(text) && text[i] == '.' {
		for i++; i < len(text) && text[i]-'0' <= 9; i++ {
			digits++
			if places < Decimals {
				fraction = fraction*10 + uint64(text[i]-'0')
				places++
			} else if text[i] != '0' {
				return Amount{}, ErrTooPrecise
			}
		}
	}
	if digits == 0 || i < len(text) {
		return Amount{}, ErrSyntax
	}
	hi, lo := bits.Mul64(whole, powersOfTen[Decimals])
	a := Amount{int64(hi), lo}.Add(Amount{lo: fraction * powersOfTen[Decimals-places]})
	if negative {
		return a.Neg(), nil
	}
	return a, nil
}

// MustParse is Parse for literals.
func MustParse(text string) Amount {
	a, err := Parse(text)
	if err != nil {
		panic("money: " + text + " " + err.Error())
	}
	return a
}

// Add returns a + b.
func (a Amount) Add(b Amount) Amount {
	lo, carry := bits.Add64(a.lo, b.lo, 0)
	return Amount{a.hi + b.hi + int64(carry), lo}
}

// Sub returns a - b.
func (a Amount) Sub(b Amount) Amount {
	lo, borrow := bits.Sub64(a.lo, b.lo, 0)
	return Amount{a.hi - b.hi - int64(borrow), lo}
}

// Neg returns -a.
func (a Amount) Neg() Amount { return Amount{}.Sub(a) }

// Abs returns a without its sign.
func (a Amount) Abs() Amount {
	if a.hi < 0 {
		return a.Neg()
	}
	return a
}

// Times returns a * n.
func (a Amount) Times(n int64) Amount {
	hi, lo := bits.Mul64(a.lo, uint64(n))
	return Amount{int64(hi) + a.hi*n + int64(a.lo)*(n>>63), lo}
}

// Shift returns a / 10^places, for 0 to 8 places, and whether no digit was lost.
func (a Amount) Shift(places int) (shifted Amount, exact bool) {
	quotient, remainder := a.Abs().divide(powersOfTen[places])
	if a.hi < 0 {
		quotient = quotient.Neg()
	}
	return quotient, remainder == 0
}

// divide needs a to be positive or zero.
func (a Amount) divide(by uint64) (quotient Amount, remainder uint64) {
	if a.hi == 0 {
		return Amount{lo: a.lo / by}, a.lo % by
	}
	lo, remainder := bits.Div64(uint64(a.hi)%by, a.lo, by)
	return Amount{int64(uint64(a.hi) / by), lo}, remainder
}

// Cmp returns -1, 0 or 1 as a is less than, equal to or more than b.
func (a Amount) Cmp(b Amount) int {
	if a.hi != b.hi {
		return cmp.Compare(a.hi, b.hi)
	}
	return cmp.Compare(a.lo, b.lo)
}

// Sign returns -1, 0 or 1.
func (a Amount) Sign() int { return a.Cmp(Amount{}) }

// IsZero reports whether a is 0.
func (a Amount) IsZero() bool { return a == Amount{} }

// Min returns the lesser amount.
func Min(a, b Amount) Amount {
	if a.Cmp(b) <= 0 {
		return a
	}
	return b
}

// Over returns the exact ratio a / b. b must not be zero.
func (a Amount) Over(b Amount) *big.Rat { return new(big.Rat).SetFrac(a.big(), b.big()) }

func (a Amount) big() *big.Int {
	n := big.NewInt(a.hi)
	return n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(a.lo))
}

// Text writes a with at least minDecimals places, and more where a has them.
func (a Amount) Text(minDecimals int) string {
	whole, fraction := a.Abs().divide(powersOfTen[Decimals])
	text := strconv.FormatUint(whole.lo, 10)
	if whole.hi != 0 {
		text = whole.big().String()
	}
	places := strconv.FormatUint(powersOfTen[Decimals]+fraction, 10)[1:]
	if keep := max(len(strings.TrimRight(places, "0")), minDecimals); keep > 0 {
		text += "." + places[:keep]
	}
	if a.hi < 0 {
		return "-" + text
	}
	return text
}

func (a Amount) String() string { return a.Text(0) }

// MarshalText writes a plain decimal.
func (a Amount) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads what MarshalText wrote, which for a total can be more than Parse accepts.
func (a *Amount) UnmarshalText(text []byte) (err error) {
	if *a, err = Parse(string(text)); !errors.Is(err, ErrTooLarge) {
		return err
	}
	whole, fraction, _ := strings.Cut(string(text), ".")
	n, ok := new(big.Int).SetString(whole+(fraction + "00000000")[:Decimals], 10)
	if !ok || len(fraction) > Decimals || n.BitLen() > 127 {
		return err
	}
	*a = Amount{new(big.Int).Rsh(n, 64).Int64(), n.And(n, new(big.Int).SetUint64(1<<64-1)).Uint64()}
	return nil
}

// GobEncode lets a result that holds amounts wait in the store.
func (a Amount) GobEncode() ([]byte, error) {
	return binary.AppendUvarint(binary.AppendVarint(nil, a.hi), a.lo), nil
}

// GobDecode is the inverse of GobEncode.
func (a *Amount) GobDecode(data []byte) (err error) {
	r := bytes.NewReader(data)
	if a.hi, err = binary.ReadVarint(r); err == nil {
		a.lo, err = binary.ReadUvarint(r)
	}
	return err
}
