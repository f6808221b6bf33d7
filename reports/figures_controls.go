package reports

import (
	"cmp"
	"maps"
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

// totalsByCurrency sorts a copy, since readers list currencies in the order of their rows.
func totalsByCurrency(totals record.Totals) []record.Total {
	return slices.SortedFunc(slices.Values(totals), func(a, b record.Total) int { return a.Value.Currency.Cmp(b.Value.Currency) })
}
