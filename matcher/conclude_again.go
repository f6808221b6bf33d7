package matcher

import (
	"maps"
	"slices"

	"github.com/paidonce/paidonce/internal/parallel"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// judgeAgain judges some payments in parallel, and returns what visit made of each job's, in the
// payments' order. What visit counts goes into the conclusion's tally.
func judgeAgain[T any](c *conclusion, payments []uint32, visit func(into *T, j *judge, t *tally, payment uint32)) []T {
	jobs := slices.Collect(slices.Chunk(payments, stride))
	parts, tallies := make([]T, len(jobs)), make([]tally, parallel.Workers())
	parallel.Do(len(jobs), func(worker int) func(int) {
		j := &judge{horizon: c.horizon}
		var rows []uint32
		return func(job int) {
			rows = rows[:0]
			for _, p := range jobs[job] {
				rows = append(rows, c.rowsOf(p)...)
			}
			c.warmRows(rows)
			for _, p := range jobs[job] {
				j.open(c.links, p)
				visit(&parts[job], j, &tallies[worker], p)
			}
		}
	})
	for i := range tallies {
		c.tally.add(tallies[i].totals())
	}
	return parts
}

// openQuestions is what the unsettled payments show of things that span payments.
type openQuestions struct {
	overdue   []absence
	orphans   []record.Time
	purchases []purchase
	faulty    []uint32
}

// reopen takes payments out of the tally again, and gathers what they leave open.
func (c *conclusion) reopen(payments []uint32) (open openQuestions) {
	for _, part := range judgeAgain(c, payments, (*openQuestions).note) {
		open.overdue = append(open.overdue, part.overdue...)
		open.orphans = append(open.orphans, part.orphans...)
		open.purchases = append(open.purchases, part.purchases...)
		c.restless = append(c.restless, part.faulty...)
	}
	return open
}

func (open *openQuestions) note(j *judge, t *tally, p uint32) {
	t.count(j, countOut)
	if slices.ContainsFunc(j.faults, func(f fault) bool { return !f.cleared }) || j.hasUnclassified() {
		open.faulty = append(open.faulty, p)
	}
	open.purchases = j.purchases(open.purchases, p)
	for i := range j.faults {
		f := &j.faults[i]
		switch it := f.culprits[0]; {
		case f.rule == result.MissingCapture && f.cause == result.NotSettled:
			open.overdue = append(open.overdue, absence{it.account, f.amount.Currency, record.Span{From: it.at, To: f.due}})
		case f.cause == result.NoRecord && it.input == record.Lines || f.cause == result.NoAttempt:
			open.orphans = append(open.orphans, it.at)
		}
	}
}

// judgements is what some payments come to when they are judged for good.
type judgements struct {
	findings     []*result.Finding
	waits        []result.Wait
	risks        []result.Risk
	restless     []uint32
	blamed       map[accountKey]bool
	unclassified unclassifiedLines
	near         nearMatches
}

// rejudge judges payments for good, now that gaps and neighbours are known. It returns the keys
// that their findings blame.
func (c *conclusion) rejudge(payments []uint32) (blamed map[accountKey]bool) {
	parts := judgeAgain(c, payments, c.judgeForGood)
	waits := 0
	for i := range parts {
		waits += len(parts[i].waits)
	}
	c.waits = slices.Grow(c.waits, waits)
	blamed = map[accountKey]bool{}
	var unclassified unclassifiedLines
	var near nearMatches
	for _, part := range parts {
		c.findings = append(c.findings, part.findings...)
		c.waits = append(c.waits, part.waits...)
		c.risks = append(c.risks, part.risks...)
		c.restless = append(c.restless, part.restless...)
		maps.Copy(blamed, part.blamed)
		unclassified.merge(part.unclassified)
		near.merge(part.near)
	}
	unclassified.report(c)
	near.hint(c)
	return blamed
}

func (c *conclusion) judgeForGood(into *judgements, j *judge, t *tally, p uint32) {
	into.blamed = j.addBlamedKeys(into.blamed)
	into.unclassified.add(j)
	t.count(j, countIn)
	into.waits = append(into.waits, j.waits...)
	into.near.note(j)
	if j.atRisk() {
		into.risks, into.restless = append(into.risks, j.risks()...), append(into.restless, p)
	}
	for _, f := range j.findings() {
		if f.Cause == result.Lookalike {
			into.restless = append(into.restless, c.addTwins(f, j, p)...)
		}
		into.findings = append(into.findings, f)
	}
}
