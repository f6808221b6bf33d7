package reports

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/reports/sheet"
)

const noAmount = "No amount"

// shownStakes are those of the first currencies, and of the findings without an amount.
func (s *summary) shownStakes() (shown []*currencyStakes) {
	for i, in := range s.stakes {
		if i < summaryCurrencies || in.Currency.IsZero() {
			shown = append(shown, in)
		}
	}
	return shown
}

func (s *summary) drawStakes(row int) int {
	s.heading(row, 0, "Open findings and money at stake")
	if len(s.stakes) == 0 {
		s.Put(row+1, 0, sheet.Text("No finding is open, and no money is at stake in what was judged."))
		return row + 2
	}
	first := s.shownStakes()
	top, foot := row+1, row+3+len(first)
	s.Put(top, 0, sheet.Cell{}.With(sheet.HeaderLook))
	s.Put(top+1, 0, sheet.Text("Currency").With(subheaderLook).With(sheet.Look{Align: sheet.Left}))
	for i, in := range first {
		s.Put(top+2+i, 0, sheet.Text(cmp.Or(in.Currency.String(), noAmount)).With(sheet.Look{Bold: true, Ruled: true}))
	}
	s.Put(foot, 0, sheet.Text("All").With(sheet.TotalLook))

	s.drawStakeGroup(top, 1, sheet.Text("All findings"), result.Families, sheet.TotalLook)
	for i, family := range result.Families {
		s.drawStakeGroup(top, 1+groupColumns*(i+1), sheet.LinkTo(string(family), string(family)), []result.Family{family}, sheet.Look{})
	}
	return s.pointToRest(foot+1, 0, len(s.stakes)-len(first))
}

// drawStakeGroup draws the three columns that add up some families.
func (s *summary) drawStakeGroup(row, column int, title sheet.Cell, families []result.Family, look sheet.Look) {
	edge := sheet.Look{Edge: true}
	s.Put(row, column, title.With(sheet.HeaderLook).With(sheet.Look{Align: sheet.Centre, Edge: true}).Across(groupColumns))
	s.Put(row+1, column, sheet.Text("Open").With(subheaderLook).With(edge),
		sheet.Text("Confirmed").With(subheaderLook), sheet.Text("Suspected").With(subheaderLook))
	row += 2
	tables := each(families, func(f result.Family) *sheet.Table { return s.findings.byFamily[f] })
	isOpen, open := sheet.Where{Column: "Status", Is: string(result.Open)}, 0
	shown := s.shownStakes()
	for _, in := range s.stakes {
		var sum stake
		for _, family := range families {
			sum = sum.add(in.ByFamily[family])
		}
		open += sum.Count
		if !slices.Contains(shown, in) {
			continue
		}
		inCurrency := sheet.Where{Column: "Currency", Is: in.Currency.String()}
		amount := func(a money.Amount, certainty result.Certainty) sheet.Cell {
			return sheet.Money(a.In(in.Currency)).SumOver(tables, "Amount", isOpen, inCurrency, sheet.Where{Column: "Certainty", Is: string(certainty)})
		}
		for j, cell := range []sheet.Cell{
			sheet.Count(sum.Count).CountOver(tables, isOpen, inCurrency).With(edge),
			amount(sum.Confirmed, result.Confirmed), amount(sum.Suspected, result.Suspected),
		} {
			s.Put(row, column+j, s.fit(column+j, cell).With(look).With(ruledLook))
		}
		row++
	}
	s.Put(row, column, s.fit(column, sheet.Count(open)).CountOver(tables, isOpen).With(sheet.TotalLook).With(edge),
		sheet.Cell{}.With(sheet.TotalLook).Across(2))
}

func (s *summary) drawReach(row int) int {
	header := func(title string, columns int) sheet.Cell {
		return sheet.Text(title).With(sheet.HeaderLook).Across(columns)
	}
	s.heading(row, 0, "How far the providers’ files reach")
	s.Put(row+1, 0, header("Account", 2), header(zoned(s.r, "Through"), 2), header("Files", 1).With(sheet.Look{Align: sheet.Right}), header("Inputs", 2))
	row += 2
	first, more := head(s.accounts, summaryAccounts)
	for _, account := range first {
		s.Put(row, 0, sheet.Text(account.Name).With(sheet.Look{Bold: true, Ruled: true, Wrap: true}).Across(2),
			s.reachCell(account).With(ruledLook).Across(2), s.fit(4, sheet.Count(account.Files)).With(ruledLook),
			troubleCell(account).With(sheet.Look{Ruled: true, Wrap: true}).Across(2))
		row++
	}
	return s.pointToRest(row, 0, more)
}

func (s *summary) reachCell(account accountState) sheet.Cell {
	if account.Reach == 0 {
		return sheet.Text("no lines")
	}
	return timeCell(s.r, account.Reach)
}

