package matcher

import (
	"cmp"
	"slices"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/matcher/incidents"
)

// conclusion is the third stage.
type conclusion struct {
	*links
	judge     judge
	surveyors []surveyor
	tally     tally
	// surveyed is the tally before anything that spans payments was applied, and totals is after.
	surveyed, totals Totals
	findings         []*result.Finding
	waits            []result.Wait
	risks            []result.Risk
	// restless lists the payments that a later run must look at again, even if nothing arrives for them.
	restless []uint32
	tiedOut
}

// conclude judges the linked payments. carried is the survey of those that are not among them.
func conclude(l *links, carried Totals) *conclusion {
	c := &conclusion{links: l, judge: judge{horizon: l.horizon}, surveyors: survey(l)}
	sameDay := c.meet(func(s *surveyor) mentions { return s.purchases })
	if c.findPlaceholderCustomers(sameDay) {
		return conclude(l, carried)
	}
	c.tally.add(carried)
	for i := range c.surveyors {
		c.tally.add(c.surveyors[i].tally.totals())
	}
	c.surveyed = c.tally.totals()
	again := sortedSet(c.gather(func(s *surveyor) []uint32 { return s.unsettled }), c.alikeAmong(sameDay))
	for i := range c.surveyors {
		for _, w := range c.surveyors[i].waits {
			if _, found := slices.BinarySearch(again, w.payment); !found {
				c.waits = append(c.waits, w.Wait)
			}
		}
		c.surveyors[i].waits = nil
	}

	open := c.reopen(again)
	c.reportFiles()
	c.reportGaps(open.overdue)
	c.reportStaleness(open.orphans)
	c.findLookalikes(open.purchases)
	blamed := c.rejudge(again)
	c.reportReusedKeys(c.meet(func(s *surveyor) mentions { return s.keys }), blamed)
	c.tieTotals()
	c.totals = c.tally.totals()
	c.reportPlaceholders()
	c.refuseEmptyAllClear()
	return c
}

// meet groups one kind of the surveyors' mentions.
func (c *conclusion) meet(kind func(*surveyor) mentions) [][]mention {
	all := make([]mentions, len(c.surveyors))
	for i := range c.surveyors {
		all[i] = kind(&c.surveyors[i])
	}
	return groupMentions(all).list()
}

// gather joins one of the surveyors' lists of payments.
func (c *conclusion) gather(list func(*surveyor) []uint32) (payments []uint32) {
	for i := range c.surveyors {
		payments = append(payments, list(&c.surveyors[i])...)
	}
	return payments
}

