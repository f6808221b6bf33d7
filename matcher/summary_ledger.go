package matcher

import (
	"maps"
	"slices"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/settings"
)

// ledgerTotal is a day or batch of an account that posts in summary.
type ledgerTotal struct {
	name, title string
	record.Span
	// source is a file that holds the batch, and unknown says that none does.
	source  *record.Source
	unknown bool
	// expected has what the journals should show, on each basis.
	expected []money.Sums
	journals []*journal
	posted   money.Sums
	// It is not judged before postedBy, nor until the files reach past settledBy.
	postedBy, settledBy record.Time
	beforeSince         bool
}

// ledgerTotals are one account's, by name.
type ledgerTotals map[string]*ledgerTotal

func (t *ledgerTotal) post(n *journal) {
	t.journals = append(t.journals, n)
	for _, m := range n.effect {
		t.posted = t.posted.Add(m)
	}
}

// excess is how much more the journals show than a basis, in the currencies in which they differ.
func (t *ledgerTotal) excess(basis int) money.Sums {
	excess := slices.Clone(t.posted)
	for _, m := range t.expected[basis] {
		excess = excess.Add(m.Neg())
	}
	return slices.DeleteFunc(excess, func(m money.Money) bool { return m.Amount.IsZero() })
}

// agreesOn returns the first basis that the journals add up to, or -1.
func (t *ledgerTotal) agreesOn() int {
	for basis := range t.expected {
		if len(t.journals) > 0 && len(t.excess(basis)) == 0 {
			return basis
		}
	}
	return -1
}

func (n *journal) sourceRef() string {
	for i := range n.legs {
		if n.legs[i].SourceRef != "" {
			return n.legs[i].SourceRef
		}
	}
	return ""
}

// noteSummary takes a journal out of its payment if it may sum up a day or batch. Such a journal
// often moves the money on to the bank as well, so its effect counts those legs too. One that has
// only a bank's and a fee's legs may be for any account's batch.
func (j *judge) noteSummary(n *journal) bool {
	var effect money.Sums
	fee, banked := false, false
	for i := range n.legs {
		role := j.chart[n.legs[i].LedgerAccount]
		if role.clearing != nil && role.clearing.Summary == "" {
			return false
		}
		fee, banked = fee || role.fee, banked || role.accountLevel
	}
	if n.account == nil && !(fee && banked && slices.ContainsFunc(j.accounts, func(a *account) bool { return a.Summary == settings.PerBatch })) {
		return false
	}
	for i := range n.legs {
		if _, named := j.chart[n.legs[i].LedgerAccount]; named {
			effect = effect.Add(n.legs[i].Amount)
		}
	}
	n.effect = effect
	n.summary = !effect.IsZero()
	n.outcome = result.AccountLevel
	return true
}

func (c *conclusion) tieSummaries(journals []*journal) {
	slices.SortFunc(journals, func(a, b *journal) int { return inTimeOrder(a.at, b.at, a.id, b.id) })
	for _, a := range c.accounts {
		if a.Summary == "" || !c.hasLedger {
			continue
		}
		s := &summary{conclusion: c, account: a, bases: dayBases, cause: result.DayTotal}
		var totals ledgerTotals
		if a.Summary.Daily() {
			totals = c.dayTotals(a, journals)
		} else {
			totals = c.batchTotals(a, journals)
			s.bases = batchBases
			s.cause = result.BatchTotal
		}
		inOrder := slices.SortedFunc(maps.Values(totals), func(x, y *ledgerTotal) int { return inTimeOrder(x.To, y.To, x.name, y.name) })
		s.findUsualBasis(inOrder)
		for _, t := range inOrder {
			s.judgeTotal(t)
		}
	}
}

// summary is the state of judging one account's totals.
type summary struct {
	*conclusion
	account *account
	bases   []string
	cause   result.Cause
	// usual is the basis on which most of its totals agree. Differences are measured from that.
	usual int
}

func (s *summary) findUsualBasis(totals []*ledgerTotal) {
	agreeing := make([]int, len(s.bases))
	for _, t := range totals {
		for basis := range agreeing {
			if len(t.journals) > 0 && len(t.excess(basis)) == 0 {
				agreeing[basis]++
			}
		}
	}
	s.usual = slices.Index(agreeing, slices.Max(agreeing))
}

func (s *summary) judgeTotal(t *ledgerTotal) {
	basis, excess := s.usual, t.excess(s.usual)
	if other := t.agreesOn(); len(excess) > 0 && other >= 0 && !t.posted.IsZero() {
		basis, excess = other, nil
	}
	if len(t.journals) == 0 && len(excess) == 0 {
		return
	}
	out := result.LedgerTotal{Account: s.account.Name, Name: t.name, Basis: s.bases[basis], Expected: t.expected[basis], Posted: t.posted}
	for _, n := range t.journals {
		out.Journals = append(out.Journals, n.id)
	}
	switch {
	case len(excess) == 0:
	case t.beforeSince:
		out.Outcome = result.BeforeSince
	case slices.ContainsFunc(t.journals, func(n *journal) bool { return n.outcome == result.InFinding }):
		out.Outcome = result.InFinding // an unbalanced journal is one problem
	default:
		out.Outcome = s.await(t, excess[0])
		if out.Outcome != result.Matched {
			break
		}
		f := s.totalFinding(t, excess)
		out.Outcome = result.OutOfScope
		if s.report(s.account, string(s.cause)+"\x00"+t.name, f) {
			out.Outcome, out.Finding = result.InFinding, f.ID
		}
	}
	for _, n := range t.journals {
		if n.outcome == result.AccountLevel {
			for i := range n.legs {
				s.tally.move(result.RowClass{Input: record.Entries}, n.legs[i].Value(), n.outcome, out.Outcome)
			}
			n.outcome = out.Outcome
		}
	}
	s.ledgerTotals = append(s.ledgerTotals, out)
}

// await lists a total as waiting if either side may still change. It returns Matched if neither may.
func (s *summary) await(t *ledgerTotal, off money.Money) result.Outcome {
	w := result.Wait{Account: s.account.Name, Input: record.Entries, ID: t.name, What: "summary journal", Amount: off.Abs(), At: t.To, Due: max(t.postedBy, t.settledBy)}
	outcome := result.Waiting
	switch {
	case s.complete:
		return result.Matched
	case t.postedBy > s.asOf:
		w.Reason, outcome = result.NotPostedYet, result.InGrace
	case s.booksLack(s.account, t.To):
		w.Reason = result.BooksStale
	case t.settledBy == 0:
		w.Reason = s.account.flaw(off.Currency, t.Span)
	default:
		w.Reason = s.doubt(s.account, off.Currency, record.Span{From: t.From, To: t.settledBy})
	}
	if w.Reason == "" {
		return result.Matched
	}
	if len(t.journals) > 0 {
		first := t.journals[0].legs[0]
		w.Source, w.Row = s.sourceName(first.Source), first.Row
	}
	s.waits = append(s.waits, w)
	return outcome
}
