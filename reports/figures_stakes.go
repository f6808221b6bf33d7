package reports

import (
	"cmp"
	"maps"
	"slices"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/result"
)

// stake adds up open findings in one currency.
type stake struct {
	Count                int
	Confirmed, Suspected money.Amount
}

func (s stake) add(o stake) stake {
	return stake{s.Count + o.Count, s.Confirmed.Add(o.Confirmed), s.Suspected.Add(o.Suspected)}
}

// currencyStakes is what is at stake in one currency. Findings without an amount have no currency.
type currencyStakes struct {
	Currency money.Currency
	ByFamily map[result.Family]stake
	All      stake
}

// stakesOf adds up the open findings. The currency with most of them is first, and no currency last.
func stakesOf(r *result.Result) []*currencyStakes {
	byCurrency := map[money.Currency]*currencyStakes{}
	for _, f := range withStatus(r.Findings, result.Open) {
		one := stake{Count: 1, Confirmed: f.Amount.Amount}
		if f.Certainty == result.Suspected {
			one = stake{Count: 1, Suspected: f.Amount.Amount}
		}
		in := byCurrency[f.Amount.Currency]
		if in == nil {
			in = &currencyStakes{Currency: f.Amount.Currency, ByFamily: map[result.Family]stake{}}
			byCurrency[in.Currency] = in
		}
		family := f.Rule.Family()
		in.ByFamily[family], in.All = in.ByFamily[family].add(one), in.All.add(one)
	}
	rank := func(s *currencyStakes) int {
		if s.Currency.IsZero() {
			return 0
		}
		return s.All.Count
	}
	return slices.SortedFunc(maps.Values(byCurrency), func(a, b *currencyStakes) int {
		return cmp.Or(rank(b)-rank(a), a.Currency.Cmp(b.Currency))
	})
}
