package reports

import (
	"slices"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/reports/sheet"
)

// healthMeasure is one column of the sheet, with its line in the legend.
type healthMeasure struct {
	title, meaning string
	// risky measures should be zero.
	risky bool
	of    func(result.Health) int
}

const storedLate = "Key stored after the call"

var healthMeasures = []healthMeasure{
	{"With a key", "Commands that carried an idempotency key.",
		false, func(h result.Health) int { return h.WithKey }},
	{"Without a key", "Commands that the provider could not have recognised if they were sent again.",
		true, func(h result.Health) int { return h.WithoutKey }},
	{"Retries absorbed", "Sent again under the same key and in time, and no more money moved. This is the key doing its job.",
		false, func(h result.Health) int { return h.RetriesAbsorbed }},
	{"Retries under a new key", "The provider takes each for a new command. Make the key once, before the first call, and reuse it.",
		true, func(h result.Health) int { return h.RetriesUnderNewKey }},
	{"Retries past retention", "Sent again after the provider had forgotten the key. Ask for the outcome before a late retry.",
		true, func(h result.Health) int { return h.RetriesPastRetention }},
	{storedLate, "A crash during the call would have lost the key. Store it first. Known only if idempotency_keys has stored_at.",
		true, func(h result.Health) int { return h.StoredAfterCall }},
	{"Outcome never resolved", "Still pending or unknown after the grace period. Ask the provider, and record the answer.",
		true, func(h result.Health) int { return h.Unresolved }},
}

func healthSheet(r *result.Result) sheet.Sheet {
	columns := []sheet.Column[result.Health]{
		textColumn("Account", func(h result.Health) string { return h.Account }),
		textColumn("Operation", func(h result.Health) string { return h.Operation.String() }),
		sheet.Col("Commands", func(h result.Health) sheet.Cell {
			return sheet.Count(h.WithKey + h.WithoutKey).By("[With a key]+[Without a key]")
		}),
	}
	all := result.Health{HealthClass: result.HealthClass{Account: "All accounts"}}
	var table *sheet.Table
	totals := []sheet.Column[result.Health]{columns[0], columns[1], sheet.Col("Commands", func(result.Health) sheet.Cell {
		return sheet.Count(total(r.Health, func(h result.Health) int { return h.WithKey + h.WithoutKey })).SumOf(table, "Commands")
	})}
	for _, m := range healthMeasures {
		if m.title == storedLate && !knowsStoredAt(r) {
			// A zero would read as good news.
			unknown := sheet.Col(m.title, func(result.Health) sheet.Cell {
				return sheet.Text("not known").With(sheet.Look{Ink: sheet.Grey, Align: sheet.Right})
			})
			columns = append(columns, unknown)
			totals = append(totals, unknown)
			continue
		}
		columns = append(columns, sheet.Col(m.title, func(h result.Health) sheet.Cell {
			if m.risky && m.of(h) > 0 {
				return sheet.Count(m.of(h)).With(sheet.Look{Ink: sheet.Amber, Fill: sheet.PaleAmber, Bold: true})
			}
			return sheet.Count(m.of(h))
		}))
		totals = append(totals, sheet.Col(m.title, func(result.Health) sheet.Cell {
			return sheet.Count(total(r.Health, m.of)).SumOf(table, m.title)
		}))
	}
	table = sheet.NewTable(r.Health, columns...)
	legend := sheet.NewTable(healthMeasures,
		textColumn("Measure", func(m healthMeasure) string { return m.title }),
		textColumn("Meaning", func(m healthMeasure) string { return m.meaning }).Wrapped(100),
	)
	legend.LastSpans = len(columns) - 2
	return &sheet.List{
		Name: "Idempotency health", Tables: []*sheet.Table{table, sheet.NewTable([]result.Health{all}, totals...).AsFoot(), legend},
		Note: healthNote(r),
	}
}

func knowsStoredAt(r *result.Result) bool {
	return slices.ContainsFunc(r.Sources, func(s record.Source) bool { return slices.Contains(s.Columns, "stored_at") })
}

func healthNote(r *result.Result) string {
	if !slices.ContainsFunc(r.Sources, func(s record.Source) bool { return s.Input == record.Sendings }) {
		return "No idempotency_keys were read, so retries inside one attempt and keys stored late cannot be seen. Amber marks a risk."
	}
	return "How well keys guard the calls to each provider. Amber marks a risk, whether or not it has cost money yet."
}
