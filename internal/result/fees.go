package result

import (
	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
)

// FeeGroup is the charges of one account, month and settlement currency that one price applies to.
type FeeGroup struct {
	Account string
	// Month is in the form 2026-09.
	Month    string
	Currency money.Currency
	// Price describes the schedule's entry. It is empty for the charges that none applies to.
	Price   string
	Charges int
	// Gross, Fee and Agreed add up all the charges. Agreed is by the schedule, rounded on each charge.
	Gross, Fee, Agreed money.Amount
	// Overcharged counts those whose fee is too high, and Excess is what to claim back on them.
	Overcharged int
	Excess      money.Amount
}

// Overcharge is one charge whose fee is above the schedule.
type Overcharge struct {
	Account, ID, Method, Price string
	At                         record.Time
	Gross                      money.Money
	Fee, Agreed                money.Amount
	Source                     string
	Row                        uint32
}
