package reports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/reports/sheet"
)

// sqlLinesARow keeps each row below the greatest height that Excel allows.
const sqlLinesARow = 20

// fact is a row of the tables below the list of files.
type fact struct{ name, value string }

func sourcesSheet(r *result.Result) sheet.Sheet {
	list := &sheet.List{
		Name: sourcesName, Tables: []*sheet.Table{sourceTable(r)},
		Note: "What was read, by " + program(r) + ". Value adds up amounts, debits or gross, as in " + controlsName + ". Below the list are the checks that did not run, any SQL, and the settings.",
	}
	add := func(heading, name, value string, facts []fact) {
		if len(facts) == 0 {
			return
		}
		table := sheet.NewTable(facts,
			textColumn(name, func(f fact) string { return f.name }).Wrapped(50),
			textColumn(value, func(f fact) string { return f.value }).Wrapped(100),
		)
		table.LastSpans = 6
		list.Tables = append(list.Tables, table.Under(heading))
	}
	notRun := each(r.NotRun, func(n result.NotRun) fact { return fact{checkName(n), n.Why} })
	if len(notRun) == 0 {
		notRun = []fact{{"none", "Every check ran."}}
	}
	add("Checks that did not run", "Check", "Why", notRun)
	add("SQL", "Query", "Statement", queries(r))
	add("This run", "Item", "Value", []fact{
		{"Program", program(r)}, {"As of", r.AsOf.String()}, {"Time zone of this workbook", zoneOf(r).String()},
		{"Inputs declared complete", map[bool]string{true: "yes (--complete)", false: "no"}[r.Complete]},
	})
	add("Settings", "Setting", "Value", each(r.Settings, func(s result.Setting) fact { return fact{s.Name, s.Value} }))
	return list
}

func queries(r *result.Result) (facts []fact) {
	for _, source := range pointers(r.Sources) {
		if source.SQL == "" {
			continue
		}
		for _, lines := range sqlRows(source.SQL) {
			facts = append(facts, fact{source.Name, lines})
		}
	}
	return facts
}

func sourceTable(r *result.Result) *sheet.Table {
	return sheet.NewTable(pointers(r.Sources),
		textColumn("Source", func(s *record.Source) string { return s.Name }).Wrapped(60),
		textColumn("Account", func(s *record.Source) string { return s.Account }),
		textColumn("Holds", func(s *record.Source) string {
			if s.Input == record.Lines {
				return cmp.Or(s.Format, inputName(s.Input))
			}
			return inputName(s.Input)
		}),
		sheet.Col("Status", sourceStatus).Wrapped(40),
		countColumn("Rows", func(s *record.Source) int { return s.Read.Rows() }),
		textColumn("Value", func(s *record.Source) string {
			values := each(totalsByCurrency(s.Read), func(t record.Total) money.Money { return t.Value })
			return money.Sums(slices.DeleteFunc(values, func(m money.Money) bool { return m.Currency.IsZero() })).String()
		}).Wrapped(46),
		countColumn("Bytes", func(s *record.Source) int { return int(s.Size) }),
		textColumn("SHA-256", func(s *record.Source) string { return s.SHA256 }),
		textColumn("S3 version", func(s *record.Source) string { return s.Version }),
	)
}

func sourceStatus(s *record.Source) sheet.Cell {
	if len(s.Problems) == 0 {
		return sheet.Text("used")
	}
	status := "NOT USED: "
	if s.Usable() {
		status = "Used, but "
	}
	problems := each(s.Problems, func(p record.Problem) string { return p.Text })
	return sheet.Text(status + strings.Join(problems, "; ")).With(sheet.Look{Ink: sheet.Red, Fill: sheet.PaleRed})
}

func sqlRows(text string) (rows []string) {
	for lines := range slices.Chunk(strings.Split(strings.TrimSpace(text), "\n"), sqlLinesARow) {
		rows = append(rows, strings.Join(lines, "\n"))
	}
	return rows
}
