package matcher

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/settings"
	"github.com/paidonce/paidonce/internal/sorting"
)

// step is how a line was paired with its attempt. Earlier steps are surer.
type step uint8

const (
	noStep step = iota
	byOwnID
	byParentID
	byCharge
	byAmount
)

func (s step) String() string {
	return [...]string{"", "its own id", "a parent id", "the ids of its charge", "amount, within the payment"}[s]
}

type pairing struct {
	step    step
	line    *line
	attempt *attempt
	// found numbers the pairings, which are found in a fixed order.
	found int
}

// pair gives each line at most one attempt, and each attempt at most one line.
func (j *judge) pair() {
	if len(j.lines) == 0 || len(j.attempts) == 0 {
		return
	}
	automatic := !slices.ContainsFunc(j.Attempts, func(r record.Attempt) bool { return r.Operation == record.OpCapture })
	consider := func(l *line, a *attempt) {
		fits := a.kind == l.Kind || automatic && l.Kind == record.Charge && a.Operation == record.OpAuthorize && a.succeeded()
		if fits && a.account == l.account && !l.followsOn {
			j.offerPairing(stepBetween(l, a), l, a)
		}
	}
	if len(j.attempts) > smallPayment {
		// The first round takes the nearest in time, and the second what is left, in turn.
		j.considerLikely(consider, func(attempts []*attempt, l *line, _ int) []*attempt {
			return around(attempts, l.at, func(a *attempt) record.Time { return a.at })
		})
		j.takePairings()
		j.considerLikely(consider, func(attempts []*attempt, _ *line, turn int) []*attempt {
			return attempts[min(turn, len(attempts)):min(turn+1, len(attempts))]
		})
	} else {
		for i := range j.Lines {
			for k := range j.attempts {
				consider(&j.lines[i], &j.attempts[k])
			}
		}
	}
	j.takePairings()
	j.pairThroughCharges()
	j.completePlans()
	j.netUncapturedRests()
}

func (j *judge) offerPairing(s step, l *line, a *attempt) {
	if s != noStep {
		j.pairings = append(j.pairings, pairing{s, l, a, len(j.pairings)})
	}
}

// takePairings makes the best pairs first.
func (j *judge) takePairings() {
	if len(j.pairings) > 1 {
		slices.SortFunc(j.pairings, byPreference)
	}
	for _, p := range j.pairings {
		if p.line.attempt == nil && p.attempt.line == nil {
			p.line.attempt = p.attempt
			p.line.step = p.step
			p.attempt.line = p.line
			p.attempt.kind = p.line.Kind
			if p.line.AmountFromGross && p.line.Amount.Currency != p.attempt.Amount.Currency && p.line.stands(p.line.Kind) {
				j.takeAttemptsAmount(p.line)
			}
		}
	}
	j.pairings = j.pairings[:0]
}

// takeAttemptsAmount gives the customer's amount to a line whose file has only the converted one,
// and to its unpaired equals.
func (j *judge) takeAttemptsAmount(l *line) {
	// A reversal is converted at its own day's rate, so a full one can leave a few per cent.
	const drift = 20
	if l.reversal != nil && (l.Kind == record.Refund || l.amount.Amount.Times(drift).Cmp(l.Amount.Amount) < 0) {
		l.amount.Amount = money.Amount{}
		return
	}
	l.amount = l.attempt.Amount
	for i := range min(len(j.Lines), smallPayment) {
		if twin := &j.lines[i]; twin.attempt == nil && twin.AmountFromGross && twin.Kind == l.Kind && twin.Gross == l.Gross && twin.reversal == nil && l.reversal == nil {
			twin.amount = l.amount
		}
	}
}

func stepBetween(l *line, a *attempt) step {
	ref := cmp.Or(a.PSPRef, a.PSPParentRef)
	switch {
	case ref == "" && (l.sameAmount(a) || l.mayGrowTo(a.Amount) || l.AmountFromGross && l.Amount.Currency != a.Amount.Currency):
		return byAmount
	case ref == "":
		return noStep
	case a.PSPRef != "" && a.PSPRef == l.OwnID:
		return byOwnID
	case l.hasParent(ref) || ref == l.OwnID || l.OwnID == "" && l.hasParent(a.PSPParentRef):
		return byParentID
	case l.cannotShow(a) && l.sameAmount(a):
		return byAmount
	}
	return noStep
}

// cannotShow reports whether the attempt knows only a parent id, and the line comes from a report
// that has none, as Stripe's balance history.
func (l *line) cannotShow(a *attempt) bool {
	return l.account != nil && l.account.Format == settings.Stripe && l.ParentIDs == [2]string{} &&
		(strings.HasPrefix(cmp.Or(a.PSPRef, a.PSPParentRef), "pi_") || a.PSPRef == "" && l.Kind == record.Refund)
}

func (l *line) hasParent(id string) bool {
	return id != "" && (id == l.ParentIDs[0] || id == l.ParentIDs[1])
}

// pairingAmount takes a line that was reversed in full at its first amount.
func (l *line) pairingAmount() money.Money {
	if l.stands(l.Kind) {
		return l.amount
	}
	return l.Amount
}

func (l *line) sameAmount(a *attempt) bool { return l.pairingAmount() == a.Amount }

func byPreference(p, q pairing) int {
	return cmp.Or(
		cmp.Compare(p.step, q.step),
		sorting.TrueFirst(p.line.sameAmount(p.attempt), q.line.sameAmount(q.attempt)),
		sorting.TrueFirst(p.attempt.succeeded(), q.attempt.succeeded()),
		sorting.TrueFirst(p.attempt.unresolved(), q.attempt.unresolved()),
		sorting.TrueFirst(p.attempt.kind != record.NoKind, q.attempt.kind != record.NoKind),
		sorting.TrueFirst(p.line.stands(p.line.Kind), q.line.stands(q.line.Kind)),
		cmp.Compare(apart(p.line.at, p.attempt.at), apart(q.line.at, q.attempt.at)),
		cmp.Compare(p.found, q.found),
	)
}
