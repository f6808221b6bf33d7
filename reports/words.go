package reports

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// Printable makes text from the inputs safe to show on one line of a terminal. Line breaks and
// tabs become spaces. Other control characters, those that reorder text, and invalid UTF-8 become U+FFFD.
func Printable(text string) string {
	return strings.Map(func(c rune) rune {
		switch {
		case c >= ' ' && c <= '~':
			return c
		case c == '\t' || c == '\n' || c == '\r' || c == '\u2028' || c == '\u2029':
			return ' '
		case unicode.IsControl(c) || unicode.Is(unicode.Bidi_Control, c):
			return unicode.ReplacementChar
		}
		return c
	}, text)
}

// shorten cuts text to a number of characters, and shows that it did.
func shorten(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

// number writes n with its thousands separated.
func number(n int) string { return money.Money{Amount: money.New(int64(n), 0)}.String() }

// counted writes "1 file" or "2 files".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

// listed joins the first items, and says how many more there are.
func listed(items []string) string {
	const most = 3
	first, more := head(items, most)
	if more == 0 {
		return strings.Join(first, ", ")
	}
	return fmt.Sprintf("%s and %s more", strings.Join(first, ", "), number(more))
}

func zoneOf(r *result.Result) *time.Location { return cmp.Or(r.Zone, time.UTC) }

// minute writes a time on the report's clock.
func minute(r *result.Result, t record.Time) string {
	return t.In(zoneOf(r)).Format("2006-01-02 15:04")
}

func asOf(r *result.Result) string { return minute(r, r.AsOf) + " " + zoneOf(r).String() }

// decimal is empty where there is no money.
func decimal(m money.Money) string {
	if m.Currency.IsZero() {
		return ""
	}
	return m.Decimal()
}

func checkName(n result.NotRun) string {
	if n.Account == "" {
		return n.Check
	}
	return n.Check + " on " + n.Account
}

// briefCheckName leaves out the rules and causes that a name gives in brackets.
func briefCheckName(n result.NotRun) string {
	n.Check, _, _ = strings.Cut(n.Check, " (")
	return checkName(n)
}

// inputName is the name of an input for people.
func inputName(input record.Input) string { return capitalised(input.String()) }

// recordName is what one record of an input is called.
func recordName(input record.Input) string {
	return [...]string{
		record.Intents: "intent", record.Attempts: "attempt", record.Sendings: "key sent",
		record.Entries: "ledger", record.Lines: "provider",
	}[input]
}

var outcomeNames = [result.Outcomes]string{
	result.Matched: "Matched", result.Waiting: "Waiting", result.InGrace: "In grace", result.InFinding: "In a finding",
	result.AccountLevel: "Account level", result.OutOfScope: "Out of scope", result.BeforeSince: "Before since",
	result.AfterAsOf: "After the as-of time", result.Repeated: "Repeated",
}

// known reports whether t is a time at all.
func known(t record.Time) bool { return t != 0 && t != record.Never }

func capitalised(word string) string {
	if word == "" {
		return ""
	}
	return strings.ToUpper(word[:1]) + strings.ReplaceAll(word[1:], "_", " ")
}

func countedOrNone(n int, noun string) string {
	if n == 0 {
		return "No " + noun + "s"
	}
	return counted(n, noun)
}

func placeOf(e *result.Evidence) string {
	if e.Row == 0 {
		return e.Source
	}
	return e.Source + ":" + rowNumber(e.Row)
}

func instant(t record.Time) string {
	if !known(t) {
		return ""
	}
	return t.String()
}

func rowNumber(row uint32) string {
	if row == 0 {
		return ""
	}
	return strconv.FormatUint(uint64(row), 10)
}
