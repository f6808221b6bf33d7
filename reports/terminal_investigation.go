package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

const terminalIncidents = 3

// investigation shows what an engineer on call asks for first.
func (s screen) investigation(r *result.Result) {
	s.incidents(r)
	s.atRisk(r)
	s.refunds(r)
}

func (s screen) incidents(r *result.Result) {
	first, more := head(r.Incidents, terminalIncidents)
	for i := range first {
		in := &first[i]
		s.line()
		s.line("Incident: " + incidentName(in) + ": " + incidentSize(in) + partInSlice(r, in))
		s.line("  From " + minute(r, in.Span.From) + " to " + minute(r, in.Span.To) + ": " + incidentRates(in))
		s.line("  " + incidentCourse(in))
		s.line("  Fix: " + in.Fix)
	}
	if more > 0 {
		s.line("  And " + counted(more, "more incident") + ", in the workbook.")
	}
}

func (s screen) atRisk(r *result.Result) {
	if len(r.AtRisk) > 0 {
		var sums money.Sums
		for _, risk := range r.AtRisk {
			sums = sums.Add(risk.Amount)
		}
		s.line()
		s.line(fmt.Sprintf("%s: %s (%s). The latest:", atRiskTitle, number(len(r.AtRisk)), sums))
		for _, risk := range r.AtRisk[max(len(r.AtRisk)-terminalFindings, 0):] {
			s.line("  " + minute(r, risk.At) + " " + risk.Account + ": " + shorten(risk.Summary, terminalSentence))
		}
	}
}

func (s screen) refunds(r *result.Result) {
	if list := r.RefundList(); len(list) > 0 {
		s.line()
		s.line("To refund, in refunds.csv: " + refundTotals(list) + ".")
		for _, caution := range refundCautions(r, list) {
			s.line("  " + caution)
		}
	}
}

// partInSlice explains why an incident, which is shown whole, can be larger than the slice.
func partInSlice(r *result.Result, in *result.Incident) string {
	if r.Slice == nil {
		return ""
	}
	ids := slices.Sorted(slices.Values(in.Findings))
	part := findingsWhere(r.Findings, func(f *result.Finding) bool { _, found := slices.BinarySearch(ids, f.ID); return found })
	if len(part) == len(ids) {
		return ""
	}
	return " (" + counted(len(part), "finding") + " in this slice)"
}

// refundTotals sums up the list, confirmed apart from suspected.
func refundTotals(list []result.RefundDue) string {
	var parts []string
	for _, certainty := range []result.Certainty{result.Confirmed, result.Suspected} {
		var sums money.Sums
		n := 0
		for _, due := range list {
			if due.Certainty() == certainty {
				sums, n = sums.Add(due.Amount), n+1
			}
		}
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%s %s (%s)", number(n), certainty, sums))
		}
	}
	return strings.Join(parts, "; ")
}

// refundCautions say what the list cannot know, for someone who will not open its columns.
func refundCautions(r *result.Result, list []result.RefundDue) []string {
	through, protected := record.Never, list[0].KeyRetention
	for _, due := range list {
		through, protected = min(through, refundsKnownThrough(r, due.Account)), min(protected, due.KeyRetention)
	}
	cautions := []string{"A refund made in a dashboard after " + minute(r, through) + " may not be known. Each key protects for " + counted(hours(protected), "hour") + " at least."}
	if r.Run == nil {
		cautions = append(cautions, "Refund from one list only: if the books change, a later check may name the other twin.")
	}
	return cautions
}
