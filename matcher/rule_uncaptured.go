package matcher

import (
	"cmp"
	"slices"
	"time"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// expiryWarning is how long before an authorization lapses it becomes a finding.
const expiryWarning = 2 * 24 * time.Hour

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
		j.provisional = true
		if !j.complete {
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
