package reports

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/paidonce/paidonce/internal/result"
)

// How much of each list the terminal shows.
const (
	terminalFaults   = 3
	terminalAccounts = 5
	terminalFindings = 3
	terminalSentence = 400
)

// screen collects lines. Whatever it is given is made printable, so no caller can forget.
type screen struct{ table *tabwriter.Writer }

// show writes all that draw puts on a screen, at once.
func show(w io.Writer, draw func(screen)) error {
	var text strings.Builder
	s := screen{tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)}
	draw(s)
	if err := s.table.Flush(); err != nil {
		return err
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// line writes one line. Cells in neighbouring lines are aligned.
func (s screen) line(cells ...string) {
	for i := range cells {
		cells[i] = Printable(cells[i])
	}
	fmt.Fprintln(s.table, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
}

// Terminal writes a summary of about twenty lines.
func Terminal(w io.Writer, r *result.Result) error {
	return show(w, func(s screen) { s.summary(r) })
}

func (s screen) summary(r *result.Result) {
	s.line(verdictWord(r) + ": " + Headline(r))
	s.diagnosis(r)
	if !allAgree(controlsOf(r)) {
		s.line(controlsDisagree)
	}
	if r.Run != nil {
		s.line("  " + changesLine(r))
		s.line("  " + runLine(r))
	}
	s.faults("At fault", inputFaults(r, result.Open))
	s.faults("Waived", inputFaults(r, result.Accepted))
	for _, sentence := range whyNotJudged(r) {
		s.line("  " + sentence)
	}
	if len(r.NotRun) > 0 {
		s.line("  Checks that did not run: " + listed(each(r.NotRun, briefCheckName)) + ".")
	}
	s.reach(r)
	s.families(r)
	s.mostUrgent(r)
	s.investigation(r)
}

func (s screen) faults(label string, findings []*result.Finding) {
	first, more := head(findings, terminalFaults)
	for _, f := range first {
		// A long path must not push the file's name or the bad value out of sight, so nothing is cut.
		s.line(fmt.Sprintf("  %s: %s %s", label, f.Summary, f.Action))
	}
	if more > 0 {
		s.line(fmt.Sprintf("  %s: %s more, under %s in the workbook.", label, number(more), result.Other))
	}
}

func (s screen) reach(r *result.Result) {
	s.line()
	s.line("As of " + asOf(r) + ", the files reach:")
	first, more := head(accountsByConcern(r), terminalAccounts)
	for _, account := range first {
		reach := "nothing"
		if account.Reach != 0 {
			reach = minute(r, account.Reach)
		}
		s.line("  "+shorten(account.Name, 40), reach, counted(account.Files, "file"), account.Trouble)
	}
	if more > 0 {
		s.line("  and " + counted(more, "more account"))
	}
}

func (s screen) families(r *result.Result) {
	// The faults of the inputs are already named, and alone would make a table of zeros.
	if len(withStatus(r.Findings, result.Open)) == len(inputFaults(r, result.Open)) {
		return
	}
	stakes := stakesOf(r)
	s.line()
	s.line("Open findings and money at stake:")
	for _, family := range result.Families {
		count := 0
		var confirmed, suspected []string
		for _, in := range stakes {
			stake := in.ByFamily[family]
			count += stake.Count
			if !stake.Confirmed.IsZero() {
				confirmed = append(confirmed, stake.Confirmed.In(in.Currency).String())
			}
			if !stake.Suspected.IsZero() {
				suspected = append(suspected, stake.Suspected.In(in.Currency).String())
			}
		}
		amounts := listed(confirmed)
		if len(suspected) > 0 {
			amounts = strings.TrimPrefix(amounts+"; suspected "+listed(suspected), "; ")
		}
		s.line("  "+string(family), number(count), cmp.Or(amounts, "-"))
	}
}

func (s screen) mostUrgent(r *result.Result) {
	// The faults of the inputs are more urgent still, and have taken some of the room.
	room := max(terminalFindings-len(inputFaults(r, result.Open)), 1)
	first, _ := head(findingsWhere(r.Findings, func(f *result.Finding) bool {
		return f.Status == result.Open && !f.Rule.BlocksVerdict()
	}), room)
	if len(first) == 0 {
		return
	}
	s.line()
	s.line("Most urgent:")
	for _, f := range first {
		label := fmt.Sprintf("  %s %s/%s", f.ID, f.Rule, f.Cause)
		if f.Certainty == result.Suspected {
			label += " (suspected)"
		}
		if c := f.Case; c != nil {
			label += " [" + strings.TrimSuffix(fmt.Sprintf("%s, %s, %s", c.State, counted(c.AgeDays(r.AsOf), "day"), c.Owner), ", ") + "]"
		}
		s.line(label + ": " + shorten(f.Action, terminalSentence))
		s.line("    " + shorten(f.Summary, terminalSentence))
	}
}

func (s screen) diagnosis(r *result.Result) {
	if r.Diagnosis != nil {
		s.line("  " + diagnosisLabel + " first: " + diagnosisLine(r.Diagnosis))
	}
}
