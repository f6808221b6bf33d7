package matcher

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/paidonce/paidonce/internal/parallel"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// RulesVersion rises whenever the same records could be linked, judged or tallied differently.
// A history that was judged under another version is examined again.
const RulesVersion = 2

// Memory is what one run hands to the next about all the payments so far.
type Memory struct {
	AsOf         record.Time `json:"as_of"`
	BooksThrough record.Time `json:"books_through,omitzero"`
	// LastSource is the highest source that was known.
	LastSource   record.SourceID `json:"last_source"`
	Coverage     Coverage        `json:"coverage"`
	Placeholders []Placeholder   `json:"placeholders,omitempty"`
	// Surveyed is the tally of every payment, each judged by itself.
	Surveyed Totals `json:"surveyed"`
	// Basis holds what would change the judgement even of a payment at rest. Empty means anything will do.
	Basis string `json:"basis,omitempty"`
}

// History is the part of the past that a night needs.
type History struct {
	Memory Memory
	// Surveyed are stored records that Memory counts: all those of the restless payments, and of
	// the payments that the night's clues lead to.
	Surveyed []record.Block
	// Unsurveyed are stored records that Memory does not count yet.
	Unsurveyed []record.Block
	// FirstNewSource is the first source that this run brought.
	FirstNewSource record.SourceID
	// Accepted maps findings' ids to the facts under which they were accepted.
	Accepted map[string]string
	// Watched holds the records at fault in the stored cases.
	Watched map[string]bool
}

// ErrBasisChanged says that payments at rest would now be judged differently, so that all must be examined again.
var ErrBasisChanged = errors.New("the default go-live time moved, or the ledger came into use")

// Night is a reconciliation of all history, made by looking only at part of it.
type Night struct {
	Result *result.Result
	Memory Memory
	// Examined counts the payments that were looked at.
	Examined int
	// News tells, for each watched record, what happened to its payment.
	News map[string]result.News

	conclusion *conclusion
	in         *Input
	history    *History
}

// Given returns what Resume was given.
func (n *Night) Given() (*Input, *History) { return n.in, n.history }

// Resume matches new records against the history. The result is that of Match on all the records.
func Resume(in *Input, history *History) (*Night, error) {
	carried, err := forget(in, history)
	if err != nil {
		return nil, err
	}
	h := newHorizon(in)
	h.recall(&history.Memory)
	h.accepted, h.watching = history.Accepted, parseRecordNames(history.Watched)
	l, err := link(h, slices.Concat(history.Surveyed, history.Unsurveyed, in.Blocks))
	if err != nil {
		return nil, err
	}
	if history.Memory.Basis != "" && history.Memory.Basis != h.basis() {
		return nil, ErrBasisChanged
	}
	c := conclude(l, carried)
	n := &Night{Result: c.result(), Examined: c.surveyed.Payments - carried.Payments, conclusion: c, in: in, history: history}
	n.Memory = Memory{AsOf: in.AsOf, BooksThrough: in.BooksThrough, Coverage: h.coverage, Surveyed: c.surveyed, Basis: h.basis()}
	for id := range h.sources {
		n.Memory.LastSource = max(n.Memory.LastSource, id)
	}
	n.Memory.Placeholders = slices.SortedFunc(maps.Keys(h.placeholders), byPlaceholder)
	n.gatherNews()
	return n, nil
}

// parseRecordNames is the inverse of recordName.String.
func parseRecordNames(texts map[string]bool) map[recordName]bool {
	names := make(map[recordName]bool, len(texts))
	for text := range texts {
		word, id, _ := strings.Cut(text, ":")
		var input record.Input
		if input.UnmarshalText([]byte(word)) == nil {
			names[recordName{input, id}] = true
		}
	}
	return names
}

// forget takes the payments that are to be examined out of the tally, by judging them as the last run did.
func forget(in *Input, history *History) (Totals, error) {
	memory := &history.Memory
	if len(history.Surveyed) == 0 {
		return memory.Surveyed, nil
	}
	then := &Input{Settings: in.Settings, AsOf: memory.AsOf, BooksThrough: memory.BooksThrough}
	then.Sources = slices.DeleteFunc(slices.Clone(in.Sources), func(s record.Source) bool { return s.ID > memory.LastSource })
	h := newHorizon(then)
	h.recall(memory)
	l, err := link(h, history.Surveyed)
	if err != nil {
		return Totals{}, err
	}
	tallies := make([]tally, parallel.Workers())
	l.eachPayment(func(worker int) func(uint32) {
		j := &judge{horizon: h}
		return func(p uint32) {
			j.open(l, p)
			tallies[worker].count(j, countOut)
		}
	})
	var rest tally
	rest.add(memory.Surveyed)
	for i := range tallies {
		rest.add(tallies[i].totals())
	}
	return rest.totals(), nil
}

func (h *horizon) recall(memory *Memory) {
	if memory == nil {
		return
	}
	h.coverage.merge(&memory.Coverage)
	for _, p := range memory.Placeholders {
		h.placeholders[p] = true
	}
}

