package matcher

import (
	"runtime"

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
	anySetAside bool
	// parent is dropped once members is built.
	parent forest
	// Payment p has the rows members[starts[p]:starts[p+1]].
	members, starts []uint32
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
	sharesSourceRef // with the leg before it, which alone mentions it
)

const manyRows = 1 << 20

func link(h *horizon, blocks []record.Block) (*links, error) {
	l := &links{horizon: h, blocks: blocks}
	mentioned, err := l.scan()
	if err != nil {
		return nil, err
	}
	h.settle()
	g := groupMentions(mentioned)
	if err := l.markRepeats(g); err != nil {
		return nil, err
	}
	loose := l.joinByIDs(g)
	l.joinUnclaimedLines(g)
	l.joinLooseJournals(loose)
	if len(l.places) > manyRows {
		runtime.GC() // so that all that follows fits in the memory of the mentions
	}
	l.members, l.starts = l.parent.trees()
	l.parent = nil
	return l, nil
}

func (l *links) payments() int { return len(l.starts) - 1 }

// rowsOf lists the rows of a payment.
func (l *links) rowsOf(payment uint32) []uint32 {
	return l.members[l.starts[payment]:l.starts[payment+1]]
}

// packed returns the bytes of a row.
func (l *links) packed(row uint32) []byte {
	at, next := l.places[row], l.places[row+1]
	block := l.blocks[at.block].Packed
	if next.offset == 0 {
		return block[at.offset:]
	}
	return block[at.offset:next.offset]
}

// unpack makes a row the only one in scratch.
func (l *links) unpack(row uint32, scratch *record.Rows) *record.Rows {
	scratch.Reset()
	scratch.UnpackOne(l.packed(row))
	return scratch
}

// standingLegs yields those that take part of the legs for which a row mentions the source_ref.
func (l *links) standingLegs(first uint32) func(func(uint32) bool) {
	return func(yield func(uint32) bool) {
		for row := first; row == first || l.flags[row]&sharesSourceRef != 0; row++ {
			if l.flags[row]&(isRepeat|isLater) == 0 && !yield(row) {
				return
			}
		}
	}
}

// warm has the processor fetch the rows of several payments at once, since they may lie all over memory.
func (l *links) warm(from, to int) { l.warmRows(l.members[l.starts[from]:l.starts[to]]) }

func (l *links) warmMentioned(lists ...[]mention) {
	rows := make([]uint32, 0, 256)
	for _, list := range lists {
		for _, m := range list {
			if len(rows) == cap(rows) {
				l.warmRows(rows)
				rows = rows[:0]
			}
			rows = append(rows, m.row)
		}
	}
	l.warmRows(rows)
}

func (l *links) warmRows(rows []uint32) {
	var sum byte
	for _, row := range rows {
		sum += byte(l.places[row+1].offset)
	}
	for _, row := range rows {
		packed := l.packed(row)
		sum += packed[0] + packed[len(packed)/2] + packed[len(packed)-1]
	}
	runtime.KeepAlive(sum) // or the reads would be optimised away
}
