package reports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/period"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/reports/sheet"
)

func (p *periodBook) recordSheets() []sheet.Sheet {
	totals := p.populationTable()
	return []sheet.Sheet{
		p.runsSheet(), p.changesSheet(),
		&sheet.List{
			Name: "Population", Tables: []*sheet.Table{totals}, Printed: 8,
			Note: "The totals of population.csv. Ledger entries without an account are on no clearing account.",
		},
		&sheet.List{
			Name: "Population tie", Tables: []*sheet.Table{p.populationTies(totals)},
			Note: "The rows of population.csv that count, net of fees, against the movement of each balance.",
		},
		&sheet.List{
			Name: sourcesName, Tables: []*sheet.Table{sourceTable(p.clock)}, Printed: 8,
			Note: "Every file and query that counted at the cut-off, since go-live.",
		},
	}
}

func (p *periodBook) runsSheet() sheet.Sheet {
	ofRun := func(title string, cell func(*period.Run) sheet.Cell) sheet.Column[period.Day] {
		return sheet.Col(title, func(d period.Day) sheet.Cell {
			if d.Run == nil {
				return sheet.Cell{}
			}
			return cell(d.Run)
		})
	}
	count := func(title string, of func(*period.Run) int) sheet.Column[period.Day] {
		return ofRun(title, func(r *period.Run) sheet.Cell { return sheet.Count(of(r)) })
	}
	table := sheet.NewTable(p.Days,
		textColumn("Day", func(d period.Day) string { return d.Date }),
		textColumn("Outcome", func(d period.Day) string {
			switch {
			case d.Unscheduled:
				return "not scheduled"
			case d.Run == nil:
				return "NO RUN"
			}
			return cmp.Or(string(d.Run.Verdict), d.Run.Status)
		}),
		ofRun("Run", func(r *period.Run) sheet.Cell { return sheet.Ordinal(int(r.ID)) }),
		ofRun(zoned(p.clock, "As of"), func(r *period.Run) sheet.Cell { return timeCell(p.clock, r.AsOf) }),
		ofRun(zoned(p.clock, "Started"), func(r *period.Run) sheet.Cell { return timeCell(p.clock, r.Started) }),
		count("New files", func(r *period.Run) int { return r.Files }), count("New rows", func(r *period.Run) int { return r.Rows }),
		count("New cases", func(r *period.Run) int { return r.New }), count("Cleared cases", func(r *period.Run) int { return r.Cleared }),
		count("Open cases", func(r *period.Run) int { return r.Open }),
		ofRun("Version", func(r *period.Run) sheet.Cell { return sheet.Text(r.Version) }),
		ofRun("Remark", func(r *period.Run) sheet.Cell {
			if r.ID == p.Cutoff.Run {
				return sheet.Text("the cut-off")
			}
			return sheet.Text(r.Failure)
		}).Wrapped(50),
	)
	table.RowLook = func(i int) sheet.Look {
		if day := p.Days[i]; !day.Unscheduled && (day.Run == nil || day.Run.Verdict == "") {
			return sheet.Look{Ink: sheet.Red, Fill: sheet.PaleRed}
		}
		return sheet.Look{}
	}
	return &sheet.List{Name: "Runs", Frozen: 1, Tables: []*sheet.Table{table}, Note: "Every day of the period since go-live, with each run that was as of that day, and the cut-off run."}
}

func (p *periodBook) changesSheet() sheet.Sheet {
	// Long SQL goes on in further rows, since a row has a greatest height.
	var changes []period.Change
	for _, c := range p.Changes {
		before, after := sqlRows(c.Before), sqlRows(c.After)
		for i := range max(len(before), len(after)) {
			before, after = append(before, ""), append(after, "")
			changes = append(changes, period.Change{Run: c.Run, AsOf: c.AsOf, What: c.What, Before: before[i], After: after[i]})
		}
	}
	inForce := each(p.Settings, func(s result.Setting) fact { return fact{s.Name, s.Value} })
	latest := map[string]int{}
	var queried []record.Source
	for _, s := range p.Sources {
		if _, known := latest[s.Name]; !known && s.SQL != "" {
			latest[s.Name], queried = len(queried), append(queried, s)
		} else if s.SQL != "" {
			queried[latest[s.Name]] = s
		}
	}
	settings := sheet.NewTable(append(inForce, queries(&result.Result{Sources: queried})...),
		textColumn("Setting", func(f fact) string { return f.name }), textColumn("Value", func(f fact) string { return f.value }).Wrapped(100))
	settings.LastSpans = 3
	return &sheet.List{
		Name: "Settings", Note: countedOrNone(len(p.Changes), "change") + " of settings, SQL, sources or the program, from the start of the period to the cut-off.",
		Tables: []*sheet.Table{
			sheet.NewTable(changes,
				textColumn("Changed", func(c period.Change) string { return c.What }),
				textColumn("Before", func(c period.Change) string { return c.Before }).Wrapped(55),
				textColumn("After", func(c period.Change) string { return c.After }).Wrapped(55),
				sheet.Col("From run", func(c period.Change) sheet.Cell { return sheet.Ordinal(int(c.Run)) }),
				timeColumn(p.clock, "As of", func(c period.Change) record.Time { return c.AsOf }),
			),
			settings.Under("In force at the cut-off"),
		},
	}
}

