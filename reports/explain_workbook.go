package reports

import (
	"io"
	"strings"
	"time"

	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/reports/sheet"
)

type stepRow struct {
	*result.Step
	payment string
}

type remarkRow struct{ payment, kind, text string }

// ExplanationWorkbook writes an explanation as an .xlsx file.
func ExplanationWorkbook(w io.Writer, e *result.Explanation) error {
	var steps []stepRow
	for _, story := range e.Stories {
		for i := range story.Timeline {
			steps = append(steps, stepRow{&story.Timeline[i], story.Order})
		}
	}
	timeline := sheet.NewTable(steps,
		textColumn("Payment", func(s stepRow) string { return s.payment }),
		sheet.Col("When (UTC)", func(s stepRow) sheet.Cell { return sheet.Time(s.At.In(time.UTC)) }),
		textColumn("What", func(s stepRow) string { return stepWhat(&s.Evidence) }).Wrapped(24),
		textColumn("Id", func(s stepRow) string { return s.ID }),
		sheet.Col("Amount", func(s stepRow) sheet.Cell { return sheet.Money(s.Amount) }),
		textColumn("Currency", func(s stepRow) string { return s.Amount.Currency.String() }),
		sheet.Col("At fault", func(s stepRow) sheet.Cell { return atFaultCell(s.AtFault) }),
		textColumn("Link", func(s stepRow) string { return s.Link }).Wrapped(36),
		textColumn("Source", func(s stepRow) string { return s.Source }).Wrapped(36),
		sheet.Col("Row", func(s stepRow) sheet.Cell { return sheet.Ordinal(int(s.Row)) }),
		textColumn("Detail", func(s stepRow) string { return s.Detail }).Wrapped(50),
	)
	conclusions := sheet.NewTable(remarksOf(e),
		textColumn("Payment", func(r remarkRow) string { return r.payment }),
		textColumn("About", func(r remarkRow) string { return r.kind }).Wrapped(40),
		textColumn("What is known", func(r remarkRow) string { return r.text }).Wrapped(100),
	)
	book := &sheet.Book{Title: "Explanation as of " + utcSecond(e.AsOf) + " UTC", Creator: "paidonce " + e.Version, Date: e.AsOf.In(time.UTC), Sheets: []sheet.Sheet{
		&sheet.List{Name: "Conclusions", Note: "For " + e.ID + ". " + basisOf(e), Tables: []*sheet.Table{conclusions}},
		&sheet.List{Name: "Timeline", Note: reachOf(e), Frozen: 1, Tables: []*sheet.Table{timeline}},
	}}
	return book.Write(w)
}

func remarksOf(e *result.Explanation) (rows []remarkRow) {
	findings := func(payment string, list []*result.Finding) {
		for _, f := range list {
			rows = append(rows, remarkRow{payment, findingLabel(f), strings.TrimSpace(f.Summary + "\n" + f.Action + "\n" + f.Hint)})
		}
	}
	for _, s := range e.Stories {
		rows = append(rows, remarkRow{s.Order, "In short", s.Closing})
		findings(s.Order, s.Findings)
		for _, near := range pointers(s.NearMatches) {
			rows = append(rows, remarkRow{s.Order, "Near match, which no id ties to it", recordLine(near) + ", " + near.Detail})
		}
		for _, risk := range s.AtRisk {
			rows = append(rows, remarkRow{s.Order, atRiskTitle, risk.Summary})
		}
		for _, wait := range s.Waiting {
			rows = append(rows, remarkRow{s.Order, "Waiting", waitWords(wait)})
		}
	}
	findings("", e.Findings)
	findings("", e.InputFaults)
	if e.More > 0 {
		rows = append(rows, remarkRow{"", "Left out", counted(e.More, "older payment") + "."})
	}
	return append(rows, remarkRow{"", "Files", reachOf(e)})
}
