package matcher

import (
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// findRestatedLines finds lines that came again with different money.
func (j *judge) findRestatedLines() {
	if len(j.repeated.Lines) == 0 {
		return
	}
	standing := map[lineKey]*line{}
	for i := range j.Lines {
		standing[keyOf(j.lines[i].Line)] = &j.lines[i]
	}
	for i := range j.repeated.Lines {
		old := &j.repeated.Lines[i]
		l := standing[keyOf(old)]
		if l == nil || old.Gross == l.Gross && old.Fee == l.Fee && (old.Amount == l.Amount || old.AmountFromGross || l.AmountFromGross) {
			continue
		}
		delete(standing, keyOf(old))
		change := l.Net().Abs()
		if old.Gross.Currency == l.Gross.Currency {
			change.Amount = l.Net().Amount.Sub(old.Net().Amount).Abs()
		}
		j.raise(fault{
			rule: result.RestatedLine, cause: result.Changed, amount: change,
			summary: sentence("%s %s came again with different money: %s has %s, and %s has %s. The second is used.",
				l.Kind.String(), l.id, j.sourceName(old.Source), moneyOfLine(old), j.sourceName(l.Source), moneyOfLine(l.Line)),
			action: sentence("confirm with %s which version of %s is right, and correct its journal if need be.", l.Account, l.id),
		}, &l.item)
	}
}

func moneyOfLine(r *record.Line) string {
	text := "gross " + r.Gross.String() + " and fee " + r.Fee.In(r.Gross.Currency).String()
	if r.Amount != r.Gross.Abs() {
		text += " for " + r.Amount.String()
	}
	return text
}
