package matcher

import (
	"cmp"
	"regexp"
	"time"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/settings"
)

// DayBasis is one way to add up a day. Its numbers are stored.
type DayBasis uint8

const (
	asBooked DayBasis = iota
	asSettled
	asSettledInCustomersCurrency
)

var dayBases = []string{"succeeded attempts and chargebacks", "settled lines", "settled lines, as the customers paid"}

// DayClass is one day of an account that posts a journal for each.
type DayClass struct {
	Account string `json:"account"`
	// Day is its start.
	Day      record.Time    `json:"day"`
	Basis    DayBasis       `json:"basis"`
	Currency money.Currency `json:"currency"`
}

// DayTally is what the day's journals should show, with money in positive.
type DayTally struct {
	DayClass
	result.Sum
}

func byDayClass(a, b DayTally) int {
	return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Day, b.Day), cmp.Compare(a.Basis, b.Basis), a.Currency.Cmp(b.Currency))
}

func (t *tally) countDays(j *judge, d direction) {
	add := func(it *item, basis DayBasis, inbound bool, m money.Money) {
		m = m.Abs()
		if !inbound {
			m = m.Neg()
		}
		class := DayClass{it.account.Name, j.startOfDay(it.at, 0), basis, m.Currency}
		sum := t.days.at(uint8(basis), class)
		*sum = DayTally{class, sum.Add(result.Sum{Rows: int(d), Value: d.of(m.Amount)})}
	}
	for i := range j.attempts {
		if a := &j.attempts[i]; a.account != nil && a.account.Summary.Daily() && a.kind != record.NoKind && a.succeeded() {
			add(&a.item, asBooked, a.kind.Inbound(), a.Amount)
		}
	}
	for i := range j.Lines {
		if l := &j.lines[i]; l.account != nil && l.account.Summary.Daily() && l.Kind.OfPayment() {
			add(&l.item, asSettled, l.Kind.Inbound(), l.Gross)
			add(&l.item, asSettledInCustomersCurrency, l.Kind.Inbound(), l.Amount)
			if l.Kind == record.Chargeback || l.Kind == record.ChargebackReversal {
				add(&l.item, asBooked, l.Kind.Inbound(), l.Amount)
			}
		}
	}
}

var dateInText = regexp.MustCompile(`(?:^|\D)(20\d\d)-?(\d\d)-?(\d\d)(?:\D|$)`)

// dayOf returns the start of the day that a journal sums up: the one that its source_ref names, or else by when it was posted.
func (h *horizon) dayOf(n *journal) record.Time {
	if date := dateInText.FindStringSubmatch(n.sourceRef()); date != nil {
		if day, err := time.ParseInLocation("20060102", date[1]+date[2]+date[3], h.settings.Zone); err == nil {
			return h.startOfDay(record.TimeOf(day), 0)
		}
	}
	if n.account.Summary == settings.PerDayAfter {
		return h.startOfDay(n.at, -1)
	}
	return h.startOfDay(n.at, 0)
}

// dayTotals sets each day's journals beside its payments.
func (c *conclusion) dayTotals(a *account, journals []*journal) ledgerTotals {
	totals := ledgerTotals{}
	of := func(day record.Time) *ledgerTotal {
		name := day.In(c.settings.Zone).Format(time.DateOnly)
		if totals[name] == nil {
			end := c.startOfDay(day, 1) - 1
			t := &ledgerTotal{name: name, title: c.day(day), Span: record.Span{From: day, To: end}, postedBy: end.Add(c.settings.Grace), expected: make([]money.Sums, len(dayBases))}
			if a.Summary == settings.PerDayAfter {
				t.postedBy = t.postedBy.Add(oneDay)
			}
			t.settledBy, t.beforeSince = c.businessDaysAfter(end, a.SettlesWithin), day < a.since
			totals[name] = t
		}
		return totals[name]
	}
	for _, day := range c.surveyed.Days {
		if day.Account == a.Name {
			t := of(day.Day)
			t.expected[day.Basis] = t.expected[day.Basis].Add(day.Value.In(day.Currency))
		}
	}
	for _, n := range journals {
		if n.account == a {
			of(c.dayOf(n)).post(n)
		}
	}
	return totals
}

// startOfDay returns that of the day of t, or of some days later.
func (h *horizon) startOfDay(t record.Time, later int) record.Time {
	year, month, day := t.In(h.settings.Zone).Date()
	return record.TimeOf(time.Date(year, month, day+later, 0, 0, 0, 0, h.settings.Zone))
}
