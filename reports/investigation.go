package reports

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

const atRiskTitle = "At risk, not yet confirmed by the provider"

// sliceTerms says what a slice was asked for.
func sliceTerms(r *result.Result) string {
	s := r.Slice
	var terms []string
	add := func(label string, values []string) {
		if len(values) > 0 {
			terms = append(terms, label+" "+listed(values))
		}
	}
	if s.From != 0 {
		terms = append(terms, "from "+minute(r, s.From))
	}
	if s.To != 0 {
		terms = append(terms, "to "+minute(r, s.To))
	}
	if terms != nil {
		terms = []string{strings.Join(terms, " ") + " " + zoneOf(r).String()}
	}
	add("account", s.Accounts)
	add("rule", each(s.Rules, func(rule result.Rule) string { return string(rule) }))
	add("cause", each(s.Causes, func(cause result.Cause) string { return string(cause) }))
	add("customer", s.Customers)
	return strings.Join(terms, "; ")
}

// sliceLine stands in for the verdict's line.
func sliceLine(r *result.Result, found string) string {
	return fmt.Sprintf("%s in this slice (%s), which is not the official record. It has %s. %s Totals are of the %s read around it.",
		found, sliceTerms(r), counted(r.Slice.Payments, "payment"), notJudgedIn(r), counted(r.Payments, "payment"))
}

// riskClause keeps a verdict from reading as an all-clear while payments are at risk.
func riskClause(r *result.Result) string {
	if len(r.AtRisk) == 0 {
		return ""
	}
	return " At risk: " + number(len(r.AtRisk)) + "."
}

func incidentName(in *result.Incident) string {
	name := fmt.Sprintf("%s/%s", in.Rule, in.Cause)
	if in.Account != "" {
		name += " on " + in.Account
	}
	if in.Cause.Certainty(in.Rule) == result.Suspected {
		name += " (suspected)"
	}
	return name
}

// incidentSize leaves out what the books do not tell.
func incidentSize(in *result.Incident) string {
	size := counted(len(in.Findings), "finding")
	if in.Customers > 0 {
		size += ", " + counted(in.Customers, "customer")
	}
	if len(in.AtStake) > 0 {
		size += ", " + in.AtStake.String()
	}
	return size
}

// hourlyRate is to two significant digits, or whole. A burst is taken to last a minute at least.
func hourlyRate(count int, span record.Span) string {
	rate := float64(count) / max(span.To.Sub(span.From), time.Minute).Hours()
	switch {
	case rate >= 10 || count == 0:
		return fmt.Sprintf("%.0f", rate)
	case rate >= 1:
		return fmt.Sprintf("%.1f", rate)
	}
	return fmt.Sprintf("%.2g", rate)
}

func incidentRates(in *result.Incident) string {
	rates := hourlyRate(len(in.Findings), in.Span) + " an hour, "
	if in.Before.IsZero() {
		return rates + "with no earlier records to compare."
	}
	length := hours(in.Before.To.Sub(in.Before.From).Round(time.Hour))
	return rates + "against " + hourlyRate(in.CountBefore, in.Before) + " in the " + counted(length, "hour") + " before."
}

var courseWords = map[result.Course]string{
	result.Stopped: "Stopped", result.Ongoing: "Still going on", result.CourseUnknown: "Not known to have stopped",
}

func incidentCourse(in *result.Incident) string { return courseWords[in.Course] + ". " + in.CourseWhy }

// refundsKnownThrough is how far the files of a refund's account reach. Later refunds are known only if the books have them.
func refundsKnownThrough(r *result.Result, account string) record.Time {
	for _, a := range r.Accounts {
		if a.Name == account {
			return a.Reach
		}
	}
	return 0
}

// refundNote gives what to check before acting on a row.
func refundNote(r *result.Result, due result.RefundDue) string {
	notes := []string{due.Note}
	if due.Finding.Certainty == result.Suspected {
		notes = append(notes, "Ask first whether both were meant.")
	}
	if r.Slice != nil && r.Slice.LaterUnread {
		notes = append(notes, "Later files were not read, so it may have been refunded since.")
	}
	if r.Verdict == result.Incomplete {
		notes = append(notes, "Some input is missing, and may hold a refund.")
	}
	return strings.TrimSpace(strings.Join(notes, " "))
}

func hours(d time.Duration) int { return int(d / time.Hour) }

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

const terminalIncidents = 3

// investigation shows what an engineer on call asks for first.
func (s screen) investigation(r *result.Result) {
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
	if list := r.RefundList(); len(list) > 0 {
		s.line()
		s.line("To refund, in refunds.csv: " + refundTotals(list) + ".")
		for _, caution := range refundCautions(r, list) {
			s.line("  " + caution)
		}
	}
}
