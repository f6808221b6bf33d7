package reports

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/period"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/reports/sheet"
)

// PeriodJSON writes the whole report.
func PeriodJSON(w io.Writer, r *period.Report) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}

// PeriodWorkbook writes the report as an .xlsx file. The same report always gives the same bytes.
func PeriodWorkbook(w io.Writer, r *period.Report) error {
	p := &periodBook{Report: r, clock: &result.Result{Zone: r.Zone, Version: r.Version, Sources: r.Sources}}
	p.items = p.itemTable()
	sheets := slices.Concat(
		[]sheet.Sheet{p.summaryPage()},
		p.statements(providerName, func(b *period.Balance) bool { return b.Provider.Tie != period.NoBalance }, p.drawProvider),
		p.statements(bridgeName, func(b *period.Balance) bool { return b.Ledger != nil }, p.drawBridge),
		p.bridgeSheets(), p.bankSheets(), p.caseSheets(), p.recordSheets(),
	)
	book := sheet.Book{Title: "Period report " + r.Name + ", digest " + r.Digest[:16], Creator: program(p.clock), Date: r.Cutoff.AsOf.In(r.Zone), Sheets: sheets}
	return book.Write(w)
}

// periodBook lays out a period's workbook.
type periodBook struct {
	*period.Report
	// clock serves the columns that the nightly workbook has too.
	clock *result.Result
	items *sheet.Table
}

func (p *periodBook) moment(t record.Time) string { return minute(p.clock, t) + " " + p.Timezone }

func balanceName(k period.Key) string { return k.Account + " " + k.Currency.String() }

func amountColumn[T any](title string, of func(T) money.Money) sheet.Column[T] {
	return sheet.Col(title, func(item T) sheet.Cell { return sheet.Money(of(item)) })
}

// keyColumns start a table with the account and the currency.
func keyColumns[T any](of func(T) period.Key, rest ...sheet.Column[T]) []sheet.Column[T] {
	return append([]sheet.Column[T]{
		textColumn("Account", func(item T) string { return of(item).Account }),
		textColumn("Currency", func(item T) string { return currencyOrNone(of(item).Currency) }),
	}, rest...)
}

// currencyOrNone labels the cases that have no money at stake.
func currencyOrNone(c money.Currency) string { return cmp.Or(c.String(), "no amount") }

func capitalised(word string) string {
	if word == "" {
		return ""
	}
	return strings.ToUpper(word[:1]) + strings.ReplaceAll(word[1:], "_", " ")
}

// periodStanding is the report in a word and a sentence.
type periodStanding struct {
	word, sentence string
	look           sheet.Look
}

func standingOf(r *period.Report) periodStanding {
	bridges, ties, unexplainedIn := 0, map[period.Tie]int{}, map[period.Key]bool{}
	// Items that cancel out leave no remainder, and are unexplained all the same.
	for i := range r.Items {
		if r.Items[i].Reason == period.Unexplained {
			unexplainedIn[r.Items[i].Key] = true
		}
	}
	for _, b := range r.Balances {
		if ties[b.Provider.Tie]++; b.Ledger == nil {
			ties[period.NotTied]++
			continue
		}
		bridges++
		if ties[b.Ledger.Tie]++; !b.Unexplained.IsZero() {
			unexplainedIn[b.Key] = true
		}
	}
	unexplained, differs, untied := len(unexplainedIn), ties[period.Differs], ties[period.NotTied]
	bridge := "Every difference between the ledger and the providers is explained."
	if unexplained > 0 {
		bridge = fmt.Sprintf("Something is unexplained in %s of %s.", number(unexplained), counted(bridges, "bridge"))
	} else if bridges == 0 {
		bridge = "The ledger was not bridged."
	}
	sentence := fmt.Sprintf("%s Closing balances: %d tied, %d differing, %d not tied. Cases open at the end: %s.",
		bridge, ties[period.Tied], differs, untied, number(len(r.OpenCases)))
	if r.FoundLater > 0 {
		sentence += " Later runs found " + number(r.FoundLater) + " more from this time."
	}
	astray := depositsAstray(r)
	if astray > 0 {
		sentence += " " + counted(astray, "deposit") + " did not reach the bank as sent."
	}
	red, amber := sheet.Look{Ink: sheet.Red, Fill: sheet.PaleRed}, sheet.Look{Ink: sheet.Amber, Fill: sheet.PaleAmber}
	switch {
	case len(r.Incomplete) > 0:
		return periodStanding{"INCOMPLETE", sentence, red}
	case unexplained+differs+astray > 0:
		return periodStanding{"DIFFERENCES", sentence, red}
	case untied > 0 || len(r.Balances) == 0:
		return periodStanding{"NOT TIED", sentence, amber}
	}
	return periodStanding{"TIED", sentence, sheet.Look{Ink: sheet.Green, Fill: sheet.PaleGreen}}
}

// periodNotes adds to the report's own notes those that count something.
func periodNotes(r *period.Report) []string {
	notes := slices.Clone(r.Notes)
	if days := r.DaysWithoutRun(); len(days) > 0 {
		notes = append(notes, fmt.Sprintf("No run finished on %s: %s.", counted(len(days), "day"), listed(days)))
	}
	if len(r.PriorPeriod) > 0 {
		notes = append(notes, "Facts about the closed period came after its cut-off. They count here, as prior-period items.")
	}
	if len(r.Changes) > 0 {
		notes = append(notes, "The Settings sheet lists "+counted(len(r.Changes), "change")+" of settings, SQL, sources or the program.")
	}
	return append(notes, periodBankLine(r))
}

// PeriodTerminal writes the report's first page as text.
func PeriodTerminal(w io.Writer, r *period.Report) error {
	standing := standingOf(r)
	fmt.Fprintf(w, "%s: %s\n%s\n\n", r.Name, standing.word, standing.sentence)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "Balance\tAt provider\tStatement\tIn ledger\tGeneral ledger\tUnexplained\t")
	for _, b := range r.Balances {
		fmt.Fprintf(table, "%s\t%s\t%s\t", Printable(balanceName(b.Key)), b.Provider.Closing.In(b.Currency).Decimal(), b.Provider.Tie)
		if b.Ledger == nil {
			fmt.Fprintln(table, "-\tnot tied\t-\t")
		} else {
			fmt.Fprintf(table, "%s\t%s\t%s\t\n", b.Ledger.Closing.In(b.Currency).Decimal(), b.Ledger.Tie, b.Unexplained.In(b.Currency).Decimal())
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	fmt.Fprintln(w)
	for _, note := range slices.Concat(incompleteLines(r), periodNotes(r)) {
		fmt.Fprintln(w, Printable(note))
	}
	_, err := fmt.Fprintf(w, "\nCut-off: run %d\nDigest: %s\n", r.Cutoff.Run, r.Digest)
	return err
}

func incompleteLines(r *period.Report) []string {
	lines, more := head(r.Incomplete, summaryFaults)
	if more > 0 {
		lines = append(slices.Clip(lines), number(more)+" more such cases are open.")
	}
	return lines
}
