package matcher

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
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
}

// twin is the purchase that a line looks like.
type twin struct {
	purchase
	// remedied says that every earlier lookalike has been returned, so that this one should stay.
	remedied bool
}

func (l *line) isPurchase() bool {
	return l.booked() && !l.assumed && l.repeats == nil && (l.stands(record.Charge) || l.stands(record.Payout)) &&
		l.attempt.intent != nil && l.attempt.intent.CustomerRef != ""
}

func (j *judge) purchases(list []purchase, p uint32) []purchase {
	for i := range j.lines {
		if l := &j.lines[i]; l.isPurchase() && !l.counted {
			in := l.attempt.intent
			list = append(list, purchase{p, in.CustomerRef, l.Kind, l.amount, in.at, l.at, keyOf(l.Line), l.id, j.title(), l.returnedInFull()})
		}
	}
	return list
}

const oneDay = 24 * time.Hour

func dayNumber(t record.Time) int64 { return int64(t) / oneDay.Microseconds() }

// eachCustomerDay visits the keys by which an intent has neighbours: its customer on its own day
// and, near midnight, on the next. The key lasts only for the visit.
func (h *horizon) eachCustomerDay(r *record.Intent, buffer []byte, visit func(key []byte)) {
	for day := dayNumber(r.At); day <= dayNumber(r.At.Add(h.settings.LookalikeWindow)); day++ {
		visit(binary.BigEndian.AppendUint32(append(buffer[:0], r.CustomerRef...), uint32(day)))
	}
}

// mentionPurchases makes payments meet that one customer made on one day.
func (j *judge) mentionPurchases(ms *mentions, p uint32) {
	var buffer [64]byte
	for i := range j.lines {
		if l := &j.lines[i]; l.isPurchase() {
			j.eachCustomerDay(l.attempt.intent.Intent, buffer[:], func(key []byte) { ms.add(string(key), asOrderRef, 0, p) })
		}
	}
}

// findLookalikes pairs purchases across payments, for the judge to raise.
func (c *conclusion) findLookalikes(all []purchase) {
	c.findPlaceholderCustomers(all)
	window := c.settings.LookalikeWindow
	all = slices.DeleteFunc(all, func(p purchase) bool { return window == 0 || c.isPlaceholder(customerRefColumn, p.customer) })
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

// findPlaceholderCustomers notes customers with more purchases in one day than a person makes.
func (c *conclusion) findPlaceholderCustomers(all []purchase) {
	type customerDay struct {
		customer string
		day      int64
	}
	counts := map[customerDay]int{}
	for i := range all {
		key := customerDay{all[i].customer, dayNumber(all[i].ordered)}
		if counts[key]++; counts[key] > placeholderThreshold {
			c.placeholders[Placeholder{customerRefColumn, key.customer}] = true
		}
	}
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
			t.customer, doneTwice[l.Kind], t.order, j.title(), l.amount.String(), lapse(l.attempt.intent.at.Sub(t.ordered)))
		if t.remedied && !f.cleared {
			f.cleared, f.action = true, sentence("nothing: its twin %s has been returned.", t.id)
		}
		j.raise(f, &l.item)
	}
}

// addTwins gives a lookalike finding the ids and records of the payments that it looks like.
func (c *conclusion) addTwins(f *result.Finding, j, other *judge) {
	added := map[uint32]bool{}
	for i := range j.Lines {
		if t, found := c.twins[keyOf(&j.Lines[i])]; found && !added[t.payment] && duplicateRules[t.kind] == f.Rule {
			added[t.payment] = true
			other.open(c.links, t.payment)
			f.Refs = distinct(slices.Concat(f.Refs, other.refs()))
			f.Evidence = append(other.evidence(func(*item) bool { return false }), f.Evidence...)
		}
	}
}
