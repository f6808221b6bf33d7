package reports

import (
	"fmt"
	"strings"
	"time"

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
