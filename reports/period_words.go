package reports

import (
	"fmt"
	"slices"

	"github.com/paidonce/paidonce/internal/period"
	"github.com/paidonce/paidonce/reports/sheet"
)

// periodStanding is the report in a word and a sentence.
type periodStanding struct {
	word, sentence string
	look           sheet.Look
}

func standingOf(r *period.Report) periodStanding {
	bridges, ties, unexplainedIn := 0, map[period.Tie]int{}, map[period.Key]bool{}
	// Items that cancel out leave no remainder, and are unexplained all the same.
	for i := range r.Items {
		if r.Items[i].Reason == period.Unexplained {
			unexplainedIn[r.Items[i].Key] = true
		}
	}
	for _, b := range r.Balances {
		if ties[b.Provider.Tie]++; b.Ledger == nil {
			ties[period.NotTied]++
			continue
		}
		bridges++
		if ties[b.Ledger.Tie]++; !b.Unexplained.IsZero() {
			unexplainedIn[b.Key] = true
		}
	}
	unexplained, differs, untied := len(unexplainedIn), ties[period.Differs], ties[period.NotTied]
	bridge := "Every difference between the ledger and the providers is explained."
	if unexplained > 0 {
		bridge = fmt.Sprintf("Something is unexplained in %s of %s.", number(unexplained), counted(bridges, "bridge"))
	} else if bridges == 0 {
		bridge = "The ledger was not bridged."
	}
	sentence := fmt.Sprintf("%s Closing balances: %d tied, %d differing, %d not tied. Cases open at the end: %s.",
		bridge, ties[period.Tied], differs, untied, number(len(r.OpenCases)))
	if r.FoundLater > 0 {
		sentence += " Later runs found " + number(r.FoundLater) + " more from this time."
	}
	astray := depositsAstray(r)
	if astray > 0 {
		sentence += " " + counted(astray, "deposit") + " did not reach the bank as sent."
	}
	red, amber := sheet.Look{Ink: sheet.Red, Fill: sheet.PaleRed}, sheet.Look{Ink: sheet.Amber, Fill: sheet.PaleAmber}
	switch {
	case len(r.Incomplete) > 0:
		return periodStanding{"INCOMPLETE", sentence, red}
	case unexplained+differs+astray > 0:
		return periodStanding{"DIFFERENCES", sentence, red}
	case untied > 0 || len(r.Balances) == 0:
		return periodStanding{"NOT TIED", sentence, amber}
	}
	return periodStanding{"TIED", sentence, sheet.Look{Ink: sheet.Green, Fill: sheet.PaleGreen}}
}

// periodNotes adds to the report's own notes those that count something.
func periodNotes(r *period.Report) []string {
	notes := slices.Clone(r.Notes)
	if days := r.DaysWithoutRun(); len(days) > 0 {
		notes = append(notes, fmt.Sprintf("No run finished on %s: %s.", counted(len(days), "day"), listed(days)))
	}
	if len(r.PriorPeriod) > 0 {
		notes = append(notes, "Facts about the closed period came after its cut-off. They count here, as prior-period items.")
	}
	if len(r.Changes) > 0 {
		notes = append(notes, "The Settings sheet lists "+counted(len(r.Changes), "change")+" of settings, SQL, sources or the program.")
	}
	return append(notes, periodBankLine(r))
}

func incompleteLines(r *period.Report) []string {
	lines, more := head(r.Incomplete, summaryFaults)
	if more > 0 {
		lines = append(slices.Clip(lines), number(more)+" more such cases are open.")
	}
	return lines
}
