package matcher

import (
	"slices"
	"sort"
	"time"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// judge is the second stage: it looks at one payment at a time, and reuses its memory for the next.
type judge struct {
	*horizon
	payment
	asides
	intents  []intent
	attempts []attempt
	lines    []line
	journals []journal
	// derived is how many of the last intents were derived from attempts.
	derived int
	// owed is what the payment should collect.
	owed money.Sums

	faults  []fault
	waits   []result.Wait
	blanked []PlaceholderUse
	// altered holds the first versions of the entries that changed or vanished.
	altered []*record.Entry
	// provisional says that the passing of time could change the judgement.
	provisional bool

	intentsByID map[string]*intent
	pairings    []pairing
	ranked      []*line
	postings    []posting
	sums        [3]money.Sums
}

// examine judges the payment that j holds.
func (j *judge) examine() {
	j.faults, j.waits, j.blanked, j.provisional = j.faults[:0], j.waits[:0], j.blanked[:0], j.later.Len() > 0
	j.altered = j.altered[:0]
	j.foldSnapshots()
	j.deriveIntents()
	j.separateAsides()
	j.blankPlaceholders()
	j.arrange()
	j.redirectWalletAttempts()
	j.gatherInstalments()
	j.netReversals()
	j.pair()
	j.priceDerivedIntents()
	j.acceptAutomaticTransfers()
	j.owe()
	j.findDuplicateClaims()
	j.assumeSettledBeforeSince()
	j.allocateReturns()
	if j.whollyBeforeSince() {
		j.faults = j.faults[:0]
		j.eachItem(func(it *item) { it.setAside(result.BeforeSince) })
	} else {
		j.findDuplicates()
		j.findOrphans()
		j.findMissing()
		j.findAmountMismatches()
		j.checkLedger()
		j.findRestatedLines()
	}
	j.findAlteredEntries()
	j.settleOutcomes()
	j.sharePlansOutcomes()
}

// arrange wraps the records, and connects attempts to their intents and sendings.
func (j *judge) arrange() {
	j.intents, j.attempts, j.intentsByID = j.intents[:0], j.attempts[:0], nil
	for i := range j.Intents {
		r := &j.Intents[i]
		j.intents = append(j.intents, intent{item: item{input: record.Intents, id: r.ID, at: r.At}, Intent: r})
	}
	var first *account
	for i := range j.Attempts {
		r := &j.Attempts[i]
		a := attempt{item: item{record.Attempts, r.ID, r.At, j.account(r.Account), result.Matched}, Attempt: r, kind: r.Operation.Kind()}
		a.intent, a.sendings = j.intentNamed(r.IntentID), j.sendingsOf(r.ID)
		if a.account == nil {
			a.outcome = result.OutOfScope
		} else if first == nil {
			first = a.account
		}
		j.attempts = append(j.attempts, a)
	}
	// Assumed lines are added later, and pointers into the list must survive that.
	j.lines = slices.Grow(j.lines[:0], len(j.Lines)+len(j.Attempts))
	for i := range j.Lines {
		r := &j.Lines[i]
		l := line{item: item{record.Lines, r.OwnID, r.At, j.account(r.Account), result.Matched}, Line: r, amount: r.Amount}
		if l.id == "" {
			l.id = r.Identity
		}
		if !r.Kind.OfPayment() {
			l.outcome = result.AccountLevel
		}
		if first == nil {
			first = l.account
		}
		j.lines = append(j.lines, l)
	}
	for i := range j.intents {
		j.intents[i].account = first
	}
	j.arrangeJournals(first)
}

// smallPayment is the size up to which searching a list beats building an index.
const smallPayment = 16

func (j *judge) intentNamed(id string) *intent {
	if len(j.intents) <= smallPayment {
		for i := range j.intents {
			if j.intents[i].id == id {
				return &j.intents[i]
			}
		}
		return nil
	}
	if j.intentsByID == nil {
		for i := range j.intents {
			j.intentsByID = put(j.intentsByID, j.intents[i].id, &j.intents[i])
		}
	}
	return j.intentsByID[id]
}

func (j *judge) sendingsOf(attemptID string) []record.Sending {
	all := j.Sendings
	from := sort.Search(len(all), func(i int) bool { return all[i].AttemptID >= attemptID })
	to := from
	for to < len(all) && all[to].AttemptID == attemptID {
		to++
	}
	return all[from:to]
}

func (j *judge) eachItem(visit func(*item)) {
	for i := range j.intents {
		visit(&j.intents[i].item)
	}
	for i := range j.attempts {
		visit(&j.attempts[i].item)
	}
	for i := range j.lines {
		visit(&j.lines[i].item)
	}
	for i := range j.journals {
		visit(&j.journals[i].item)
	}
}

func (j *judge) isOld(it *item) bool { return j.beforeSince(it.account, it.at) }

func (j *judge) whollyBeforeSince() bool {
	old := true
	j.eachItem(func(it *item) { old = old && j.isOld(it) })
	return old
}

// setAside gives an outcome to an item that has no better one yet.
func (it *item) setAside(outcome result.Outcome) {
	if it.outcome == result.Matched {
		it.outcome = outcome
	}
}

// young reports whether less than a span of time has passed since at.
func (j *judge) young(at record.Time, span time.Duration) bool {
	young := !j.complete && at.Add(span) > j.asOf
	j.provisional = j.provisional || young
	return young
}

// wait lists an item as not to be judged yet.
func (j *judge) wait(it *item, what string, amount money.Money, origin record.Origin, reason result.Reason, due record.Time) {
	if it.outcome != result.Matched {
		return
	}
	j.provisional, it.outcome = true, result.Waiting
	if reason == result.NotRecordedYet || reason == result.NotPostedYet {
		it.outcome = result.InGrace
	}
	j.waits = append(j.waits, result.Wait{
		Account: it.account.name(), Input: it.input, ID: it.id, What: what, Order: j.order(), Amount: amount.Abs(),
		At: it.at, Due: due, Reason: reason, Source: j.sourceName(origin.Source), Row: origin.Row,
	})
}

// settleOutcomes marks what is at fault, and gives each intent the outcome of its attempts.
func (j *judge) settleOutcomes() {
	for i := range j.faults {
		for _, it := range j.faults[i].culprits {
			if !j.faults[i].cleared {
				it.outcome = result.InFinding
			}
		}
	}
	for i := range j.attempts {
		if a := &j.attempts[i]; a.intent != nil && (a.outcome != result.OutOfScope || a.intent.account == nil) {
			a.intent.setAside(a.outcome)
		}
	}
}
