package reports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/reports/sheet"
)

// tieOutSheets are those of the checks that go beyond single payments.
func tieOutSheets(r *result.Result) (sheets []sheet.Sheet) {
	if r.Bank != nil {
		sheets = append(sheets, depositsSheet(r))
	}
	if len(r.LedgerTotals) > 0 {
		sheets = append(sheets, ledgerTotalsSheet(r))
	}
	return append(sheets, feesSheet(r))
}

// received is in the deposit's currency, unless the bank converted it.
func received(d *result.Deposit) money.Money {
	if sums := d.Received(); len(sums) > 0 && !sums.Has(d.Amount.Currency) {
		return sums[0]
	}
	return d.Received().Of(d.Amount.Currency).In(d.Amount.Currency)
}

// receivedCell names the currency of a converted credit, which is not that of its row.
func receivedCell(d *result.Deposit) sheet.Cell {
	got := received(d)
	if got.Currency != d.Amount.Currency {
		return sheet.Text(got.String()).With(sheet.Look{Align: sheet.Right})
	}
	return sheet.Money(got)
}

func depositsSheet(r *result.Result) sheet.Sheet {
	type deposit = *result.Deposit
	credits := func(title string, of func(result.Credit) string) sheet.Column[deposit] {
		return textColumn(title, func(d deposit) string { return listed(each(d.Credits, of)) })
	}
	deposits := pointers(r.Bank.Deposits)
	slices.Reverse(deposits)
	table := sheet.NewTable(deposits,
		textColumn("Account", func(d deposit) string { return d.Account }),
		textColumn("Deposit", func(d deposit) string { return d.ID }).Wrapped(36),
		sheet.Col("Status", arrivalCell),
		sheet.Col("Sent on", func(d deposit) sheet.Cell { return dateCell(r, d.At) }),
		sheet.Col("Due by", func(d deposit) sheet.Cell { return dateCell(r, d.Due) }),
		textColumn("Currency", func(d deposit) string { return d.Amount.Currency.String() }),
		sheet.Col("Sent", func(d deposit) sheet.Cell { return sheet.Money(d.Amount) }),
		sheet.Col("Received", receivedCell),
		sheet.Col("Difference", func(d deposit) sheet.Cell {
			if got := received(d); got.Currency == d.Amount.Currency && d.Arrival != result.Returned && d.Arrival != result.NotChecked {
				return sheet.Money(got.Amount.Sub(d.Amount.Amount).In(got.Currency)).By("[Received]-[Sent]")
			}
			return sheet.Cell{}
		}),
		sheet.Col("Credited on", func(d deposit) sheet.Cell {
			if len(d.Credits) == 0 {
				return sheet.Cell{}
			}
			return dateCell(r, d.Credits[0].At)
		}),
		textColumn("Tied by", func(d deposit) string { return tieWords[d.Tie] }),
		textColumn("Finding", func(d deposit) string { return d.Finding }),
		credits("Bank's reference", func(c result.Credit) string { return cmp.Or(c.Reference, "none") }),
		credits("Statement and line", func(c result.Credit) string { return c.Source + ":" + rowNumber(c.Row) }),
		textColumn("Provider's file and row", func(d deposit) string { return d.Source + ":" + rowNumber(d.Row) }),
	)
	list := &sheet.List{
		Name: "Deposits", Frozen: 2, Printed: 12, Tables: []*sheet.Table{table, latestBalances(r).Under("Latest closing balances")},
		Note: "Each deposit that a provider sent, newest first, with its credit at the bank. The bank's other entries are not listed.",
	}
	if slices.ContainsFunc(deposits, func(d deposit) bool { return d.Finding != "" }) {
		list.Tab = sheet.Red
	}
	return list
}

var tieWords = map[result.Tie]string{result.ByReference: "reference", result.ByAmount: "amount and date", result.AmongEquals: "order, among equal amounts"}

func arrivalCell(d *result.Deposit) sheet.Cell {
	word := strings.ReplaceAll(string(d.Arrival), "_", " ")
	switch {
	case d.Finding != "":
		return sheet.Text(strings.ToUpper(word)).With(faultLook)
	case d.Arrival == result.Arrived:
		return sheet.Text(word).With(agreesLook)
	case d.Arrival == result.OnItsWay:
		return sheet.Text(word).With(waitingLook)
	}
	return sheet.Text(word).With(sheet.NoteLook)
}

func latestBalances(r *result.Result) *sheet.Table {
	var latest []result.BankBalance
	for _, b := range r.Bank.Balances {
		if n := len(latest) - 1; n >= 0 && latest[n].Bank == b.Bank && latest[n].Account == b.Account && latest[n].Closing.Currency == b.Closing.Currency {
			latest = latest[:n]
		}
		latest = append(latest, b)
	}
	return sheet.NewTable(latest,
		textColumn("Bank", func(b result.BankBalance) string { return b.Bank }),
		textColumn("Account ending", func(b result.BankBalance) string { return b.Account }),
		textColumn("Currency", func(b result.BankBalance) string { return b.Closing.Currency.String() }),
		sheet.Col("Day", func(b result.BankBalance) sheet.Cell { return dateCell(r, b.At) }),
		sheet.Col("Balance", func(b result.BankBalance) sheet.Cell { return sheet.Money(b.Closing) }),
	)
}
