package matcher

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/paidonce/paidonce/internal/record"
)

// links is the first stage: it numbers the rows and sorts them into payments. The numbers depend
// on the order of reading, so they never reach an id, an order or storage.
type links struct {
	*horizon
	blocks []record.Block
	places []place
	flags  []rowFlags
	// parent is a union-find forest over the rows. It is dropped once members is built.
	parent []uint32
	// Payment p has the rows members[starts[p]:starts[p+1]].
	members, starts []uint32
	scratch         record.Rows
}

type place struct{ block, offset uint32 }

type rowFlags uint8

const (
	isLater rowFlags = 1 << iota
	isRepeat
	isAttempt
	isLine
	hasAttempt // on the root of a tree
	hasFirstRef
)

func link(h *horizon, blocks []record.Block) (*links, error) {
	firstRow, rows := make([]uint32, len(blocks)), 0
	for i, block := range blocks {
		firstRow[i], rows = uint32(rows), rows+block.Records
	}
	if rows >= math.MaxInt32 {
		return nil, errors.New("more than 2 billion rows cannot be matched in one pass")
	}
	l := &links{horizon: h, blocks: blocks, places: make([]place, rows), flags: make([]rowFlags, rows), parent: make([]uint32, rows)}
	scanners, seen := make([]scanner, workers()), make([]*mentions, workers())
	inParallel(len(blocks), func(worker int) func(int) {
		s := &scanners[worker]
		s.links, seen[worker] = l, &s.mentions
		return func(block int) { s.scan(block, firstRow[block]) }
	})
	for i := range scanners {
		h.coverage.merge(&scanners[i].coverage)
	}
	h.settle()
	g := groupMentions(seen)
	if err := l.markRepeats(g); err != nil {
		return nil, err
	}
	var loose [][]mention
	for group := range g.all {
		if group = l.joinByID(group); group != nil {
			loose = append(loose, group)
		}
	}
	l.joinLoose(loose)
	l.number()
	return l, nil
}

func (l *links) root(row uint32) uint32 {
	for l.parent[row] != row {
		l.parent[row] = l.parent[l.parent[row]]
		row = l.parent[row]
	}
	return row
}

// join keeps the lower row as the root, so that a parent never comes after its child.
func (l *links) join(a, b uint32) {
	a, b = l.root(a), l.root(b)
	l.parent[max(a, b)] = min(a, b)
}

func (l *links) joinAll(group []mention, among roles) {
	first := -1
	for i, m := range group {
		if !among.has(m.role) {
			continue
		}
		if first < 0 {
			first = i
		} else {
			l.join(group[first].row, m.row)
		}
	}
}

// live drops what replaced and future rows say. A repeated line still counts, since another
// report may give more of its ids, and so does a journal id, which the next legs rely on.
func (l *links) live(group []mention) ([]mention, roles) {
	kept, present := group[:0], roles(0)
	for _, m := range group {
		f := l.flags[m.row]
		if m.role == asJournalID || f&isLater == 0 && (f&isRepeat == 0 || f&isLine != 0) {
			kept, present = append(kept, m), present|m.role.bit()
		}
	}
	return kept, present
}

// joinByID makes the links that one id settles. It returns the group if a line's merchant
// reference or a journal's source_ref is in it, since those come second.
func (l *links) joinByID(group []mention) []mention {
	group, present := l.live(group)
	if len(group) > placeholderThreshold || len(l.placeholders) > 0 {
		group = l.dropPlaceholders(group)
	}
	for _, among := range [...]roles{
		asIntentID.bit() | asAttemptsIntent.bit(), asAttemptID.bit() | asSendingsAttempt.bit(), asOrderRef.bit(), asJournalID.bit(),
	} {
		if present&among != 0 {
			l.joinAll(group, among)
		}
	}
	if present.has(asPSPRef) || present.has(asLineID) {
		for part := range byAccount(group) {
			among := asPSPRef.bit()
			if slices.ContainsFunc(part, func(m mention) bool { return m.role == asLineID }) {
				among |= asLineID.bit() | asPSPParentRef.bit()
			}
			if part[0].account != outOfScope {
				l.joinAll(part, among)
			}
		}
	}
	if present&seekers == 0 {
		return nil
	}
	return group
}

// byAccount sorts the group, and yields each account's part of it.
func byAccount(group []mention) func(func([]mention) bool) {
	slices.SortFunc(group, func(a, b mention) int { return cmp.Compare(a.account, b.account) })
	return runs(group, func(a, b *mention) bool { return a.account == b.account })
}

// runs yields each stretch of a list in which every element goes with the one before it.
func runs[T any](list []T, together func(a, b *T) bool) func(func([]T) bool) {
	return func(yield func([]T) bool) {
		for start, end := 0, 1; start < len(list); end++ {
			if end == len(list) || !together(&list[end-1], &list[end]) {
				if !yield(list[start:end]) {
					return
				}
				start = end
			}
		}
	}
}

// number turns the forest into one list of rows per payment.
func (l *links) number() {
	payment := l.parent
	l.starts = []uint32{0, 0}
	for row, parent := range l.parent {
		if parent == uint32(row) {
			payment[row] = uint32(len(l.starts) - 2)
			l.starts = append(l.starts, 0)
		} else {
			payment[row] = payment[parent]
		}
		l.starts[payment[row]+2]++
	}
	for p := 1; p < len(l.starts); p++ {
		l.starts[p] += l.starts[p-1]
	}
	l.members = make([]uint32, len(payment))
	for row, p := range payment {
		l.members[l.starts[p+1]] = uint32(row)
		l.starts[p+1]++
	}
	l.starts, l.parent = l.starts[:len(l.starts)-1], nil
}

func (l *links) payments() int { return len(l.starts) - 1 }

// packed returns the bytes from the start of a row to the end of its block.
func (l *links) packed(row uint32) []byte {
	at := l.places[row]
	return l.blocks[at.block].Packed[at.offset:]
}

// look unpacks one row. What it returns lasts until the next call.
func (l *links) look(row uint32) glimpse {
	r := &l.scratch
	r.Reset()
	_, length := r.UnpackOne(l.packed(row))
	g := glimpse{Head: record.HeadOf(l.packed(row)), id: r.ID(), amount: r.Value(), content: record.Content(l.packed(row)[:length])}
	if g.Input == record.Lines {
		g.amount = r.Lines[0].Amount
	} else if g.Input == record.Sendings {
		g.id = r.Sendings[0].AttemptID
	}
	return g
}
