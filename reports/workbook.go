package reports

import (
	"io"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/reports/sheet"
)

// The sheets that others point to. Those of the findings are named after their families.
const (
	waitingName  = "Waiting"
	controlsName = "Control totals"
	batchesName  = "Batches"
	sourcesName  = "Sources"
	fullName     = "Summary in full"
)

// Workbook writes the result as an .xlsx file. The same result always gives the same bytes.
func Workbook(w io.Writer, r *result.Result) error { return bookOf(r).Write(w) }

func bookOf(r *result.Result) *sheet.Book {
	findings, controls := newFindingSheets(r), controlsOf(r)
	summary := newSummary(r, findings, controls)
	sheets := []sheet.Sheet{summary.page()}
	if summary.leavesOut() {
		sheets = append(sheets, summary.inFull())
	}
	if r.Run != nil {
		sheets = append(sheets, changesSheet(r))
	}
	sheets = append(sheets, investigationSheets(r)...)
	sheets = append(sheets, findings.sheets...)
	sheets = append(sheets, waitingSheet(r), healthSheet(r), controlsSheet(controls), batchesSheet(r))
	sheets = append(append(sheets, tieOutSheets(r)...), sourcesSheet(r))
	return &sheet.Book{Title: "Payment reconciliation as of " + asOf(r), Creator: program(r), Date: r.AsOf.In(zoneOf(r)), Sheets: sheets}
}

func program(r *result.Result) string { return "paidonce " + r.Version }

// timeCell is on the report's clock, and empty if there is no time.
func timeCell(r *result.Result, t record.Time) sheet.Cell {
	if !known(t) {
		return sheet.Cell{}
	}
	return sheet.Time(t.In(zoneOf(r)))
}

// zoned adds the zone to the title of a column of times.
func zoned(r *result.Result, title string) string { return title + " (" + zoneOf(r).String() + ")" }

func timeColumn[T any](r *result.Result, title string, of func(T) record.Time) sheet.Column[T] {
	return sheet.Col(zoned(r, title), func(item T) sheet.Cell { return timeCell(r, of(item)) })
}

func textColumn[T any](title string, of func(T) string) sheet.Column[T] {
	return sheet.Col(title, func(item T) sheet.Cell { return sheet.Text(of(item)) })
}

func countColumn[T any](title string, of func(T) int) sheet.Column[T] {
	return sheet.Col(title, func(item T) sheet.Cell { return sheet.Count(of(item)) })
}
