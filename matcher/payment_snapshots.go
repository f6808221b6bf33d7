package matcher

import (
	"slices"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// snapshots is what is known of the files that show the state of charges, as Stripe's Payments export
// does. They can show a charge too many, but not that anything is absent or what it settled as.
type snapshots struct {
	// only marks the accounts that have no settlement file beside them.
	only map[*account]bool
	// reach is how far the settlement files go in the accounts that have both.
	reach map[*account]record.Time
}

// snapshotRules are those that a snapshot can decide, or that do not depend on lines.
var snapshotRules = []result.Rule{result.DuplicateCharge, result.OrphanCharge, result.DuplicateClaim, result.UnbalancedJournal}

// noteSnapshots leaves h.snapshots nil if there are none.
func (h *horizon) noteSnapshots(blocks []record.Block) {
	for _, a := range h.accounts {
		if !a.hasSnapshots() {
			continue
		}
		if h.snapshots == nil {
			h.snapshots = &snapshots{map[*account]bool{}, map[*account]record.Time{}}
		}
		if slices.ContainsFunc(a.sources, func(s *record.Source) bool { return !s.Snapshot }) {
			h.snapshots.reach[a] = 0
		} else {
			h.snapshots.only[a] = true
		}
	}
	if h.snapshots == nil || len(h.snapshots.reach) == 0 {
		return
	}
	for _, block := range blocks {
		for packed := range block.Each {
			head := record.HeadOf(packed)
			if source := h.sources[head.Source]; head.Input == record.Lines && !source.Snapshot && head.At <= h.asOf {
				if reach, both := h.snapshots.reach[h.account(source.Account)]; both {
					h.snapshots.reach[h.account(source.Account)] = max(reach, head.At)
				}
			}
		}
	}
}

// lastSettled is the time of the account's latest line, leaving snapshots aside if it has other files.
func (h *horizon) lastSettled(a *account) record.Time {
	if h.snapshots != nil {
		if reach, both := h.snapshots.reach[a]; both {
			return reach
		}
	}
	return a.Lines.To
}

func (a *account) hasSnapshots() bool {
	return slices.ContainsFunc(a.sources, func(s *record.Source) bool { return s.Snapshot })
}

func (h *horizon) isSnapshot(r record.Line) bool { return h.sources[r.Source].Snapshot }

// foldSnapshots sets aside what a snapshot says and a settlement line says too.
func (j *judge) foldSnapshots() {
	if j.snapshots == nil || len(j.Lines) < 2 {
		return
	}
	type fact struct {
		account, charge string
		kind            record.Kind
	}
	settled := map[fact][]record.Line{}
	for _, r := range j.Lines {
		for _, id := range distinct([]string{r.OwnID, r.ParentIDs[0]}) {
			if key := (fact{r.Account, id, r.Kind}); !j.isSnapshot(r) {
				settled[key] = append(settled[key], r)
			}
		}
	}
	kept := j.Lines[:0]
	for _, r := range j.Lines {
		var same []record.Line
		if j.isSnapshot(r) && r.Kind == record.Charge {
			same = settled[fact{r.Account, r.OwnID, r.Kind}]
		} else if j.isSnapshot(r) {
			same = settled[fact{r.Account, r.ParentIDs[0], r.Kind}]
		}
		// What was returned is a running total, of which the settlement files may have only a part.
		for _, line := range same {
			r.Amount.Amount = r.Amount.Amount.Sub(line.Amount.Amount)
		}
		if len(same) > 0 && (r.Kind == record.Charge || r.Amount.Amount.Sign() <= 0) {
			r.Amount = same[0].Amount
			j.repeated.Lines = append(j.repeated.Lines, r)
		} else {
			kept = append(kept, r)
		}
	}
	j.Lines = kept
}

// beyondSnapshots reports whether a rule would be judging this payment by a snapshot that cannot decide it.
func (j *judge) beyondSnapshots(rule result.Rule, a *account) bool {
	return j.snapshots != nil && !slices.Contains(snapshotRules, rule) && (j.snapshots.only[a] || slices.ContainsFunc(j.Lines, j.isSnapshot))
}

func (h *horizon) notRunOnSnapshots() (list []result.NotRun) {
	for _, a := range h.accounts {
		if !a.hasSnapshots() {
			continue
		}
		why := "Stripe's Payments export shows the state of charges, not movements of money"
		if !h.snapshots.only[a] {
			why = "for the charges and refunds that only Stripe's Payments export shows"
		}
		for _, check := range []string{
			"Totals, fees and deposits", "Missing captures, refunds and payouts", "Duplicate and orphan refunds and payouts", "Amounts (amount_mismatch)", ledgerChecks,
		} {
			list = append(list, result.NotRun{Check: check, Account: a.Name, Why: why})
		}
	}
	return list
}
