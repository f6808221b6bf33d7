package matcher

import (
	"time"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
)

// resubmitWindow is how long after an intent an equal one under its order is the same debt.
// It is just short of weekly instalments.
const resubmitWindow = 6 * 24 * time.Hour

// owe works out what the payment should collect.
func (j *judge) owe() {
	j.owed = j.owed[:0]
	for i := range j.attempts {
		a := &j.attempts[i]
		if a.intent != nil {
			a.intent.count(a)
		}
		if a.kind != record.Charge || !a.succeeded() {
			continue
		}
		if len(j.intents) == 0 && a.account != nil {
			j.owed = j.owed.Add(a.Amount)
		} else if len(j.intents) > 0 && a.account == nil {
			j.owed = j.owed.Add(a.Amount.Neg())
		}
	}
	j.owed = j.addDebts(j.owed, func(in *intent) bool {
		onlyRefunds := in.attempts > 0 && in.refunds == in.attempts && len(j.intents) > 1
		return !in.onlyPayouts() && !onlyRefunds
	})
}

func (in *intent) count(a *attempt) {
	in.attempts++
	switch a.Operation {
	case record.OpPayout:
		in.payouts++
	case record.OpRefund:
		in.refunds++
	}
	if a.kind != record.NoKind && a.kind != record.Refund && (a.succeeded() || a.line != nil) {
		in.collected = true
	}
}

func (in *intent) onlyPayouts() bool { return in.attempts > 0 && in.payouts == in.attempts }

// resubmits reports whether two intents are one debt.
func (in *intent) resubmits(other *intent) bool {
	return in.OrderRef != "" && in.OrderRef == other.OrderRef && in.Amount == other.Amount && in.at.Sub(other.at).Abs() <= resubmitWindow
}

// addDebts adds up some of the intents, counting a resubmitted one once.
func (j *judge) addDebts(sums money.Sums, among func(*intent) bool) money.Sums {
	type debt struct {
		order  string
		amount money.Money
	}
	var counted map[debt]record.Time
	for i := range j.intents {
		in := &j.intents[i]
		if !among(in) || in.State == record.Cancelled && !in.collected {
			continue
		}
		if d := (debt{in.OrderRef, in.Amount}); len(j.intents) > 1 && d.order != "" {
			if at, ok := counted[d]; ok && in.at.Sub(at) <= resubmitWindow {
				continue
			}
			counted = put(counted, d, in.at)
		}
		in.counted = true
		sums = sums.Add(in.Amount)
	}
	return sums
}

// owedInPayouts is what the payment should pay out.
func (j *judge) owedInPayouts() money.Sums {
	owed := j.addDebts(nil, (*intent).onlyPayouts)
	if owed != nil {
		return owed
	}
	// A declined attempt that moved nothing is no debt: its retry may be for another amount.
	counted := map[money.Money]bool{}
	for i := range j.attempts {
		a := &j.attempts[i]
		if a.kind == record.Payout && a.account != nil && !counted[a.Amount] && (a.Status != record.Failed || a.line != nil) {
			counted[a.Amount] = true
			owed = owed.Add(a.Amount)
		}
	}
	return owed
}

// covers reports whether some sums reach what is owed in every currency.
func covers(sums, owed money.Sums) bool {
	for _, m := range owed {
		if sums.Of(m.Currency).Cmp(m.Amount) < 0 {
			return false
		}
	}
	return true
}

// towards is what a line pays of a debt. A line in another currency pays what its attempt asked.
func (l *line) towards(owed money.Sums) money.Money {
	if l.attempt != nil && !owed.Has(l.amount.Currency) {
		return l.attempt.Amount
	}
	return l.amount
}
