package matcher

import (
	"cmp"
	"slices"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/sorting"
)

func (j *judge) findDuplicates() {
	if len(j.lines) > 1 {
		j.ranked = j.linesOf(record.Charge, j.ranked[:0])
		if len(j.ranked) > 1 {
			j.findExcess(j.ranked, j.owed)
		}
		j.ranked = j.orderedPayouts(j.ranked[:0])
		if len(j.ranked) > 1 {
			j.findExcess(j.ranked, j.owedInPayouts())
		}
		j.findDuplicateRefunds()
	}
	if len(j.twins) > 0 {
		j.raiseLookalikes()
	}
}

// findExcess finds the charges, or payouts, that came on top of what is owed.
func (j *judge) findExcess(lines []*line, owed money.Sums) {
	slices.SortStableFunc(lines, func(a, b *line) int {
		return cmp.Or(sorting.TrueFirst(!a.returnedInFull(), !b.returnedInFull()), sorting.TrueFirst(a.booked(), b.booked()),
			sorting.TrueFirst(a.booked() && a.attempt.instalment, b.booked() && b.attempt.instalment))
	})
	unknown := len(j.intents) == 0 && len(j.attempts) == 0
	var before money.Sums
	for i, l := range lines {
		if i > 0 && covers(before, owed) && !l.assumed && !l.paidAgain(lines[:i], owed) {
			// Where the books say nothing, parts of one payment cannot be told from repeats unless they are equal.
			if original := l.originalAmong(lines[:i]); !unknown || original.amount == l.amount {
				j.raiseDuplicate(l, original)
			}
		}
		before = before.Add(l.towards(owed))
	}
}

// paidAgain reports whether a charge was returned in full before the others came to cover the debt.
func (l *line) paidAgain(others []*line, owed money.Sums) bool {
	if !l.returnedInFull() {
		return false
	}
	var together money.Sums
	for _, other := range others[:min(len(others), 2*nearby)] {
		if other.at <= l.lastReturn.at && (!other.returnedInFull() || other.lastReturn.at >= l.at) {
			together = together.Add(other.towards(owed))
		}
	}
	return together == nil || !covers(together, owed)
}

// originalAmong picks the line that l repeats.
func (l *line) originalAmong(lines []*line) *line {
	return slices.MinFunc(lines[:min(len(lines), 2*nearby)], func(a, b *line) int {
		return cmp.Or(
			sorting.TrueFirst(kinshipOf(l, a) == sameOwnID, kinshipOf(l, b) == sameOwnID),
			sorting.TrueFirst(a.repeats == nil, b.repeats == nil),
			sorting.TrueFirst(a.amount == l.amount, b.amount == l.amount),
			cmp.Compare(apart(a.at, l.at), apart(b.at, l.at)),
		)
	})
}

var duplicateRules = map[record.Kind]result.Rule{
	record.Charge: result.DuplicateCharge, record.Refund: result.DuplicateRefund, record.Payout: result.DuplicatePayout,
}

var doneTwice = map[record.Kind]string{record.Charge: "charged", record.Refund: "refunded", record.Payout: "paid out"}

func (j *judge) raiseDuplicate(l, original *line) {
	if l.attempt == nil && j.booksLack(l.account, l.at) {
		return
	}
	cause, why := causeOfRepeat(l, original)
	twice := "twice"
	if l.amount != original.amount {
		twice = "a further " + l.amount.String() + " when nothing more was due"
	}
	j.raiseRepeat(l, original, cause, sentence("%s was %s %s: %s.", j.title(), doneTwice[l.Kind], twice, why))
}

func (j *judge) raiseRepeat(l, original *line, cause result.Cause, summary string) {
	l.repeats, l.counted = original, true
	f := fault{rule: duplicateRules[l.Kind], cause: cause, amount: l.kept(), cleared: l.returnedInFull(), summary: summary}
	f.action = l.undo(cause, original.id)
	// A charge that the provider merely reported twice was made once.
	if l.Kind == record.Charge && l.id != original.id {
		f.charge = l
	}
	if l.lastReturn != nil && !f.cleared {
		f.summary += sentence(" %s of it has been returned.", l.returned.In(l.amount.Currency).String())
	}
	j.raise(f, &l.item, &original.item)
}

// undo says what to do about a line that repeats another.
func (l *line) undo(cause result.Cause, original string) string {
	var action string
	switch {
	case l.returnedInFull():
		return l.nothingLeft()
	case l.id == original && l.Kind != record.Charge:
		return sentence("ask %s whether %s really moved twice, and have it correct the second. Ask the recipient for nothing yet.", l.Account, l.named())
	case l.id == original:
		return sentence("ask %s whether %s really moved twice, and have it correct the second. Do not refund it.", l.Account, l.named())
	case l.Kind == record.Charge:
		return "" // planRefunds words it, net of the refunds under way
	case l.Kind == record.Refund:
		action = "ask the customer to return refund " + l.named() + ", or write it off"
	default:
		action = "recall payout " + l.named() + ", or deduct it from the next one"
	}
	if cause.Certainty(duplicateRules[l.Kind]) == result.Suspected {
		return sentence("check whether both were meant. If not, %s.", action)
	}
	return sentence("%s.", action)
}
