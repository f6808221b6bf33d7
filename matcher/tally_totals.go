package matcher

import (
	"cmp"
	"slices"

	"github.com/paidonce/paidonce/internal/result"
)

// Totals are a tally in lasting form.
type Totals struct {
	result.Tallies
	Payments     int              `json:"payments"`
	Placeholders []PlaceholderUse `json:"placeholders,omitempty"`
	Fees         []FeeTally       `json:"fees,omitempty"`
	Days         []DayTally       `json:"days,omitempty"`
}

func (t *tally) add(o Totals) {
	t.payments += o.Payments
	for _, row := range o.Rows {
		by := t.rows.at(0, row.RowClass)
		for outcome := range by {
			by[outcome] = by[outcome].Add(row.By[outcome])
		}
	}
	for _, b := range o.Batches {
		t.batches.at(0, b.BatchClass).add(batchSum{b.Rows, b.Gross, b.Fee})
	}
	for _, h := range o.Health {
		addHealth(t.health.at(0, h.HealthClass), h, countIn)
	}
	for _, fee := range o.Fees {
		t.fees.at(0, fee.FeeClass).add(fee, countIn)
	}
	for _, day := range o.Days {
		sum := t.days.at(0, day.DayClass)
		*sum = DayTally{day.DayClass, sum.Add(day.Sum)}
	}
	for _, use := range o.Placeholders {
		t.placeholders = put(t.placeholders, use.Placeholder, t.placeholders[use.Placeholder].add(use))
	}
}

// totals sorts the classes, and leaves out those that came to nothing.
func (t *tally) totals() (o Totals) {
	o.Payments = t.payments
	for class, by := range t.rows.all {
		if *by != [result.Outcomes]result.Sum{} {
			o.Rows = append(o.Rows, result.RowTally{RowClass: class, By: *by})
		}
	}
	slices.SortFunc(o.Rows, func(a, b result.RowTally) int {
		return cmp.Or(cmp.Compare(a.Input, b.Input), cmp.Compare(a.Account, b.Account), a.Currency.Cmp(b.Currency), cmp.Compare(a.Kind, b.Kind))
	})
	for class, sum := range t.batches.all {
		if *sum != (batchSum{}) {
			o.Batches = append(o.Batches, result.BatchTally{BatchClass: class, Rows: sum.rows, Gross: sum.gross, Fee: sum.fee})
		}
	}
	slices.SortFunc(o.Batches, func(a, b result.BatchTally) int {
		// Shorter names first, so that batch 99 comes before batch 100.
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(len(a.Batch), len(b.Batch)), cmp.Compare(a.Batch, b.Batch),
			a.Currency.Cmp(b.Currency), cmp.Compare(a.Kind, b.Kind))
	})
	for class, h := range t.health.all {
		if health := *h; health != (result.Health{}) {
			health.HealthClass = class
			o.Health = append(o.Health, health)
		}
	}
	slices.SortFunc(o.Health, func(a, b result.Health) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Operation, b.Operation))
	})
	for _, use := range t.placeholders {
		if use.Rows != 0 {
			o.Placeholders = append(o.Placeholders, use)
		}
	}
	slices.SortFunc(o.Placeholders, func(a, b PlaceholderUse) int { return byPlaceholder(a.Placeholder, b.Placeholder) })
	o.Fees = t.fees.sorted(byFeeClass, func(f FeeTally) bool { return f == FeeTally{FeeClass: f.FeeClass} })
	o.Days = t.days.sorted(byDayClass, func(d DayTally) bool { return d.Sum == result.Sum{} })
	return o
}

// sorted lists the counters that are not empty.
func (c *counters[K, V]) sorted(order func(a, b V) int, empty func(V) bool) (list []V) {
	for _, value := range c.all {
		if !empty(*value) {
			list = append(list, *value)
		}
	}
	slices.SortFunc(list, order)
	return list
}
