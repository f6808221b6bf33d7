package matcher

import (
	"cmp"
	"slices"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// returnsWithoutCharge reports whether money went back though nothing shows it coming in, so that
// an authorization must have been captured automatically.
func (j *judge) returnsWithoutCharge() bool {
	return !slices.ContainsFunc(j.attempts, func(a attempt) bool { return a.kind == record.Charge && a.Status != record.Failed }) &&
		!slices.ContainsFunc(j.lines, func(l line) bool { return l.Kind == record.Charge }) &&
		slices.ContainsFunc(j.lines, func(l line) bool { return l.Kind == record.Refund || l.Kind == record.Chargeback })
}

// assumeSettledBeforeSince gives a line to each succeeded attempt from before go-live that has
// none, so that later charges and refunds are judged against it.
func (j *judge) assumeSettledBeforeSince() {
	for i := range j.attempts {
		a := &j.attempts[i]
		if a.line != nil || a.account == nil || !a.succeeded() || a.claimsAgain || !j.isOld(&a.item) {
			continue
		}
		if a.Operation == record.OpAuthorize && i < nearby && j.returnsWithoutCharge() {
			a.kind = record.Charge
		} else if a.kind == record.NoKind {
			continue
		}
		a.outcome = result.BeforeSince
		r := &record.Line{At: a.at, Account: a.Account, OwnID: a.PSPRef, ParentIDs: [2]string{a.PSPParentRef}, Kind: a.kind, Amount: a.Amount}
		j.lines = append(j.lines, line{
			item: item{record.Lines, cmp.Or(a.PSPRef, a.id), a.at, a.account, result.BeforeSince},
			Line: r, amount: a.Amount, attempt: a, assumed: true,
		})
		a.line = &j.lines[len(j.lines)-1]
	}
	if len(j.lines) > len(j.Lines) {
		j.netReversals()
	}
}
