package reports

import (
	"cmp"
	"io"
	"math/big"
	"slices"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/reports/sheet"
)

// feeRate is what one account has cost in one settlement currency.
type feeRate struct {
	account  string
	currency money.Currency
	charges  int
	// other is the fees on anything but charges, and those billed by themselves.
	gross, onCharges, other money.Amount
}

func (f *feeRate) all() money.Amount { return f.onCharges.Add(f.other) }

// share is nil if nothing was charged.
func share(fee, gross money.Amount) *big.Rat {
	if gross.IsZero() {
		return nil
	}
	return fee.Over(gross)
}

func feeRatesOf(r *result.Result) (rates []*feeRate) {
	for _, b := range pointers(r.Batches) {
		i, found := slices.BinarySearchFunc(rates, b, func(f *feeRate, b *result.BatchTally) int {
			return cmp.Or(cmp.Compare(f.account, b.Account), f.currency.Cmp(b.Currency))
		})
		if !found {
			rates = slices.Insert(rates, i, &feeRate{account: b.Account, currency: b.Currency})
		}
		switch f := rates[i]; b.Kind {
		case record.Charge:
			f.charges, f.gross, f.onCharges = f.charges+b.Rows, f.gross.Add(b.Gross), f.onCharges.Add(b.Fee)
		case record.Fee:
			f.other = f.other.Add(b.Fee).Sub(b.Gross)
		default:
			f.other = f.other.Add(b.Fee)
		}
	}
	return slices.DeleteFunc(rates, func(f *feeRate) bool { return f.charges == 0 && f.all().IsZero() })
}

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

// OverchargesCSV writes one row for each charge whose fee is above its schedule.
func OverchargesCSV(w io.Writer, overcharges []result.Overcharge) error {
	header := []string{"account", "id", "at", "method", "currency", "gross", "fee", "agreed_fee", "to_claim", "price", "source", "row"}
	return writeCSV(w, header, len(overcharges), func(i int, row []string) []string {
		o := &overcharges[i]
		in := func(a money.Amount) string { return decimal(a.In(o.Gross.Currency)) }
		return append(row, inert(o.Account), inert(o.ID), instant(o.At), inert(o.Method), o.Gross.Currency.String(), decimal(o.Gross),
			in(o.Fee), in(o.Agreed), in(o.Fee.Sub(o.Agreed)), inert(o.Price), inert(o.Source), rowNumber(o.Row))
	})
}
