package money

import (
	"cmp"
	"errors"
	"sync"

	"github.com/bojanz/currency"
	cldr "golang.org/x/text/currency"
)

// ErrCurrency says that text is not a currency code.
var ErrCurrency = errors.New("is not an ISO 4217 currency code")

// Currency is an upper-case ISO 4217 code. The zero value means none.
type Currency struct {
	// letters has the first in its highest byte of three. Unlike an array, a number stays in a register.
	letters uint32
}

// CurrencyFromBits is the inverse of Bits.
func CurrencyFromBits(letters uint32) Currency { return Currency{letters} }

// Bits returns the three letters as one big-endian number.
func (c Currency) Bits() uint32 { return c.letters }

func currencyOf(code string) Currency {
	return Currency{uint32(code[0])<<16 | uint32(code[1])<<8 | uint32(code[2])}
}

// exponents caches the libraries' answers, one more than the exponent so that 0 is unknown.
// A row of every input needs one look-up, and indexing is several times quicker than a map.
var exponents = sync.OnceValue(func() *[slots]uint8 {
	var table [slots]uint8
	// Old files still name currencies that ISO has since withdrawn, such as HRK and BGN.
	for units := cldr.Query(cldr.Historical); units.Next(); {
		digits, _ := cldr.Standard.Rounding(units.Unit())
		table[currencyOf(units.Unit().String()).slot()] = uint8(digits) + 1
	}
	for _, code := range currency.GetCurrencyCodes() {
		digits, _ := currency.GetDigits(code)
		table[currencyOf(code).slot()] = digits + 1
	}
	return &table
})

const slots = 1 << 15

// slot is the low five bits of each letter, which tell the capitals apart.
func (c Currency) slot() uint32 { return c.letters>>6&0x7c00 | c.letters>>3&0x3e0 | c.letters&0x1f }

// ParseCurrency reads a code in either case.
func ParseCurrency(code string) (Currency, error) {
	const lowerCase, kindBits, capitals = 0x202020, 0xe0e0e0, 0x404040
	if len(code) != 3 {
		return Currency{}, ErrCurrency
	}
	c := Currency{currencyOf(code).letters &^ lowerCase}
	if c.letters&kindBits != capitals || exponents()[c.slot()] == 0 {
		return Currency{}, ErrCurrency
	}
	return c, nil
}

// MustCurrency is ParseCurrency for literals.
func MustCurrency(code string) Currency {
	c, err := ParseCurrency(code)
	if err != nil {
		panic("money: " + code + " " + err.Error())
	}
	return c
}

// IsZero reports whether c is no currency.
func (c Currency) IsZero() bool { return c == Currency{} }

// Exponent is the number of decimals in the currency's minor unit.
func (c Currency) Exponent() int {
	if c.IsZero() {
		return 0
	}
	return max(int(exponents()[c.slot()])-1, 0)
}

// Cmp orders currencies by code.
func (c Currency) Cmp(d Currency) int { return cmp.Compare(c.letters, d.letters) }

func (c Currency) String() string {
	if c.IsZero() {
		return ""
	}
	return string([]byte{byte(c.letters >> 16), byte(c.letters >> 8), byte(c.letters)})
}

// MarshalText writes the code.
func (c Currency) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads a code, or nothing.
func (c *Currency) UnmarshalText(text []byte) (err error) {
	if *c = (Currency{}); len(text) > 0 {
		*c, err = ParseCurrency(string(text))
	}
	return err
}

// GobEncode lets a result that holds money wait in the store.
func (c Currency) GobEncode() ([]byte, error) { return c.MarshalText() }

// GobDecode is the inverse of GobEncode.
func (c *Currency) GobDecode(text []byte) error { return c.UnmarshalText(text) }
