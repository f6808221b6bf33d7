package reports

import (
	"fmt"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/reports/sheet"
)

// mostWaitingListed keeps the workbook quick to write and to open. Nobody reads more, and waiting.csv has all.
const mostWaitingListed = 10_000

// waitingSheet starts both tables with the same columns, so that the frozen header suits both.
func waitingSheet(r *result.Result) sheet.Sheet {
	totals := sheet.NewTable(waitTotalsOf(r),
		textColumn("Account", func(t *waitTotal) string { return t.Account }),
		textColumn("Why it waits", func(t *waitTotal) string { return string(t.Reason) }),
		sheet.Col(zoned(r, "Due"), func(t *waitTotal) sheet.Cell {
			if t.Day == 0 {
				return sheet.Text("not known")
			}
			return sheet.Day(t.Day.In(zoneOf(r)))
		}),
		sheet.Col("Amount", func(t *waitTotal) sheet.Cell { return sheet.Money(t.Value.In(t.Currency)) }),
		textColumn("Currency", func(t *waitTotal) string { return t.Currency.String() }),
		countColumn("Items", func(t *waitTotal) int { return t.Rows }),
	)
	list := &sheet.List{Name: waitingName, Note: "Nothing is waiting.", Tables: []*sheet.Table{totals}}
	if len(r.Waiting) == 0 {
		return list
	}
	first, more := head(r.Waiting, mostWaitingListed)
	list.Note = counted(len(r.Waiting), "item") + " cannot be judged yet. Totals by due day come first, with money in and out both counted up; the items follow."
	list.Filtered = waitingItems(r, first).Under("Items, by due time")
	if more > 0 {
		cut := fmt.Sprintf("the first %s of %s; waiting.csv lists them all", number(len(first)), number(len(r.Waiting)))
		list.Note += " They are " + cut + "."
		list.Filtered.Heading += ": " + cut
	}
	list.Tables = append(list.Tables, list.Filtered)
	return list
}

func waitingItems(r *result.Result, waits []result.Wait) *sheet.Table {
	return sheet.NewTable(pointers(waits),
		textColumn("Account", func(w *result.Wait) string { return w.Account }),
		textColumn("Why it waits", func(w *result.Wait) string { return string(w.Reason) }),
		timeColumn(r, "Due", func(w *result.Wait) record.Time { return w.Due }),
		sheet.Col("Amount", func(w *result.Wait) sheet.Cell { return sheet.Money(w.Amount) }),
		textColumn("Currency", func(w *result.Wait) string { return w.Amount.Currency.String() }),
		textColumn("What", func(w *result.Wait) string { return recordName(w.Input) + ": " + w.What }),
		textColumn("Id", func(w *result.Wait) string { return w.ID }),
		textColumn("Order", func(w *result.Wait) string { return w.Order }),
		timeColumn(r, "When", func(w *result.Wait) record.Time { return w.At }),
		textColumn("Source", func(w *result.Wait) string { return w.Source }),
		sheet.Col("Row", func(w *result.Wait) sheet.Cell { return sheet.Ordinal(int(w.Row)) }),
	)
}
