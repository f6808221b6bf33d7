package matcher

import (
	"slices"
	"strings"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

func (k *banking) depositFinding(d *deposit, out *result.Deposit, off money.Money) *result.Finding {
	f := &result.Finding{Amount: off, At: d.at, Subjects: []string{d.id}, Records: []string{d.name().String()}}
	what := sentence("deposit %s (%s), which %s sent on %s,", d.id, d.size().String(), d.Account, k.day(d.at))
	switch out.Arrival {
	case result.ArrivedShort:
		f.Rule, f.Cause = result.DepositMismatch, result.Short
		f.Summary = sentence("%s reached the bank as %s, which is %s short.", what, out.Received().String(), off.String())
		f.Action = sentence("ask the bank what it kept of the credit of %s. If that was a charge for the transfer, book it; if not, claim %s from %s.",
			k.day(d.credits[0].at), off.String(), d.Account)
	case result.ArrivedOver:
		f.Rule, f.Cause = result.DepositMismatch, result.Over
		f.Summary = sentence("%s reached the bank as %s, which is %s too much.", what, out.Received().String(), off.String())
		f.Action = sentence("ask %s what the other %s is for, and hold it until then.", d.Account, off.String())
	case result.ArrivedTwice:
		k.describeRepeat(f, d, what)
	default:
		k.describeAbsence(f, d, what)
	}
	f.Refs = []string{d.id, d.ParentIDs[0], d.Batch}
	f.Evidence = []result.Evidence{k.placed(d.Origin, lineEvidence(&d.Line, "", true))}
	for _, credit := range slices.Concat(d.takenBack, d.credits, []*transfer{d.twin}) {
		for t := credit; t != nil; t = t.undoneBy {
			f.Refs = append(f.Refs, t.OwnID)
			f.Evidence = append(f.Evidence, result.Evidence{
				Source: k.sourceName(t.Source), Row: t.Row, Input: record.Lines, ID: t.id, At: t.at, Account: t.Account,
				What: "bank " + t.Kind.String(), Amount: t.size(), Detail: labelled("account ending ", t.Batch), AtFault: true,
			})
		}
	}
	f.Refs = distinct(f.Refs)
	return f
}

func (k *banking) describeRepeat(f *result.Finding, d *deposit, what string) {
	f.Rule, f.Cause = result.DuplicateDeposit, result.CreditedTwice
	again, how := d.credits[len(d.credits)-1], "was credited more than once"
	if d.twin != nil {
		f.Cause = result.EqualCredit
		again = d.twin
		how = "seems to have been credited twice, with the same amount and text"
	}
	days := distinct([]string{k.day(d.credits[0].at), k.day(again.at)})
	f.Summary = sentence("%s %s, on %s.", what, how, strings.Join(days, " and "))
	f.Action = sentence("tell %s and the bank, and hold the extra %s: one of them will take it back.", d.Account, f.Amount.String())
}

func (k *banking) describeAbsence(f *result.Finding, d *deposit, what string) {
	f.Rule, f.Cause = result.MissingDeposit, result.NotArrived
	f.Summary = sentence("%s was due at the bank by %s, and no statement shows it.", what, k.day(d.window.To))
	f.Action = sentence("check which bank account %s pays into, and ask it to trace deposit %s.", d.Account, d.id)
	if n := len(d.takenBack); n > 0 {
		f.Cause = result.Reversed
		f.Summary = sentence("%s was credited, but the bank took it back on %s, and the files of %s do not show it as returned.",
			what, k.day(d.takenBack[n-1].undoneBy.at), d.Account)
		f.Action = sentence("ask the bank why it took the credit back, and ask %s to send it again.", d.Account)
		return
	}
	if d.tie == result.AmongEquals {
		f.Hint = "An earlier deposit has the same amount, and its credit gives no reference. The missing one may be that."
		return
	}
	// A bank's charge for a transfer is rarely more than a fiftieth.
	var nearest *transfer
	for _, credit := range transfersWithin(k.credits, d.window) {
		short := d.size().Amount.Sub(credit.Gross.Amount)
		if !credit.tied && credit.undoneBy == nil && credit.bank.takes(d.account) && credit.Gross.Currency == d.Gross.Currency &&
			short.Sign() > 0 && short.Times(50).Cmp(d.size().Amount) <= 0 && (nearest == nil || credit.Gross.Amount.Cmp(nearest.Gross.Amount) > 0) {
			nearest = credit
		}
	}
	if nearest != nil {
		f.Hint = sentence("it may have arrived short: a credit of %s on %s in %s is tied to no deposit.", nearest.size().String(), k.day(nearest.at), k.sourceName(nearest.Source))
	}
}
