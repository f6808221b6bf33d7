package reports

import (
	"slices"

	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/reports/sheet"
)

func ledgerTotalsSheet(r *result.Result) sheet.Sheet {
	list := &sheet.List{
		Name: "Ledger totals", Frozen: 2,
		Note: "These accounts post in summary, so each day or batch is tied out, before fees. The ledger was not checked for each payment.",
		Tables: []*sheet.Table{sheet.NewTable(postedTotalsOf(r),
			textColumn("Account", func(t postedTotal) string { return t.Account }),
			textColumn("Day or batch", func(t postedTotal) string { return t.Name }),
			textColumn("Currency", func(t postedTotal) string { return t.posted.Currency.String() }),
			sheet.Col("Expected", func(t postedTotal) sheet.Cell { return sheet.Money(t.expected) }),
			sheet.Col("Posted", func(t postedTotal) sheet.Cell { return sheet.Money(t.posted) }),
			sheet.Col("Difference", func(t postedTotal) sheet.Cell {
				return sheet.Money(t.posted.Amount.Sub(t.expected.Amount).In(t.posted.Currency)).By("[Posted]-[Expected]").With(sheet.TotalLook)
			}),
			sheet.Col("Status", postedStatus),
			textColumn("Finding", func(t postedTotal) string { return t.Finding }),
			textColumn("Journals", func(t postedTotal) string { return listed(t.Journals) }),
			textColumn("Expected from", func(t postedTotal) string { return t.Basis }),
		)},
	}
	if slices.ContainsFunc(r.LedgerTotals, func(t result.LedgerTotal) bool { return t.Outcome == result.InFinding }) {
		list.Tab = sheet.Red
	}
	return list
}

func postedStatus(t postedTotal) sheet.Cell {
	look := sheet.NoteLook
	switch t.Outcome {
	case result.Matched:
		look = agreesLook
	case result.InFinding:
		look = faultLook
	case result.Waiting, result.InGrace:
		look = waitingLook
	default:
	}
	return sheet.Text(outcomeNames[t.Outcome]).With(look)
}
