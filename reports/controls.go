package reports

import (
	"cmp"
	"maps"
	"math/big"
	"slices"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// controlClass is what the readers count by. Only lines have an account.
type controlClass struct {
	Input    record.Input
	Account  string
	Currency money.Currency
}

// control sets the readers' count of some rows against what the matcher made of them.
type control struct {
	controlClass
	// ofBank says that the lines are a bank's.
	ofBank bool
	Read   result.Sum
	By     [result.Outcomes]result.Sum
}

func (c *control) accountedFor() (total result.Sum) {
	for _, sum := range c.By {
		total = total.Add(sum)
	}
	return total
}

func (c *control) inputName() string {
	if c.ofBank {
		return "Bank statement lines"
	}
	return inputName(c.Input)
}

func (c *control) agrees() bool { return c.Read == c.accountedFor() }

func controlsOf(r *result.Result) []*control {
	controls := map[controlClass]*control{}
	of := func(input record.Input, account string, currency money.Currency) *control {
		if input != record.Lines {
			account = ""
		}
		class := controlClass{input, account, currency}
		if controls[class] == nil {
			controls[class] = &control{controlClass: class}
		}
		return controls[class]
	}
	for i := range r.Sources {
		if source := &r.Sources[i]; source.Usable() {
			for _, total := range source.Read {
				c := of(source.Input, source.Account, total.Value.Currency)
				c.Read = c.Read.Add(result.Sum{Rows: total.Rows, Value: total.Value.Amount})
			}
		}
	}
	for i := range r.Rows {
		tally := &r.Rows[i]
		c := of(tally.Input, tally.Account, tally.Currency)
		c.ofBank = tally.Kind.OfBank()
		for outcome, sum := range tally.By {
			c.By[outcome] = c.By[outcome].Add(sum)
		}
	}
	return slices.SortedFunc(maps.Values(controls), func(a, b *control) int {
		return cmp.Or(cmp.Compare(a.Input, b.Input), cmp.Compare(a.Account, b.Account), a.Currency.Cmp(b.Currency))
	})
}

func allAgree(controls []*control) bool {
	return !slices.ContainsFunc(controls, func(c *control) bool { return !c.agrees() })
}

const controlsDisagree = "Control totals do not agree: the rows read differ from the rows accounted for. Do not rely on this report."

// matching is how much of one side was matched, out of what was judged.
type matching struct{ Matched, Judged result.Sum }

// with adds a class by its absolute value, so that refunds do not cancel charges.
func (m matching) with(tally *result.RowTally) matching {
	matched, atFault := tally.By[result.Matched], tally.By[result.InFinding]
	matched.Value, atFault.Value = matched.Value.Abs(), atFault.Value.Abs()
	return matching{m.Matched.Add(matched), m.Judged.Add(matched).Add(atFault)}
}

// byCount is nil if nothing was judged.
func (m matching) byCount() *big.Rat {
	if m.Judged.Rows == 0 {
		return nil
	}
	return big.NewRat(int64(m.Matched.Rows), int64(m.Judged.Rows))
}

// byValue is nil if no money was judged.
func (m matching) byValue() *big.Rat {
	if m.Judged.Value.IsZero() {
		return nil
	}
	return m.Matched.Value.Over(m.Judged.Value)
}

// matchRate covers the lines and attempts that moved a payment's money in one currency.
type matchRate struct {
	Currency        money.Currency
	Lines, Attempts matching
}

func (m matchRate) judged() int { return m.Lines.Judged.Rows + m.Attempts.Judged.Rows }

// matchRatesOf puts the busiest currency first, and leaves out those in which nothing was judged.
func matchRatesOf(r *result.Result) []matchRate {
	rates := map[money.Currency]matchRate{}
	for i := range r.Rows {
		tally := &r.Rows[i]
		rate := rates[tally.Currency]
		switch {
		case !tally.Kind.OfPayment():
		case tally.Input == record.Lines:
			rate.Lines = rate.Lines.with(tally)
		case tally.Input == record.Attempts:
			rate.Attempts = rate.Attempts.with(tally)
		}
		if rate.Currency = tally.Currency; rate.judged() > 0 {
			rates[tally.Currency] = rate
		}
	}
	return slices.SortedFunc(maps.Values(rates), func(a, b matchRate) int {
		return cmp.Or(b.judged()-a.judged(), a.Currency.Cmp(b.Currency))
	})
}

// totalsByCurrency sorts a copy, since readers list currencies in the order of their rows.
func totalsByCurrency(totals record.Totals) []record.Total {
	return slices.SortedFunc(slices.Values(totals), func(a, b record.Total) int { return a.Value.Currency.Cmp(b.Value.Currency) })
}
