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
	l.joinLoose(l.joinByIDs(g), g)
	if len(l.places) > manyRows {
		runtime.GC() // so that all that follows fits in the memory of the mentions
	}
	l.members, l.starts = l.parent.trees()
	l.parent = nil
	return l, nil
}

func (l *links) payments() int { return len(l.starts) - 1 }

// packed returns the bytes from the start of a row to the end of its block.
func (l *links) packed(row uint32) []byte {
	at := l.places[row]
	return l.blocks[at.block].Packed[at.offset:]
}

// warm has the processor fetch the rows of several payments at once, since they may lie all over memory.
func (l *links) warm(from, to int) {
	rows := l.members[l.starts[from]:l.starts[to]]
	var sum byte
	for _, row := range rows {
		sum += byte(l.places[row].offset) + byte(l.flags[row])
	}
	for _, row := range rows {
		packed := l.packed(row)
		sum += packed[0] + packed[min(64, len(packed)-1)] + packed[min(128, len(packed)-1)]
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
