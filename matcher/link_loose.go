package matcher

import (
	"cmp"
	"slices"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/sorting"
)

// Sets of roles.
const (
	lineSeekers roles = 1<<asFirstLineRef | 1<<asSecondLineRef
	seekers           = lineSeekers | 1<<asSourceRef
	// merchantIDs is what a line's merchant reference may name.
	merchantIDs roles = 1<<asAttemptID | 1<<asIntentID | 1<<asAttemptsIntent | 1<<asOrderRef | 1<<asMerchantRef | 1<<asKey
	// paymentIDs is what a journal's source_ref may name.
	paymentIDs = merchantIDs | 1<<asPSPRef | 1<<asPSPParentRef | 1<<asLineID | 1<<asLineIdentity
)

// glimpse is what linking needs to know of any row.
type glimpse struct {
	record.Head
	id      string
	amount  money.Money
	content []byte
}

type edge struct {
	from mention
	to   uint32
}

// joinLoose links lines that no attempt claimed, by their merchant reference, and then journals.
// Each step finds all its links before it makes any, so that their order does not matter.
// journals holds the groups with a source_ref that is left over.
func (l *links) joinLoose(journals [][]mention, all groups) {
	// A parent comes before its child, so one pass up the rows and one down reach every tree.
	for row := len(l.flags) - 1; row >= 0; row-- {
		if l.flags[row]&(isAttempt|hasAttempt) != 0 {
			l.flags[l.parent[row]] |= hasAttempt
		}
	}
	for row, parent := range l.parent {
		l.flags[row] |= l.flags[parent] & hasAttempt
	}
	unclaimed := func(m mention) bool { return lineSeekers.has(m.role) && l.flags[m.row]&hasAttempt == 0 }
	var edges []edge
	for _, group := range all.sift(func(group []mention) bool { return slices.ContainsFunc(group, unclaimed) }) {
		edges = l.seek(edges, group, unclaimed, merchantIDs)
	}
	for _, e := range edges {
		if e.from.role == asFirstLineRef {
			l.flags[e.from.row] |= hasFirstRef
		}
	}
	for _, e := range edges {
		if e.from.role == asFirstLineRef || l.flags[e.from.row]&hasFirstRef == 0 {
			l.parent.join(e.from.row, e.to)
		}
	}

	edges = edges[:0]
	var strays [][]mention
	for _, group := range journals {
		found := len(edges)
		edges = l.seek(edges, group, isSourceRef, paymentIDs)
		if len(edges) == found && slices.ContainsFunc(group, isSourceRef) {
			strays = append(strays, group)
		}
	}
	for _, e := range edges {
		l.parent.join(e.from.row, e.to)
	}
	// Journals that name each other, or the same unknown thing, belong together: one may reverse another.
	for _, group := range strays {
		l.parent.joinAll(joins{}.among(group, asSourceRef.bit()|asJournalID.bit()))
	}
}

func isSourceRef(m mention) bool { return m.role == asSourceRef }

// seek adds an edge from each seeker in the group to the payment that offers the id.
func (l *links) seek(edges []edge, group []mention, seeks func(mention) bool, offers roles) []edge {
	if !slices.ContainsFunc(group, seeks) {
		return edges
	}
	var first mention
	offered, ambiguous := 0, false
	for _, m := range group {
		if !offers.has(m.role) {
			continue
		}
		if offered++; offered == 1 {
			first = m
		} else if !ambiguous && l.parent.root(m.row) != l.parent.root(first.row) {
			ambiguous = true
		}
	}
	if offered == 0 || ambiguous && offered > placeholderThreshold {
		return edges
	}
	var choices []choice
	for _, m := range group {
		if ambiguous && offers.has(m.role) {
			choices = append(choices, choice{m, l.look(m.row)})
		}
	}
	for _, m := range group {
		switch {
		case seeks(m) && ambiguous:
			edges = append(edges, edge{m, bestChoice(l.look(m.row), choices)})
		case seeks(m):
			edges = append(edges, edge{m, first.row})
		}
	}
	return edges
}

type choice struct {
	mention
	glimpse
}

// bestChoice settles an id that several payments carry, as when intents and attempts are both
// numbered from 1. Amount and time only break that tie.
func bestChoice(seeker glimpse, choices []choice) uint32 {
	return slices.MinFunc(choices, func(a, b choice) int {
		return cmp.Or(
			sorting.TrueFirst(a.amount == seeker.amount && seeker.Input == record.Lines, b.amount == seeker.amount && seeker.Input == record.Lines),
			cmp.Compare(apart(a.At, seeker.At), apart(b.At, seeker.At)),
			cmp.Compare(a.role, b.role),
			cmp.Compare(a.id, b.id),
			cmp.Compare(a.account, b.account),
		)
	}).row
}

func apart(a, b record.Time) record.Time { return max(a-b, b-a) }
