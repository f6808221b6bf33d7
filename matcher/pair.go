package matcher

import (
	"cmp"
	"slices"
	"sort"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// step is how a line was paired with its attempt. Earlier steps are surer.
type step uint8

const (
	noStep step = iota
	byOwnID
	byParentID
	byAmount
)

func (s step) String() string {
	return [...]string{"", "its own id", "a parent id", "amount, within the payment"}[s]
}

type pairing struct {
	step    step
	line    *line
	attempt *attempt
}

// pair gives each line at most one attempt, and each attempt at most one line.
func (j *judge) pair() {
	if len(j.lines) == 0 || len(j.attempts) == 0 {
		return
	}
	automatic := !slices.ContainsFunc(j.Attempts, func(r record.Attempt) bool { return r.Operation == record.OpCapture })
	j.pairings = j.pairings[:0]
	consider := func(l *line, a *attempt) {
		fits := a.kind == l.Kind || automatic && l.Kind == record.Charge && a.Operation == record.OpAuthorize && a.succeeded()
		if !fits || a.account != l.account {
			return
		}
		if s := stepBetween(l, a); s != noStep {
			j.pairings = append(j.pairings, pairing{s, l, a})
		}
	}
	if len(j.attempts) > smallPayment {
		j.considerLikely(consider)
	} else {
		for i := range j.Lines {
			for k := range j.attempts {
				consider(&j.lines[i], &j.attempts[k])
			}
		}
	}
	slices.SortStableFunc(j.pairings, byPreference)
	for _, p := range j.pairings {
		if p.line.attempt == nil && p.attempt.line == nil {
			p.line.attempt, p.line.step, p.attempt.line, p.attempt.kind = p.attempt, p.step, p.line, p.line.Kind
			if p.line.AmountFromGross && p.line.amount.Currency != p.attempt.Amount.Currency && p.line.stands(p.line.Kind) {
				p.line.amount = p.attempt.Amount
			}
		}
	}
	j.netUncapturedRests()
}

func stepBetween(l *line, a *attempt) step {
	ref := cmp.Or(a.PSPRef, a.PSPParentRef)
	switch {
	case ref == "" && (l.sameAmount(a) || l.AmountFromGross && l.Amount.Currency != a.Amount.Currency):
		return byAmount
	case ref == "":
		return noStep
	case a.PSPRef != "" && a.PSPRef == l.OwnID:
		return byOwnID
	case l.hasParent(ref) || ref == l.OwnID:
		return byParentID
	}
	return noStep
}

func (l *line) hasParent(id string) bool {
	return id != "" && (id == l.ParentIDs[0] || id == l.ParentIDs[1])
}

// sameAmount takes a line that was reversed in full at its first amount.
func (l *line) sameAmount(a *attempt) bool {
	return l.amount == a.Amount || !l.stands(l.Kind) && l.Amount == a.Amount
}

func byPreference(p, q pairing) int {
	return cmp.Or(
		cmp.Compare(p.step, q.step),
		trueFirst(p.line.sameAmount(p.attempt), q.line.sameAmount(q.attempt)),
		trueFirst(p.attempt.succeeded(), q.attempt.succeeded()),
		trueFirst(p.attempt.unresolved(), q.attempt.unresolved()),
		trueFirst(p.attempt.kind != record.NoKind, q.attempt.kind != record.NoKind),
		trueFirst(p.line.stands(p.line.Kind), q.line.stands(q.line.Kind)),
		cmp.Compare(apart(p.line.at, p.attempt.at), apart(q.line.at, q.attempt.at)),
	)
}

// nearby is how many records on either side of a time are tried in a huge payment, where trying
// every pair would take for ever.
const nearby = 32

// around returns the part of a list, in order of time, that lies nearest to t.
func around[T any](list []T, t record.Time, at func(T) record.Time) []T {
	i := sort.Search(len(list), func(i int) bool { return at(list[i]) >= t })
	return list[max(i-nearby, 0):min(i+nearby, len(list))]
}

// considerLikely offers each line only the attempts that share a reference or its amount.
func (j *judge) considerLikely(consider func(*line, *attempt)) {
	type clue struct {
		ref       string
		operation record.Operation
		succeeded bool
	}
	having := map[clue][]*attempt{}
	for i := range j.attempts {
		a := &j.attempts[i]
		c := clue{cmp.Or(a.PSPRef, a.PSPParentRef, "\x00"+a.Amount.String()), a.Operation, a.succeeded()}
		having[c] = append(having[c], a)
	}
	for i := range j.Lines {
		l := &j.lines[i]
		for _, ref := range distinct([]string{l.OwnID, l.ParentIDs[0], l.ParentIDs[1], "\x00" + l.amount.String(), "\x00" + l.Amount.String()}) {
			for operation := record.OpAuthorize; operation <= record.OpPayout; operation++ {
				for _, succeeded := range [...]bool{true, false} {
					for _, a := range around(having[clue{ref, operation, succeeded}], l.at, func(a *attempt) record.Time { return a.at }) {
						consider(l, a)
					}
				}
			}
		}
	}
}

// assumeSettledBeforeSince gives a line to each succeeded attempt from before go-live that has
// none, so that later charges and refunds are judged against it.
func (j *judge) assumeSettledBeforeSince() {
	for i := range j.attempts {
		a := &j.attempts[i]
		if a.line != nil || a.account == nil || a.kind == record.NoKind || !a.succeeded() || a.claimsAgain || !j.isOld(&a.item) {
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
