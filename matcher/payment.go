package matcher

import (
	"cmp"
	"slices"

	"github.com/paidonce/paidonce/internal/record"
)

// payment is the plain records of one payment, in an order that does not depend on how they were read.
type payment struct {
	record.Rows
	// repeated were delivered again or replaced, and later are dated after the as-of time.
	repeated, later record.Rows
}

// load fills p with one payment, reusing its memory.
func (l *links) load(number uint32, p *payment) {
	p.Reset()
	p.repeated.Reset()
	p.later.Reset()
	for _, row := range l.rowsOf(number) {
		into := &p.Rows
		if l.anySetAside && l.flags[row]&isRepeat != 0 {
			into = &p.repeated
		} else if l.anySetAside && l.flags[row]&isLater != 0 {
			into = &p.later
		}
		into.UnpackOne(l.packed(row))
	}
	sortBy(p.Intents, func(a, b *record.Intent) int { return inTimeOrder(a.At, b.At, a.ID, b.ID) })
	sortBy(p.Attempts, func(a, b *record.Attempt) int { return inTimeOrder(a.At, b.At, a.ID, b.ID) })
	sortBy(p.Lines, func(a, b *record.Line) int {
		return cmp.Or(inTimeOrder(a.At, b.At, a.Identity, b.Identity), cmp.Compare(a.Account, b.Account))
	})
	sortBy(p.Entries, func(a, b *record.Entry) int {
		if a.JournalID != b.JournalID {
			return cmp.Compare(a.JournalID, b.JournalID)
		}
		return cmp.Compare(a.ID, b.ID)
	})
	if len(p.repeated.Entries) > 0 {
		p.dropVanishedEntries()
	}
	if len(p.Sendings) > 1 {
		p.dropRepeatedSendings(l.horizon)
	}
	if len(p.later.Entries) > 0 {
		p.deferSplitJournals()
	}
	if len(p.repeated.Lines) > 0 {
		p.completeLines(l.horizon)
	}
}

func inTimeOrder(a, b record.Time, aID, bID string) int {
	if a != b {
		return cmp.Compare(a, b)
	}
	return cmp.Compare(aID, bID)
}

func bySending(a, b *record.Sending) int {
	return cmp.Or(cmp.Compare(a.AttemptID, b.AttemptID), cmp.Compare(a.At, b.At), cmp.Compare(a.Key, b.Key),
		cmp.Compare(a.RequestID, b.RequestID), cmp.Compare(a.RequestHash, b.RequestHash))
}

// dropRepeatedSendings sorts the sendings. They have no id, so alike ones are repeats only if
// they come from different sources: within one, they are two calls in the same instant.
func (p *payment) dropRepeatedSendings(h *horizon) {
	sortBy(p.Sendings, func(a, b *record.Sending) int {
		return cmp.Or(bySending(a, b), h.bySource(a.Source, b.Source), cmp.Compare(a.Result, b.Result), cmp.Compare(a.Row, b.Row))
	})
	kept := p.Sendings[:0]
	for alike := range runs(p.Sendings, func(a, b *record.Sending) bool { return bySending(a, b) == 0 }) {
		last := alike[len(alike)-1].Source
		first := slices.IndexFunc(alike, func(s record.Sending) bool { return s.Source == last })
		p.repeated.Sendings = append(p.repeated.Sendings, alike[:first]...)
		kept = append(kept, alike[first:]...)
	}
	p.Sendings = kept
}

// dropVanishedEntries moves the marks of entries that are gone to the end of the repeats.
func (p *payment) dropVanishedEntries() {
	p.Entries = slices.DeleteFunc(p.Entries, func(e record.Entry) bool {
		if e.Vanished {
			p.repeated.Entries = append(p.repeated.Entries, e)
		}
		return e.Vanished
	})
}

// deferSplitJournals leaves a whole journal for later if any leg is, so that it does not look unbalanced.
func (p *payment) deferSplitJournals() {
	split := map[string]bool{}
	for _, e := range p.later.Entries {
		split[e.JournalID] = true
	}
	p.Entries = slices.DeleteFunc(p.Entries, func(e record.Entry) bool {
		if split[e.JournalID] {
			p.later.Entries = append(p.later.Entries, e)
		}
		return split[e.JournalID]
	})
}

type lineKey struct{ account, identity string }

func keyOf(r *record.Line) lineKey { return lineKey{r.Account, r.Identity} }

// completeLines fills what a line's last version leaves blank from its earlier ones, since a
// provider's reports have different columns and a deposit's id is known only later.
func (p *payment) completeLines(h *horizon) {
	sortBy(p.repeated.Lines, func(a, b *record.Line) int {
		return cmp.Or(h.bySource(b.Source, a.Source), a.Net().Amount.Cmp(b.Net().Amount), cmp.Compare(a.Row, b.Row))
	})
	standing := map[lineKey]*record.Line{}
	for _, lines := range [][]record.Line{p.Lines, p.later.Lines} {
		for i := range lines {
			standing[keyOf(&lines[i])] = &lines[i]
		}
	}
	for i := range p.repeated.Lines {
		old := &p.repeated.Lines[i]
		line := standing[keyOf(old)]
		line.Batch, line.OwnID = cmp.Or(line.Batch, old.Batch), cmp.Or(line.OwnID, old.OwnID)
		line.ParentIDs, line.MerchantRefs = cmp.Or(line.ParentIDs, old.ParentIDs), cmp.Or(line.MerchantRefs, old.MerchantRefs)
		if line.AmountFromGross && !old.AmountFromGross && line.Gross == old.Gross {
			line.Amount, line.AmountFromGross = old.Amount, false
		}
	}
}
