package matcher

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/parallel"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/settings"
	"github.com/paidonce/paidonce/internal/wording"
)

// FeeClass is charges whose fees are tallied together.
type FeeClass struct {
	Account string `json:"account"`
	// Month is in the form 202609.
	Month    int            `json:"month"`
	Currency money.Currency `json:"currency"`
	// Price is an index into the account's schedule, or unpriced.
	Price int `json:"price"`
	// Source is set only for overcharged lines, whose files are the evidence.
	Source record.SourceID `json:"source,omitempty"`
}

const unpriced = -1

// FeeTally adds up the charges of one class.
type FeeTally struct {
	FeeClass
	Rows   int          `json:"rows"`
	Gross  money.Amount `json:"gross"`
	Fee    money.Amount `json:"fee"`
	Agreed money.Amount `json:"agreed"`
}

func (t *FeeTally) add(o FeeTally, d direction) {
	*t = FeeTally{o.FeeClass, t.Rows + int(d)*o.Rows, t.Gross.Add(d.of(o.Gross)), t.Fee.Add(d.of(o.Fee)), t.Agreed.Add(d.of(o.Agreed))}
}

func byFeeClass(a, b FeeTally) int {
	return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Month, b.Month), a.Currency.Cmp(b.Currency), cmp.Compare(a.Price, b.Price), cmp.Compare(a.Source, b.Source))
}

func (t *tally) countFees(j *judge, d direction) {
	for i := range j.Lines {
		if fee, charged := j.feeOf(&j.lines[i]); charged {
			t.fees.at(uint8(fee.Price), fee.FeeClass).add(fee, d)
		}
	}
}

// feeOf sets a line against its account's schedule, if it is a charge and there is one.
func (j *judge) feeOf(l *line) (fee FeeTally, charged bool) {
	if l.Kind != record.Charge || l.account == nil || len(l.account.Prices) == 0 || j.isOld(&l.item) {
		return fee, false
	}
	year, month, _ := l.at.In(j.settings.Zone).Date()
	fee = FeeTally{Rows: 1, Gross: l.Gross.Amount, Fee: l.Fee}
	fee.FeeClass = FeeClass{Account: l.Account, Month: year*100 + int(month), Currency: l.Gross.Currency, Price: priceFor(l, j.methodOf(l))}
	if fee.Price == unpriced {
		return fee, true
	}
	price, exponent := &l.account.Prices[fee.Price], l.Gross.Currency.Exponent()
	// What Shift drops is less than any fee can show, so the comparison is exact.
	exact, _ := l.Gross.Amount.Times(price.Rate).Shift(settings.RateDecimals)
	exact = exact.Add(price.Fixed)
	allowance := money.New(1, exponent)
	if price.Allowance != nil {
		allowance = *price.Allowance
	}
	fee.Agreed = roundedTo(exact, exponent)
	if l.Fee.Sub(exact).Cmp(allowance) > 0 && l.Fee.Cmp(fee.Agreed) > 0 {
		fee.Source = l.Source
	}
	return fee, true
}

// roundedTo rounds a half up.
func roundedTo(a money.Amount, decimals int) money.Amount {
	units, _ := a.Add(money.New(5, decimals+1)).Shift(money.Decimals - decimals)
	for range money.Decimals - decimals {
		units = units.Times(10)
	}
	return units
}

// methodOf looks at the authorization too, since a capture often does not repeat its method.
func (j *judge) methodOf(l *line) string {
	if l.attempt == nil {
		return ""
	}
	method := l.attempt.Method
	for i := range min(len(j.attempts), nearby) {
		if a := &j.attempts[i]; method == "" && a.Operation == record.OpAuthorize && a.succeeded() && a.account == l.account {
			method = a.Method
		}
	}
	return method
}

// priceFor gives no price to a charge of unknown method if its method could matter.
func priceFor(l *line, method string) int {
	for i := range l.account.Prices {
		switch p := &l.account.Prices[i]; {
		case l.at < p.From || p.Until != 0 && l.at > p.Until:
		case !p.Currency.IsZero() && p.Currency != l.Gross.Currency || p.Converted != (l.Amount.Currency != l.Gross.Currency):
		case p.Method == "" || strings.EqualFold(p.Method, method):
			return i
		case method == "":
			return unpriced
		}
	}
	return unpriced
}

