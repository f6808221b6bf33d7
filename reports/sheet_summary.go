package reports

import (
	"fmt"
	"strings"

	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/reports/sheet"
)

// How much of each list the Summary shows, so that it stays one screen.
const (
	summaryFaults     = 3
	summaryCurrencies = 5
	summaryAccounts   = 5
	summarySentence   = 380
)

// The Summary's grid is a column of labels, then a group of count, confirmed and suspected for all
// findings and for each family. Below the money, it has a left and a right half.
const (
	groupColumns   = 3
	summaryColumns = 16
	leftColumns    = 7
	rightStart     = 8
	rightColumns   = summaryColumns - rightStart
)

var (
	ruledLook     = sheet.Look{Ruled: true}
	subheaderLook = sheet.Look{Ink: sheet.Navy, Fill: sheet.PaleBlue, Align: sheet.Right}
)

// summary draws the first sheet.
type summary struct {
	*sheet.Canvas
	r        *result.Result
	findings *findingSheets
	controls []*control
	stakes   []*currencyStakes
	accounts []accountState
	rates    []matchRate
}

func newSummary(r *result.Result, findings *findingSheets, controls []*control) *summary {
	return &summary{r: r, findings: findings, controls: controls, stakes: stakesOf(r), accounts: accountsByConcern(r), rates: matchRatesOf(r)}
}

func (s *summary) leavesOut() bool {
	return len(s.shownStakes()) < len(s.stakes) || len(s.rates) > summaryCurrencies || len(s.accounts) > summaryAccounts
}

func (s *summary) page() sheet.Sheet {
	return &sheet.Page{Name: "Summary", Tab: s.verdictLook().Ink, Draw: func(c *sheet.Canvas) {
		s.Canvas = c
		c.Widths = []float64{13}
		for range 1 + len(result.Families) {
			c.Widths = append(c.Widths, 8, 12, 12)
		}
		row := s.drawVerdict()
		row = s.drawStakes(s.gap(row))
		row = s.gap(row)
		row = max(s.drawReach(row), s.drawRates(row))
		s.drawFoot(s.drawCharts(s.gap(row)))
	}}
}

// gap leaves a thin row empty. Like the methods that draw, it returns the next free row.
func (s *summary) gap(row int) int {
	s.Height(row, 8)
	return row + 1
}

func (s *summary) verdictLook() sheet.Look {
	switch s.r.Verdict {
	case result.Clean:
		return sheet.Look{Ink: sheet.Green, Fill: sheet.PaleGreen}
	case result.HasFindings:
		return sheet.Look{Ink: sheet.Amber, Fill: sheet.PaleAmber}
	default:
		return sheet.Look{Ink: sheet.Red, Fill: sheet.PaleRed}
	}
}

func (s *summary) drawVerdict() (row int) {
	const labelColumns = 2
	look := s.verdictLook()
	s.Height(1, 28)
	s.Put(1, 0, sheet.Text("Payment reconciliation").With(sheet.TitleLook).Across(rightStart),
		sheet.Text("As of "+asOf(s.r)).With(sheet.Look{Ink: sheet.Grey, Size: 11, Align: sheet.Right}).Across(rightColumns))
	s.Height(2, 36)
	s.Put(2, 0,
		sheet.Text(verdictWord(s.r)).With(sheet.Look{Ink: sheet.White, Fill: look.Ink, Bold: true, Size: 16, Align: sheet.Centre}).Across(labelColumns),
		sheet.Text(Headline(s.r)).With(sheet.Look{Fill: look.Fill, Bold: true, Size: 12, Wrap: true}).Across(summaryColumns-labelColumns))
	row = 3
	warn := func(label sheet.Cell, text string) {
		pale := sheet.Look{Fill: look.Fill, Ruled: true}
		s.Put(row, 0, label.With(pale).With(sheet.Look{Bold: true, Align: sheet.Centre}).Across(labelColumns),
			sheet.Text(text).With(pale).With(sheet.Look{Wrap: true}).Across(summaryColumns-labelColumns))
		row++
	}
	if d := s.r.Diagnosis; d != nil {
		warn(sheet.Text(diagnosisLabel), diagnosisLine(d))
	}
	if !allAgree(s.controls) {
		s.Put(row, 0, sheet.Text(controlsDisagree).With(sheet.AlarmLook).Across(summaryColumns))
		row++
	}
	if s.r.Run != nil {
		row = s.drawChanges(row, labelColumns)
	}
	faults := func(label string, status result.Status) {
		first, more := head(inputFaults(s.r, status), summaryFaults)
		for _, f := range first {
			warn(sheet.Text(label), shorten(f.Summary+" "+f.Action, summarySentence))
		}
		if more > 0 {
			warn(sheet.LinkTo(string(result.Other), string(result.Other)), fmt.Sprintf("%s: %s more.", label, number(more)))
		}
	}
	faults("At fault", result.Open)
	faults("Waived", result.Accepted)
	if why := whyNotJudged(s.r); len(why) > 0 {
		warn(sheet.Text("Not judged"), strings.Join(why, " "))
	}
	return row
}

func (s *summary) heading(row, column int, text string) {
	s.Height(row, 20)
	s.Put(row, column, sheet.Text(text).With(sheet.HeadingLook))
}

// pointToRest says how many rows of a list are left out, and where they are.
func (s *summary) pointToRest(row, column, more int) int {
	if more == 0 {
		return row
	}
	s.Put(row, column, sheet.LinkTo(fullName, number(more)+" more on "+fullName).Across(leftColumns))
	return row + 1
}

// fit widens a column for a figure, which would otherwise show as ###.
func (s *summary) fit(column int, figure sheet.Cell) sheet.Cell {
	s.Widths[column] = max(s.Widths[column], float64(figure.Width()+2))
	return figure
}

func (s *summary) drawFoot(row int) {
	check := "every row read is accounted for"
	if !allAgree(s.controls) {
		check = "they do not agree"
	}
	notRun := "every check ran"
	if len(s.r.NotRun) > 0 {
		notRun = counted(len(s.r.NotRun), "check") + " did not run"
	}
	links := []sheet.Cell{
		sheet.LinkTo(controlsName, controlsName+": "+check).Across(4),
		sheet.LinkTo(sourcesName, fmt.Sprintf("%s: %s read, %s", sourcesName, number(len(s.r.Sources)), notRun)).Across(4),
		sheet.LinkTo(waitingName, waitingName+": "+counted(len(s.r.Waiting), "item")).Across(4),
		sheet.Text(strings.TrimSpace(program(s.r))).With(sheet.NoteLook).With(sheet.Look{Align: sheet.Right}).Across(4),
	}
	s.Put(row, 0, links...)
	if s.r.Digest != "" {
		s.Put(row+1, 0, sheet.Text("Digest, for paidonce verify: "+s.r.Digest).With(sheet.NoteLook).Across(16))
	}
}
