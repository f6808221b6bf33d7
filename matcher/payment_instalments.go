package matcher

import (
	"slices"
	"strings"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/settings"
	"github.com/paidonce/paidonce/internal/wording"
)

// The customer of an instalment plan is charged once, and the provider passes the money on in
// monthly lines that share their ids. The first of those lines stands for the whole charge or refund.

const (
	// instalmentSuffix ends the type of such a line, as in Adyen's SettledInstallment.
	instalmentSuffix = "Installment"
	// instalmentPace is the longest time from one instalment to the next.
	instalmentPace = 31 * oneDay
	// longestPlan is the most instalments that a plan has. A smaller share of an attempt is a wrong amount.
	longestPlan = 99
)

// plan is what a line knows of the instalments that it is part of.
type plan struct {
	// outstanding is what the first line's attempt still awaits, and instalments how many have come.
	outstanding money.Amount
	instalments int32
	// followsOn marks each line after the first. No rule looks at it.
	followsOn bool
}

func (l *line) isInstalment() bool {
	start := len(l.Type) - len(instalmentSuffix)
	return start >= 0 && strings.EqualFold(l.Type[start:], instalmentSuffix) &&
		l.OwnID != "" && (l.Kind == record.Charge || l.Kind == record.Refund)
}

// gatherInstalments adds each instalment to the first of its plan.
func (j *judge) gatherInstalments() {
	j.ranked = j.ranked[:0]
	for i := range j.Lines {
		l := &j.lines[i]
		if !l.isInstalment() {
			continue
		}
		recent := j.ranked[max(len(j.ranked)-nearby, 0):]
		if k := slices.IndexFunc(recent, l.continues); k >= 0 {
			first := recent[k]
			first.amount.Amount = first.amount.Amount.Add(l.amount.Amount)
			first.instalments++
			l.of, l.followsOn = first, true
		} else {
			l.instalments = 1
			j.ranked = append(j.ranked, l)
		}
	}
}

func (l *line) continues(first *line) bool {
	return l.Kind == first.Kind && l.amount.Currency == first.amount.Currency && kinshipOf(l, first) == sameOwnID
}

// mayGrowTo reports whether further instalments could bring the line to an amount.
func (l *line) mayGrowTo(whole money.Money) bool {
	return l.instalments > 0 && l.stands(l.Kind) && l.amount.Currency == whole.Currency &&
		l.amount.Amount.Cmp(whole.Amount) < 0 && l.Amount.Amount.Times(longestPlan).Cmp(whole.Amount) >= 0
}

// completePlans gives an unfinished plan its attempt's amount, which is what the customer has paid or got back.
func (j *judge) completePlans() {
	for i := range j.Lines {
		if l := &j.lines[i]; l.attempt != nil && l.mayGrowTo(l.attempt.Amount) {
			l.outstanding = l.attempt.Amount.Amount.Sub(l.amount.Amount)
			l.amount = l.attempt.Amount
		}
	}
}

// judgeOutstanding lets the rest of a plan wait until its next instalment is overdue. That is counted
// from the attempt, since a report may date every instalment by the sale.
func (j *judge) judgeOutstanding(a *attempt) {
	l, days := a.line, a.account.settlesWithin(a.Method)
	if days == settings.Never || j.isOld(&a.item) {
		return // earlier instalments may be in files that were never given
	}
	next := a.at
	for range l.instalments + 1 {
		next = next.Add(instalmentPace)
	}
	due, rest := j.businessDaysAfter(next, days), l.outstanding.In(a.Amount.Currency)
	if reason := j.doubt(a.account, rest.Currency, record.Span{From: a.at, To: due}); reason != "" {
		j.wait(&a.item, a.Operation.String(), rest, a.Origin, reason, due)
		return
	}
	j.raise(fault{
		rule: missingRules[a.kind], cause: result.NotSettled, amount: rest, due: due,
		summary: sentence("%s %s for %s is settled in instalments, and after %s the other %s is not in %s's files, %s.",
			a.kind.String(), l.named(), j.title(), wording.Plural(int(l.instalments), "instalment", "instalments"), rest.String(), a.Account, j.coverageWords(due)),
		action: sentence("ask %s for the open instalments of %s. Do not send it again.", a.Account, a.named()),
	}, &a.item)
}

// sharePlansOutcomes gives each instalment the outcome of the first.
func (j *judge) sharePlansOutcomes() {
	for i := range j.lines {
		if l := &j.lines[i]; l.followsOn {
			l.outcome = l.of.outcome
		}
	}
}
