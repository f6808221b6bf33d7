package reports

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/paidonce/paidonce/internal/result"
)

// changeOrder lists the changes that reports show. The first four are counted even at zero.
var changeOrder = []result.Change{
	result.ChangeNew, result.ChangeReopened, result.ChangeCleared, result.ChangeAccepted, result.ChangeFacts, result.ChangeMerged,
}

var noCase result.Case

func caseOf(f *result.Finding) *result.Case { return cmp.Or(f.Case, &noCase) }

func changeCounts(r *result.Result) map[result.Change]int {
	counts := map[result.Change]int{}
	for _, change := range changeOrder {
		counts[change] = len(findingsWhere(r.Findings, func(f *result.Finding) bool { return caseOf(f).Change == change }))
	}
	return counts
}

// changesLine counts what has happened to the cases since the run before.
func changesLine(r *result.Result) string {
	const alwaysCounted = 4
	counts := changeCounts(r)
	var parts []string
	for i, change := range changeOrder {
		if i < alwaysCounted || counts[change] > 0 {
			parts = append(parts, number(counts[change])+" "+string(change))
		}
	}
	since := "In this first run"
	if r.Run.PreviousAsOf != 0 {
		since = "Since the last run (as of " + minute(r, r.Run.PreviousAsOf) + ")"
	}
	return since + ": " + strings.Join(parts, ", ") + "."
}

// runLine says what the run took in.
func runLine(r *result.Result) string {
	line := fmt.Sprintf("Run %d took in %s and %s, and examined %s.",
		r.Run.ID, counted(r.Run.NewFiles, "new file"), counted(r.Run.NewRows, "new row"), counted(r.Run.Examined, "payment"))
	if r.Run.Rebuilt != "" {
		line += " All history was examined again: " + strings.TrimSuffix(r.Run.Rebuilt, ".") + "."
	}
	if r.Run.LastSweep != 0 {
		line += " The books were last read whole as of " + minute(r, r.Run.LastSweep) + "."
	}
	return line
}
