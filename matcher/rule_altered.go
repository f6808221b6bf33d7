package matcher

import (
	"cmp"
	"slices"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// findAlteredEntries finds posted entries that a later reading of the same file or query showed
// changed or gone. One pass reads each source once, so only a history can show this.
func (j *judge) findAlteredEntries() {
	if len(j.repeated.Entries) == 0 {
		return
	}
	var versions []*record.Entry
	for _, entries := range [][]record.Entry{j.repeated.Entries, j.Entries} {
		for i := range entries {
			versions = append(versions, &entries[i])
		}
	}
	slices.SortFunc(versions, func(a, b *record.Entry) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), j.bySource(a.Source, b.Source), cmp.Compare(a.Row, b.Row))
	})
	// If the ledger no longer adds up, that finding has the money.
	priced := !slices.ContainsFunc(j.faults, func(f fault) bool {
		return f.rule == result.MissingPosting || f.culprits[0].input == record.Entries
	})
	raised := map[string]bool{}
	for same := range runs(versions, func(a, b **record.Entry) bool { return (*a).ID == (*b).ID }) {
		last := same[len(same)-1]
		first := same[slices.IndexFunc(same, func(e *record.Entry) bool { return j.readAlike(e.Source, last.Source) })]
		role := j.chart[first.LedgerAccount]
		it := &item{input: record.Entries, id: first.JournalID, at: first.At, account: role.clearing}
		change := changeOf(first, last)
		if change == "" || j.isOld(it) {
			continue
		}
		j.altered = append(j.altered, first)
		if raised[first.JournalID] {
			continue
		}
		raised[first.JournalID] = true
		f := fault{
			rule: result.AlteredPosting, cause: result.Changed,
			summary: sentence("entry %s of journal %s (%s on %s) %s after it was posted.", first.ID, first.JournalID, first.Amount.String(), first.LedgerAccount, change),
			action:  sentence("find who altered journal %s, and why. Restore it, and make any correction in a new journal.", first.JournalID),
		}
		if last.Vanished {
			f.cause = result.Vanished
		}
		if priced {
			f.amount = amountAltered(first, last)
		}
		j.raise(f, it)
	}
}

// readAlike reports whether two sources are one file or query, read under the same settings.
func (h *horizon) readAlike(a, b record.SourceID) bool {
	return h.sources[a].Name == h.sources[b].Name && h.sources[a].Reading == h.sources[b].Reading
}

func changeOf(first, last *record.Entry) string {
	switch {
	case first.Vanished:
		return ""
	case last.Vanished:
		return "vanished from the books"
	case first.Amount != last.Amount:
		return "was changed to " + last.Amount.String()
	case first.LedgerAccount != last.LedgerAccount:
		return "was moved to account " + last.LedgerAccount
	case first.JournalID != last.JournalID:
		return "was moved to journal " + last.JournalID
	case first.At != last.At:
		return "was given another date"
	case first.SourceRef != last.SourceRef && first.SourceRef != "":
		return "was given another source_ref"
	}
	return ""
}

func amountAltered(first, last *record.Entry) money.Money {
	if first.Amount != last.Amount && first.Amount.Currency == last.Amount.Currency {
		return first.Amount.Amount.Sub(last.Amount.Amount).Abs().In(first.Amount.Currency)
	}
	return first.Amount.Abs()
}
