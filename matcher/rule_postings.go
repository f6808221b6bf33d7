package matcher

import (
	"slices"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
)

// posting is something that the ledger should show, with money in positive.
type posting struct {
	*item
	kind   record.Kind
	amount money.Money
	origin record.Origin
}

// basis is one way to say what the ledger should show.
type basis struct {
	// settled counts lines; otherwise it counts succeeded attempts and chargebacks.
	settled bool
	// gross takes amounts in the settlement currency.
	gross bool
	// sinceGoLive leaves out, on both sides, what came before go-live.
	sinceGoLive bool
}

func (j *judge) checkLedger() {
	if !j.hasLedger || j.findUnbalancedJournals() {
		return
	}
	b := basis{gross: j.keptInSettlementCurrency()}
	excess, known := j.excess(b)
	if known && excess.IsZero() {
		return
	}
	if b.gross && len(j.Lines) > 0 {
		// A journal may be converted while another is not.
		if plain, _ := j.excess(basis{}); plain.IsZero() {
			return
		}
	}
	old, oldJournal := false, false
	j.eachItem(func(it *item) {
		if it.input != record.Intents && j.isOld(it) {
			old, oldJournal = true, oldJournal || it.input == record.Entries
		}
	})
	bases := []basis{b, {settled: true, gross: b.gross}}
	if old {
		bases = append(bases, basis{gross: b.gross, sinceGoLive: true}, basis{settled: true, gross: b.gross, sinceGoLive: true})
	}
	for _, each := range bases {
		if excess, known := j.excess(each); known && excess.IsZero() {
			return
		}
	}
	if !known || slices.ContainsFunc(bases, j.rightForNow) {
		return
	}
	b.sinceGoLive = old && !oldJournal
	j.diagnoseLedger(b)
}

// keptInSettlementCurrency reports whether a journal is in a currency that the customer never saw.
func (j *judge) keptInSettlementCurrency() bool {
	seen := j.sums[0][:0]
	for i := range j.attempts {
		seen = seen.Add(money.Money{Currency: j.attempts[i].Amount.Currency})
	}
	for i := range j.lines {
		if len(j.attempts) == 0 {
			seen = seen.Add(money.Money{Currency: j.lines[i].Amount.Currency})
		}
	}
	j.sums[0] = seen
	for i := range j.journals {
		for _, m := range j.journals[i].effect {
			if j.journals[i].ofPayment() && len(seen) > 0 && !m.Amount.IsZero() && !seen.Has(m.Currency) {
				return true
			}
		}
	}
	return false
}

// excess lists the postings of a basis in j.postings, and returns how much more the journals show.
// It is not known if an amount in the settlement currency is wanted of something that has no line.
func (j *judge) excess(b basis) (excess money.Sums, known bool) {
	j.postings, known = j.postings[:0], true
	expect := func(it *item, kind record.Kind, amount money.Money, origin record.Origin, l *line) {
		if it.account == nil || !it.account.posted || b.sinceGoLive && j.isOld(it) {
			return
		}
		if !kind.Inbound() {
			amount = amount.Neg()
		}
		if b.gross && (l == nil || l.assumed) {
			known = false
		} else if b.gross {
			amount = l.Gross
			if r := l.reversal; r != nil && it.input == record.Attempts && l.stands(l.Kind) && r.Gross.Currency == amount.Currency {
				amount.Amount = amount.Amount.Add(r.Gross.Amount)
			}
		}
		j.postings = append(j.postings, posting{it, kind, amount, origin})
	}
	for i := range j.attempts {
		if a := &j.attempts[i]; !b.settled && a.kind != record.NoKind && a.succeeded() {
			expect(&a.item, a.kind, a.Amount, a.Origin, a.line)
		}
	}
	for i := range j.lines {
		l := &j.lines[i]
		if l.Kind == record.Chargeback || l.Kind == record.ChargebackReversal || b.settled && l.Kind.OfPayment() {
			expect(&l.item, l.Kind, l.Amount, l.Origin, l)
		}
	}
	excess = j.sums[1][:0]
	for _, p := range j.postings {
		excess = excess.Add(p.amount.Neg())
	}
	for n := range j.journalsOf(b) {
		for _, m := range n.effect {
			excess = excess.Add(m)
		}
	}
	j.sums[1] = excess
	return excess, known
}

func (j *judge) journalsOf(b basis) func(func(*journal) bool) {
	return func(yield func(*journal) bool) {
		for i := range j.journals {
			if n := &j.journals[i]; n.ofPayment() && (!b.sinceGoLive || !j.isOld(&n.item)) && !yield(n) {
				return
			}
		}
	}
}
