package matcher

import (
	"slices"
	"time"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// pendingGrace is how long a bank debit may stay pending in the books after its line.
const pendingGrace = 10 * 24 * time.Hour

var orphanRules = map[record.Kind]result.Rule{
	record.Charge: result.OrphanCharge, record.Refund: result.OrphanRefund, record.Payout: result.OrphanPayout,
}

func (j *judge) findOrphans() {
	// Charges go first, since a refund that reduces an orphan charge is no orphan itself.
	for _, kind := range [...]record.Kind{record.Charge, record.Refund, record.Payout} {
		for i := range j.Lines {
			l := &j.lines[i]
			if l.stands(kind) && !l.booked() && !l.counted && (l.of == nil || !l.of.counted) {
				j.judgeUnbooked(l)
			}
		}
	}
	for i := range j.intents {
		if state := j.intents[i].State; state == record.Cancelled || state == record.Open {
			j.findUnwantedCharges()
			return
		}
	}
}

func (j *judge) judgeUnbooked(l *line) {
	grace := j.settings.Grace
	if l.attempt != nil && l.attempt.Status == record.Pending {
		grace = max(grace, pendingGrace)
	}
	switch {
	case j.isOld(&l.item):
		l.setAside(result.BeforeSince)
	case j.booksLack(l.account, l.at):
		j.wait(&l.item, l.Kind.String(), l.amount, l.Origin, result.BooksStale, 0)
	case j.young(l.at, grace):
		j.wait(&l.item, l.Kind.String(), l.amount, l.Origin, result.NotRecordedYet, l.at.Add(grace))
	default:
		j.raiseOrphan(l)
	}
}

func (j *judge) raiseOrphan(l *line) {
	l.counted = true
	f := fault{rule: orphanRules[l.Kind], amount: l.kept(), cleared: l.returnedInFull()}
	culprits := []*item{&l.item}
	var books, correct string
	switch a := l.attempt; {
	case a != nil && a.Status == record.Failed:
		f.cause = result.AttemptFailed
		books = "the books say that the attempt for " + j.title() + " failed"
	case a != nil:
		f.cause = result.OutcomeUnknown
		books = "the books never learned how the attempt for " + j.title() + " ended"
	case len(j.intents) > 0 || len(j.attempts) > 0:
		f.cause = result.NoAttempt
		books = "the books have no attempt for it on " + j.title()
		correct = "record it against " + j.title()
	default:
		f.cause = result.NoRecord
		books = "the books have no record of it"
		correct = "record it in the books"
	}
	if l.attempt != nil {
		culprits = append(culprits, &l.attempt.item)
		correct = "mark attempt " + l.attempt.id + " as succeeded and post it"
	}
	f.summary = sentence("%s %s settled at %s on %s, but %s.", l.Kind.String(), l.named(), l.Account, j.day(l.at), books)
	switch {
	case f.cleared:
		f.action = l.nothingLeft()
	case l.Kind == record.Charge:
		f.action = sentence("if the customer gets what was paid for, %s. If not, refund %s (%s).", correct, l.id, l.kept().String())
	default:
		f.action = sentence("check who sent %s %s. If it was meant, %s; if not, recover it.", l.Kind.String(), l.named(), correct)
	}
	if f.cause == result.NoRecord {
		f.action += l.untiedTransferAdvice()
	}
	j.raise(f, culprits...)
}

// findUnwantedCharges finds properly recorded charges whose intent is cancelled, or still open.
func (j *judge) findUnwantedCharges() {
	var collected money.Sums
	charges := j.linesOf(record.Charge, nil)
	replaced := map[*line]bool{}
	for _, l := range charges {
		if l.booked() {
			collected = collected.Add(l.towards(j.owed))
		}
		// If its duplicate is to be refunded, this charge is the one that pays for the order.
		if l.repeats != nil && l.attempt != nil && l.attempt.intent != nil && l.attempt.intent.State == record.Paid {
			replaced[l.repeats] = true
		}
	}
	beingRefunded := slices.ContainsFunc(j.attempts, func(a attempt) bool {
		return a.kind == record.Refund && a.Status != record.Failed && (a.line == nil || !a.line.stands(record.Refund)) && !a.claimsAgain
	})
	for _, l := range charges {
		if !l.booked() || l.attempt.intent == nil || l.counted || l.lastReturn != nil || beingRefunded || replaced[l] || j.isOld(&l.item) {
			continue
		}
		f := fault{rule: result.OrphanCharge, amount: l.amount}
		switch state := l.attempt.intent.State; {
		case state == record.Cancelled:
			f.cause = result.IntentCancelled
			f.summary = sentence("%s is cancelled, but charge %s was never returned.", j.title(), l.named())
			f.action = sentence("refund %s, or reinstate the order.", l.named())
		case state == record.Open && covers(collected, j.owed):
			f.cause = result.IntentOpen
			f.summary = sentence("the customer paid with charge %s on %s, but %s is still open.", l.named(), j.day(l.at), j.title())
			f.action = sentence("check that the order was fulfilled and mark intent %s as paid, or refund %s.", l.attempt.IntentID, l.named())
		default:
			continue
		}
		if j.young(l.at, j.settings.Grace) {
			j.wait(&l.item, l.Kind.String(), l.amount, l.Origin, result.NotRecordedYet, l.at.Add(j.settings.Grace))
		} else {
			j.raise(f, &l.item)
		}
	}
}