func troubleCell(account accountState) sheet.Cell {
	if account.Trouble == "" {
		return sheet.Text("no fault found").With(sheet.Look{Ink: sheet.Green})
	}
	return sheet.Text(account.Trouble).With(sheet.Look{Ink: sheet.Red, Fill: sheet.PaleRed, Bold: true})
}

func (s *summary) drawRates(row int) int {
	s.heading(row, rightStart, "Match rate of what was judged")
	if len(s.rates) == 0 {
		s.Put(row+1, rightStart, sheet.Text("No payment could be judged yet, so there is no rate."))
		return row + 2
	}
	first, more := head(s.rates, summaryCurrencies)
	s.Put(row+1, rightStart, sheet.Text("Currency").With(sheet.HeaderLook))
	for i, rate := range first {
		s.Put(row+2+i, rightStart, sheet.Text(rate.Currency.String()).With(sheet.Look{Bold: true, Ruled: true}))
	}
	// Each side has its count over two columns, so the label of the first takes the column before.
	side := func(column, countColumns int, title string, of func(matchRate) matching) {
		header := func(title string) sheet.Cell {
			return sheet.Text(title).With(sheet.HeaderLook).With(sheet.Look{Align: sheet.Right})
		}
		s.Put(row+1, column, header(title).Across(countColumns), header("By count"), header("By value"))
		for i, rate := range first {
			m := of(rate)
			s.Put(row+2+i, column, s.fit(column, sheet.Count(m.Judged.Rows)).With(sheet.Look{Ruled: true, Edge: true}).Across(countColumns),
				sheet.Rate(m.byCount()).With(ruledLook), sheet.Rate(m.byValue()).With(ruledLook))
		}
	}
	s.Widths[rightStart+5] = max(s.Widths[rightStart+5], 11)
	side(rightStart+1, 2, "Settlement lines", func(m matchRate) matching { return m.Lines })
	side(rightStart+5, 1, "Attempts", func(m matchRate) matching { return m.Attempts })
	return s.pointToRest(row+2+len(first), rightStart, more)
}

// inFull is a sheet with the whole of each list that the Summary shortens.
func (s *summary) inFull() sheet.Sheet {
	type familyStake struct {
		stake
		family   result.Family
		currency money.Currency
	}
	var stakes []familyStake
	for _, in := range s.stakes {
		for _, family := range result.Families {
			if in.ByFamily[family].Count > 0 {
				stakes = append(stakes, familyStake{in.ByFamily[family], family, in.Currency})
			}
		}
	}
	rate := func(title string, of func(matchRate) *big.Rat) sheet.Column[matchRate] {
		return sheet.Col(title, func(m matchRate) sheet.Cell { return sheet.Rate(of(m)) })
	}
	return &sheet.List{Name: fullName, Note: "The money at stake, the reach of the files and the match rates, for every currency and account.", Tables: []*sheet.Table{
		sheet.NewTable(stakes,
			textColumn("Currency", func(f familyStake) string { return cmp.Or(f.currency.String(), noAmount) }),
			textColumn("Family", func(f familyStake) string { return string(f.family) }),
			countColumn("Open", func(f familyStake) int { return f.Count }),
			sheet.Col("Confirmed", func(f familyStake) sheet.Cell { return sheet.Money(f.Confirmed.In(f.currency)) }),
			sheet.Col("Suspected", func(f familyStake) sheet.Cell { return sheet.Money(f.Suspected.In(f.currency)) }),
		),
		sheet.NewTable(s.accounts,
			textColumn("Account", func(a accountState) string { return a.Name }),
			sheet.Col(zoned(s.r, "Through"), s.reachCell),
			countColumn("Files", func(a accountState) int { return a.Files }),
			sheet.Col("Inputs", troubleCell),
			timeColumn(s.r, "Judged since", func(a accountState) record.Time { return a.Since }),
		).Under("How far the providers’ files reach"),
		sheet.NewTable(s.rates,
			textColumn("Currency", func(m matchRate) string { return m.Currency.String() }),
			countColumn("Settlement lines", func(m matchRate) int { return m.Lines.Judged.Rows }),
			rate("Lines by count", func(m matchRate) *big.Rat { return m.Lines.byCount() }),
			rate("Lines by value", func(m matchRate) *big.Rat { return m.Lines.byValue() }),
			countColumn("Attempts", func(m matchRate) int { return m.Attempts.Judged.Rows }),
			rate("Attempts by count", func(m matchRate) *big.Rat { return m.Attempts.byCount() }),
			rate("Attempts by value", func(m matchRate) *big.Rat { return m.Attempts.byValue() }),
		).Under("Match rate of what was judged"),
	}}
}
