package reports

import (
	"slices"

	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/reports/sheet"
)

func controlsSheet(controls []*control) sheet.Sheet {
	rows := controlTable(controls, func(_ *control, s result.Sum) sheet.Cell { return sheet.Count(s.Rows) })
	withValue := slices.DeleteFunc(slices.Clone(controls), func(c *control) bool { return c.Currency.IsZero() })
	values := controlTable(withValue, func(c *control, s result.Sum) sheet.Cell { return sheet.Money(s.Value.In(c.Currency)) })
	list := &sheet.List{
		Name: controlsName, Frozen: 3,
		Note: "Every row read has exactly one outcome: by count first, then by value. " + batchesName + " follows each batch from gross to deposit.",
		Tables: []*sheet.Table{
			rows, values.Under("By value: the amounts of intents and attempts, the debits of the ledger, the gross of settlement lines"),
		},
	}
	if !allAgree(controls) {
		list.Note, list.Alarm, list.Tab = controlsDisagree, true, sheet.Red
	}
	return list
}

// controlTable shows either counts or values, as cell picks.
func controlTable(controls []*control, cell func(*control, result.Sum) sheet.Cell) *sheet.Table {
	difference := func(c *control) (sheet.Cell, bool) {
		accounted := c.accountedFor()
		off := cell(c, result.Sum{Rows: c.Read.Rows - accounted.Rows, Value: c.Read.Value.Sub(accounted.Value)})
		return off.By("[Read]-[Accounted for]"), off == cell(c, result.Sum{})
	}
	columns := []sheet.Column[*control]{
		textColumn("Input", func(c *control) string { return c.inputName() }),
		textColumn("Account", func(c *control) string { return c.Account }),
		textColumn("Currency", func(c *control) string { return c.Currency.String() }),
		sheet.Col("Read", func(c *control) sheet.Cell { return cell(c, c.Read).With(sheet.TotalLook) }),
	}
	for outcome, name := range outcomeNames {
		columns = append(columns, sheet.Col(name, func(c *control) sheet.Cell { return cell(c, c.By[outcome]) }))
	}
	allOutcomes := sheet.Formula("SUM([" + outcomeNames[0] + "]:[" + outcomeNames[result.Outcomes-1] + "])")
	return sheet.NewTable(controls, append(columns,
		sheet.Col("Accounted for", func(c *control) sheet.Cell { return cell(c, c.accountedFor()).By(allOutcomes).With(sheet.TotalLook) }),
		sheet.Col("Difference", func(c *control) sheet.Cell {
			off, agrees := difference(c)
			if !agrees {
				return off.With(sheet.AlarmLook)
			}
			return off
		}),
		sheet.Col("Check", func(c *control) sheet.Cell {
			_, agrees := difference(c)
			return zeroCheck("Difference", agrees, "agrees", "DOES NOT AGREE")
		}),
	)...)
}