func (c *conclusion) reportOvercharges() {
	for ofMonth := range runs(c.surveyed.Fees, func(a, b *FeeTally) bool {
		return a.Account == b.Account && a.Month == b.Month && a.Currency == b.Currency
	}) {
		first := len(c.fees)
		for ofPrice := range runs(ofMonth, func(a, b *FeeTally) bool { return a.Price == b.Price }) {
			c.fees = append(c.fees, c.feeGroup(ofPrice))
		}
		c.reportMonthsFees(c.fees[first:], ofMonth)
	}
	for _, a := range c.accounts {
		left := 0
		for _, g := range c.fees {
			if g.Account == a.Name && g.Price == "" {
				left += g.Charges
			}
		}
		if left > 0 {
			c.leaveUntied("Fees of "+wording.Plural(left, "charge", "charges")+" (fee_overcharge)", a, "no price under fees fits their currency, method and date")
		}
	}
}

func (c *conclusion) feeGroup(tallies []FeeTally) result.FeeGroup {
	class := tallies[0].FeeClass
	g := result.FeeGroup{Account: class.Account, Month: fmt.Sprintf("%d-%02d", class.Month/100, class.Month%100), Currency: class.Currency}
	if class.Price != unpriced {
		g.Price = c.account(class.Account).Prices[class.Price].Text
	}
	for _, t := range tallies {
		g.Charges += t.Rows
		g.Gross = g.Gross.Add(t.Gross)
		g.Fee = g.Fee.Add(t.Fee)
		g.Agreed = g.Agreed.Add(t.Agreed)
		if t.Source != 0 {
			g.Overcharged, g.Excess = g.Overcharged+t.Rows, g.Excess.Add(t.Fee.Sub(t.Agreed))
		}
	}
	return g
}

// reportMonthsFees raises one finding for an account's month in a currency.
func (c *conclusion) reportMonthsFees(groups []result.FeeGroup, tallies []FeeTally) {
	var all result.FeeGroup
	for _, g := range groups {
		all.Charges += g.Charges
		all.Overcharged += g.Overcharged
		all.Excess = all.Excess.Add(g.Excess)
	}
	if all.Overcharged == 0 {
		return
	}
	a := c.account(groups[0].Account)
	month := groups[0].Month
	claim := all.Excess.In(groups[0].Currency)
	f := &result.Finding{
		Rule: result.FeeOvercharge, Cause: result.AboveSchedule, Amount: claim, Subjects: []string{month}, Refs: []string{month},
		Summary: sentence("in %s, %s kept %s more than its fee schedule allows, on %s of %s.",
			month, a.Name, claim.String(), strconv.Itoa(all.Overcharged), wording.Plural(all.Charges, "charge", "charges")),
		Action: sentence("claim %s from %s; `paidonce fees --month %s` lists the charges. If the price has changed, add the new one under fees.", claim.String(), a.Name, month),
	}
	f.At = record.TimeOf(time.Date(tallies[0].Month/100, time.Month(tallies[0].Month%100), 1, 0, 0, 0, 0, c.settings.Zone))
	for _, t := range tallies {
		if t.Source != 0 {
			e := fileEvidence(c.sources[t.Source], 0, wording.Plural(t.Rows, "charge", "charges")+" above "+a.Prices[t.Price].Text)
			e.Amount = t.Fee.Sub(t.Agreed).In(t.Currency)
			f.Evidence = append(f.Evidence, e)
		}
	}
	slices.SortStableFunc(f.Evidence, func(x, y result.Evidence) int { return cmp.Compare(x.Source, y.Source) })
	c.report(a, month+claim.Currency.String(), f)
}

// Overcharges lists the charges behind the findings of fee_overcharge, in order of time.
func Overcharges(in *Input) ([]result.Overcharge, error) {
	l, err := link(newHorizon(in), in.Blocks)
	if err != nil {
		return nil, err
	}
	found := make([][]result.Overcharge, parallel.Workers())
	l.eachPayment(func(worker int) func(uint32) {
		j := &judge{horizon: l.horizon}
		return func(p uint32) {
			j.open(l, p)
			for i := range j.Lines {
				if r := &j.lines[i]; r.account != nil && r.account.Checks(result.FeeOvercharge) {
					if fee, _ := j.feeOf(r); fee.Source != 0 {
						found[worker] = append(found[worker], result.Overcharge{
							Account: r.Account, ID: r.id, Method: j.methodOf(r), Price: r.account.Prices[fee.Price].Text, At: r.at,
							Gross: r.Gross, Fee: r.Fee, Agreed: fee.Agreed, Source: j.sourceName(r.Source), Row: r.Row,
						})
					}
				}
			}
		}
	})
	all := slices.Concat(found...)
	sortBy(all, func(a, b *result.Overcharge) int {
		return cmp.Or(inTimeOrder(a.At, b.At, a.ID, b.ID), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Row, b.Row))
	})
	return all, nil
}
