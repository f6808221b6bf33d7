package matcher

import (
	"slices"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// ledgerAccount is what the settings say about one account of the ledger.
type ledgerAccount struct {
	// clearing is the provider account that it clears.
	clearing *account
	fee      bool
	// accountLevel marks bank and other accounts, whose journals concern no payment.
	accountLevel bool
}

func chartOfAccounts(h *horizon) map[string]ledgerAccount {
	ledger, chart := &h.settings.Ledger, map[string]ledgerAccount{}
	for _, a := range slices.Backward(h.accounts) {
		if ledger.Clearing[a.Name] != "" {
			chart[ledger.Clearing[a.Name]] = ledgerAccount{clearing: a}
		}
	}
	for _, name := range ledger.Fees {
		chart[name] = ledgerAccount{fee: true}
	}
	for _, name := range slices.Concat(ledger.Bank, ledger.Other) {
		chart[name] = ledgerAccount{accountLevel: true}
	}
	return chart
}

type journal struct {
	item
	legs []record.Entry
	// effect is the sum of the legs on clearing and fee accounts, and off is that of all legs.
	effect, off money.Sums
	// summary says that it sums up a day or a batch, and is tied out with the totals.
	summary bool
}

// ofPayment reports whether the journal takes part in the payment's ledger rules.
func (n *journal) ofPayment() bool {
	return n.outcome != result.AccountLevel && n.outcome != result.OutOfScope
}

// arrangeJournals gathers the entries into journals, in order of time.
func (j *judge) arrangeJournals(first *account) {
	j.journals = j.journals[:0]
	unposted := slices.ContainsFunc(j.attempts, func(a attempt) bool { return a.account == nil || !a.account.posted }) ||
		first != nil && !first.posted || len(j.settings.Ledger.Clearing) == 0
	for legs := range runs(j.Entries, func(a, b *record.Entry) bool { return a.JournalID == b.JournalID }) {
		j.journals = slices.Grow(j.journals, 1)[:len(j.journals)+1]
		n := &j.journals[len(j.journals)-1]
		*n = journal{item: item{input: record.Entries, id: legs[0].JournalID}, legs: legs, effect: n.effect[:0], off: n.off[:0]}
		for i := range legs {
			leg, role := &legs[i], j.chart[legs[i].LedgerAccount]
			n.at, n.off = max(n.at, leg.At), n.off.Add(leg.Amount)
			switch {
			case role.clearing != nil:
				n.account, n.effect = role.clearing, n.effect.Add(leg.Amount)
			case role.fee:
				n.effect = n.effect.Add(leg.Amount)
			case role.accountLevel:
				n.outcome = result.AccountLevel
			}
		}
		if j.tiesTotals && j.noteSummary(n) {
			continue
		}
		// A journal that misses every clearing account is for the payment's cash or other provider, if it has one.
		if n.account == nil && unposted && n.outcome != result.AccountLevel || j.forOutOfScopeAttempt(n, first) {
			n.outcome = result.OutOfScope
		} else if n.effect.IsZero() {
			n.outcome = result.AccountLevel
		}
		// Accounts may share a clearing account, and then the payment's own records know better.
		if first != nil && (n.account == nil || j.settings.Ledger.Clearing[first.Name] == j.settings.Ledger.Clearing[n.account.Name]) {
			n.account = first
		}
	}
	sortBy(j.journals, func(a, b *journal) int { return inTimeOrder(a.at, b.at, a.id, b.id) })
}

func (j *judge) forOutOfScopeAttempt(n *journal, first *account) bool {
	if first == nil {
		return len(j.attempts) > 0
	}
	return slices.ContainsFunc(j.attempts[:min(len(j.attempts), nearby)], func(a attempt) bool {
		return a.account == nil && a.id == n.legs[0].SourceRef
	})
}

// findUnbalancedJournals reports whether any journal of the payment itself does not balance.
func (j *judge) findUnbalancedJournals() (found bool) {
	for i := range j.journals {
		n := &j.journals[i]
		if n.off.IsZero() || n.outcome == result.OutOfScope && len(j.settings.Ledger.Clearing) > 0 || j.isOld(&n.item) {
			continue
		}
		found = true
		for _, off := range n.off {
			if !off.Amount.IsZero() {
				j.raise(fault{
					rule: result.UnbalancedJournal, cause: result.Legs, amount: off.Abs(),
					summary: sentence("the debits and credits of journal %s differ by %s.", n.id, off.Abs().String()),
					action:  sentence("correct journal %s, or check that the export holds all its legs.", n.id),
				}, &n.item)
			}
		}
	}
	return found
}
