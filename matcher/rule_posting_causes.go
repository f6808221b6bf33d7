package matcher

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/wording"
)

// diagnoseLedger says what is wrong with a ledger that adds up on no basis.
func (j *judge) diagnoseLedger(b basis) {
	excess, _ := j.excess(b)
	excess = slices.DeleteFunc(slices.Clone(excess), func(m money.Money) bool { return m.Amount.IsZero() })
	journals := slices.Collect(j.journalsOf(b))
	alone := len(j.postings) == 0 && !slices.ContainsFunc(j.lines, func(l line) bool { return l.stands(l.Kind) })
	if len(excess) == 1 && j.postedReversals(journals, excess[0]) {
		return
	}
	if len(excess) == 0 || !alone && j.raiseDuplicatePosting(journals, excess[0]) || j.postedAhead(journals, excess, alone) {
		return
	}
	off := excess[0]
	unposted := -1
	if len(excess) == 1 {
		unposted = j.likeliestUnposted(journals, off.Neg())
	}
	switch {
	case alone:
		j.raiseOrphanPosting(journals, off)
	case len(journals) == 0:
		j.raiseMissingPosting(j.postings[max(unposted, 0)], off)
	case unposted >= 0:
		j.raiseMissingPosting(j.postings[unposted], off)
	default:
		var shown, wanted money.Sums
		for _, p := range j.postings {
			wanted = wanted.Add(p.amount)
		}
		for _, n := range journals {
			for _, m := range n.effect {
				shown = shown.Add(m)
			}
		}
		j.raise(fault{
			rule: result.PostingMismatch, cause: result.Differs, amount: off.Abs(),
			summary: sentence("the ledger shows %s for %s, but its attempts and chargebacks come to %s.", shown.String(), j.title(), cmp.Or(wanted.String(), "nothing")),
			action:  sentence("check %s, and post a correction of %s to the clearing account.", journalNames(journals), off.Neg().String()),
		}, journalItems(journals)...)
	}
}

// likeliestUnposted returns the index of a posting of the amount, or -1. Of equal ones it takes the
// last that no journal names.
func (j *judge) likeliestUnposted(journals []*journal, amount money.Money) int {
	named := map[string]bool{}
	for _, n := range journals {
		named[n.legs[0].SourceRef] = n.effect.Of(amount.Currency) == amount.Amount
	}
	found := -1
	for i, p := range j.postings {
		if p.amount == amount && (found < 0 || !named[p.id]) {
			found = i
		}
	}
	return found
}

// raiseDuplicatePosting raises a fault if the excess is a multiple of the effect of equal journals.
func (j *judge) raiseDuplicatePosting(journals []*journal, excess money.Money) bool {
	equals := map[money.Money][]*journal{}
	for _, n := range journals {
		if effect := n.effect.Of(excess.Currency).In(excess.Currency); effect.Amount.Sign() == excess.Amount.Sign() {
			equals[effect] = append(equals[effect], n)
		}
	}
	for _, n := range journals {
		effect := n.effect.Of(excess.Currency).In(excess.Currency)
		twins := equals[effect]
		if len(twins) < 2 {
			continue
		}
		multiple := excess.Amount.Over(effect.Amount)
		if !multiple.IsInt() {
			continue
		}
		extra := twins[1:]
		if times := multiple.Num(); times.IsInt64() && times.Int64() < int64(len(extra)) {
			extra = extra[len(extra)-int(times.Int64()):]
		}
		f := fault{rule: result.DuplicatePosting, cause: result.PostedTwice, amount: excess.Abs()}
		why := "with nothing to show for the repeat"
		if again := redelivered(twins); len(again) > 0 {
			f.cause = result.EventRedelivered
			why = "because event " + again[0].event() + " was handled again"
			if len(again) == len(extra) {
				extra = again
			}
		}
		f.summary = sentence("%s was posted more than once for %s, %s.", effect.Abs().String(), j.title(), why)
		f.action = sentence("reverse %s (%s). Move no money.", journalNames(extra), excess.Abs().String())
		j.raise(f, append(journalItems(extra), &twins[0].item)...)
		return true
	}
	return false
}

// redelivered returns the journals whose event an earlier one has.
func redelivered(journals []*journal) (again []*journal) {
	seen := map[string]bool{}
	for _, n := range journals {
		if seen[n.event()] {
			again = append(again, n)
		}
		seen[n.event()] = n.event() != ""
	}
	return again
}

func (n *journal) event() string {
	for i := range n.legs {
		if n.legs[i].EventID != "" {
			return n.legs[i].EventID
		}
	}
	return ""
}

func (j *judge) raiseOrphanPosting(journals []*journal, excess money.Money) {
	f := fault{rule: result.OrphanPosting, cause: result.AttemptNotSucceeded, amount: excess.Abs()}
	names := journalNames(journals)
	f.summary = sentence("%s posted %s for %s, but none of its attempts moved money.", names, excess.Abs().String(), j.title())
	f.action = sentence("reverse %s.", names)
	if len(j.attempts) == 0 {
		f.cause = result.NoRecord
		f.summary = sentence("%s posted %s, but no attempt or settlement line stands behind it.", names, excess.Abs().String())
		f.action = sentence("find what %s was for and correct its source_ref, or reverse it. If it concerns no payment, list its counter-account under ledger.other.", names)
	}
	j.raise(f, journalItems(journals)...)
}

var unpostedCauses = map[record.Kind]result.Cause{
	record.Charge: result.UnpostedCharge, record.Refund: result.UnpostedRefund, record.Payout: result.UnpostedPayout,
	record.Chargeback: result.UnpostedChargeback, record.ChargebackReversal: result.UnpostedChargeback,
}

func (j *judge) raiseMissingPosting(p posting, excess money.Money) {
	what := strings.ReplaceAll(p.kind.String(), "_", " ") + " " + p.id
	unposted := what
	if p.amount != excess.Neg() {
		unposted += " and for each other movement of the payment"
	}
	j.raise(fault{
		rule: result.MissingPosting, cause: unpostedCauses[p.kind], amount: excess.Abs(),
		summary: sentence("%s (%s) of %s for %s was never posted to the ledger.", what, p.amount.Abs().String(), j.day(p.at), j.title()),
		action:  sentence("post a journal for %s, so that %s moves by %s before fees.", unposted, j.settings.Ledger.Clearing[p.account.Name], excess.Neg().String()),
	}, p.item)
}

func journalItems(journals []*journal) []*item {
	items := make([]*item, len(journals))
	for i, n := range journals {
		items[i] = &n.item
	}
	return items
}

func journalNames(journals []*journal) string {
	if len(journals) == 1 {
		return "journal " + journals[0].id
	}
	var ids []string
	for _, n := range journals[:min(len(journals), mostActions)] {
		ids = append(ids, n.id)
	}
	if more := len(journals) - len(ids); more > 0 {
		ids = append(ids, wording.Plural(more, "other", "others"))
	}
	return "journals " + strings.Join(ids[:len(ids)-1], ", ") + " and " + ids[len(ids)-1]
}
