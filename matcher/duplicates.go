package matcher

import (
	"cmp"
	"slices"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

func (j *judge) findDuplicates() {
	if len(j.lines) > 1 {
		if j.ranked = j.linesOf(record.Charge, j.ranked[:0]); len(j.ranked) > 1 {
			j.findExcess(j.ranked, j.owed)
		}
		if j.ranked = j.orderedPayouts(j.ranked[:0]); len(j.ranked) > 1 {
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
		return cmp.Or(trueFirst(!a.returnedInFull(), !b.returnedInFull()), trueFirst(a.booked(), b.booked()),
			trueFirst(a.booked() && a.attempt.instalment, b.booked() && b.attempt.instalment))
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
			trueFirst(kinshipOf(l, a) == sameOwnID, kinshipOf(l, b) == sameOwnID),
			trueFirst(a.repeats == nil, b.repeats == nil),
			trueFirst(a.amount == l.amount, b.amount == l.amount),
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

// causeOfRepeat reads from the two lines' attempts and keys how the repeat came about.
func causeOfRepeat(l, original *line) (result.Cause, string) {
	first, second := original, l
	if second.at < first.at {
		first, second = second, first
	}
	a, b, later := first.attempt, second.attempt, lapse(second.at.Sub(first.at))
	switch {
	case kinshipOf(l, original) == sameOwnID && l.Batch != original.Batch:
		return result.SettledTwice, "the provider settled " + l.id + " in batch " + cmp.Or(first.Batch, "(none)") + " and again in " + cmp.Or(second.Batch, "(none)")
	case a != nil && b != nil && a.intent != nil && b.intent != nil && a.intent != b.intent && a.intent.OrderRef != "" && a.intent.OrderRef == b.intent.OrderRef:
		return result.DoubleSubmit, "it was submitted again " + later + " later, as intent " + b.IntentID
	case l.account != original.account:
		return result.CrossPSPFailover, "it went through at " + first.Account + " and again at " + second.Account + " " + later + " later, and no key protects across providers"
	}
	calls := callsOf(a, b)
	retry := "the first call" + calls.firstOutcome + " and was retried " + lapse(calls.To.Sub(calls.From)) + " later"
	switch {
	case calls.keyless:
		return result.NoKey, "the call had no idempotency key, and was made again " + later + " later"
	case calls.keys > 1:
		return result.NewKeyOnRetry, retry + " under a new key"
	case calls.count > 1 && calls.To.Sub(calls.From) > l.account.KeyRetention:
		return result.KeyExpired, retry + " under the same key, which the provider keeps for only " + lapse(l.account.KeyRetention)
	case calls.count > 1:
		return result.KeyNotHonoured, retry + " under the same key, yet the provider did not treat it as a repeat"
	case calls.count == 0:
		return result.UnrecordedCall, "the books show no call for either " + original.id + " or " + l.id
	case l.attempt != nil:
		l = original
	}
	return result.UnrecordedCall, "the books show only one call, so something else made " + l.id
}

// calls sums up the sendings of some attempts.
type calls struct {
	record.Span
	count int
	// keys is 0, 1, or 2 for more than one.
	keys         int
	key          string
	keyless      bool
	firstOutcome string
}

var outcomeWords = [...]string{
	record.NoStatus: " was made", record.Succeeded: " succeeded", record.Failed: " was recorded as failed",
	record.Pending: " was still pending", record.Unknown: " got no answer", record.Timeout: " timed out",
}

func callsOf(attempts ...*attempt) (c calls) {
	for _, a := range attempts {
		if a == nil {
			continue
		}
		c.keyless = c.keyless || a.key() == ""
		c.useKey(a.Key)
		for s := range a.calls {
			if c.count++; c.count == 1 || s.At < c.From {
				c.firstOutcome = outcomeWords[s.Result]
			}
			c.Span = c.With(s.At)
			c.useKey(s.Key)
		}
	}
	return c
}

func (c *calls) useKey(key string) {
	if key != "" && key != c.key {
		c.key, c.keys = key, min(c.keys+1, 2)
	}
}

// calls yields an attempt's sendings. One with none on record was sent once, when it was made.
func (a *attempt) calls(yield func(record.Sending) bool) {
	if len(a.sendings) == 0 {
		yield(record.Sending{At: a.at, Key: a.Key, Result: a.Status})
	}
	for _, s := range a.sendings {
		if !yield(s) {
			return
		}
	}
}

func (a *attempt) key() string {
	if a.Key == "" && len(a.sendings) > 0 {
		return a.sendings[0].Key
	}
	return a.Key
}

// findDuplicateClaims finds succeeded attempts that name a line which another one holds.
func (j *judge) findDuplicateClaims() {
	type claim struct {
		account *account
		kind    record.Kind
		ref     string
		amount  money.Money
	}
	var held map[claim]*line
	var captured money.Sums
	for i := range j.attempts {
		a := &j.attempts[i]
		if a.line != nil || !a.succeeded() || a.claimsAgain || a.Operation == record.OpVoid || a.PSPRef == "" || len(j.Lines) == 0 {
			continue
		}
		// Beside the sale or capture of its own intent, an authorization claims nothing.
		if a.kind == record.NoKind && len(j.intents) < 2 {
			continue
		}
		if held == nil {
			held = map[claim]*line{}
			for k := range j.attempts {
				holder := &j.attempts[k]
				if holder.Operation == record.OpCapture && holder.succeeded() {
					captured = captured.Add(holder.Amount)
				}
				if l := holder.line; l != nil && holder.succeeded() && l.stands(l.Kind) {
					held[claim{l.account, l.Kind, l.OwnID, l.amount}] = l
					if l.Kind == record.Charge {
						held[claim{l.account, l.Kind, l.ParentIDs[0], l.amount}] = l
						held[claim{l.account, l.Kind, l.ParentIDs[1], l.amount}] = l
					}
				}
			}
		}
		switch l := held[claim{a.account, cmp.Or(a.kind, record.Charge), a.PSPRef, a.Amount}]; {
		case l == nil, a.Operation == record.OpCapture && covers(j.owed, captured):
		case a.kind == record.NoKind && (l.attempt.Operation != record.OpAuthorize || l.attempt.IntentID == a.IntentID):
		default:
			j.raiseClaim(a, l)
		}
	}
}

func (j *judge) raiseClaim(a *attempt, l *line) {
	holder := l.attempt
	a.kind = l.Kind
	// The first call moved the money, even if the line is dated nearer to the second.
	if a.at < holder.at && a.PSPRef == holder.PSPRef {
		a, holder = holder, a
		l.attempt, holder.line, a.line = holder, l, nil
	}
	a.claimsAgain = true
	f := fault{rule: result.DuplicateClaim, amount: a.Amount}
	what := holder.line.Kind.String() + " " + holder.line.named()
	switch {
	case a.IntentID == holder.IntentID:
		f.cause = result.RecordedTwice
		f.summary = sentence("%s moved once, but the books record it twice for %s, as attempts %s and %s.", what, j.title(), holder.id, a.id)
		f.action = sentence("remove attempt %s and reverse any journal for it. Move no money.", a.id)
	case a.key() != "" && a.key() == holder.key():
		f.cause = result.KeyCollision
		f.summary = sentence("intents %s and %s were sent under one key, so the provider answered both with the same %s.", holder.IntentID, a.IntentID, what)
	default:
		f.cause = result.TwoOrders
		f.summary = sentence("%s moved once, but both %s and %s count it as theirs.", what, holder.IntentID, a.IntentID)
	}
	if f.action == "" && a.intent != nil && holder.intent != nil && a.intent.resubmits(holder.intent) {
		f.action = sentence("cancel intent %s, which repeats %s, and reverse any journal for it. Move no money.", a.IntentID, holder.IntentID)
	}
	f.action = cmp.Or(f.action, sentence("no money moved for intent %s: send its %s again, or cancel it and reverse its journal.", a.IntentID, a.kind.String()))
	j.raise(f, &a.item)
}
