package matcher

import (
	"cmp"
	"slices"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/matcher/incidents"
)

func (c *conclusion) result() *result.Result {
	for _, f := range c.findings {
		f.Certainty, f.Severity = f.Cause.Certainty(f.Rule), f.Rule.Severity(f.Cause)
	}
	separateIDs(c.findings)
	slices.SortFunc(c.findings, result.ByUrgency)
	sortBy(c.waits, byDue)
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

func byDue(a, b *result.Wait) int {
	if a.Due != b.Due {
		return cmp.Compare(cmp.Or(a.Due, record.Never), cmp.Or(b.Due, record.Never))
	}
	if order := inTimeOrder(a.At, b.At, a.ID, b.ID); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Input, b.Input), cmp.Compare(a.Row, b.Row))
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
