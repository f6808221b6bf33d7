package reports

import (
	"io"
	"strconv"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// FindingsCSV writes one row for each finding, most urgent first.
func FindingsCSV(w io.Writer, r *result.Result) error {
	header := []string{
		"id", "rule", "cause", "certainty", "severity", "status", "family", "account", "amount", "currency",
		"at", "deadline", "order", "customer", "subjects", "summary", "action", "hint", "refs", "evidence",
	}
	if r.Run != nil {
		header = append(header, caseHeader...)
	}
	return writeCSV(w, header, len(r.Findings), func(i int, row []string) []string {
		f := r.Findings[i]
		places := each(pointers(f.Evidence), placeOf)
		row = append(row, inert(f.ID), string(f.Rule), string(f.Cause), string(f.Certainty), f.Severity.String(), string(f.Status),
			string(f.Rule.Family()), inert(f.Account), decimal(f.Amount), f.Amount.Currency.String(), instant(f.At), instant(f.Deadline),
			inert(f.Order), inert(f.Customer), inertList(f.Subjects), inert(f.Summary), inert(f.Action), inert(f.Hint),
			inertList(f.Refs), inertList(places))
		if r.Run != nil {
			row = append(row, caseFields(caseOf(f), r.AsOf)...)
		}
		return row
	})
}

// WaitingCSV writes one row for each waiting item, in order of due time.
func WaitingCSV(w io.Writer, r *result.Result) error {
	header := []string{"account", "reason", "due", "amount", "currency", "input", "what", "id", "order", "at", "source", "row"}
	return writeCSV(w, header, len(r.Waiting), func(i int, row []string) []string {
		wait := &r.Waiting[i]
		return append(row, inert(wait.Account), string(wait.Reason), instant(wait.Due), decimal(wait.Amount), wait.Amount.Currency.String(),
			wait.Input.String(), inert(wait.What), inert(wait.ID), inert(wait.Order), instant(wait.At), inert(wait.Source), rowNumber(wait.Row))
	})
}

// OverchargesCSV writes one row for each charge whose fee is above its schedule.
func OverchargesCSV(w io.Writer, overcharges []result.Overcharge) error {
	header := []string{"account", "id", "at", "method", "currency", "gross", "fee", "agreed_fee", "to_claim", "price", "source", "row"}
	return writeCSV(w, header, len(overcharges), func(i int, row []string) []string {
		o := &overcharges[i]
		in := func(a money.Amount) string { return decimal(a.In(o.Gross.Currency)) }
		return append(row, inert(o.Account), inert(o.ID), instant(o.At), inert(o.Method), o.Gross.Currency.String(), decimal(o.Gross),
			in(o.Fee), in(o.Agreed), in(o.Fee.Sub(o.Agreed)), inert(o.Price), inert(o.Source), rowNumber(o.Row))
	})
}

// RefundsCSV writes one row for each charge that is still to be refunded, confirmed ones first.
func RefundsCSV(w io.Writer, r *result.Result) error {
	header := []string{
		"certainty", "account", "charge", "parent", "amount", "currency", "idempotency_key", "charged", "returned", "under_way",
		"order", "customer", "finding", "cause", "refunds_known_through", "key_protects_hours", "note",
	}
	list := refundsJSON(r)
	return writeCSV(w, header, len(list), func(i int, row []string) []string {
		due := &list[i]
		return append(row, string(due.Certainty), inert(due.Account), inert(due.Charge), inert(due.Parent), due.Amount, due.Currency, due.Key,
			due.Charged, due.Returned, due.UnderWay, inert(due.Order), inert(due.Customer), due.Finding, string(due.Cause),
			due.KnownThrough, strconv.Itoa(due.KeyProtects), inert(due.Note))
	})
}

var caseHeader = []string{"state", "change", "why", "age_days", "since", "first_seen", "owner", "note", "aliases"}

func caseFields(c *result.Case, asOf record.Time) []string {
	return []string{
		string(c.State), string(c.Change), inert(c.Why), strconv.Itoa(c.AgeDays(asOf)), instant(c.Since), instant(c.FirstSeen),
		inert(c.Owner), inert(c.Note), inertList(c.Aliases),
	}
}
