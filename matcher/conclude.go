package matcher

import (
	"slices"

	"github.com/paidonce/paidonce/internal/result"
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
	c.keepWaitsExcept(again)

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

// keepWaitsExcept takes over what the survey found waiting, but for the payments that are judged again.
func (c *conclusion) keepWaitsExcept(again []uint32) {
	for i := range c.surveyors {
		for _, w := range c.surveyors[i].waits {
			if _, found := slices.BinarySearch(again, w.payment); !found {
				c.waits = append(c.waits, w.Wait)
			}
		}
		c.surveyors[i].waits = nil
	}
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
