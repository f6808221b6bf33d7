package matcher

import (
	"cmp"
	"slices"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// underWay reports whether the attempt is a refund that may have gone out, though no file shows it.
func (a *attempt) underWay() bool {
	return a.kind == record.Refund && a.Status != record.Failed && a.line == nil && !a.claimsAgain
}

func (a *attempt) names(charge *line) bool {
	ref := cmp.Or(a.PSPParentRef, a.PSPRef)
	return a.account == charge.account && ref != "" && (ref == charge.OwnID || charge.hasParent(ref))
}

func (j *judge) refundsUnderWay(currency money.Currency) (sum money.Amount) {
	for i := range j.attempts {
		if a := &j.attempts[i]; a.underWay() && a.Amount.Currency == currency {
			sum = sum.Add(a.Amount.Amount)
		}
	}
	return sum
}

func refundOf(charge *line) *result.Refund {
	return &result.Refund{
		Account: charge.Account, Charge: charge.id, Parent: charge.ParentIDs[0], Amount: charge.kept(),
		Charged: charge.amount.Amount, Returned: charge.returned, KeyRetention: charge.account.KeyRetention,
	}
}

// netOff takes as much as it can of a refund under way off r, and returns the rest.
func netOff(r *result.Refund, underWay money.Money) money.Money {
	if underWay.Currency != r.Amount.Currency {
		return underWay
	}
	share := money.Min(underWay.Amount, r.Amount.Amount)
	r.Amount.Amount = r.Amount.Amount.Sub(share)
	r.UnderWay = r.UnderWay.Add(share)
	return underWay.Amount.Sub(share).In(underWay.Currency)
}

// planRefunds works out what is left to refund on each duplicate charge. A refund under way counts
// even if it names the twin, since refunding the duplicate as well would give back both.
func (j *judge) planRefunds() {
	var planned []*fault
	for i := range j.faults {
		if f := &j.faults[i]; f.charge != nil && !f.cleared {
			f.refund = refundOf(f.charge)
			planned = append(planned, f)
			if twin := f.charge.repeats; twin != nil && twin.lastReturn != nil {
				f.refund.TwinReturned = true
				f.refund.Note = sentence("%s of its twin %s has been returned. Check first that this was for something else.", twin.returned.In(twin.amount.Currency).String(), twin.id)
			}
			netOff(f.refund, j.twins[keyOf(f.charge.Line)].underWay.In(f.amount.Currency))
		}
	}
	var rest money.Sums
	for i := range j.attempts {
		if a := &j.attempts[i]; len(planned) > 0 && a.underWay() {
			left := a.Amount
			if k := slices.IndexFunc(planned, func(f *fault) bool { return a.names(f.charge) }); k >= 0 {
				left = netOff(planned[k].refund, left)
			}
			rest = rest.Add(left)
		}
	}
	for _, f := range planned {
		for i := range rest {
			rest[i] = netOff(f.refund, rest[i])
		}
		f.action = f.refund.Action(f.cause.Certainty(f.rule))
	}
}

// keptCharges describes the charges that are no duplicates, in case a stored case named one of them first.
func (j *judge) keptCharges() (twins []result.Refund) {
	for _, l := range j.linesOf(record.Charge, nil) {
		if l.repeats != nil || l.returnedInFull() || len(twins) == nearby {
			continue
		}
		twin := refundOf(l)
		for i := range j.attempts {
			if a := &j.attempts[i]; a.underWay() && a.names(l) {
				netOff(twin, a.Amount)
			}
		}
		twins = append(twins, *twin)
	}
	return twins
}
