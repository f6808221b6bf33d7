package matcher

import (
	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

func (j *judge) findAmountMismatches() {
	agree := true
	for i := range j.Lines {
		l := &j.lines[i]
		if l.booked() && l.stands(l.Kind) && l.amount != l.attempt.Amount {
			agree = false
			if l.repeats == nil {
				j.raiseMismatch(l, l.attempt)
			}
		}
	}
	if len(j.intents) > 0 {
		if agree {
			j.findOverIntent()
		}
		j.findUnderIntent()
	}
}

func (j *judge) raiseMismatch(l *line, a *attempt) {
	difference := l.amount.Amount.Sub(a.Amount.Amount).In(a.Amount.Currency)
	f := fault{rule: result.AmountMismatch, cause: result.Differs, amount: difference.Abs()}
	f.summary = sentence("%s %s for %s settled as %s, but the books say %s", l.Kind.String(), l.id, j.title(), l.amount.String(), a.Amount.String())
	switch over := difference.Amount.Sign() > 0; {
	case l.amount.Currency != a.Amount.Currency:
		f.cause, f.amount = result.WrongCurrency, a.Amount
		f.action = "find which currency was agreed. If the books are right, undo " + l.named() + " and send it again"
	case l.Kind == record.Charge && over && l.lastReturn != nil:
		f.action = "if the books are right, " + f.amount.String() + " of " + l.id + " is due back: refund it unless the " +
			l.returned.In(l.amount.Currency).String() + " already returned was for that"
	case l.Kind == record.Charge && over:
		f.action = "if the books are right, refund " + f.amount.String() + " of " + l.id
	case l.Kind == record.Charge:
		f.action = "if the books are right, collect the " + f.amount.String() + " by which " + l.id + " falls short"
	case over:
		f.action = "if the books are right, recover the " + f.amount.String() + " by which " + l.id + " was too large"
	default:
		f.action = "if the books are right, send the " + f.amount.String() + " by which " + l.id + " falls short"
	}
	if f.cause == result.Differs && offByPowerOfTen(l.amount.Amount, a.Amount.Amount) {
		f.cause = result.MinorUnits
		f.summary += ": the decimal point has moved, as when major and minor units are confused"
	}
	f.summary += "."
	f.action = sentence("%s. Otherwise correct attempt %s.", f.action, a.id)
	j.raise(f, &l.item, &a.item)
}

func offByPowerOfTen(a, b money.Amount) bool {
	for _, factor := range [...]int64{10, 100, 1000} {
		if a.Times(factor) == b || b.Times(factor) == a {
			return true
		}
	}
	return false
}

// findOverIntent finds charges that were made as recorded, yet exceed what is owed.
func (j *judge) findOverIntent() {
	for _, owed := range j.owed {
		excess := owed.Amount.Neg()
		var last *line
		for i := range j.lines {
			if l := &j.lines[i]; l.stands(record.Charge) && l.booked() && l.repeats == nil && l.amount.Currency == owed.Currency {
				excess = excess.Add(l.kept().Amount)
				if !l.assumed {
					last = l
				}
			}
		}
		if last == nil || excess.Sign() <= 0 {
			continue
		}
		for i := range j.attempts {
			if a := &j.attempts[i]; a.kind == record.Refund && a.succeeded() && a.line == nil && !a.claimsAgain && a.Amount.Currency == owed.Currency {
				excess = excess.Sub(a.Amount.Amount)
			}
		}
		if over := excess.In(owed.Currency); excess.Sign() > 0 {
			j.raise(fault{
				rule: result.AmountMismatch, cause: result.OverIntent, amount: over,
				summary: sentence("%s collected %s more than the %s that was due.", j.title(), over.String(), owed.String()),
				action:  sentence("refund %s of %s, or add the tip or surcharge to the intent.", over.String(), last.id),
			}, &last.item)
		}
	}
}

// findUnderIntent finds a paid order whose sales asked for too little. Capturing less than was authorized is legitimate.
func (j *judge) findUnderIntent() {
	for i := range j.intents {
		if in := &j.intents[i]; in.counted && (in.State != record.Paid || j.isOld(&in.item)) {
			return
		}
	}
	for _, owed := range j.owed {
		short := owed.Amount
		var last *attempt
		for i := range j.attempts {
			a := &j.attempts[i]
			if a.kind != record.Charge || a.account == nil || !a.succeeded() {
				continue
			}
			if a.Operation != record.OpSale || a.Amount.Currency != owed.Currency {
				return
			}
			paid := a.Amount.Amount
			if l := a.line; l != nil && l.amount.Currency == owed.Currency && l.amount.Amount.Cmp(paid) > 0 {
				paid = l.amount.Amount
			}
			short, last = short.Sub(paid), a
		}
		if last == nil || short.Sign() <= 0 {
			continue
		}
		// Money that came beyond what the attempts record has its own finding, and is not missing.
		for _, l := range j.linesOf(record.Charge, nil) {
			if !l.booked() && l.repeats == nil && l.amount.Currency == owed.Currency {
				short = short.Sub(l.amount.Amount)
			}
		}
		if under := short.In(owed.Currency); short.Sign() > 0 {
			j.raise(fault{
				rule: result.AmountMismatch, cause: result.UnderIntent, amount: under,
				summary: sentence("%s is marked as paid, but was charged %s less than the %s that was due.", j.title(), under.String(), owed.String()),
				action:  sentence("collect the %s that %s left out, or record the discount on the intent.", under.String(), last.named()),
			}, &last.item)
		}
	}
}
