package reports

import (
	"cmp"
	"slices"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/reports/sheet"
)

func feesSheet(r *result.Result) sheet.Sheet {
	amount := func(title string, of func(*feeRate) money.Amount) sheet.Column[*feeRate] {
		return sheet.Col(title, func(f *feeRate) sheet.Cell { return sheet.Money(of(f).In(f.currency)) })
	}
	list := &sheet.List{
		Name: "Fees", Note: "What each account has cost, as a share of its charges. No fee schedule was applied, so overcharges were not looked for.",
		Tables: []*sheet.Table{sheet.NewTable(feeRatesOf(r),
			textColumn("Account", func(f *feeRate) string { return f.account }),
			textColumn("Currency", func(f *feeRate) string { return f.currency.String() }),
			countColumn("Charges", func(f *feeRate) int { return f.charges }),
			amount("Gross", func(f *feeRate) money.Amount { return f.gross }),
			amount("Fees on charges", func(f *feeRate) money.Amount { return f.onCharges }),
			sheet.Col("Rate on charges", func(f *feeRate) sheet.Cell { return sheet.Rate(share(f.onCharges, f.gross)) }),
			amount("Other fees", func(f *feeRate) money.Amount { return f.other }),
			sheet.Col("All fees", func(f *feeRate) sheet.Cell {
				return sheet.Money(f.all().In(f.currency)).By("[Fees on charges]+[Other fees]").With(sheet.TotalLook)
			}),
			sheet.Col("Effective rate", func(f *feeRate) sheet.Cell { return sheet.Rate(share(f.all(), f.gross)).With(sheet.TotalLook) }),
		)},
	}
	if len(r.Fees) > 0 {
		list.Note = "What each account has cost, as a share of its charges, and then against its fee schedule. paidonce fees lists each overcharge."
		groups := scheduleTable(r.Fees, nil)
		list.Tables = append(list.Tables, groups.Under("Against the fee schedule"), scheduleTable(feeTotals(r.Fees), groups).AsFoot())
	}
	if slices.ContainsFunc(r.Fees, func(g result.FeeGroup) bool { return g.Overcharged > 0 }) {
		list.Tab = sheet.Red
	}
	return list
}

// feeTotals adds up the groups by currency.
func feeTotals(groups []result.FeeGroup) (totals []result.FeeGroup) {
	for _, g := range groups {
		i, found := slices.BinarySearchFunc(totals, g.Currency, func(t result.FeeGroup, c money.Currency) int { return t.Currency.Cmp(c) })
		if !found {
			totals = slices.Insert(totals, i, result.FeeGroup{Account: "All accounts", Currency: g.Currency})
		}
		t := &totals[i]
		t.Charges, t.Overcharged = t.Charges+g.Charges, t.Overcharged+g.Overcharged
		t.Gross, t.Fee, t.Agreed, t.Excess = t.Gross.Add(g.Gross), t.Fee.Add(g.Fee), t.Agreed.Add(g.Agreed), t.Excess.Add(g.Excess)
	}
	return totals
}

// scheduleTable lists groups or, given the table of those, their totals.
func scheduleTable(groups []result.FeeGroup, totalsOf *sheet.Table) *sheet.Table {
	type group = result.FeeGroup
	figure := func(title string, cell func(group) sheet.Cell) sheet.Column[group] {
		return sheet.Col(title, func(g group) sheet.Cell {
			if totalsOf == nil {
				return cell(g)
			}
			return cell(g).SumOf(totalsOf, title, sheet.Where{Column: "Currency", Is: g.Currency.String()})
		})
	}
	return sheet.NewTable(groups,
		textColumn("Account", func(g group) string { return g.Account }),
		textColumn("Currency", func(g group) string { return g.Currency.String() }),
		figure("Charges", func(g group) sheet.Cell { return sheet.Count(g.Charges) }),
		figure("Gross", func(g group) sheet.Cell { return sheet.Money(g.Gross.In(g.Currency)) }),
		figure("Fees on charges", func(g group) sheet.Cell { return sheet.Money(g.Fee.In(g.Currency)) }),
		sheet.Col("Rate on charges", func(g group) sheet.Cell { return sheet.Rate(share(g.Fee, g.Gross)) }),
		figure("Overcharged", func(g group) sheet.Cell { return sheet.Count(g.Overcharged) }),
		figure("To claim back", func(g group) sheet.Cell {
			if g.Overcharged > 0 {
				return sheet.Money(g.Excess.In(g.Currency)).With(faultLook)
			}
			return sheet.Money(g.Excess.In(g.Currency))
		}),
		sheet.Col("Month", func(g group) sheet.Cell { return sheet.Text(g.Month).With(sheet.Look{Align: sheet.Right}) }),
		textColumn("Price", func(g group) string {
			if totalsOf != nil {
				return ""
			}
			return cmp.Or(g.Price, "none fits, so not checked")
		}),
	)
}
