package reports

import (
	"fmt"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/reports/sheet"
)

// mostWaitingListed keeps the workbook quick to write and to open. Nobody reads more, and waiting.csv has all.
const mostWaitingListed = 10_000

// waitRow is an item, or a total in the shape of one. With the same columns, the frozen header suits both tables.
type waitRow struct {
	*result.Wait
	// total is nil for an item.
	total *waitTotal
}

func waitingSheet(r *result.Result) sheet.Sheet {
	totals := waitTable(r, each(waitTotalsOf(r), func(t *waitTotal) waitRow {
		return waitRow{&result.Wait{Account: t.Account, Reason: t.Reason, Amount: t.Value.In(t.Currency), Due: t.Day}, t}
	}))
	list := &sheet.List{Name: waitingName, Note: "Nothing is waiting.", Tables: []*sheet.Table{totals}}
	if len(r.Waiting) == 0 {
		return list
	}
	first, more := head(r.Waiting, mostWaitingListed)
	list.Note = counted(len(r.Waiting), "item") + " cannot be judged yet. Totals by due day come first, with money in and out both counted up; the items follow."
	items := each(pointers(first), func(w *result.Wait) waitRow { return waitRow{Wait: w} })
	list.Filtered = waitTable(r, items).Under("Items, by due time")
	if more > 0 {
		cut := fmt.Sprintf("the first %s of %s; waiting.csv lists them all", number(len(first)), number(len(r.Waiting)))
		list.Note += " They are " + cut + "."
		list.Filtered.Heading += ": " + cut
	}
	list.Tables = append(list.Tables, list.Filtered)
	return list
}

func waitTable(r *result.Result, rows []waitRow) *sheet.Table {
	return sheet.NewTable(rows,
		textColumn("Account", func(w waitRow) string { return w.Account }),
		textColumn("Why it waits", func(w waitRow) string { return string(w.Reason) }),
		sheet.Col(zoned(r, "Due"), func(w waitRow) sheet.Cell {
			switch {
			case !known(w.Due):
				return sheet.Text("not known")
			case w.total != nil:
				return sheet.Day(w.Due.In(zoneOf(r)))
			}
			return timeCell(r, w.Due)
		}),
		sheet.Col("Amount", func(w waitRow) sheet.Cell { return sheet.Money(w.Amount) }),
		textColumn("Currency", func(w waitRow) string { return w.Amount.Currency.String() }),
		countColumn("Items", func(w waitRow) int {
			if w.total != nil {
				return w.total.Rows
			}
			return 1
		}),
		textColumn("What", func(w waitRow) string {
			if w.total != nil {
				return "total"
			}
			return w.What
		}),
		textColumn("Id", func(w waitRow) string { return w.ID }),
		textColumn("Order", func(w waitRow) string { return w.Order }),
		timeColumn(r, "When", func(w waitRow) record.Time { return w.At }),
		textColumn("Source", func(w waitRow) string { return w.Source }),
		sheet.Col("Row", func(w waitRow) sheet.Cell { return sheet.Ordinal(int(w.Row)) }),
	)
}
