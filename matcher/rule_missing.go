package matcher

import (
	"slices"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/settings"
)

var missingRules = map[record.Kind]result.Rule{
	record.Charge: result.MissingCapture, record.Refund: result.MissingRefund, record.Payout: result.MissingPayout,
}

func (j *judge) findMissing() {
	var resent resends
	collecting := false
	for i := range j.attempts {
		a := &j.attempts[i]
		if a.account != nil && a.kind != record.NoKind && a.Status != record.Failed && !a.claimsAgain {
			switch {
			case a.line == nil:
				j.judgeUnsettled(a, &resent)
			case a.succeeded() && !a.line.stands(a.kind):
				j.raiseReversed(a, &resent)
			case a.succeeded() && !a.line.outstanding.IsZero():
				j.judgeOutstanding(a)
			}
		}
		// An attempt that is overdue without an outcome counts as failed.
		if a.Status == record.Failed || a.unresolved() && a.outcome == result.Matched && (a.line == nil || !a.line.stands(a.kind)) {
			if a.intent != nil && !j.mayYetAuthorize(a) {
				a.intent.failures++
			}
		} else if a.kind == record.Charge {
			collecting = true
		}
	}
	if !collecting && !slices.ContainsFunc(j.lines, func(l line) bool { return l.stands(record.Charge) }) {
		j.findUncaptured()
	}
}

// mayYetAuthorize reports whether an authorization without an outcome is not yet overdue.
func (j *judge) mayYetAuthorize(a *attempt) bool {
	may := a.Operation == record.OpAuthorize && a.unresolved() &&
		j.doubt(a.account, a.Amount.Currency, record.Span{From: a.at, To: j.due(a)}) != ""
	j.provisional = j.provisional || may
	return may
}

// due is when the attempt's line should be in the files, or Never.
func (j *judge) due(a *attempt) record.Time {
	days := a.account.settlesWithin(a.Method)
	if days == settings.Never {
		return record.Never
	}
	return j.businessDaysAfter(a.at, days)
}

func (j *judge) judgeUnsettled(a *attempt, resent *resends) {
	if a.kind == record.Charge && j.raiseBadNews(a, resent) {
		return
	}
	due := j.due(a)
	reason := j.doubt(a.account, a.Amount.Currency, record.Span{From: a.at, To: due})
	f := fault{rule: missingRules[a.kind], amount: a.Amount, due: due}
	switch {
	case due == record.Never:
		a.setAside(result.OutOfScope)
	case j.isOld(&a.item):
		a.setAside(result.BeforeSince)
	case reason == result.InTransit && a.unresolved():
		j.wait(&a.item, a.Operation.String(), a.Amount, a.Origin, result.NoOutcomeYet, due)
	case reason != "":
		j.wait(&a.item, a.Operation.String(), a.Amount, a.Origin, reason, due)
	case a.succeeded():
		f.cause = result.NotSettled
		f.summary = sentence("the books say that a %s of %s for %s succeeded on %s, but it is not in %s's files, %s.",
			a.Operation.String(), a.Amount.String(), j.title(), j.day(a.at), a.Account, j.coverageWords(due))
		f.action = sentence("look up %s at %s. If it went through, ask why it did not settle; if not, %s.", a.named(), a.Account, j.remedy(a))
		j.raise(f, &a.item)
	case a.kind != record.Charge:
		f.cause = result.OutcomeUnknown
		f.summary = sentence("a %s of %s for %s got no final answer on %s and is not in %s's files, so it may never have been sent.",
			a.kind.String(), a.Amount.String(), j.title(), j.day(a.at), a.Account)
		f.action = sentence("look up %s at %s. Only if it did not go through, %s.", a.named(), a.Account, j.remedy(a))
		j.raise(resent.clear(j, f, a, a.at), &a.item)
	}
}

var sendAgain = map[record.Kind]string{
	record.Charge: "collect the money again", record.Refund: "send the refund again", record.Payout: "send the payout again",
}

// remedy says what to do about money that did not move, without moving it twice.
func (j *judge) remedy(a *attempt) string {
	var kept money.Sums
	for i := range min(len(j.lines), nearby) {
		if l := &j.lines[i]; l.stands(record.Charge) {
			kept = kept.Add(l.kept())
		}
	}
	if a.kind == record.Charge && kept != nil && covers(kept, j.owed) {
		return "collect nothing, since other charges cover what is owed"
	}
	for i := len(j.attempts) - 1; i >= max(len(j.attempts)-nearby, 0) && j.attempts[i].at > a.at; i-- {
		later := &j.attempts[i]
		if later.kind == a.kind && later.Amount == a.Amount && later.Status != record.Failed && (later.line == nil || later.line.stands(a.kind)) {
			return sendAgain[a.kind] + " unless attempt " + later.id + " has already done so"
		}
	}
	return sendAgain[a.kind]
}

func (j *judge) coverageWords(due record.Time) string {
	if j.complete {
		return "which are said to be complete"
	}
	return "which reach past the due date of " + j.day(due)
}

func (j *judge) raiseReversed(a *attempt, resent *resends) {
	reversal := a.line.reversal
	if j.isOld(&reversal.item) {
		return
	}
	f := fault{
		rule: missingRules[a.kind], cause: result.Reversed, amount: a.Amount,
		summary: sentence("%s %s (%s) for %s was reversed by %s on %s, but the books still count it.",
			a.kind.String(), a.line.id, a.Amount.String(), j.title(), a.Account, j.day(reversal.at)),
		action: sentence("mark attempt %s as failed, reverse its journal if that is not done yet, and %s.", a.id, j.remedy(a)),
	}
	j.raise(resent.clear(j, f, a, a.line.at), &a.item, &reversal.item)
}

// resends holds the latest standing line of each kind and amount.
type resends map[resend]*line

type resend struct {
	kind   record.Kind
	amount money.Money
}

// clear clears a fault if its money was sent again after a time. One line that finally went
// through answers for every failed try before it.
func (r *resends) clear(j *judge, f fault, a *attempt, after record.Time) fault {
	if *r == nil {
		*r = resends{}
		for i := range j.Lines {
			if l := &j.lines[i]; l.stands(l.Kind) {
				(*r)[resend{l.Kind, l.amount}] = l
			}
		}
	}
	// Some files give only the minute, which can date a quick retry's line before the first try.
	if l := (*r)[resend{a.kind, a.Amount}]; l != nil && (l.at >= after || l.attempt != nil && l.attempt.at > max(a.at, after)) {
		f.cleared, f.action = true, sentence("nothing: the money was sent again as %s.", l.id)
	}
	return f
}
