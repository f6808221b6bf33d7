package reports

import (
	"fmt"
	"strings"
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

func stepWhat(e *result.Evidence) string {
	switch e.Input {
	case record.Attempts:
		return "attempt: " + e.What + " at " + e.Account
	case record.Lines:
		return e.Account + ": " + e.What
	}
	return e.What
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

func findingLabel(f *result.Finding) string {
	label := fmt.Sprintf("%s %s/%s, %s, %s", f.ID, f.Rule, f.Cause, f.Certainty, f.Status)
	if f.Case != nil && f.Case.Owner != "" {
		label += ", owner " + f.Case.Owner
	}
	return label
}
