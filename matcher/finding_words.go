package matcher

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/wording"
)

// order is the merchant's name for the payment, if it has one.
func (j *judge) order() string {
	switch {
	case len(j.Intents) > 0:
		return cmp.Or(j.Intents[0].OrderRef, j.Intents[0].ID)
	case len(j.Attempts) > 0:
		return j.Attempts[0].IntentID
	case len(j.Lines) > 0:
		return j.Lines[0].MerchantRefs[0]
	}
	return ""
}

func (j *judge) customer() string {
	for i := range j.Intents {
		if j.Intents[i].CustomerRef != "" {
			return j.Intents[i].CustomerRef
		}
	}
	return ""
}

// title names the payment within a sentence.
func (j *judge) title() string {
	switch {
	case len(j.Intents) > 0 && j.Intents[0].OrderRef != "":
		return "order " + j.order()
	case len(j.Intents) > 0 || len(j.Attempts) > 0:
		return "intent " + j.order()
	case j.order() != "":
		return "reference " + j.order()
	case len(j.lines) > 0:
		return "payment " + j.lines[0].id
	}
	return "an unknown payment"
}

// sentence formats text that starts with one of our own words, and gives it a capital.
func sentence(format string, words ...string) string {
	values := make([]any, len(words))
	for i, word := range words {
		values[i] = word
	}
	text := fmt.Sprintf(format, values...)
	return strings.ToUpper(text[:1]) + text[1:]
}

func (h *horizon) day(t record.Time) string { return t.In(h.settings.Zone).Format("2 Jan 2006") }

func (h *horizon) moment(t record.Time) string {
	return wording.Moment(t.In(h.settings.Zone))
}

// named gives a line's id and amount: ch_A (50.00 USD).
func (l *line) named() string { return l.id + " (" + l.amount.String() + ")" }

// nothingLeft is the action for a charge that was returned in full.
func (l *line) nothingLeft() string {
	return sentence("nothing: %s returned %s in full.", l.lastReturn.id, l.id)
}

// named gives an attempt's id, with the reference to look up at the provider.
func (a *attempt) named() string {
	if ref := cmp.Or(a.PSPRef, a.PSPParentRef); ref != "" {
		return ref + " (attempt " + a.id + ")"
	}
	return "attempt " + a.id
}
