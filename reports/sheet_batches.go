package reports

import (
	"cmp"

	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/reports/sheet"
)

func batchesSheet(r *result.Result) sheet.Sheet {
	batches, totals := batchesOf(r)
	table := sheet.NewTable(batches, batchColumns(nil)...)
	list := &sheet.List{
		Name: batchesName, Frozen: 3, Tables: []*sheet.Table{table, sheet.NewTable(totals, batchColumns(table)...).AsFoot()},
		Note: "Each batch from gross to deposit, with money out negative. A line delivered twice counts once.",
	}
	if r.Bank == nil {
		list.Note += " Receipt by the bank is not checked."
	}
	for _, b := range batches {
		if b.mustBalance() && !b.before(steps).IsZero() {
			list.Tab = sheet.Red
		}
	}
	return list
}

// batchColumns are those of the batches or, given the table of those, of its totals.
func batchColumns(totalsOf *sheet.Table) []sheet.Column[*batch] {
	figure := func(title string, cell func(*batch) sheet.Cell) sheet.Column[*batch] {
		if totalsOf == nil {
			return sheet.Col(title, cell)
		}
		return sheet.Col(title, func(b *batch) sheet.Cell {
			return cell(b).SumOf(totalsOf, title, sheet.Where{Column: "Currency", Is: b.Currency.String()})
		})
	}
	stepColumn := func(s step) sheet.Column[*batch] {
		return figure(stepNames[s], func(b *batch) sheet.Cell { return sheet.Money(b.By[s].In(b.Currency)) })
	}
	sumColumn := func(title string, end step, formula sheet.Formula) sheet.Column[*batch] {
		return sheet.Col(title, func(b *batch) sheet.Cell {
			return sheet.Money(b.before(end).In(b.Currency)).By(formula).With(sheet.TotalLook)
		})
	}
	unnamed, check := "not in a batch", batchCheck
	if totalsOf != nil {
		unnamed, check = "All batches", func(*batch) sheet.Cell { return sheet.Cell{} }
	}
	columns := []sheet.Column[*batch]{
		textColumn("Account", func(b *batch) string { return b.Account }),
		textColumn("Batch", func(b *batch) string { return cmp.Or(b.Name, unnamed) }),
		textColumn("Currency", func(b *batch) string { return b.Currency.String() }),
		figure("Lines", func(b *batch) sheet.Cell { return sheet.Count(b.Lines) }),
	}
	for s := range stepDeposit {
		columns = append(columns, stepColumn(s))
	}
	return append(columns,
		sumColumn("Net", stepDeposit, "SUM([Charges]:[Other])"),
		stepColumn(stepDeposit),
		sumColumn("Remainder", steps, "[Net]+[Deposit]"),
		sheet.Col("Check", check),
	)
}

func batchCheck(b *batch) sheet.Cell {
	switch {
	case b.mustBalance():
		return zeroCheck("Remainder", b.before(steps).IsZero(), "balances", "DOES NOT BALANCE")
	case b.Balance != "":
		return sheet.Text("deposit not in the files").With(sheet.NoteLook)
	default:
		return sheet.Text("need not balance").With(sheet.NoteLook)
	}
}
