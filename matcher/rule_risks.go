package matcher

import (
	"cmp"
	"slices"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/wording"
)

// risk is a command that the books show to have gone out again.
type risk struct {
	// first and second are the same if one attempt was sent again.
	first, second *attempt
	amount        money.Money
	cause         result.Cause
	at            record.Time
}

// atRisk reports whether the books suggest a duplicate that the files cannot show yet.
func (j *judge) atRisk() (found bool) {
	if len(j.attempts) > 1 || len(j.Sendings) > 1 {
		j.eachRisk(func(risk) { found = true })
	}
	return found
}

func (j *judge) eachRisk(visit func(risk)) {
	var commands [record.Payout + 1]int
	for i := range j.attempts {
		a := &j.attempts[i]
		if a.kind == record.NoKind || a.account == nil || !a.account.Checks(duplicateRules[a.kind]) {
			continue
		}
		if a.succeeded() || a.unanswered() {
			commands[a.kind]++
		}
		if len(a.sendings) > 1 {
			j.findResending(a, visit)
		}
	}
	if commands[record.Charge] > 1 {
		j.findUnconfirmedExcess(record.Charge, j.owed, visit)
	}
	if commands[record.Payout] > 1 {
		j.findUnconfirmedExcess(record.Payout, j.owedInPayouts(), visit)
	}
	if commands[record.Refund] > 1 {
		j.findRetriedRefunds(visit)
	}
}

func noAnswer(s record.Status) bool { return s == record.Timeout || s == record.Unknown }

// unanswered reports whether nobody knows how the attempt ended. Books often call a timeout a failure.
func (a *attempt) unanswered() bool {
	return a.Status == record.Unknown || !a.succeeded() && len(a.sendings) > 0 && noAnswer(a.sendings[len(a.sendings)-1].Result)
}

// mayYetShow reports whether a line for something that was sent then could still come.
func (j *judge) mayYetShow(a *attempt, sent record.Time) bool {
	days := a.account.settlesWithin(a.Method)
	if days < 0 || j.beforeSince(a.account, sent) {
		return false
	}
	return j.doubt(a.account, a.Amount.Currency, record.Span{From: sent, To: j.businessDaysAfter(sent, days)}) != ""
}

func (j *judge) unconfirmed(a *attempt) bool { return a.line == nil && j.mayYetShow(a, a.at) }

// findResending finds an attempt that was sent again, after no answer, in a way that no key protects.
func (j *judge) findResending(a *attempt, visit func(risk)) {
	for k := 1; k < len(a.sendings); k++ {
		before, again := &a.sendings[k-1], &a.sendings[k]
		cause := result.NewKeyOnRetry
		if again.Key == before.Key {
			cause = result.KeyExpired
		}
		unprotected := again.Key != before.Key || again.At.Sub(before.At) > a.account.KeyRetention
		if !unprotected || !noAnswer(before.Result) && before.Result != record.Succeeded || again.Result == record.Failed || !j.mayYetShow(a, again.At) {
			continue
		}
		if !slices.ContainsFunc(j.faults, func(f fault) bool { return f.rule == duplicateRules[a.kind] }) {
			visit(risk{a, a, a.Amount, cause, again.At})
		}
		return
	}
}

// mayHaveMoved reports whether the attempt moved money that no finding covers, or may turn out to have.
func (j *judge) mayHaveMoved(a *attempt, kind record.Kind) bool {
	switch {
	case a.kind != kind || a.account == nil || a.claimsAgain || !a.account.Checks(duplicateRules[kind]):
		return false
	case a.line != nil:
		return a.line.stands(kind) && a.line.repeats == nil
	}
	return (a.succeeded() || a.unanswered()) && j.unconfirmed(a)
}

// sameEffect reports whether the provider takes two attempts for one.
func sameEffect(a, b *attempt) bool {
	return a.account == b.account && a.Amount == b.Amount && (a.PSPRef != "" && a.PSPRef == b.PSPRef ||
		a.key() != "" && a.key() == b.key() && b.at.Sub(a.at) <= a.account.KeyRetention)
}

