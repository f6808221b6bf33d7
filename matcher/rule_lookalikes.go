package matcher

import (
	"cmp"
	"slices"
	"time"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/wording"
)

// purchase is a settled charge or payout that is in order within its own payment.
type purchase struct {
	payment  uint32
	customer string
	kind     record.Kind
	amount   money.Money
	// ordered is when its intent was made, and settled when its line was.
	ordered, settled record.Time
	line             lineKey
	id, order        string
	returned         bool
	// underWay is its payment's refunds that no file shows yet.
	underWay money.Amount
}

// twin is the purchase that a line looks like.
type twin struct {
	purchase
	// remedied says that every earlier lookalike has been returned, so that this one should stay.
	remedied bool
}

// isPurchase leaves out a charge that its cancelled order should return anyway: refunding its
// lookalike as well would give back both.
func (l *line) isPurchase() bool {
	return l.booked() && !l.assumed && l.repeats == nil && (l.stands(record.Charge) || l.stands(record.Payout)) &&
		l.attempt.intent != nil && l.attempt.intent.CustomerRef != "" && l.amount == l.attempt.Amount &&
		(l.attempt.intent.State != record.Cancelled || l.lastReturn != nil || l.Kind == record.Payout)
}

func (j *judge) purchases(list []purchase, p uint32) []purchase {
	for i := range j.lines {
		if l := &j.lines[i]; l.isPurchase() && !l.counted {
			in := l.attempt.intent
			list = append(list, purchase{p, in.CustomerRef, l.Kind, l.amount, in.at, l.at, keyOf(l.Line), l.id, j.title(), l.returnedInFull(), j.refundsUnderWay(l.amount.Currency)})
		}
	}
	return list
}

const oneDay = 24 * time.Hour

func dayNumber(t record.Time) int64 { return int64(t) / oneDay.Microseconds() }

// mentionPurchases makes payments meet that one customer made on one day or, near midnight, on
// the next. In place of an account, each mention carries a hash of the amount.
func (j *judge) mentionPurchases(ms *mentions, p uint32) {
	for i := range j.lines {
		if l := &j.lines[i]; l.isPurchase() {
			in := l.attempt.intent
			_, amount := l.amount.Amount.Bits()
			for day := dayNumber(in.at); day <= dayNumber(in.at.Add(j.settings.LookalikeWindow)); day++ {
				ms.addSalted(in.CustomerRef, uint64(day), asOrderRef, uint16(amount*0x9e3779b97f4a7c15>>48), p)
			}
		}
	}
}

// alikeAmong lists the payments that share a customer, a day and probably an amount with another.
func (c *conclusion) alikeAmong(sameDay [][]mention) (payments []uint32) {
	for _, group := range sameDay {
		sortByAccount(group)
		for sameAmount := range runs(group, sameAccount) {
			for _, m := range sameAmount {
				if len(sameAmount) > 1 {
					payments = append(payments, m.row)
				}
			}
		}
	}
	return payments
}

// findLookalikes pairs purchases across payments, for the judge to raise.
func (c *conclusion) findLookalikes(all []purchase) {
	window := c.settings.LookalikeWindow
	if window == 0 {
		return
	}
	alike := func(a, b *purchase) int {
		return cmp.Or(cmp.Compare(a.customer, b.customer), cmp.Compare(a.kind, b.kind), a.amount.Currency.Cmp(b.amount.Currency), a.amount.Amount.Cmp(b.amount.Amount))
	}
	sortBy(all, func(a, b *purchase) int { return cmp.Or(alike(a, b), cmp.Compare(a.ordered, b.ordered)) })
	for chain := range runs(all, func(a, b *purchase) bool { return alike(a, b) == 0 && b.ordered.Sub(a.ordered) <= window }) {
		sortBy(chain, func(a, b *purchase) int { return inTimeOrder(a.settled, b.settled, a.line.identity, b.line.identity) })
		// The one to keep is the earliest that has not been returned.
		keep := chain[0]
		for _, p := range chain[1:] {
			if p.payment != keep.payment {
				c.twins = put(c.twins, p.line, twin{keep, keep.returned})
			}
			if keep.returned {
				keep = p
			}
		}
	}
}

// findPlaceholderCustomers notes customers with more purchases in one day than a person makes,
// and reports whether there were any.
func (c *conclusion) findPlaceholderCustomers(sameDay [][]mention) (found bool) {
	type customerDay struct {
		customer string
		day      int64
	}
	var crowded []uint32
	for _, group := range sameDay {
		for _, m := range group {
			if len(group) > placeholderThreshold {
				crowded = append(crowded, m.row)
			}
		}
	}
	counts := map[customerDay]int{}
	for _, number := range sortedSet(crowded) {
		c.judge.open(c.links, number)
		for _, p := range c.judge.purchases(nil, number) {
			key := customerDay{p.customer, dayNumber(p.ordered)}
			if counts[key]++; counts[key] > placeholderThreshold {
				c.placeholders[Placeholder{customerRefColumn, p.customer}], found = true, true
			}
		}
	}
	return found
}

func (j *judge) raiseLookalikes() {
	for i := range j.Lines {
		l := &j.lines[i]
		t, found := j.twins[keyOf(l.Line)]
		if !found || !l.isPurchase() {
			continue
		}
		l.counted = true
		f := fault{rule: duplicateRules[l.Kind], cause: result.Lookalike, amount: l.kept(), cleared: l.returnedInFull(), action: l.undo(result.Lookalike, t.id)}
		f.summary = sentence("customer %s may have been %s twice: %s and %s are both for %s and were made %s apart.",
			t.customer, doneTwice[l.Kind], t.order, j.title(), l.amount.String(), wording.Lapse(l.attempt.intent.at.Sub(t.ordered)))
		if l.Kind == record.Charge {
			f.charge = l
		}
		if t.remedied && !f.cleared {
			f.cleared, f.action = true, sentence("nothing: its twin %s has been returned.", t.id)
		}
		j.raise(f, &l.item)
	}
}

// addTwins gives a lookalike finding the ids and records of the payments that it looks like. It
// returns all the payments concerned.
func (l *links) addTwins(f *result.Finding, j *judge, p uint32) (concerned []uint32) {
	other, added := judge{horizon: l.horizon}, map[uint32]bool{}
	for i := range j.Lines {
		if t, found := l.twins[keyOf(&j.Lines[i])]; found && !added[t.payment] && duplicateRules[t.kind] == f.Rule {
			added[t.payment], concerned = true, append(concerned, p, t.payment)
			other.open(l, t.payment)
			f.Refs = distinct(slices.Concat(f.Refs, other.refs()))
			f.Evidence = append(other.evidence(func(*item) bool { return false }), f.Evidence...)
		}
	}
	return concerned
}
