package reports

import (
	"slices"
	"strings"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/reports/sheet"
)

// investigationSheets are those of the incidents, the refunds and the payments at risk. Each is left out if it would be empty.
func investigationSheets(r *result.Result) (sheets []sheet.Sheet) {
	if len(r.Incidents) > 0 {
		sheets = append(sheets, &sheet.Page{Name: "Incidents", Tab: sheet.Red, Long: true, Draw: func(c *sheet.Canvas) { drawIncidents(c, r) }})
	}
	if list := r.RefundList(); len(list) > 0 {
		sheets = append(sheets, refundsSheet(r, list))
	}
	if len(r.AtRisk) > 0 {
		sheets = append(sheets, atRiskSheet(r))
	}
	return sheets
}

// The Incidents sheet has a label and a value on the left, and the chart on the right.
const (
	incidentChartColumn  = 3
	incidentChartColumns = 4
	// mostCharted keeps a workbook with very many incidents quick to open.
	mostCharted = 20
)

func drawIncidents(c *sheet.Canvas, r *result.Result) {
	c.Widths = []float64{18, 62, 2, 8, 8, 8, 62}
	c.Put(1, 0, sheet.Text("Incidents").With(sheet.TitleLook))
	c.Height(1, 28)
	c.Put(2, 0, sheet.Text("Open findings with one rule, cause and account that lie close in time. Each is also listed by itself, and counted once.").With(sheet.NoteLook))
	row := 4
	for i := range r.Incidents {
		in := &r.Incidents[i]
		c.Put(row, 0, sheet.Text(incidentName(in)).With(sheet.HeaderLook).Across(len(c.Widths)))
		c.Height(row, 22)
		next := drawIncidentFacts(c, r, in, row+1)
		if i < mostCharted {
			chart := incidentChart(r, in)
			chart.Row, chart.Rows = row+1, max(len(chart.Bars)+1, next-row-1)
			c.Chart(chart)
			next = chart.Row + chart.Rows
		}
		row = next + 1
	}
}

func drawIncidentFacts(c *sheet.Canvas, r *result.Result, in *result.Incident, row int) (next int) {
	put := func(label string, value sheet.Cell) {
		c.Put(row, 0, sheet.Text(label).With(sheet.Look{Bold: true, Ruled: true}), value.With(sheet.Look{Align: sheet.Left, Wrap: true, Ruled: true}))
		row++
	}
	put(zoned(r, "First"), timeCell(r, in.Span.From))
	put(zoned(r, "Last"), timeCell(r, in.Span.To))
	put("Findings", sheet.Count(len(in.Findings)))
	if in.Customers > 0 {
		put("Customers", sheet.Count(in.Customers))
	}
	for _, m := range in.AtStake {
		put("At stake ("+m.Currency.String()+")", sheet.Money(m).With(sheet.Look{Bold: true}))
	}
	put("Rate", sheet.Text(incidentRates(in)))
	course := sheet.Text(incidentCourse(in))
	if in.Course != result.Stopped {
		course = course.With(sheet.Look{Ink: sheet.Red, Bold: true})
	}
	put("Has it stopped?", course)
	put("Fix", sheet.Text(in.Fix))
	put("First finding", sheet.Text(in.ID))
	return row
}

func incidentChart(r *result.Result, in *result.Incident) sheet.BarChart {
	return sheet.BarChart{
		Title: zoned(r, "Findings over time"), Upright: true, Colour: sheet.Red, Column: incidentChartColumn, Columns: incidentChartColumns,
		Bars: each(in.Periods, func(p result.Period) sheet.Bar {
			return sheet.Bar{Label: p.From.In(zoneOf(r)).Format("2 Jan 15:04"), Count: p.Count}
		}),
	}
}

func refundsSheet(r *result.Result, list []result.RefundDue) sheet.Sheet {
	type due = result.RefundDue
	amount := func(title string, of func(due) money.Amount) sheet.Column[due] {
		return sheet.Col(title, func(d due) sheet.Cell { return sheet.Money(of(d).In(d.Amount.Currency)) })
	}
	table := func(heading string, rows []due) *sheet.Table {
		return sheet.NewTable(rows,
			textColumn("Charge", func(d due) string { return d.Charge }),
			sheet.Col("Refund", func(d due) sheet.Cell { return sheet.Money(d.Amount).With(sheet.Look{Bold: true}) }),
			textColumn("Currency", func(d due) string { return d.Amount.Currency.String() }),
			textColumn("Account", func(d due) string { return d.Account }),
			textColumn("Idempotency key", func(d due) string { return d.Key() }),
			countColumn("Key protects (hours)", func(d due) int { return hours(d.KeyRetention) }),
			timeColumn(r, "Refunds known through", func(d due) record.Time { return refundsKnownThrough(r, d.Account) }),
			amount("Charged", func(d due) money.Amount { return d.Charged }),
			amount("Returned", func(d due) money.Amount { return d.Returned }),
			amount("Under way", func(d due) money.Amount { return d.UnderWay }),
			textColumn("Note", func(d due) string { return refundNote(r, d) }).Wrapped(40),
			textColumn("Parent", func(d due) string { return d.Parent }),
			textColumn("Order", func(d due) string { return d.Finding.Order }),
			textColumn("Customer", func(d due) string { return d.Finding.Customer }),
			textColumn("Finding", func(d due) string { return d.Finding.ID }),
		).Under(heading)
	}
	sure := len(list)
	if i := slices.IndexFunc(list, func(d due) bool { return d.Certainty() == result.Suspected }); i >= 0 {
		sure = i
	}
	const printed = 11
	s := &sheet.List{
		Name: "Refunds", Tab: sheet.Amber, Frozen: 1, Printed: printed,
		Note: "Duplicate charges to refund, net of what has gone back or is under way. A refund made in a dashboard after the files end is not known: look first.",
	}
	if sure > 0 {
		s.Tables = append(s.Tables, table("Confirmed", list[:sure]))
	}
	if sure < len(list) {
		s.Tables = append(s.Tables, table("Suspected", list[sure:]))
	}
	return s
}

func atRiskSheet(r *result.Result) sheet.Sheet {
	type risk = *result.Risk
	return &sheet.List{
		Name: "At risk", Tab: sheet.Amber, Note: atRiskTitle + ". These are not findings: look each up at the provider before refunding it.",
		Tables: []*sheet.Table{sheet.NewTable(pointers(r.AtRisk),
			textColumn("Order", func(k risk) string { return k.Order }),
			sheet.Col("Amount", func(k risk) sheet.Cell { return sheet.Money(k.Amount) }),
			textColumn("Currency", func(k risk) string { return k.Amount.Currency.String() }),
			textColumn("What the books show", func(k risk) string { return k.Summary }).Wrapped(60),
			timeColumn(r, "When", func(k risk) record.Time { return k.At }),
			timeColumn(r, "Files will tell by", func(k risk) record.Time { return k.Due }),
			textColumn("Account", func(k risk) string { return k.Account }),
			textColumn("Cause", func(k risk) string { return string(k.Cause) }),
			textColumn("Attempts", func(k risk) string { return strings.Join(k.Attempts, ", ") }),
			textColumn("Customer", func(k risk) string { return k.Customer }),
		)},
	}
}
