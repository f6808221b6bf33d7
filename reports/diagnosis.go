package reports

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/paidonce/paidonce/internal/doctor"
	"github.com/paidonce/paidonce/internal/result"
)

const diagnosisLabel = "Check the settings"

func diagnosisLine(d *result.Diagnosis) string {
	return fmt.Sprintf("One mistake would explain %s of the %s open findings. %s %s", number(d.Explains), number(d.Open), d.Text, d.Remedy)
}

func (s screen) diagnosis(r *result.Result) {
	if r.Diagnosis != nil {
		s.line("  " + diagnosisLabel + " first: " + diagnosisLine(r.Diagnosis))
	}
}

// Observations writes what doctor saw, and then each problem with its remedy.
func Observations(w io.Writer, observations []doctor.Observation) error {
	var text strings.Builder
	s := screen{tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)}
	var remedies []string
	problems, untested := 0, 0
	for _, o := range observations {
		outcome := string(o.Outcome)
		switch o.Outcome {
		case doctor.Untested:
			untested++
		case doctor.Problem:
			outcome, problems = strings.ToUpper(outcome), problems+1
			if o.Remedy != "" && !slices.Contains(remedies, o.Remedy) {
				remedies = append(remedies, o.Remedy)
			}
		}
		s.line(outcome, o.Account, string(o.Test), o.Text)
	}
	if s.line(); problems == 0 {
		s.line("No problems.")
		if untested > 0 {
			s.line(counted(untested, "test") + " had too little to go by.")
		}
	} else {
		s.line(counted(problems, "problem") + ". What to change:")
	}
	for _, remedy := range remedies {
		s.line("  " + remedy)
	}
	if err := s.table.Flush(); err != nil {
		return err
	}
	_, err := io.WriteString(w, text.String())
	return err
}