func sortedSet(lists ...[]uint32) []uint32 {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// paymentsIn lists the payments of every group.
func paymentsIn(shared [][]mention) (payments []uint32) {
	for _, group := range shared {
		for _, m := range group {
			payments = append(payments, m.row)
		}
	}
	return payments
}

// openQuestions is what the unsettled payments show of things that span payments.
type openQuestions struct {
	overdue   []absence
	orphans   []record.Time
	purchases []purchase
}

// reopen takes payments out of the tally again, and gathers what they leave open.
func (c *conclusion) reopen(payments []uint32) (open openQuestions) {
	j := &c.judge
	for _, p := range payments {
		j.open(c.links, p)
		c.tally.count(j, countOut)
		if slices.ContainsFunc(j.faults, func(f fault) bool { return !f.cleared }) || j.hasUnclassified() {
			c.restless = append(c.restless, p)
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
	return open
}

// rejudge judges payments for good, now that gaps and neighbours are known. It returns the keys
// that their findings blame.
func (c *conclusion) rejudge(payments []uint32) (blamed map[accountKey]bool) {
	j, other := &c.judge, judge{horizon: c.horizon}
	blamed = map[accountKey]bool{}
	var unclassified unclassifiedLines
	var near nearMatches
	for _, p := range payments {
		j.open(c.links, p)
		j.noteBlamedKeys(blamed)
		unclassified.add(j)
		c.tally.count(j, countIn)
		c.waits = append(c.waits, j.waits...)
		near.note(j)
		if j.atRisk() {
			c.risks, c.restless = append(c.risks, j.risks()...), append(c.restless, p)
		}
		for _, f := range j.findings() {
			if f.Cause == result.Lookalike {
				c.addTwins(f, p, &other)
			}
			c.findings = append(c.findings, f)
		}
	}
	unclassified.report(c)
	near.hint(c)
	return blamed
}

// report adds a finding that spans payments, unless its rule is off for the account.
func (c *conclusion) report(a *account, about string, f *result.Finding) bool {
	if a != nil && !a.Checks(f.Rule) || !slices.ContainsFunc(c.accounts, func(a *account) bool { return a.Checks(f.Rule) }) {
		return false
	}
	f.Account, f.Status = a.name(), result.Open
	f.ID = findingID(f.Rule, f.Account, about)
	if facts, found := c.accepted[f.ID]; found && facts == f.Facts() {
		f.Status = result.Accepted
	}
	c.findings = append(c.findings, f)
	return true
}

func (c *conclusion) result() *result.Result {
	for _, f := range c.findings {
		f.Certainty, f.Severity = f.Cause.Certainty(f.Rule), f.Rule.Severity(f.Cause)
	}
	separateIDs(c.findings)
	slices.SortFunc(c.findings, result.ByUrgency)
	sortBy(c.waits, func(a, b *result.Wait) int {
		if a.Due != b.Due {
			return cmp.Compare(cmp.Or(a.Due, record.Never), cmp.Or(b.Due, record.Never))
		}
		return cmp.Or(inTimeOrder(a.At, b.At, a.ID, b.ID), cmp.Compare(a.Account, b.Account), cmp.Compare(a.Input, b.Input), cmp.Compare(a.Row, b.Row))
	})
	slices.SortFunc(c.risks, byRiskTime)
	r := &result.Result{
		AsOf: c.asOf, Zone: c.settings.Zone, Complete: c.complete, Verdict: result.VerdictOf(c.findings),
		Findings: c.findings, Waiting: c.waits, AtRisk: c.risks, Payments: c.tally.payments, Tallies: c.totals.Tallies,
		Bank: c.bank, Fees: c.fees, LedgerTotals: c.ledgerTotals,
		NotRun: append(c.notRun(), c.untied...), Settings: c.settings.List(),
	}
	for _, source := range c.sources {
		r.Sources = append(r.Sources, *source)
	}
	slices.SortFunc(r.Sources, func(a, b record.Source) int {
		return cmp.Or(cmp.Compare(a.Input, b.Input), cmp.Compare(a.Account, b.Account), c.bySource(a.ID, b.ID))
	})
	for _, a := range c.accounts {
		summary := result.Account{
			Name: a.Name, Format: string(a.Format), Files: len(a.sources), Reach: a.reach, LastAttempt: a.Attempts.To,
			FirstLine: a.Lines.From, Since: a.since, DefaultSince: a.since != 0 && c.settings.Since == 0,
		}
		for _, g := range a.gaps {
			summary.Gaps = append(summary.Gaps, g.Span)
		}
		summary.Gaps = record.MergeSpans(summary.Gaps, 0)
		r.Accounts = append(r.Accounts, summary)
	}
	incidents.Find(r)
	return r
}

// separateIDs tells apart findings of one rule that start from the same record. The earliest keeps the id.
func separateIDs(findings []*result.Finding) {
	slices.SortFunc(findings, func(a, b *result.Finding) int {
		if a.ID != b.ID {
			return cmp.Compare(a.ID, b.ID)
		}
		return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Cause, b.Cause), a.Amount.Currency.Cmp(b.Amount.Currency), slices.Compare(a.Refs, b.Refs))
	})
	shared := ""
	for i, f := range findings {
		if f.ID == shared {
			f.ID = findingID(f.Rule, f.Account, findings[i-1].ID)
		} else {
			shared = f.ID
		}
	}
}
