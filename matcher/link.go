package matcher

import (
	"cmp"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/paidonce/paidonce/internal/parallel"
	"github.com/paidonce/paidonce/internal/record"
)

// links is the first stage: it numbers the rows and sorts them into payments. The numbers depend
// on the order of reading, so they never reach an id, an order or storage.
type links struct {
	*horizon
	blocks []record.Block
	places []place
	flags  []rowFlags
	// anySetAside says that some row is repeated or left for later.
	anySetAside       bool
	placeholderHashes map[uint64]bool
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
	hasAttempt // in its tree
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
	scanners, seen := make([]scanner, parallel.Workers()), make([]*mentions, parallel.Workers())
	parallel.Do(len(blocks), func(worker int) func(int) {
		s := &scanners[worker]
		s.links, seen[worker] = l, &s.mentions
		return func(block int) { s.scan(block, firstRow[block]) }
	})
	for i := range scanners {
		h.coverage.merge(&scanners[i].coverage)
		l.anySetAside = l.anySetAside || scanners[i].anyLater
	}
	h.settle()
	g := groupMentions(seen)
	if err := l.markRepeats(g); err != nil {
		return nil, err
	}
	for p := range l.placeholders {
		l.placeholderHashes = put(l.placeholderHashes, hashOf(p.Value, 0).Lo, true)
	}
	loose := g.sift(l.prefetch, func(group []mention) bool {
		// Telling a placeholder takes a look at the rows, which is done one group at a time.
		return len(group) > placeholderThreshold || l.placeholderHashes[group[0].hash] || l.joinByID(l.live(group))
	})
	for i, group := range loose {
		loose[i] = l.dropPlaceholders(l.live(group))
		l.joinByID(loose[i])
	}
	l.joinLoose(loose, g)
	l.number()
	return l, nil
}

// prefetch has the processor fetch many rows' parents at once, instead of waiting for each in turn.
func (l *links) prefetch(page []mention) {
	for i := range page {
		atomic.LoadUint32(&l.parent[atomic.LoadUint32(&l.parent[page[i].row])])
	}
}

// root and join may be called by several goroutines at once.
func (l *links) root(row uint32) uint32 {
	for steps := 0; ; steps++ {
		parent := atomic.LoadUint32(&l.parent[row])
		if parent == row {
			return row
		}
		if steps > 2 {
			// Halving the path keeps the trees shallow. Nearly all are shallow anyway, and a write costs more than a read.
			atomic.CompareAndSwapUint32(&l.parent[row], parent, atomic.LoadUint32(&l.parent[parent]))
		}
		row = atomic.LoadUint32(&l.parent[row])
	}
}

// join keeps the lower row as the root, so that a parent never comes after its child.
func (l *links) join(a, b uint32) {
	for {
		a, b = l.root(a), l.root(b)
		if a == b || atomic.CompareAndSwapUint32(&l.parent[max(a, b)], max(a, b), min(a, b)) {
			return
		}
	}
}

func (l *links) joinAll(group []mention, among roles) {
	first := -1
	for i := range group {
		if !among.has(group[i].role) {
			continue
		}
		if first < 0 {
			first = i
		} else {
			l.join(group[first].row, group[i].row)
		}
	}
}

// live strikes out what replaced and future rows say. A repeated line still counts, since another
// report may give more of its ids, and so does a journal id, which the next legs rely on.
func (l *links) live(group []mention) []mention {
	if !l.anySetAside {
		return group
	}
	for i, m := range group {
		if f := l.flags[m.row]; m.role != asJournalID && (f&isLater != 0 || f&isRepeat != 0 && f&isLine == 0 && !l.speaksForNextLegs(m)) {
			group[i].role = struckOut
		}
	}
	return group
}

// joinByID makes the links that one id settles. It reports whether a journal's source_ref in the
// group is left over, for want of exactly one record that it names.
func (l *links) joinByID(group []mention) (loose bool) {
	present, offers := roles(0), 0
	for i := range group {
		if present |= group[i].role.bit(); paymentIDs.has(group[i].role) {
			offers++
		}
	}
	for _, among := range [...]roles{
		asIntentID.bit() | asAttemptsIntent.bit(), asAttemptID.bit() | asSendingsAttempt.bit(), asOrderRef.bit(), asJournalID.bit(), asEchoKey.bit(),
	} {
		if present&among != 0 {
			l.joinAll(group, among)
		}
	}
	if present.has(asPSPRef) || present.has(asLineID) {
		sortByAccount(group)
		for rest := group; len(rest) > 0; {
			n := firstRun(rest, sameAccount)
			l.joinAtProvider(rest[:n])
			rest = rest[n:]
		}
	}
	if present.has(asSourceRef) && offers == 1 {
		l.joinAll(group, paymentIDs|asSourceRef.bit())
	}
	return present.has(asSourceRef) && offers != 1
}

// joinAtProvider links one account's mentions of a provider's id. A shared parent joins attempts only once a line has it.
func (l *links) joinAtProvider(group []mention) {
	among := asPSPRef.bit()
	if slices.ContainsFunc(group, func(m mention) bool { return m.role == asLineID }) {
		among |= asLineID.bit() | asPSPParentRef.bit()
	}
	if group[0].account != outOfScope {
		l.joinAll(group, among)
	}
}

func sortByAccount(group []mention) {
	sortBy(group, func(a, b *mention) int { return cmp.Compare(a.account, b.account) })
}

func sameAccount(a, b *mention) bool { return a.account == b.account }

// firstRun returns the length of the stretch at the start of a list in which every element goes with the one before it.
func firstRun[T any](list []T, together func(a, b *T) bool) int {
	n := 1
	for n < len(list) && together(&list[n-1], &list[n]) {
		n++
	}
	return n
}

// runs yields each such stretch in turn.
func runs[T any](list []T, together func(a, b *T) bool) func(func([]T) bool) {
	return func(yield func([]T) bool) {
		for rest := list; len(rest) > 0; {
			n := firstRun(rest, together)
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// number turns the forest into one list of rows per payment.
func (l *links) number() {
	payment := l.parent
	l.starts = make([]uint32, 2, len(payment)/4+2)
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

// warm has the processor fetch the rows of several payments at once. Lines lie all over memory.
func (l *links) warm(from, to int) {
	var sum byte
	for _, row := range l.members[l.starts[from]:l.starts[to]] {
		if l.flags[row]&isLine != 0 {
			packed := l.packed(row)
			sum += packed[0] + packed[min(64, len(packed)-1)] + packed[min(128, len(packed)-1)]
		}
	}
	runtime.KeepAlive(sum) // or the reads would be optimised away
}

// look unpacks one row. What it returns lasts until the next call.
func (l *links) look(row uint32) glimpse {
	r := &l.scratch
	r.Reset()
	_, length := r.UnpackOne(l.packed(row))
	g := glimpse{Head: record.HeadOf(l.packed(row)), id: r.ID(), amount: r.Value(), content: record.Content(l.packed(row)[:length])}
	switch g.Input {
	case record.Lines:
		g.amount = r.Lines[0].Amount
	case record.Sendings:
		g.id = r.Sendings[0].AttemptID
	}
	return g
}
