package matcher

import (
	"cmp"
	"slices"
	"time"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/sorting"
)

// linesOf appends the standing lines of a kind to a list, in order of time.
func (j *judge) linesOf(kind record.Kind, list []*line) []*line {
	for i := range j.lines {
		if j.lines[i].stands(kind) {
			list = append(list, &j.lines[i])
		}
	}
	if len(j.lines) > len(j.Lines) {
		slices.SortStableFunc(list, func(a, b *line) int { return cmp.Compare(a.at, b.at) })
	}
	return list
}

func lineTime(l *line) record.Time { return l.at }

// netReversals takes each reversal off the line that it undoes.
func (j *judge) netReversals() {
	var byKind map[record.Kind]relatives
	for i := range j.Lines {
		reversal := &j.lines[i]
		kind := reversal.Kind.Reverses()
		if kind == record.NoKind || reversal.of != nil {
			continue
		}
		if _, known := byKind[kind]; !known {
			byKind = put(byKind, kind, newRelatives(j.linesOf(kind, nil)))
		}
		candidates := slices.DeleteFunc(byKind[kind].of(reversal), func(l *line) bool {
			return !l.stands(kind) || kinshipOf(reversal, l) == unrelated
		})
		if len(candidates) > 0 {
			slices.MinFunc(candidates, func(a, b *line) int {
				return cmp.Or(
					cmp.Compare(kinshipOf(reversal, a), kinshipOf(reversal, b)),
					sorting.TrueFirst(a.amount == reversal.amount, b.amount == reversal.amount),
					sorting.TrueFirst(a.at <= reversal.at, b.at <= reversal.at),
					cmp.Compare(apart(a.at, reversal.at), apart(b.at, reversal.at)),
				)
			}).reverseBy(reversal)
		}
	}
}

func (l *line) reverseBy(reversal *line) {
	l.reversal, reversal.of = reversal, l
	undone := l.amount.Amount
	if reversal.amount.Currency == l.amount.Currency {
		undone = money.Min(undone, reversal.amount.Amount)
	}
	l.amount.Amount = l.amount.Amount.Sub(undone)
}

// netUncapturedRests handles reports that show a partial capture as the whole authorization and a
// refund of the rest, made in the same moment.
func (j *judge) netUncapturedRests() {
	for i := range j.Lines {
		charge := &j.lines[i]
		if !charge.booked() || charge.attempt.Operation != record.OpCapture || charge.amount == charge.attempt.Amount {
			continue
		}
		rest := charge.amount.Amount.Sub(charge.attempt.Amount.Amount).In(charge.attempt.Amount.Currency)
		for k := max(i-nearby, 0); k < min(i+nearby, len(j.Lines)); k++ {
			refund := &j.lines[k]
			if refund.stands(record.Refund) && refund.attempt == nil && refund.amount == rest && refund.at.Sub(charge.at).Abs() <= time.Minute {
				refund.Kind = record.ChargeReversal
				charge.reverseBy(refund)
				break
			}
		}
	}
}

// allocateReturns sets each refund and chargeback against the charge that it gives back. Where
// the ids leave a choice, it goes to a charge that the books do not account for.
func (j *judge) allocateReturns() {
	var charges *relatives
	for i := range j.lines {
		back := &j.lines[i]
		if !back.stands(record.Refund) && !back.stands(record.Chargeback) {
			continue
		}
		if charges == nil {
			charges = new(newRelatives(j.linesOf(record.Charge, nil)))
		}
		candidates := slices.DeleteFunc(charges.of(back), func(l *line) bool { return !back.mayReturn(l) })
		slices.SortStableFunc(candidates, func(a, b *line) int {
			return cmp.Or(
				cmp.Compare(kinshipOf(back, a), kinshipOf(back, b)),
				sorting.TrueFirst(!a.returnedInFull(), !b.returnedInFull()),
				sorting.TrueFirst(a.at <= back.at, b.at <= back.at),
				sorting.TrueFirst(a.kept() == back.amount, b.kept() == back.amount),
				sorting.TrueFirst(!a.booked(), !b.booked()),
				cmp.Compare(b.at, a.at),
			)
		})
		left := back.amount.Amount
		for _, charge := range candidates {
			if back.of != nil && (left.IsZero() || kinshipOf(back, charge) != kinshipOf(back, back.of)) {
				break
			}
			share := money.Min(left, charge.kept().Amount)
			back.of = cmp.Or(back.of, charge)
			left = left.Sub(share)
			if share.Sign() > 0 {
				charge.returned, charge.lastReturn = charge.returned.Add(share), back
			}
		}
	}
}

// mayReturn rules out a charge only on evidence: a return that names another parent is not for it.
func (l *line) mayReturn(charge *line) bool {
	return l.account == charge.account && l.amount.Currency == charge.amount.Currency &&
		(l.ParentIDs[0] == "" || charge.assumed || kinshipOf(l, charge) != unrelated)
}
