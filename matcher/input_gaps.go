package matcher

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// absence is a succeeded, overdue charge attempt without a line, from its making to its due time.
type absence struct {
	account  *account
	currency money.Currency
	record.Span
}

// So many absences in a row, or a few over a long time, are a missing file and not missing captures.
const (
	manyAbsences = 20
	fewAbsences  = 3
	longSilence  = 6 * time.Hour
)

func (c *conclusion) reportGaps(overdue []absence) {
	for _, a := range c.accounts {
		c.reportMissingBatches(a)
		c.reportMissingPeriods(a)
	}
	if c.complete {
		return
	}
	overdue = slices.DeleteFunc(overdue, func(x absence) bool { return x.account.flaw(x.currency, x.Span) != "" })
	sortBy(overdue, func(x, y *absence) int {
		return cmp.Or(cmp.Compare(x.account.index, y.account.index), x.currency.Cmp(y.currency), cmp.Compare(x.From, y.From))
	})
	for ofAccount := range runs(overdue, func(x, y *absence) bool { return x.account == y.account }) {
		c.inferGaps(ofAccount[0].account, ofAccount)
	}
}

func (c *conclusion) reportGap(a *account, g gap, about string, f *result.Finding) {
	f.Rule, f.Cause, f.At = result.MissingFile, result.Gap, g.From
	// A file that cannot be read leaves a hole too, and is one problem.
	if g.To >= a.since && (a.hasUnreadableFile() || c.report(a, about, f)) {
		a.gaps = append(a.gaps, g)
	}
}

func (a *account) hasUnreadableFile() bool {
	return a.badFile && slices.ContainsFunc(a.sources, func(s *record.Source) bool { return !s.Usable() })
}

func (c *conclusion) reportMissingBatches(a *account) {
	batches := slices.SortedFunc(maps.Values(a.declaredBatches()), func(x, y declaredBatch) int {
		return cmp.Or(cmp.Compare(x.Series, y.Series), cmp.Compare(x.Number, y.Number))
	})
	for i := 1; i < len(batches); i++ {
		before, after := batches[i-1], batches[i]
		if before.Series != after.Series || before.Number == 0 || after.Number <= before.Number+1 {
			continue
		}
		last, next := a.Batches[before.Name], a.Batches[after.Name]
		g := gap{Span: record.Span{From: cmp.Or(last.PaymentLines.To, last.Lines.From), To: next.Lines.From}}
		// A line that settled late makes the next batch seem to start before the gap does.
		if g.To <= g.From {
			g.To = max(next.Lines.To, g.From)
		}
		first := strconv.Itoa(before.Number + 1)
		missing := "batch " + first
		if after.Number > before.Number+2 {
			missing = "batches " + first + " to " + strconv.Itoa(after.Number-1)
		}
		c.reportGap(a, g, "batch\x00"+before.Series+"\x00"+first, &result.Finding{
			Subjects: []string{missing}, Refs: []string{before.Series + " " + first},
			Summary: sentence("no file has %s of %s. Payments from %s to %s cannot be judged.", missing, before.Series, c.moment(g.From), c.moment(g.To)),
			Action:  sentence("download %s from %s into %s.", missing, a.Name, a.Files.Path),
			Evidence: []result.Evidence{
				fileEvidence(before.source, 0, "the batch before: "+before.Name), fileEvidence(after.source, 0, "the batch after: "+after.Name),
			},
		})
	}
}

// periodSlack lets one period end at 23:59:59 and the next begin at midnight, even on another clock.
const periodSlack = time.Hour + time.Minute

func (c *conclusion) reportMissingPeriods(a *account) {
	series := map[string][]record.Span{}
	for _, p := range c.periods(a) {
		series[p.Series] = append(series[p.Series], p.Span)
	}
	for _, name := range slices.Sorted(maps.Keys(series)) {
		covered := record.MergeSpans(series[name], periodSlack)
		for i := 1; i < len(covered); i++ {
			g := gap{Span: record.Span{From: covered[i-1].To.Add(time.Second), To: covered[i].From.Add(-time.Second)}}
			when := c.moment(g.From) + " to " + c.moment(g.To)
			c.reportGap(a, g, "period\x00"+name+"\x00"+g.From.String(), &result.Finding{
				Subjects: []string{when},
				Summary:  sentence("no file of %s covers %s. Payments due then cannot be judged.", a.Name, when),
				Action:   sentence("download the reports for %s from %s into %s.", when, a.Name, a.Files.Path),
			})
		}
	}
}

// inferGaps looks for stretches in which the books have charges and the files have none.
func (c *conclusion) inferGaps(a *account, overdue []absence) {
	var gaps []gap
	var total []record.Span
	for run := range runs(overdue, func(x, y *absence) bool {
		return x.currency == y.currency && !a.chargedIn(x.currency, record.Span{From: x.From, To: y.From})
	}) {
		g := gap{record.Span{From: run[0].From, To: run[len(run)-1].From}, run[0].currency}
		switch {
		case len(run) < manyAbsences && (len(run) < fewAbsences || g.To.Sub(g.From) < longSilence):
		case a.charged(g.Span):
			gaps = append(gaps, g)
		default:
			total = append(total, g.Span)
		}
	}
	// Where no currency has a charge, it is one missing file for them all.
	for _, s := range record.MergeSpans(total, 0) {
		gaps = append(gaps, gap{Span: s})
	}
	for _, g := range gaps {
		charges, when := "charge", c.moment(g.From)+" to "+c.moment(g.To)
		if !g.currency.IsZero() {
			charges = g.currency.String() + " charge"
		}
		c.reportGap(a, g, "silence\x00"+g.currency.String()+"\x00"+g.From.String(), &result.Finding{
			Subjects: []string{when},
			Summary:  sentence("the files of %s have no %s from %s, though the books have several. A file seems to be missing.", a.Name, charges, when),
			Action:   sentence("download the report for %s from %s into %s. If it has none of them, the charges never settled: run with --complete to list them.", when, a.Name, a.Files.Path),
		})
	}
}
