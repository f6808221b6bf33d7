package matcher

import (
	"cmp"
	"slices"
	"sort"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
)

// nearby bounds a search through the records around one, since trying every pair in a huge
// payment would take for ever.
const nearby = 32

// around returns a short list whole, and of a long one, in order of time, the few nearest to t.
func around[T any](list []T, t record.Time, at func(T) record.Time) []T {
	const few = 2
	if len(list) <= nearby {
		return list
	}
	i := sort.Search(len(list), func(i int) bool { return at(list[i]) >= t })
	return list[max(i-few, 0):min(i+few, len(list))]
}

// considerLikely offers each unpaired line some of the unpaired attempts that share a reference or
// its amount. turn counts the lines that have asked for those attempts before.
func (j *judge) considerLikely(consider func(*line, *attempt), some func(attempts []*attempt, l *line, turn int) []*attempt) {
	type clue struct {
		ref    string
		amount money.Money
		kind   record.Kind
	}
	type queue struct {
		succeeded, others []*attempt
		turn              int
	}
	queues, nameless := map[clue]*queue{}, map[clue]bool{}
	for i := range j.Lines {
		if l := &j.Lines[i]; l.OwnID == "" && l.ParentIDs[0] != "" {
			nameless[clue{ref: l.ParentIDs[0], kind: l.Kind}] = true
		}
	}
	for i := range j.attempts {
		a := &j.attempts[i]
		if a.line != nil {
			continue
		}
		c := clue{ref: cmp.Or(a.PSPRef, a.PSPParentRef), kind: cmp.Or(a.kind, record.Charge)}
		if byParent := (clue{ref: a.PSPParentRef, kind: c.kind}); nameless[byParent] {
			c = byParent
		} else if c.ref == "" {
			c.amount = a.Amount
		}
		q := cmp.Or(queues[c], &queue{})
		queues[c] = q
		if a.succeeded() && a.kind != record.NoKind {
			q.succeeded = append(q.succeeded, a)
		} else {
			q.others = append(q.others, a)
		}
	}
	for i := range j.Lines {
		l := &j.lines[i]
		for _, c := range [...]clue{{ref: l.OwnID}, {ref: l.ParentIDs[0]}, {ref: l.ParentIDs[1]}, {amount: l.pairingAmount()}} {
			c.kind = l.Kind
			if q := queues[c]; q != nil && l.attempt == nil {
				for _, a := range slices.Concat(some(q.succeeded, l, q.turn), some(q.others, l, q.turn)) {
					consider(l, a)
				}
				q.turn++
			}
		}
	}
}
