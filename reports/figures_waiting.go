package reports

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

type waitClass struct {
	Account  string
	Reason   result.Reason
	Currency money.Currency
	// Day is noon of the day they are due, or zero if that is not known. Some days have no midnight.
	Day record.Time
}

// waitTotal adds up waiting items. Money in and money out both count up, so that they do not cancel.
type waitTotal struct {
	waitClass
	result.Sum
}

func waitTotalsOf(r *result.Result) []*waitTotal {
	totals, zone := map[waitClass]*waitTotal{}, zoneOf(r)
	for i := range r.Waiting {
		wait := &r.Waiting[i]
		class := waitClass{Account: wait.Account, Reason: wait.Reason, Currency: wait.Amount.Currency}
		if known(wait.Due) {
			year, month, day := wait.Due.In(zone).Date()
			class.Day = record.TimeOf(time.Date(year, month, day, 12, 0, 0, 0, zone))
		}
		total := totals[class]
		if total == nil {
			total = &waitTotal{waitClass: class}
			totals[class] = total
		}
		total.Sum = total.Add(result.Sum{Rows: 1, Value: wait.Amount.Amount.Abs()})
	}
	return slices.SortedFunc(maps.Values(totals), func(a, b *waitTotal) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Reason, b.Reason), a.Currency.Cmp(b.Currency), cmp.Compare(a.Day, b.Day))
	})
}
