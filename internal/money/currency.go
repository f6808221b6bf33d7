package money

import (
	"bytes"
	"errors"
	"sync"

	"github.com/bojanz/currency"
	cldr "golang.org/x/text/currency"
)

// ErrCurrency says that text is not a currency code.
var ErrCurrency = errors.New("is not an ISO 4217 currency code")

// Currency is an upper-case ISO 4217 code. The zero value means none.
type Currency [3]byte

// exponents caches the libraries' answers, one more than the exponent so that 0 is unknown.
// A row of every input needs one look-up, and indexing is several times quicker than a map.
var exponents = sync.OnceValue(func() *[26 * 26 * 26]uint8 {
	var table [26 * 26 * 26]uint8
	// Old files still name currencies that ISO has since withdrawn, such as HRK and BGN.
	for units := cldr.Query(cldr.Historical); units.Next(); {
		digits, _ := cldr.Standard.Rounding(units.Unit())
		table[Currency([]byte(units.Unit().String())).slot()] = uint8(digits) + 1
	}
	for _, code := range currency.GetCurrencyCodes() {
		digits, _ := currency.GetDigits(code)
		table[Currency([]byte(code)).slot()] = digits + 1
	}
	return &table
})

func (c Currency) slot() int { return (int(c[0]-'A')*26+int(c[1]-'A'))*26 + int(c[2]-'A') }

// ParseCurrency reads a code in either case.
func ParseCurrency(code string) (Currency, error) {
	var c Currency
	if len(code) != len(c) {
		return c, ErrCurrency
	}
	for i := range c {
		if c[i] = code[i] &^ ('a' - 'A'); c[i] < 'A' || c[i] > 'Z' {
			return Currency{}, ErrCurrency
		}
	}
	if exponents()[c.slot()] == 0 {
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
func (c Currency) Cmp(d Currency) int { return bytes.Compare(c[:], d[:]) }

func (c Currency) String() string {
	if c.IsZero() {
		return ""
	}
	return string(c[:])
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
