package reports

import (
	"slices"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/result"
)

// postedTotal is one currency of a day or batch.
type postedTotal struct {
	*result.LedgerTotal
	expected, posted money.Money
}

func postedTotalsOf(r *result.Result) (rows []postedTotal) {
	for _, t := range pointers(r.LedgerTotals) {
		currencies := slices.Clone(t.Expected)
		for _, m := range t.Posted {
			currencies = currencies.Add(m)
		}
		for _, m := range currencies {
			rows = append(rows, postedTotal{t, t.Expected.Of(m.Currency).In(m.Currency), t.Posted.Of(m.Currency).In(m.Currency)})
		}
	}
	return rows
}
