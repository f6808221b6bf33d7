package matcher

import (
	"slices"
	"time"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/settings"
)

// transferDelay is how soon after a destination charge Stripe passes its money on.
const transferDelay = 5 * time.Minute

// acceptAutomaticTransfers finds the transfers that Stripe makes by itself: one for each charge, at
// once, and for no more than it brought. Books that record a payment's transfers are held to all of them.
func (j *judge) acceptAutomaticTransfers() {
	unbooked := false
	for i := range j.Lines {
		unbooked = unbooked || j.Lines[i].Kind == record.Payout && j.lines[i].attempt == nil
	}
	if unbooked && !slices.ContainsFunc(j.attempts, func(a attempt) bool { return a.kind == record.Payout }) {
		j.pairTransfers()
	}
}

// mayPassOn reports whether a transfer fits a charge. One that names no charge is in the payment by the order's reference.
func (l *line) mayPassOn(charge *line) bool {
	related := kinshipOf(l, charge) != unrelated || l.ParentIDs[0] == "" && l.account == charge.account
	return related && l.at.Sub(charge.at).Abs() <= transferDelay &&
		l.Gross.Currency == charge.Gross.Currency && l.Gross.Amount.Abs().Cmp(charge.Gross.Amount) <= 0
}

// untiedTransferAdvice is for a transfer that Stripe may have made by itself, though its report does not say for what.
func (l *line) untiedTransferAdvice() string {
	if l.Kind != record.Payout || l.account == nil || l.account.Format != settings.Stripe || l.ParentIDs[0] != "" {
		return ""
	}
	return " If Stripe made it for a destination charge, add the balance history to the files: its Transfer Group names the charge."
}

func (j *judge) pairTransfers() {
	var charges []*line
	for i := range j.Lines {
		if l := &j.lines[i]; l.Kind == record.Charge && l.account != nil && l.account.Format == settings.Stripe {
			charges = append(charges, l)
		}
	}
	candidates, passedOn := newRelatives(charges), map[*line]bool{}
	for i := range j.Lines {
		transfer := &j.lines[i]
		if transfer.Kind != record.Payout {
			continue
		}
		for _, charge := range candidates.of(transfer) {
			if !passedOn[charge] && transfer.mayPassOn(charge) {
				transfer.of = charge
				transfer.counted = true
				passedOn[charge] = true
				break
			}
		}
	}
}

// orderedPayouts is linesOf for the payouts that somebody asked for.
func (j *judge) orderedPayouts(list []*line) []*line {
	return slices.DeleteFunc(j.linesOf(record.Payout, list), func(l *line) bool { return l.of != nil })
}
