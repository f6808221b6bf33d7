package matcher

import (
	"slices"
	"strings"

	"github.com/paidonce/paidonce/internal/parallel"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/zeebo/xxh3"
)

// clues gathers the clues of records. Equal ones that follow closely are noted once.
type clues struct {
	*horizon
	list []record.Clue
}

func (c *clues) note(clue record.Clue) {
	if !slices.Contains(c.list[max(len(c.list)-8, 0):], clue) {
		c.list = append(c.list, clue)
	}
}

func (c *clues) id(id string) {
	if id != "" {
		c.note(ClueOf(id))
	}
}

func (c *clues) reference(column, ref string) {
	if !c.isPlaceholder(column, ref) {
		c.id(ref)
	}
}

// ClueOf is the clue that records with an id leave.
func ClueOf(id string) record.Clue { return record.NewClue(record.ByID, xxh3.HashString(id)) }

// CustomerClues are the clues that a customer's intents leave within a span.
func CustomerClues(customer string, within record.Span) (list []record.Clue) {
	for day := dayNumber(within.From); day <= dayNumber(within.To); day++ {
		list = append(list, customerClue(customer, day))
	}
	return list
}

func customerClue(customer string, day int64) record.Clue {
	return record.NewClue(record.ByCustomer, xxh3.HashStringSeed(customer, uint64(day)))
}

// gather notes the rows' clues. With nearDays, it notes those of the days on which a lookalike could lie, too.
func (c *clues) gather(rows *record.Rows, nearDays bool) {
	for i := range rows.Intents {
		r := &rows.Intents[i]
		c.id(r.ID)
		c.reference(orderRefColumn, r.OrderRef)
		if r.CustomerRef == "" || c.isPlaceholder(customerRefColumn, r.CustomerRef) {
			continue
		}
		first, last := r.At, r.At
		if nearDays {
			first, last = first.Add(-c.settings.LookalikeWindow), last.Add(c.settings.LookalikeWindow)
		}
		for day := dayNumber(first); day <= dayNumber(last); day++ {
			c.note(customerClue(r.CustomerRef, day))
		}
	}
	for i := range rows.Attempts {
		r := &rows.Attempts[i]
		c.id(r.IntentID)
		c.id(r.ID)
		c.id(r.Key)
		c.reference(pspRefColumn, r.PSPRef)
		c.reference(pspRefColumn, r.PSPParentRef)
		c.reference("", r.MerchantRef)
		if r.Alone {
			c.gatherAlone(r, nearDays)
		}
	}
	for i := range rows.Sendings {
		c.id(rows.Sendings[i].AttemptID)
		c.id(rows.Sendings[i].Key)
	}
	for i := range rows.Entries {
		c.id(rows.Entries[i].JournalID)
		c.reference("", rows.Entries[i].SourceRef)
	}
	for i := range rows.Lines {
		c.gatherLine(&rows.Lines[i])
	}
}

func (c *clues) gatherLine(r *record.Line) {
	if r.Kind.Links() {
		c.id(r.OwnID)
		c.id(r.ParentIDs[0])
		c.id(r.ParentIDs[1])
		for _, ref := range r.MerchantRefs {
			if ref != "" && !c.isPlaceholder(orderRefColumn, ref) && !slices.Contains(c.list[max(len(c.list)-16, 0):], ClueOf(ref)) {
				c.note(ClueOf(ref).Sought())
			}
		}
	}
	// Every run examines all of a bank's lines, so they need no clue to meet.
	if !r.Kind.Links() && !r.Kind.OfBank() {
		c.id(c.account(r.Account).echoKey(r))
	}
	// A line that comes again is found by its own id, if its identity holds that.
	if !r.Kind.Links() || r.OwnID == "" || !strings.Contains(r.Identity, r.OwnID) {
		c.id(r.Identity)
	}
}

// Clues returns the clues by which to find every stored payment that some records could link to,
// repeat or look like. memory may be nil.
func Clues(in *Input, memory *Memory, blocks []record.Block) []record.Clue {
	h := newHorizon(in)
	h.recall(memory)
	records := record.Count(blocks)
	found := make([]clues, parallel.Workers())
	parallel.Do(len(blocks), func(worker int) func(int) {
		c := &found[worker]
		// Growing the list step by step would copy it many times over.
		c.horizon, c.list = h, make([]record.Clue, 0, 2*records/len(found))
		return func(block int) {
			for _, only := range blocks[block].Each {
				c.gather(only, true)
			}
		}
	})
	lists := make([][]record.Clue, len(found))
	for i := range found {
		lists[i] = found[i].list
	}
	return slices.Concat(lists...)
}
