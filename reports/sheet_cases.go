package reports

import (
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/reports/sheet"
)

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
