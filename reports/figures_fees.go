package reports

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// feeRate is what one account has cost in one settlement currency.
type feeRate struct {
	account  string
	currency money.Currency
	charges  int
	// other is the fees on anything but charges, and those billed by themselves.
	gross, onCharges, other money.Amount
}

func (f *feeRate) all() money.Amount { return f.onCharges.Add(f.other) }

// share is nil if nothing was charged.
func share(fee, gross money.Amount) *big.Rat {
	if gross.IsZero() {
		return nil
	}
	return fee.Over(gross)
}

func feeRatesOf(r *result.Result) (rates []*feeRate) {
	for _, b := range pointers(r.Batches) {
		i, found := slices.BinarySearchFunc(rates, b, func(f *feeRate, b *result.BatchTally) int {
			return cmp.Or(cmp.Compare(f.account, b.Account), f.currency.Cmp(b.Currency))
		})
		if !found {
			rates = slices.Insert(rates, i, &feeRate{account: b.Account, currency: b.Currency})
		}
		switch f := rates[i]; b.Kind {
		case record.Charge:
			f.charges, f.gross, f.onCharges = f.charges+b.Rows, f.gross.Add(b.Gross), f.onCharges.Add(b.Fee)
		case record.Fee:
			f.other = f.other.Add(b.Fee).Sub(b.Gross)
		default:
			f.other = f.other.Add(b.Fee)
		}
	}
	return slices.DeleteFunc(rates, func(f *feeRate) bool { return f.charges == 0 && f.all().IsZero() })
}
