package matcher

import (
	"cmp"
	"slices"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/wording"
)

func (j *judge) findDuplicateRefunds() {
	refunds := j.linesOf(record.Refund, nil)
	if len(refunds) == 0 {
		return
	}
	equals := map[money.Money][]*line{}
	for _, l := range refunds {
		equals[l.amount] = append(equals[l.amount], l)
	}
	// twinOf finds an equal refund that is itself no duplicate, and could be for the same charge.
	twinOf := func(l *line, fits func(twin *line) bool) *line {
		for _, twin := range around(equals[l.amount], l.at, lineTime) {
			if twin != l && twin.repeats == nil && l.repeats == nil && !l.assumed && !forDifferentCharges(l, twin) && fits(twin) {
				return twin
			}
		}
		return nil
	}
	for _, l := range slices.Backward(refunds) {
		if twin := twinOf(l, func(twin *line) bool { return twin.booked() && !l.booked() || twin.at <= l.at && shareKey(l, twin) }); twin != nil {
			j.raiseDuplicate(l, twin)
		}
	}
	charged := j.charged()
	var refunded money.Sums
	var last *line
	for _, l := range refunds {
		if l.repeats != nil {
			continue
		}
		if all := charged.Of(l.amount.Currency); all.Sign() > 0 && refunded.Of(l.amount.Currency).Cmp(all) >= 0 && !l.assumed {
			j.raiseDuplicate(l, cmp.Or(twinOf(l, func(twin *line) bool { return twin.at <= l.at }), last))
			continue
		}
		refunded, last = refunded.Add(l.amount), l
	}
	j.findRefundedChargebacks(refunds, refunded, charged)
	for _, l := range slices.Backward(refunds) {
		if twin := twinOf(l, func(twin *line) bool { return j.refundsLookAlike(twin, l) }); twin != nil {
			j.raiseRepeat(l, twin, result.Lookalike, sentence("%s may have been refunded twice: %s and %s are equal and %s apart, as after a double click.",
				j.title(), twin.id, l.named(), wording.Lapse(l.attempt.at.Sub(twin.attempt.at))))
		}
	}
}

// forDifferentCharges reports whether two refunds give back two separate charges, each within its amount.
func forDifferentCharges(a, b *line) bool {
	return a.of != nil && b.of != nil && kinshipOf(a.of, b.of) == unrelated && a.of != b.of
}

func shareKey(a, b *line) bool {
	return a.attempt != nil && b.attempt != nil && a.attempt.key() != "" && a.attempt.key() == b.attempt.key()
}

func (j *judge) refundsLookAlike(first, second *line) bool {
	window := j.settings.LookalikeWindow
	return window > 0 && first.booked() && second.booked() && !second.counted && first.at <= second.at &&
		second.attempt.at.Sub(first.attempt.at).Abs() <= window
}

// charged adds up the charges. One that is still on its way counts, since its refund can overtake it.
func (j *judge) charged() (sums money.Sums) {
	for _, l := range j.linesOf(record.Charge, nil) {
		sums = sums.Add(l.amount)
	}
	for i := range j.attempts {
		if a := &j.attempts[i]; a.kind == record.Charge && a.succeeded() && a.line == nil && a.account != nil && !a.claimsAgain {
			sums = sums.Add(a.Amount)
		}
	}
	return sums
}

// findRefundedChargebacks finds money that went back both as a refund and through a dispute.
func (j *judge) findRefundedChargebacks(refunds []*line, refunded, charged money.Sums) {
	chargebacks := j.linesOf(record.Chargeback, nil)
	for _, m := range refunded {
		excess := m.Amount.Sub(charged.Of(m.Currency))
		var culprits []*item
		for _, l := range chargebacks {
			if l.amount.Currency == m.Currency {
				excess = excess.Add(l.amount.Amount)
				culprits = append(culprits, &l.item)
			}
		}
		if len(culprits) == 0 || excess.Sign() <= 0 || !charged.Has(m.Currency) {
			continue
		}
		var refund *line
		for _, l := range refunds {
			if l.repeats == nil && l.amount.Currency == m.Currency {
				l.counted, refund = true, l
			}
		}
		j.raise(fault{
			rule: result.DuplicateRefund, cause: result.AlsoChargedBack, amount: excess.In(m.Currency),
			summary: sentence("%s was both refunded and charged back, so the customer got %s more than was paid.", j.title(), excess.In(m.Currency).String()),
			action:  sentence("contest chargeback %s with refund %s as proof.", culprits[0].id, refund.named()),
		}, culprits...)
	}
}
