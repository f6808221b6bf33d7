package matcher

import (
	"cmp"
	"slices"
	"time"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/settings"
)

// expiryWarning is how long before an authorization lapses it becomes a finding.
const expiryWarning = 2 * 24 * time.Hour

var missingRules = map[record.Kind]result.Rule{
	record.Charge: result.MissingCapture, record.Refund: result.MissingRefund, record.Payout: result.MissingPayout,
}

func (j *judge) findMissing() {
	var resent resends
	collecting := false
	for i := range j.attempts {
		a := &j.attempts[i]
		if a.account != nil && a.kind != record.NoKind && a.Status != record.Failed && !a.claimsAgain {
			if a.line == nil {
				j.judgeUnsettled(a, &resent)
			} else if a.succeeded() && !a.line.stands(a.kind) {
				j.raiseReversed(a, &resent)
			} else if a.succeeded() && !a.line.outstanding.IsZero() {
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

// findUncaptured looks at a payment that has collected nothing and is not about to.
func (j *judge) findUncaptured() {
	j.markVoided()
	type hold struct{ authorization, failedCapture, lastTry *attempt }
	holds := map[string]hold{}
	for i := range j.attempts {
		a := &j.attempts[i]
		h := holds[a.IntentID]
		switch {
		case a.account == nil:
			continue
		case a.isOpenAuthorization():
			h.authorization, h.failedCapture = a, nil
		case a.Operation == record.OpCapture:
			h.failedCapture = a
		}
		if a.kind == record.Charge || a.Operation == record.OpAuthorize {
			h.lastTry = a
		}
		holds[a.IntentID] = h
	}
	for i := range j.attempts {
		a := &j.attempts[i]
		in, h := a.intent, holds[a.IntentID]
		switch {
		case in == nil || in.State == record.Cancelled:
		// A resubmitted intent is the same debt, which one finding covers.
		case !in.counted && slices.ContainsFunc(j.faults[:min(len(j.faults), nearby)], func(f fault) bool { return f.rule == result.MissingCapture }):
		case a == h.authorization:
			j.judgeAuthorization(a, h.failedCapture)
		case a == h.lastTry && in.State == record.Paid && in.failures == in.attempts && !j.isOld(&a.item):
			j.judgeMarkedPaid(in)
		}
	}
}

func (a *attempt) isOpenAuthorization() bool {
	return a.Operation == record.OpAuthorize && a.succeeded() && !a.voided && a.line == nil
}

// markVoided gives each succeeded void the authorization that it names, or else its intent's latest.
func (j *judge) markVoided() {
	for i := range j.attempts {
		void := &j.attempts[i]
		if void.Operation != record.OpVoid || !void.succeeded() {
			continue
		}
		var chosen *attempt
		for k := max(i-nearby, 0); k < min(i+nearby, len(j.attempts)); k++ {
			a := &j.attempts[k]
			if a.Operation != record.OpAuthorize || !a.succeeded() || a.Account != void.Account {
				continue
			}
			if a.PSPRef != "" && (a.PSPRef == void.PSPRef || a.PSPRef == void.PSPParentRef) {
				chosen = a
				break
			}
			if a.IntentID == void.IntentID && a.at <= void.at {
				chosen = a
			}
		}
		if chosen != nil {
			chosen.voided = true
		}
	}
}

func (j *judge) judgeAuthorization(a, failedCapture *attempt) {
	if failedCapture == nil && j.raiseBadNews(a, new(resends)) {
		return
	}
	lapses := a.at.Add(a.account.AuthorizationValid)
	f := fault{rule: result.MissingCapture, amount: a.Amount}
	held := "the authorization of " + a.Amount.String() + " for " + j.title()
	switch reason := j.mayHaveCaptured(a); {
	case j.isOld(&cmp.Or(failedCapture, a).item):
		a.setAside(result.BeforeSince)
		return
	case failedCapture != nil && !j.young(failedCapture.at, j.settings.Grace):
		f.cause = result.CaptureFailed
		f.summary = sentence("%s was never collected: its capture on %s did not succeed.", held, j.day(failedCapture.at))
	case failedCapture == nil && j.due(a) == record.Never:
		a.setAside(result.OutOfScope)
		return
	case failedCapture == nil && reason != "":
		j.wait(&a.item, a.Operation.String(), a.Amount, a.Origin, reason, j.due(a))
		return
	case lapses < j.asOf:
		f.cause = result.NeverCaptured
		f.summary = sentence("%s was never captured, and lapsed on %s.", held, j.day(lapses))
	case lapses <= j.asOf.Add(expiryWarning):
		f.cause, f.deadline = result.Expiring, lapses
		f.summary = sentence("%s has not been captured, and lapses on %s.", held, j.moment(lapses))
	default:
		if j.provisional = true; !j.complete {
			j.wait(&a.item, a.Operation.String(), a.Amount, a.Origin, result.NotCapturedYet, lapses)
		}
		return
	}
	f.action = sentence("if the order was fulfilled, ask the customer to pay again, since %s has lapsed. If not, cancel the order.", a.named())
	if lapses >= j.asOf {
		f.action = sentence("capture %s before %s, or void it.", a.named(), j.moment(lapses))
	}
	j.raise(f, &a.item)
}

// mayHaveCaptured says why the files could be hiding an automatic capture of the authorization, if they could.
func (j *judge) mayHaveCaptured(a *attempt) result.Reason {
	switch {
	case j.complete:
		return ""
	case a.account.reach < a.at:
		return result.NotCapturedYet
	}
	return a.account.flaw(a.Amount.Currency, record.Span{From: a.at, To: j.due(a)})
}

func (j *judge) judgeMarkedPaid(in *intent) {
	if j.young(in.at, j.settings.Grace) {
		j.wait(&in.item, "intent", in.Amount, in.Origin, result.NotRecordedYet, in.at.Add(j.settings.Grace))
		return
	}
	j.raise(fault{
		rule: result.MissingCapture, cause: result.MarkedPaid, amount: in.Amount,
		summary: sentence("%s is marked as paid, but none of its attempts succeeded and nothing settled.", j.title()),
		action:  sentence("collect %s for intent %s, or mark it as unpaid and stop its fulfilment.", in.Amount.String(), in.id),
	}, &in.item)
}
