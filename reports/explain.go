package reports

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

func utcSecond(t record.Time) string { return t.In(time.UTC).Format(time.DateTime) }

// basisOf says what an explanation was made from.
func basisOf(e *result.Explanation) string {
	if e.Run != 0 {
		return fmt.Sprintf("From the history of run %d, as of %s UTC. For anything newer, add --sources.", e.Run, utcSecond(e.AsOf))
	}
	return "From the sources, as of " + utcSecond(e.AsOf) + " UTC."
}

// reachOf says how far the files go, since nothing later can be in a story.
func reachOf(e *result.Explanation) string {
	reaches := each(e.Accounts, func(a result.Account) string {
		if a.Reach == 0 {
			return a.Name + " has none"
		}
		return a.Name + " " + a.Reach.In(time.UTC).Format("2006-01-02 15:04")
	})
	return "The files reach: " + strings.Join(reaches, ", ") + ". Later charges are not in them yet."
}

func placeOf(e *result.Evidence) string {
	if e.Row == 0 {
		return e.Source
	}
	return e.Source + ":" + rowNumber(e.Row)
}

func stepWhat(e *result.Evidence) string {
	switch e.Input {
	case record.Attempts:
		return "attempt: " + e.What + " at " + e.Account
	case record.Lines:
		return e.Account + ": " + e.What
	}
	return e.What
}

// ExplanationText writes an explanation for a terminal.
func ExplanationText(w io.Writer, e *result.Explanation) error {
	var text strings.Builder
	s := screen{tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)}
	s.line(basisOf(e))
	s.line(reachOf(e))
	s.faults("Incomplete", e.InputFaults)
	if e.More > 0 {
		s.line()
		s.line(e.ID + " leads to " + counted(len(e.Stories)+e.More, "payment") + ". These are the latest " + number(len(e.Stories)) + ".")
	}
	listed, told := e.Stories[:e.OfCustomer()], e.Stories[e.OfCustomer():]
	if len(listed) > 0 {
		s.line()
		s.line("Customer " + e.ID + " has " + counted(len(listed)+e.More, "payment") + ". For a timeline, explain its order.")
	}
	for _, story := range listed {
		s.line("  "+utcSecond(story.Timeline[0].At), story.Order, story.Timeline[0].Amount.String(), story.Closing)
	}
	for i, story := range told {
		if s.line(); len(e.Stories) > 1 {
			s.line(fmt.Sprintf("Payment %d of %d, whose %s is %s:", i+1, len(told), story.Holder, e.ID))
		}
		s.story(story, e.Run != 0)
	}
	for _, f := range e.Findings {
		s.finding(f)
	}
	if err := s.table.Flush(); err != nil {
		return err
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (s screen) story(story *result.Story, fromHistory bool) {
	title := story.Title
	if story.Customer != "" {
		title += ", customer " + story.Customer
	}
	s.line(title + " (times in UTC; ! marks a record at fault)")
	const indent = "      "
	for i := range story.Timeline {
		step, mark := &story.Timeline[i], "  "
		if step.AtFault {
			mark = "! "
		}
		s.line(mark + recordLine(&step.Evidence))
		if step.Detail != "" {
			s.line(indent + step.Detail)
		}
		where := indent + placeOf(&step.Evidence)
		if step.Link != "" {
			where += "; link: " + step.Link
		}
		s.line(where)
	}
	for _, f := range story.Findings {
		s.finding(f)
	}
	s.remarks("Near matches, which no id ties to it:", each(pointers(story.NearMatches), func(e *result.Evidence) string {
		return recordLine(e) + ", " + e.Detail
	}))
	if fromHistory && story.IsOrphan() && len(story.Findings) > 0 {
		s.line()
		s.line("The history is not searched for every near match. For all within a day, add --sources.")
	}
	s.remarks(atRiskTitle+":", each(story.AtRisk, func(k result.Risk) string { return k.Summary }))
	s.remarks("Waiting:", each(story.Waiting, waitWords))
	s.line()
	s.line(story.Closing)
}

func recordLine(e *result.Evidence) string {
	line := utcSecond(e.At) + "  " + stepWhat(e) + "  " + e.ID
	if !e.Amount.Currency.IsZero() {
		line += "  " + e.Amount.String()
	}
	return line
}

func waitWords(w result.Wait) string {
	words := w.What + " " + w.ID + ": " + string(w.Reason)
	if known(w.Due) {
		words += ", due " + utcSecond(w.Due)
	}
	return words
}

func (s screen) remarks(heading string, lines []string) {
	if len(lines) > 0 {
		s.line()
		s.line(heading)
	}
	for _, line := range lines {
		s.line("  " + line)
	}
}

func findingLabel(f *result.Finding) string {
	label := fmt.Sprintf("%s %s/%s, %s, %s", f.ID, f.Rule, f.Cause, f.Certainty, f.Status)
	if f.Case != nil && f.Case.Owner != "" {
		label += ", owner " + f.Case.Owner
	}
	return label
}

func (s screen) finding(f *result.Finding) {
	lines := []string{f.Summary, f.Action}
	if f.Hint != "" {
		lines = append(lines, f.Hint)
	}
	if f.Case != nil && f.Case.Note != "" {
		lines = append(lines, "Note: "+f.Case.Note)
	}
	s.remarks("Finding "+findingLabel(f), lines)
}
