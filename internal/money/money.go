package money

import (
	"slices"
	"strings"
)

// Money is an amount in a currency. The zero value means no money at all.
type Money struct {
	Amount   Amount   `json:"amount"`
	Currency Currency `json:"currency"`
}

// In gives a its currency.
func (a Amount) In(c Currency) Money { return Money{a, c} }

// Neg returns -m.
func (m Money) Neg() Money { return m.Amount.Neg().In(m.Currency) }

// Abs returns m without its sign.
func (m Money) Abs() Money { return m.Amount.Abs().In(m.Currency) }

// Decimal writes the amount with the currency's usual decimals, and more where it has them.
func (m Money) Decimal() string { return m.Amount.Text(m.Currency.Exponent()) }

// String writes m for people: 1,250.00 USD.
func (m Money) String() string {
	text := m.Decimal()
	end := strings.IndexByte(text+".", '.')
	for at := end - 3; at > 0 && text[at-1] != '-'; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return strings.TrimSpace(text + " " + m.Currency.String())
}

// Sums keeps one total per currency, in the order of their codes, so that currencies are never added together.
type Sums []Money

// Add returns s with m added. Like append, it may reuse the memory of s.
func (s Sums) Add(m Money) Sums {
	for i := range s {
		if s[i].Currency == m.Currency {
			s[i].Amount = s[i].Amount.Add(m.Amount)
			return s
		}
	}
	s = append(s, m)
	for i := len(s) - 1; i > 0 && s[i].Currency.Cmp(s[i-1].Currency) < 0; i-- {
		s[i], s[i-1] = s[i-1], s[i]
	}
	return s
}

// Of returns the total in one currency.
func (s Sums) Of(c Currency) Amount {
	for _, m := range s {
		if m.Currency == c {
			return m.Amount
		}
	}
	return Amount{}
}

// Has reports whether anything was added in the currency.
func (s Sums) Has(c Currency) bool {
	return slices.ContainsFunc(s, func(m Money) bool { return m.Currency == c })
}

// IsZero reports whether every total is zero.
func (s Sums) IsZero() bool {
	return !slices.ContainsFunc(s, func(m Money) bool { return !m.Amount.IsZero() })
}

// String lists the totals: 3.00 EUR, 50.00 USD.
func (s Sums) String() string {
	parts := make([]string, len(s))
	for i, m := range s {
		parts[i] = m.String()
	}
	return strings.Join(parts, ", ")
}
