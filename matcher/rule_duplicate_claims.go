package matcher

import (
	"cmp"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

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
		l.attempt = holder
		holder.line = l
		a.line = nil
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
