package reports

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/paidonce/paidonce/internal/period"
)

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

func balanceName(k period.Key) string { return k.Account + " " + k.Currency.String() }
