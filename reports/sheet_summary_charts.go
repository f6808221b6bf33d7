package reports

import (
	"slices"

	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/reports/sheet"
)

const (
	mostBars = 8
	// chartTrim is how many rows a chart needs besides one for each bar.
	chartTrim = 3
)

func (s *summary) drawCharts(row int) (next int) {
	charts := []sheet.BarChart{s.rulesChart(), s.outcomesChart()}
	next = row
	for i, chart := range slices.DeleteFunc(charts, func(c sheet.BarChart) bool { return len(c.Bars) == 0 }) {
		chart.Row, chart.Rows, chart.Column, chart.Columns = row, len(chart.Bars)+chartTrim, 0, leftColumns
		if i > 0 {
			chart.Column, chart.Columns = rightStart, rightColumns
		}
		s.Chart(chart)
		next = max(next, row+chart.Rows)
	}
	return next
}

func (s *summary) rulesChart() sheet.BarChart {
	counts := map[result.Rule]int{}
	for _, f := range withStatus(s.r.Findings, result.Open) {
		counts[f.Rule]++
	}
	var bars []sheet.Bar
	for _, rule := range result.Rules() {
		if counts[rule] > 0 {
			bars = append(bars, sheet.Bar{Label: string(rule), Count: counts[rule]})
		}
	}
	slices.SortStableFunc(bars, func(a, b sheet.Bar) int { return b.Count - a.Count })
	title := "Open findings by rule"
	if len(bars) > mostBars {
		title = "Open findings by rule: the " + number(mostBars) + " commonest of " + number(len(bars))
	}
	bars, _ = head(bars, mostBars)
	return sheet.BarChart{Title: title, Colour: sheet.Amber, Bars: bars}
}

func (s *summary) outcomesChart() sheet.BarChart {
	chart := sheet.BarChart{Title: "What became of the attempts and settlement lines", Colour: sheet.Navy}
	for outcome, rows := range rowsByOutcome(s.r) {
		if rows > 0 {
			chart.Bars = append(chart.Bars, sheet.Bar{Label: outcomeNames[outcome], Count: rows})
		}
	}
	return chart
}