func (h *horizon) basis() string {
	basis := fmt.Sprint(h.hasLedger)
	for _, a := range h.accounts {
		basis += fmt.Sprint(" ", int64(a.since))
	}
	return basis
}

// Cover adds records to the memory's coverage and nothing else. A rebuild does so with all of them
// first, so that each part of the history is then judged against the whole.
func (m *Memory) Cover(asOf record.Time, blocks []record.Block) {
	var seen Coverage
	for _, block := range blocks {
		for _, only := range block.Each {
			if len(only.Attempts) > 0 && only.Attempts[0].At <= asOf {
				seen.addAttempt(&only.Attempts[0])
			} else if len(only.Lines) > 0 && only.Lines[0].At <= asOf {
				seen.addLine(&only.Lines[0])
			}
		}
	}
	m.Coverage.merge(&seen)
}

func (s *surveyor) noteForHistory(p uint32) {
	if s.judge.provisional {
		s.provisional = append(s.provisional, p)
	}
	incomplete := s.derived > 0 || slices.ContainsFunc(s.attempts, func(a attempt) bool { return a.intent == nil }) ||
		slices.ContainsFunc(s.lines, func(l line) bool { return l.Kind.OfPayment() && l.attempt == nil && l.of == nil })
	if incomplete {
		s.incomplete = append(s.incomplete, p)
	}
	watched := false
	if len(s.watching) > 0 {
		s.eachItem(func(it *item) { watched = watched || s.watching[it.name()] })
	}
	if watched {
		s.watched = append(s.watched, p)
	}
}

func (n *Night) gatherNews() {
	c, j := n.conclusion, &n.conclusion.judge
	n.News = map[string]result.News{}
	for _, p := range c.gather(func(s *surveyor) []uint32 { return s.watched }) {
		j.open(c.links, p)
		arrived := j.evidenceFrom(n.history.FirstNewSource, n.history.Memory.AsOf, func(*item) bool { return false })
		waiting := map[recordName]result.Reason{}
		for _, w := range j.waits {
			waiting[recordName{w.Input, w.ID}] = w.Reason
		}
		j.eachItem(func(it *item) {
			if c.watching[it.name()] {
				n.News[it.name().String()] = result.News{Arrived: arrived, Waiting: waiting[it.name()]}
			}
		})
	}
}

// Doubts lists the ids of the payments that have a fault or lack part of their books. Books that
// were read only in part should be asked about them before anything is called missing.
func (n *Night) Doubts() []string {
	c := n.conclusion
	var ids []string
	for _, p := range sortedSet(c.restless, c.gather(func(s *surveyor) []uint32 { return s.incomplete })) {
		c.judge.open(c.links, p)
		ids = append(ids, c.judge.refs()...)
		for i := range c.judge.Lines {
			ids = append(ids, c.judge.Lines[i].Identity)
		}
	}
	return distinct(ids)
}

// Placements yields what the store must know of each payment. What it yields lasts until the next.
func (n *Night) Placements(yield func(*record.Placement) bool) {
	c := n.conclusion
	restless := make([]bool, c.payments())
	for _, p := range slices.Concat(c.restless, c.gather(func(s *surveyor) []uint32 { return s.provisional })) {
		restless[p] = true
	}
	placer := placer{links: c.links, surveyed: len(n.history.Surveyed), clues: clues{horizon: c.horizon}}
	placer.stored = placer.surveyed + len(n.history.Unsurveyed)
	for p := range c.payments() {
		if p%stride == 0 {
			c.warm(p, min(p+stride, c.payments()))
		}
		placement := placer.place(p)
		placement.Restless = restless[p]
		if !yield(placement) {
			return
		}
	}
}

// placer works out one placement after another, in the same memory.
type placer struct {
	links *links
	// The blocks before surveyed are in the index already, and those before stored are in the history.
	surveyed, stored int
	unindexed        record.Rows
	clues            clues
	last             record.Placement
}

func (pl *placer) place(payment int) *record.Placement {
	l, out := pl.links, &pl.last
	*out = record.Placement{Stored: out.Stored[:0], Fresh: out.Fresh[:0]}
	pl.unindexed.Reset()
	for _, row := range l.rowsOf(uint32(payment)) {
		block := int(l.places[row].block)
		// A block's rows follow each other.
		if block < pl.stored && (len(out.Stored) == 0 || out.Stored[len(out.Stored)-1] != block) {
			out.Stored = append(out.Stored, block)
		}
		if block < pl.surveyed {
			continue
		}
		packed := l.packed(row)
		pl.unindexed.UnpackOne(packed)
		if block >= pl.stored {
			out.Fresh = append(out.Fresh, packed...)
			out.Span = out.Span.With(record.HeadOf(packed).At)
		}
	}
	pl.clues.list = pl.clues.list[:0]
	pl.clues.gather(&pl.unindexed, false)
	out.Clues = pl.clues.list
	return out
}
