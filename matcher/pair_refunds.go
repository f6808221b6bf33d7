package matcher

import (
	"cmp"
	"slices"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/settings"
)

// mostCharges bounds the search for a refund's charge in a huge payment.
const mostCharges = 256

// pairThroughCharges pairs the refunds whose line and attempt name one charge by different ids.
// PayPal's refund names the capture, and Adyen's the authorization, while the books may keep the other.
func (j *judge) pairThroughCharges() {
	for i := range j.Lines {
		l := &j.lines[i]
		if l.Kind != record.Refund || l.attempt != nil || l.followsOn || l.ParentIDs[0] == "" {
			continue
		}
		near := around(j.attempts, l.at, func(a attempt) record.Time { return a.at })
		for k := range near {
			if a := &near[k]; a.kind == record.Refund && a.line == nil && a.account == l.account {
				j.offerPairing(j.stepThroughCharge(l, a), l, a)
			}
		}
	}
	j.takePairings()
}

func (j *judge) stepThroughCharge(l *line, a *attempt) step {
	ref := cmp.Or(a.PSPRef, a.PSPParentRef)
	if ref == "" {
		return noStep
	}
	contradicted := false
	for ids := range j.idsOfCharges(l.account) {
		ofLine, ofAttempt := slices.ContainsFunc(ids[:], l.hasParent), slices.Contains(ids[:], ref)
		if ofLine && ofAttempt {
			return byCharge
		}
		own, parent := ids[0], ids[1]
		contradicted = contradicted || ref == own || (ofLine || ofAttempt) && own != "" && parent != ""
	}
	// Where nothing shows which authorization a capture belongs to, PayPal's two ids cannot be compared.
	if !contradicted && a.PSPRef == "" && l.account != nil && l.account.Format == settings.PayPal && l.sameAmount(a) {
		return byAmount
	}
	return noStep
}

// idsOfCharges yields the own id and the parent ids of each charge on an account, as the files and the books have them.
func (j *judge) idsOfCharges(on *account) func(func([3]string) bool) {
	return func(yield func([3]string) bool) {
		for i := range min(len(j.Lines), mostCharges) {
			l := &j.lines[i]
			if l.Kind == record.Charge && l.account == on && !yield([3]string{l.OwnID, l.ParentIDs[0], l.ParentIDs[1]}) {
				return
			}
		}
		for i := range min(len(j.attempts), mostCharges) {
			a := &j.attempts[i]
			if a.Operation.Kind() == record.Charge && a.account == on && !yield([3]string{a.PSPRef, a.PSPParentRef}) {
				return
			}
		}
	}
}