// findUnconfirmedExcess finds charges, or payouts, that come on top of what is owed. Instalments,
// several captures and split tenders stay within it.
func (j *judge) findUnconfirmedExcess(kind record.Kind, owed money.Sums, visit func(risk)) {
	if len(owed) != 1 {
		return
	}
	debt := owed[0]
	var room [smallPayment]*attempt
	counted := room[:0]
	var sum money.Amount
	var r risk
	for i := range j.attempts {
		a := &j.attempts[i]
		if a.Amount.Currency != debt.Currency || !j.mayHaveMoved(a, kind) ||
			slices.ContainsFunc(counted[max(len(counted)-nearby, 0):], func(earlier *attempt) bool { return sameEffect(earlier, a) }) {
			continue
		}
		if n := len(counted); n > 0 && counted[n-1].line == nil && j.reversedInLedger(counted[n-1], a.at) {
			counted, sum = counted[:n-1], sum.Sub(counted[n-1].Amount.Amount)
		}
		if n := len(counted); n > 0 && sum.Cmp(debt.Amount) >= 0 && (a.line == nil || counted[n-1].line == nil) {
			r.first = counted[n-1]
			r.second = a
			r.amount.Amount = r.amount.Amount.Add(a.Amount.Amount)
		}
		counted = append(counted, a)
		sum = sum.Add(a.Amount.Amount)
	}
	if r.second == nil {
		return
	}
	if kind == record.Charge {
		sum = sum.Sub(j.refundsUnderWay(debt.Currency))
		for _, a := range counted {
			if a.line != nil {
				sum = sum.Sub(a.line.returned)
			}
		}
	}
	r.amount = money.Min(r.amount.Amount, sum.Sub(debt.Amount)).In(debt.Currency)
	if r.amount.Amount.Sign() > 0 {
		r.cause, r.at = causeOfResending(r.first, r.second), r.second.at
		visit(r)
	}
}

// reversedInLedger reports whether a journal took an attempt's money back before a time, as when a payout bounces.
func (j *judge) reversedInLedger(a *attempt, before record.Time) bool {
	back := a.Amount.Amount
	if a.kind == record.Charge {
		back = back.Neg()
	}
	for i := range j.journals[:min(len(j.journals), 2*nearby)] {
		if n := &j.journals[i]; a.at < n.at && n.at <= before && n.effect.Of(a.Amount.Currency) == back {
			return true
		}
	}
	return false
}

// findRetriedRefunds needs an unknown outcome, since equal refunds are often meant.
func (j *judge) findRetriedRefunds(visit func(risk)) {
	for i := range j.attempts {
		first := &j.attempts[i]
		if !first.unanswered() || !j.mayHaveMoved(first, record.Refund) {
			continue
		}
		for k := i + 1; k < min(i+nearby, len(j.attempts)); k++ {
			a := &j.attempts[k]
			if a.Amount == first.Amount && j.mayHaveMoved(a, record.Refund) && !sameEffect(first, a) && (a.line == nil || first.line == nil) {
				visit(risk{first, a, a.Amount, causeOfResending(first, a), a.at})
				break
			}
		}
	}
}

func causeOfResending(first, second *attempt) result.Cause {
	switch {
	case first.IntentID != second.IntentID:
		return result.DoubleSubmit
	case first.account != second.account:
		return result.CrossPSPFailover
	case first.key() == "" || second.key() == "":
		return result.NoKey
	case first.key() != second.key():
		return result.NewKeyOnRetry
	}
	return result.KeyExpired
}

var sentAgain = map[result.Cause]string{
	result.DoubleSubmit: "as a second intent", result.CrossPSPFailover: "to another provider", result.NoKey: "without a key",
	result.NewKeyOnRetry: "under a new key", result.KeyExpired: "under a key that had expired",
}

// risks describes what the payment has at risk.
func (j *judge) risks() (risks []result.Risk) {
	j.eachRisk(func(r risk) {
		a, first := r.second, callsOf(r.first)
		risks = append(risks, result.Risk{
			Rule: duplicateRules[a.kind], Cause: r.cause, Account: a.Account, Amount: r.amount, At: r.at,
			Due: j.businessDaysAfter(r.at, a.account.settlesWithin(a.Method)), Order: j.order(), Customer: j.customer(),
			Attempts: distinct([]string{r.first.id, a.id}),
			Summary: sentence("%s may have been %s twice: the first call%s and was sent again %s later %s.",
				j.title(), doneTwice[a.kind], first.firstOutcome, wording.Lapse(r.at.Sub(first.From)), sentAgain[r.cause]),
		})
	})
	return risks
}

func byRiskTime(a, b result.Risk) int {
	return cmp.Or(cmp.Compare(a.At, b.At), slices.Compare(a.Attempts, b.Attempts))
}
