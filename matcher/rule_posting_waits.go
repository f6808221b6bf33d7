package matcher

import (
	"cmp"
	"slices"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// rightForNow reports whether the ledger adds up once the newest postings are given time.
func (j *judge) rightForNow(b basis) bool {
	excess, known := j.excess(b)
	if !known {
		return false
	}
	slices.SortStableFunc(j.postings, func(p, q posting) int { return cmp.Compare(q.at, p.at) })
	for i, p := range j.postings {
		if !j.young(p.at, j.settings.Grace) && !j.booksLack(p.account, p.at) {
			break
		}
		if excess = excess.Add(p.amount); excess.IsZero() {
			for _, p := range j.postings[:i+1] {
				j.wait(p.item, p.kind.String(), p.amount, p.origin, result.NotPostedYet, p.at.Add(j.settings.Grace))
			}
			return true
		}
	}
	return false
}

// postedAhead reports whether the newest journals are right if something that cannot be seen yet
// explains them: an automatic capture, a chargeback whose file has not come, or an attempt that
// the books have still to record.
func (j *judge) postedAhead(journals []*journal, excess money.Sums, alone bool) bool {
	j.markVoided()
	for i := range j.attempts {
		a := &j.attempts[i]
		if a.account != nil && a.isOpenAuthorization() && (len(excess) == 1 && excess[0] == a.Amount || alone && !excess.Has(a.Amount.Currency)) &&
			j.doubt(a.account, a.Amount.Currency, record.Span{From: a.at, To: j.due(a)}) != "" && !j.captured() {
			j.provisional = true
			return true
		}
	}
	declined := alone && slices.ContainsFunc(j.attempts, func(a attempt) bool { return a.Status == record.Failed })
	left := slices.Clone(excess)
	var waits []func()
	for _, n := range slices.Backward(journals) {
		reason, due := j.whyAhead(n, alone && !declined)
		if reason == "" {
			return false
		}
		waits = append(waits, func() { j.wait(&n.item, "journal", n.effect[0], n.legs[0].Origin, reason, due) })
		for _, m := range n.effect {
			left = left.Add(m.Neg())
		}
		if left.IsZero() {
			for _, wait := range waits {
				wait()
			}
			return true
		}
	}
	return false
}

// postedReversals reports whether the excess is made of journals that each undo the one before,
// for a reversal that the files show or may yet show: a bounced refund, a dispute that was won.
func (j *judge) postedReversals(journals []*journal, excess money.Money) bool {
	journals = journals[max(len(journals)-nearby, 0):]
	var waits []func()
	// next holds, by size, the effect of the journal that follows. A journal that is repeated undoes nothing.
	next := map[money.Money]money.Money{}
	for i, n := range slices.Backward(journals) {
		effect := n.effect.Of(excess.Currency).In(excess.Currency)
		repeated := next[effect.Abs()] == effect
		next[effect.Abs()] = effect
		if repeated || effect.Amount.Sign() != excess.Amount.Sign() || !n.undoesLast(journals[:i], effect) ||
			!slices.ContainsFunc(j.postings, func(p posting) bool { return p.amount == effect.Neg() }) {
			continue
		}
		seen := slices.ContainsFunc(j.lines, func(l line) bool {
			return l.booked() && !l.stands(l.Kind) && l.Amount == effect.Abs() && l.Kind.Inbound() == (effect.Amount.Sign() < 0)
		})
		if !seen {
			if n.account == nil {
				continue
			}
			due := j.businessDaysAfter(n.at, n.account.SettlesWithin)
			reason := j.doubt(n.account, effect.Currency, record.Span{From: n.at, To: due})
			if reason == "" {
				continue
			}
			waits = append(waits, func() { j.wait(&n.item, "journal", effect, n.legs[0].Origin, reason, due) })
		}
		if excess.Amount = excess.Amount.Sub(effect.Amount); excess.Amount.IsZero() {
			for _, wait := range waits {
				wait()
			}
			return true
		}
	}
	return false
}

// undoesLast reports whether the latest earlier journal of that size went the other way, and n
// repeats no journal's event or source.
func (n *journal) undoesLast(earlier []*journal, effect money.Money) bool {
	var last *journal
	for _, each := range earlier {
		if each.effect.Of(effect.Currency).Abs() == effect.Amount.Abs() {
			last = each
		}
	}
	return last != nil && last.effect.Of(effect.Currency) != effect.Amount && !slices.ContainsFunc(earlier, func(each *journal) bool {
		source := each.legs[0].SourceRef
		return each.effect.Of(effect.Currency) == effect.Amount &&
			(n.event() != "" && n.event() == each.event() || source == n.legs[0].SourceRef && source != last.legs[0].SourceRef)
	})
}

func (j *judge) captured() bool {
	return slices.ContainsFunc(j.attempts, func(a attempt) bool { return a.Operation == record.OpCapture && a.succeeded() })
}

// whyAhead says why a journal's counterpart may be out of sight, and until when.
func (j *judge) whyAhead(n *journal, unrecorded bool) (result.Reason, record.Time) {
	switch {
	case j.booksLack(n.account, n.at) && unrecorded:
		return result.BooksStale, 0
	case unrecorded && j.young(n.at, j.settings.Grace):
		return result.NotRecordedYet, n.at.Add(j.settings.Grace)
	case n.account != nil && n.effect[0].Amount.Sign() < 0:
		due := j.businessDaysAfter(n.at, n.account.SettlesWithin)
		return j.doubt(n.account, n.effect[0].Currency, record.Span{From: n.at, To: due}), due
	}
	return "", 0
}
