package reports

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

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
		places := make([]string, len(f.Evidence))
		for i, e := range f.Evidence {
			if places[i] = e.Source; e.Row > 0 {
				places[i] += ":" + rowNumber(e.Row)
			}
		}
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

func writeCSV(w io.Writer, header []string, rows int, appendRow func(i int, row []string) []string) error {
	buffer := bufio.NewWriterSize(w, 64<<10)
	// Without a byte order mark, Excel reads the file in the local code page.
	fmt.Fprint(buffer, "\ufeff")
	out := csv.NewWriter(buffer)
	out.UseCRLF = true
	row, err := header, out.Write(header)
	for i := 0; i < rows && err == nil; i++ {
		row = appendRow(i, row[:0])
		err = out.Write(row)
	}
	if err != nil {
		return err
	}
	out.Flush()
	return out.Error()
}

// inert keeps a spreadsheet from taking text for a formula, by an apostrophe before its first sign.
// Where Excel splits rows at semicolons, what follows one of those starts a cell too.
func inert(text string) string {
	if text = Printable(text); !strings.Contains(text, ";") {
		return withApostrophe(text)
	}
	parts := strings.Split(text, ";")
	for i := range parts {
		parts[i] = withApostrophe(parts[i])
	}
	return strings.Join(parts, ";")
}

func withApostrophe(text string) string {
	for _, c := range text {
		if strings.ContainsRune("=+-@＝＋－＠", c) {
			return "'" + text
		}
		if !unicode.IsSpace(c) && c != '"' {
			break
		}
	}
	return text
}

func inertList(items []string) string { return inert(strings.Join(items, " | ")) }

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
