package matcher

import (
	"slices"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/settings"
)

// tiedOut is what comes of the checks that go beyond single payments: the bank, summary ledgers and fees.
// Payments enter them as tallies. Deposits, banks' lines and summary journals are few, so every run sees them all.
type tiedOut struct {
	bank         *result.Bank
	fees         []result.FeeGroup
	ledgerTotals []result.LedgerTotal
	untied       []result.NotRun
}

// tiesTotals reports whether any record needs to be kept for them.
func tiesTotals(s *settings.Settings) bool {
	return len(s.Banks) > 0 || slices.ContainsFunc(s.Accounts, func(a settings.Account) bool { return a.Summary != "" })
}

// noteForTotals keeps the payment in every run's sight, if it is a deposit or a bank's line or has a summary journal.
func (s *surveyor) noteForTotals(p uint32) {
	if s.appendTransfers(nil) != nil || slices.ContainsFunc(s.journals, func(n journal) bool { return n.summary }) {
		s.ofTotals = append(s.ofTotals, p)
		s.judge.provisional = true
	}
}

func (l *line) isTransfer() bool { return l.Kind == record.Deposit || l.Kind.OfBank() }

// appendTransfers adds copies of the payment's deposits and bank's lines to a list, if there is a bank to tie them to.
func (j *judge) appendTransfers(list []*transfer) []*transfer {
	for i := range j.Lines {
		if l := &j.lines[i]; l.isTransfer() && len(j.settings.Banks) > 0 {
			list = append(list, &transfer{item: l.item, Line: *l.Line})
		}
	}
	return list
}

func (c *conclusion) tieTotals() {
	var transfers []*transfer
	var journals []*journal
	j := &c.judge
	for _, p := range c.gather(func(s *surveyor) []uint32 { return s.ofTotals }) {
		j.open(c.links, p)
		transfers = j.appendTransfers(transfers)
		for _, n := range j.journals {
			if n.summary {
				n.legs = slices.Clone(n.legs)
				n.effect = slices.Clone(n.effect)
				n.off = slices.Clone(n.off)
				journals = append(journals, &n)
			}
		}
	}
	c.tieDeposits(transfers)
	c.tieSummaries(journals)
	c.reportOvercharges()
}

func (c *conclusion) leaveUntied(check string, a *account, why string) {
	if n := (result.NotRun{Check: check, Account: a.name(), Why: why}); !slices.Contains(c.untied, n) {
		c.untied = append(c.untied, n)
	}
}
