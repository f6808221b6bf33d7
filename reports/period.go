package reports

import (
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
		[]sheet.Sheet{p.summaryPage()}, p.statements(providerName, r.Balances, p.drawProvider), p.statements(bridgeName, p.bridged(), p.drawBridge),
		p.bridgeSheets(), p.caseSheets(), p.recordSheets(),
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

func (p *periodBook) bridged() []*period.Balance {
	return slices.DeleteFunc(slices.Clone(p.Balances), func(b *period.Balance) bool { return b.Ledger == nil })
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
		textColumn("Currency", func(item T) string { return of(item).Currency.String() }),
	}, rest...)
}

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
	var unexplained, differs, untied, bridges int
	for _, b := range r.Balances {
		ties := []period.Tie{b.Provider.Tie, period.NotTied}
		if b.Ledger != nil {
			bridges, ties[1] = bridges+1, b.Ledger.Tie
		}
		if !b.Unexplained.IsZero() || slices.ContainsFunc(r.Items, func(it period.Item) bool { return it.Reason == period.Unexplained && it.Key == b.Key }) {
			unexplained++
		}
		differs, untied = differs+total(ties, is(period.Differs)), untied+total(ties, is(period.NotTied))
	}
	bridge := "Every difference between the ledger and the providers is explained."
	if unexplained > 0 {
		bridge = fmt.Sprintf("Something is unexplained in %s of %s.", number(unexplained), counted(bridges, "bridge"))
	} else if bridges == 0 {
		bridge = "The ledger was not bridged."
	}
	sentence := fmt.Sprintf("%s Closing balances: %d tied, %d differing, %d not tied. Open cases: %s.",
		bridge, 2*len(r.Balances)-differs-untied, differs, untied, number(len(r.OpenCases)))
	red, amber := sheet.Look{Ink: sheet.Red, Fill: sheet.PaleRed}, sheet.Look{Ink: sheet.Amber, Fill: sheet.PaleAmber}
	switch {
	case len(r.Incomplete) > 0:
		return periodStanding{"INCOMPLETE", sentence, red}
	case unexplained+differs > 0:
		return periodStanding{"DIFFERENCES", sentence, red}
	case untied > 0 || len(r.Balances) == 0:
		return periodStanding{"NOT TIED", sentence, amber}
	}
	return periodStanding{"TIED", sentence, sheet.Look{Ink: sheet.Green, Fill: sheet.PaleGreen}}
}

func is(wanted period.Tie) func(period.Tie) int {
	return func(tie period.Tie) int {
		if tie == wanted {
			return 1
		}
		return 0
	}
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
		notes = append(notes, "Settings, SQL, sources or the program were changed: "+counted(len(r.Changes), "change")+".")
	}
	return append(notes, periodBankLine(r))
}

func periodBankLine(*period.Report) string { return "Receipt by the bank was not checked." }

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
