package reports

import (
	"slices"

	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/reports/sheet"
)

const changesName = "Changes"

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
