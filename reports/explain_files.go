package reports

import (
	"encoding/json"
	"io"
	"strings"
	"time"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/reports/sheet"
)

type jsonExplanation struct {
	ID          string           `json:"id"`
	AsOf        record.Time      `json:"as_of"`
	Run         int64            `json:"run,omitempty"`
	Accounts    []result.Account `json:"accounts"`
	InputFaults []FindingJSON    `json:"input_faults"`
	OfCustomer  bool             `json:"of_customer"`
	LeftOut     int              `json:"payments_left_out"`
	Payments    []jsonStory      `json:"payments"`
	Findings    []FindingJSON    `json:"findings"`
}

type jsonStory struct {
	IDOf        result.Holder  `json:"id_of"`
	Order       string         `json:"order,omitempty"`
	Customer    string         `json:"customer,omitempty"`
	Refs        []string       `json:"refs"`
	Timeline    []jsonStep     `json:"timeline"`
	Findings    []FindingJSON  `json:"findings"`
	AtRisk      []jsonRisk     `json:"at_risk"`
	Waiting     []jsonWait     `json:"waiting"`
	NearMatches []jsonEvidence `json:"near_matches"`
	Closing     string         `json:"closing"`
}

type jsonStep struct {
	jsonEvidence
	Link string `json:"link,omitempty"`
}

type jsonWait struct {
	ID     string        `json:"id"`
	Reason result.Reason `json:"reason"`
	Due    string        `json:"due,omitempty"`
}

// ExplanationJSON writes an explanation for programs.
func ExplanationJSON(w io.Writer, e *result.Explanation) error {
	finding := func(f *result.Finding) FindingJSON { return JSONOf(f, e.AsOf) }
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	out.SetIndent("", "  ")
	return out.Encode(jsonExplanation{
		ID: e.ID, AsOf: e.AsOf, Run: e.Run, Accounts: neverNull(e.Accounts), InputFaults: each(e.InputFaults, finding),
		OfCustomer: e.OfCustomer() > 0, LeftOut: e.More, Findings: each(e.Findings, finding),
		Payments: each(e.Stories, func(s *result.Story) jsonStory {
			return jsonStory{
				IDOf: s.Holder, Order: s.Order, Customer: s.Customer, Refs: neverNull(s.Refs), Closing: s.Closing,
				Timeline: each(s.Timeline, func(step result.Step) jsonStep { return jsonStep{evidenceJSON(step.Evidence), step.Link} }),
				Findings: each(s.Findings, finding), AtRisk: each(s.AtRisk, riskJSON), NearMatches: each(s.NearMatches, evidenceJSON),
				Waiting: each(s.Waiting, func(w result.Wait) jsonWait { return jsonWait{w.ID, w.Reason, instant(w.Due)} }),
			}
		}),
	})
}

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

func atFaultCell(atFault bool) sheet.Cell {
	if atFault {
		return sheet.Text("yes").With(sheet.Look{Ink: sheet.Red, Bold: true})
	}
	return sheet.Cell{}
}
