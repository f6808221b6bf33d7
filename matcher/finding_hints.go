package matcher

import (
	"cmp"
	"slices"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/wording"
)

// nearMatches offers, for a line that nothing links to, an attempt that lacks a line of its amount.
type nearMatches map[nearKey][]nearAttempt

type nearKey struct {
	account string
	kind    record.Kind
	amount  money.Money
}

type nearAttempt struct {
	at        record.Time
	id, order string
}

func (n *nearMatches) add(key nearKey, a nearAttempt) { *n = put(*n, key, append((*n)[key], a)) }

func (n *nearMatches) merge(other nearMatches) {
	for key, attempts := range other {
		*n = put(*n, key, append((*n)[key], attempts...))
	}
}

// note remembers the payment's attempts whose lines are overdue.
func (n *nearMatches) note(j *judge) {
	for i := range j.attempts {
		if a := &j.attempts[i]; a.line == nil && a.outcome == result.InFinding {
			n.add(nearKey{a.Account, a.kind, a.Amount}, nearAttempt{a.at, a.id, j.order()})
		}
	}
}

func (n *nearMatches) hint(c *conclusion) {
	orphans := map[nearKey][]*result.Finding{}
	for kind, rule := range orphanRules {
		for _, f := range c.findings {
			if key := (nearKey{f.Account, kind, f.Amount}); f.Rule == rule && f.Cause == result.NoRecord && f.Status == result.Open {
				orphans[key] = append(orphans[key], f)
			}
		}
	}
	for i := range c.waits {
		var operation record.Operation
		if w := &c.waits[i]; len(orphans) > 0 && w.Input == record.Attempts && w.Reason != result.NotPostedYet && operation.UnmarshalText([]byte(w.What)) == nil {
			if key := (nearKey{w.Account, operation.Kind(), w.Amount}); orphans[key] != nil {
				n.add(key, nearAttempt{w.At, w.ID, w.Order})
			}
		}
	}
	for key, findings := range orphans {
		attempts := (*n)[key]
		sortBy(attempts, func(a, b *nearAttempt) int { return inTimeOrder(a.at, b.at, a.id, b.id) })
		for _, f := range findings {
			if len(attempts) == 0 {
				break
			}
			a := slices.MinFunc(around(attempts, f.At, func(a nearAttempt) record.Time { return a.at }), func(a, b nearAttempt) int {
				return cmp.Compare(apart(a.at, f.At), apart(b.at, f.At))
			})
			if distance := a.at.Sub(f.At).Abs(); distance <= oneDay {
				f.Hint = sentence("attempt %s for %s has the same amount, was made %s apart and has no line. No id ties them.", a.id, a.order, wording.Lapse(distance))
			}
		}
	}
}
