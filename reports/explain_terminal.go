package reports

import (
	"fmt"
	"io"

	"github.com/paidonce/paidonce/internal/result"
)

// ExplanationText writes an explanation for a terminal.
func ExplanationText(w io.Writer, e *result.Explanation) error {
	return show(w, func(s screen) { s.explanation(e) })
}

func (s screen) explanation(e *result.Explanation) {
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
		s.line()
		if len(e.Stories) > 1 {
			s.line(fmt.Sprintf("Payment %d of %d, whose %s is %s:", i+1, len(told), story.Holder, e.ID))
		}
		s.story(story, e.Run != 0)
	}
	for _, f := range e.Findings {
		s.finding(f)
	}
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

func (s screen) remarks(heading string, lines []string) {
	if len(lines) > 0 {
		s.line()
		s.line(heading)
	}
	for _, line := range lines {
		s.line("  " + line)
	}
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
