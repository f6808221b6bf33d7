package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/reports/sheet"
)

var familyNotes = map[result.Family]string{
	result.Duplicates: "Money that moved, or was booked, more than once.",
	result.Orphans:    "Money that moved, or was booked, with no successful attempt behind it.",
	result.Missing:    "Captures, refunds and payouts that should have settled and did not.",
	result.Other:      "Faulty inputs, wrong amounts, misused keys and ledger errors.",
}

// findingRow is a finding with the place of its first record on the Evidence sheet.
type findingRow struct {
	*result.Finding
	evidence int
}

type evidenceRow struct {
	*result.Evidence
	of *result.Finding
	// shaded sets every other finding's records apart.
	shaded bool
}

// findingSheets are the sheet of each family, and Evidence.
type findingSheets struct {
	sheets   []sheet.Sheet
	byFamily map[result.Family]*sheet.Table
	evidence *sheet.Table
}

func newFindingSheets(r *result.Result) *findingSheets {
	s := &findingSheets{byFamily: map[result.Family]*sheet.Table{}}
	records := make([]evidenceRow, 0, total(r.Findings, func(f *result.Finding) int { return len(f.Evidence) }))
	shaded := false
	for _, family := range result.Families {
		var rows []findingRow
		for _, f := range findingsWhere(r.Findings, func(f *result.Finding) bool { return f.Rule.Family() == family }) {
			rows = append(rows, findingRow{f, len(records)})
			for i := range f.Evidence {
				records = append(records, evidenceRow{&f.Evidence[i], f, shaded})
			}
			shaded = shaded != (len(f.Evidence) > 0)
		}
		s.addFamily(r, family, rows)
	}
	s.evidence = evidenceTable(r, records)
	s.sheets = append(s.sheets, &sheet.List{
		Name: "Evidence", Frozen: 1, Tables: []*sheet.Table{s.evidence},
		Note: "The records behind each finding, down to file and row.",
	})
	return s
}

func (s *findingSheets) addFamily(r *result.Result, family result.Family, rows []findingRow) {
	columns := s.columns(r)
	before := func(title string) int {
		return slices.IndexFunc(columns, func(c sheet.Column[findingRow]) bool { return c.Title == title })
	}
	// With the references too, a printed page would be too small to read.
	printed := before("Order")
	if r.Run != nil {
		columns = append(slices.Insert(columns, before("Evidence"), caseColumns(r)...), stampColumn())
		printed = before("Evidence")
	}
	table := sheet.NewTable(rows, columns...)
	table.RowLook = func(i int) sheet.Look {
		if rows[i].Status != result.Open {
			return sheet.Look{Ink: sheet.Grey, Fill: sheet.PaleGrey}
		}
		return sheet.Look{}
	}
	open := 0
	for _, row := range rows {
		if row.Status == result.Open {
			open++
		}
	}
	list := &sheet.List{Name: string(family), Frozen: 1, Tables: []*sheet.Table{table}, Note: familyNotes[family] + " None is open."}
	if open > 0 {
		list.Note, list.Tab = fmt.Sprintf("%s %s open, most urgent first.", familyNotes[family], number(open)), sheet.Amber
	}
	if closed := len(rows) - open; closed > 0 {
		list.Note += fmt.Sprintf(" %s cleared or accepted, in grey and not at stake.", number(closed))
	}
	if r.Verdict == result.Incomplete {
		list.Note += " The inputs are incomplete, so there may be more."
	}
	if r.Run != nil && len(rows) > 0 {
		list.Note += typingNote
	}
	list.Printed = printed
	s.byFamily[family], s.sheets = table, append(s.sheets, list)
}

func (s *findingSheets) columns(r *result.Result) []sheet.Column[findingRow] {
	return []sheet.Column[findingRow]{
		textColumn(result.IDHeader, func(f findingRow) string { return f.ID }),
		sheet.Col("Severity", func(f findingRow) sheet.Cell { return sheet.Text(f.Severity.String()).With(severityLook(f.Finding)) }),
		sheet.Col("Amount", func(f findingRow) sheet.Cell {
			return sheet.Money(f.Amount).With(sheet.Look{Bold: f.Status == result.Open})
		}),
		textColumn("Currency", func(f findingRow) string { return f.Amount.Currency.String() }),
		textColumn("What happened", func(f findingRow) string { return f.Summary }).Wrapped(56),
		textColumn("What to do", func(f findingRow) string { return strings.TrimSpace(f.Action + "\n" + f.Hint) }).Wrapped(44),
		sheet.Col("Evidence", func(f findingRow) sheet.Cell {
			if len(f.Evidence) == 0 {
				return sheet.Cell{}
			}
			return s.evidence.Link(f.evidence, counted(len(f.Evidence), "record"))
		}),
		textColumn("Rule", func(f findingRow) string { return string(f.Rule) }),
		textColumn("Cause", func(f findingRow) string { return string(f.Cause) }),
		textColumn("Certainty", func(f findingRow) string { return string(f.Certainty) }),
		textColumn("Status", func(f findingRow) string { return string(f.Status) }),
		textColumn("Account", func(f findingRow) string { return f.Account }),
		textColumn("Order", func(f findingRow) string { return f.Order }),
		timeColumn(r, "When", func(f findingRow) record.Time { return f.At }),
		timeColumn(r, "Deadline", func(f findingRow) record.Time { return f.Deadline }),
		textColumn("Customer", func(f findingRow) string { return f.Customer }),
		textColumn("Act on", func(f findingRow) string { return strings.Join(f.Subjects, ", ") }).Wrapped(40),
	}
}

func severityLook(f *result.Finding) sheet.Look {
	switch {
	case f.Status != result.Open:
		return sheet.Look{}
	case f.Severity == result.Critical:
		return sheet.Look{Ink: sheet.Red, Fill: sheet.PaleRed, Bold: true}
	case f.Severity == result.High:
		return sheet.Look{Ink: sheet.Amber, Fill: sheet.PaleAmber}
	default:
		return sheet.Look{}
	}
}

func evidenceTable(r *result.Result, rows []evidenceRow) *sheet.Table {
	table := sheet.NewTable(rows,
		textColumn("Finding", func(e evidenceRow) string { return e.of.ID }),
		sheet.Col("At fault", func(e evidenceRow) sheet.Cell { return atFaultCell(e.AtFault) }),
		timeColumn(r, "When", func(e evidenceRow) record.Time { return e.At }),
		textColumn("Record", func(e evidenceRow) string { return recordName(e.Input) }),
		textColumn("Id", func(e evidenceRow) string { return e.ID }),
		textColumn("What", func(e evidenceRow) string { return e.What }).Wrapped(28),
		sheet.Col("Amount", func(e evidenceRow) sheet.Cell { return sheet.Money(e.Amount) }),
		textColumn("Currency", func(e evidenceRow) string { return e.Amount.Currency.String() }),
		textColumn("Account", func(e evidenceRow) string { return e.Account }),
		textColumn("Source", func(e evidenceRow) string { return e.Source }).Wrapped(50),
		sheet.Col("Row", func(e evidenceRow) sheet.Cell { return sheet.Ordinal(int(e.Row)) }),
		textColumn("Detail", func(e evidenceRow) string { return e.Detail }).Wrapped(70),
	)
	table.RowLook = func(i int) sheet.Look {
		if rows[i].shaded {
			return sheet.Look{Fill: sheet.PaleGrey}
		}
		return sheet.Look{}
	}
	return table
}
