package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/reports/sheet"
)

const changesName = "Changes"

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

func (s *summary) drawChanges(row, labelColumns int) int {
	pale := sheet.Look{Fill: sheet.PaleBlue}
	s.Height(row, 24)
	s.Put(row, 0, sheet.LinkTo(changesName, changesName).With(pale).With(sheet.Look{Bold: true, Align: sheet.Centre}).Across(labelColumns),
		sheet.Text(changesLine(s.r)).With(pale).With(sheet.Look{Bold: true, Size: 11}).Across(summaryColumns-labelColumns))
	s.Put(row+1, 0, sheet.Text("").With(pale).Across(labelColumns),
		sheet.Text(runLine(s.r)).With(pale).With(sheet.Look{Wrap: true}).Across(summaryColumns-labelColumns))
	return row + 2
}

var changeLooks = map[result.Change]sheet.Look{
	result.ChangeNew:      {Ink: sheet.Amber, Fill: sheet.PaleAmber, Bold: true},
	result.ChangeReopened: {Ink: sheet.Red, Fill: sheet.PaleRed, Bold: true},
	result.ChangeCleared:  {Ink: sheet.Green, Fill: sheet.PaleGreen, Bold: true},
}

func changesSheet(r *result.Result) sheet.Sheet {
	type row = *result.Finding
	rows := findingsWhere(r.Findings, func(f row) bool { return caseOf(f).Change != "" })
	slices.SortStableFunc(rows, func(a, b row) int {
		return slices.Index(changeOrder, a.Case.Change) - slices.Index(changeOrder, b.Case.Change)
	})
	table := sheet.NewTable(rows,
		textColumn(result.IDHeader, func(f row) string { return f.ID }),
		sheet.Col("Change", func(f row) sheet.Cell { return sheet.Text(string(f.Case.Change)).With(changeLooks[f.Case.Change]) }),
		textColumn("Severity", func(f row) string { return f.Severity.String() }),
		sheet.Col("Amount", func(f row) sheet.Cell { return sheet.Money(f.Amount) }),
		textColumn("Currency", func(f row) string { return f.Amount.Currency.String() }),
		textColumn("What happened", func(f row) string { return f.Summary }).Wrapped(56),
		textColumn("Why it changed", func(f row) string { return f.Case.Why }).Wrapped(44),
		sheet.Col("Age (days)", func(f row) sheet.Cell { return sheet.Count(f.Case.AgeDays(r.AsOf)) }),
		textColumn("Owned by", func(f row) string { return f.Case.Owner }),
		textColumn("Account", func(f row) string { return f.Account }),
		sheet.Col("Listed on", func(f row) sheet.Cell { return sheet.LinkTo(string(f.Rule.Family()), string(f.Rule.Family())) }),
	)
	return &sheet.List{Name: changesName, Frozen: 1, Tables: []*sheet.Table{table}, Note: changesLine(r), Tab: sheet.Blue}
}

const typingNote = " Type in the yellow columns, save, and run: paidonce cases import report.xlsx. A decision needs a note as its reason."

// caseColumns are those that the stored history adds to a sheet of findings.
func caseColumns(r *result.Result) []sheet.Column[findingRow] {
	empty := func(findingRow) string { return "" }
	return []sheet.Column[findingRow]{
		sheet.Col("State", func(f findingRow) sheet.Cell {
			state := caseOf(f.Finding).State
			return sheet.Text(string(state)).With(sheet.Look{Bold: state == result.CaseNew || state == result.CaseReopened})
		}),
		countColumn("Age (days)", func(f findingRow) int { return caseOf(f.Finding).AgeDays(r.AsOf) }),
		textColumn("Latest note", func(f findingRow) string { return caseOf(f.Finding).Note }).Wrapped(28),
		textColumn(result.OwnerHeader, func(f findingRow) string { return caseOf(f.Finding).Owner }).ForTyping(12),
		textColumn(result.NoteHeader, empty).Wrapped(26).ForTyping(26),
		textColumn(result.DecisionHeader, empty).ForTyping(8, string(result.Accept), string(result.Reopen)),
	}
}

// stampColumn is within the filter's range and in sight, so that it travels with its row.
func stampColumn() sheet.Column[findingRow] {
	return sheet.Col(result.StampHeader, func(f findingRow) sheet.Cell {
		return sheet.Text(caseOf(f.Finding).Stamp(f.ID).String()).With(sheet.NoteLook)
	})
}

var caseHeader = []string{"state", "change", "why", "age_days", "since", "first_seen", "owner", "note", "aliases"}

func caseFields(c *result.Case, asOf record.Time) []string {
	return []string{
		string(c.State), string(c.Change), inert(c.Why), strconv.Itoa(c.AgeDays(asOf)), instant(c.Since), instant(c.FirstSeen),
		inert(c.Owner), inert(c.Note), inertList(c.Aliases),
	}
}

type jsonCase struct {
	*result.Case
	AgeDays int `json:"age_days"`
}

type jsonRun struct {
	*result.Run
	Changes map[result.Change]int `json:"changes"`
}

func runJSON(r *result.Result) *jsonRun {
	if r.Run == nil {
		return nil
	}
	return &jsonRun{r.Run, changeCounts(r)}
}