func sqlRows(text string) (rows []string) {
	for lines := range slices.Chunk(strings.Split(strings.TrimSpace(text), "\n"), sqlLinesARow) {
		rows = append(rows, strings.Join(lines, "\n"))
	}
	return rows
}

// tieLabel names the balance that a class of rows moves, if it moves one.
func (p *periodBook) tieLabel(input record.Input, key period.Key, part period.Part) string {
	if input < record.Entries || key.Account == "" || part == period.Uncounted {
		return ""
	}
	return recordName(input) + " " + p.balanceLabel(key)
}

func (p *periodBook) populationTable() *sheet.Table {
	type class = *period.Total
	return sheet.NewTable(pointers(p.Population), append([]sheet.Column[class]{textColumn("Input", func(t class) string { return t.Input.String() })},
		keyColumns(func(t class) period.Key { return t.Key },
			textColumn("Counts in", func(t class) string { return string(t.Part) }),
			textColumn("Outcome", func(t class) string { return t.Outcome }),
			countColumn("Rows", func(t class) int { return t.Rows }),
			amountColumn("Amount", func(t class) money.Money { return t.Amount.In(t.Currency) }),
			amountColumn("Fee", func(t class) money.Money { return t.Fee.In(t.Currency) }),
			textColumn("Moves", func(t class) string { return p.tieLabel(t.Input, t.Key, t.Part) }),
		)...)...)
}

// populationTie sets one side of one balance against its rows.
type populationTie struct {
	period.Key
	input record.Input
	rows  period.Total
	// restated is what the settings changed, for which there are no rows.
	restated, movement money.Amount
}

func (t *populationTie) net() money.Amount { return t.rows.Amount.Sub(t.rows.Fee).Add(t.restated) }

func (p *periodBook) tieOf(key period.Key, input record.Input, roll *period.Roll) *populationTie {
	t := &populationTie{Key: key, input: input, movement: roll.Closing.Sub(roll.Opening)}
	for _, class := range p.Population {
		if class.Key == key && class.Input == input && class.Part != period.Uncounted {
			t.rows.Rows, t.rows.Amount, t.rows.Fee = t.rows.Rows+class.Rows, t.rows.Amount.Add(class.Amount), t.rows.Fee.Add(class.Fee)
		}
	}
	for _, item := range p.PriorPeriod {
		if item.Key == key && item.Input == input && item.Rows == 0 {
			t.restated = t.restated.Add(item.Value)
		}
	}
	return t
}

func (p *periodBook) populationTies(totals *sheet.Table) *sheet.Table {
	type tie = *populationTie
	var ties []tie
	for _, b := range p.Balances {
		if ties = append(ties, p.tieOf(b.Key, record.Lines, &b.Provider)); b.Ledger != nil {
			ties = append(ties, p.tieOf(b.Key, record.Entries, b.Ledger))
		}
	}
	summed := func(title string, cell func(tie) sheet.Cell) sheet.Column[tie] {
		return sheet.Col(title, func(t tie) sheet.Cell {
			return cell(t).SumOf(totals, title, sheet.Where{Column: "Moves", Is: p.tieLabel(t.input, t.Key, period.Current)})
		})
	}
	return sheet.NewTable(ties, keyColumns(func(t tie) period.Key { return t.Key },
		textColumn("Balance", func(t tie) string { return recordName(t.input) }),
		summed("Rows", func(t tie) sheet.Cell { return sheet.Count(t.rows.Rows) }),
		summed("Amount", func(t tie) sheet.Cell { return sheet.Money(t.rows.Amount.In(t.Currency)) }),
		summed("Fee", func(t tie) sheet.Cell { return sheet.Money(t.rows.Fee.In(t.Currency)) }),
		amountColumn("Go-live restated", func(t tie) money.Money { return t.restated.In(t.Currency) }),
		sheet.Col("Net", func(t tie) sheet.Cell {
			return sheet.Money(t.net().In(t.Currency)).By("[Amount]-[Fee]+[Go-live restated]").With(sheet.TotalLook)
		}),
		amountColumn("Closing less opening", func(t tie) money.Money { return t.movement.In(t.Currency) }),
		sheet.Col("Check", func(t tie) sheet.Cell { return sameCheck("Net", "Closing less opening", t.net() == t.movement) }),
	)...)
}
