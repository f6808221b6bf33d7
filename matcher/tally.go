package matcher

import (
	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// tally adds up what judging shows. A payment can be taken out again, to be judged anew.
type tally struct {
	rows         counters[result.RowClass, [result.Outcomes]result.Sum]
	batches      counters[result.BatchClass, batchSum]
	health       counters[result.HealthClass, result.Health]
	fees         counters[FeeClass, FeeTally]
	days         counters[DayClass, DayTally]
	placeholders map[Placeholder]PlaceholderUse
	payments     int
}

type batchSum struct {
	rows       int
	gross, fee money.Amount
}

// counters is a map that remembers its latest keys, since payments mostly repeat a few classes.
type counters[K comparable, V any] struct {
	all    map[K]*V
	recent [8]struct {
		key   K
		value *V
	}
}

// at returns a key's counter. Keys that are used in turn should be given different lanes.
func (c *counters[K, V]) at(lane uint8, key K) *V {
	r := &c.recent[lane%8]
	if r.value == nil || r.key != key {
		if r.key, r.value = key, c.all[key]; r.value == nil {
			r.value = new(V)
			c.all = put(c.all, key, r.value)
		}
	}
	return r.value
}

// direction is +1 to count a payment and -1 to take it out.
type direction int

const (
	countIn  direction = 1
	countOut direction = -1
)

func (d direction) of(a money.Amount) money.Amount {
	if d == countOut {
		return a.Neg()
	}
	return a
}

func (t *tally) row(d direction, class result.RowClass, value money.Money, outcome result.Outcome) {
	class.Currency = value.Currency
	sum := &t.rows.at(uint8(class.Input), class)[outcome]
	*sum = sum.Add(result.Sum{Rows: int(d), Value: d.of(value.Amount)})
}

// move gives a row that was counted another outcome.
func (t *tally) move(class result.RowClass, value money.Money, from, to result.Outcome) {
	t.row(countOut, class, value, from)
	t.row(countIn, class, value, to)
}

func attemptClass(r *record.Attempt, kind record.Kind) result.RowClass {
	if r.Status != record.Succeeded {
		kind = record.NoKind
	}
	return result.RowClass{Input: record.Attempts, Account: r.Account, Kind: kind}
}

func lineClass(r *record.Line) result.RowClass {
	return result.RowClass{Input: record.Lines, Account: r.Account, Kind: r.Kind}
}

// count gives every row of the judged payment its outcome.
func (t *tally) count(j *judge, d direction) {
	for i := range j.readIntents() {
		t.row(d, result.RowClass{Input: record.Intents}, j.intents[i].Amount, j.intents[i].outcome)
	}
	strays := len(j.Sendings)
	for i := range j.attempts {
		a := &j.attempts[i]
		t.row(d, attemptClass(a.Attempt, a.kind), a.Amount, a.outcome)
		for range a.sendings {
			t.row(d, result.RowClass{Input: record.Sendings}, money.Money{}, a.outcome)
		}
		strays -= len(a.sendings)
	}
	for range strays {
		t.row(d, result.RowClass{Input: record.Sendings}, money.Money{}, result.OutOfScope)
	}
	for i := range j.journals {
		for k := range j.journals[i].legs {
			t.row(d, result.RowClass{Input: record.Entries}, j.journals[i].legs[k].Value(), j.journals[i].outcome)
		}
	}
	for i := range j.Lines {
		t.row(d, lineClass(&j.Lines[i]), j.Lines[i].Gross, j.lines[i].outcome)
		t.batch(d, &j.Lines[i])
	}
	t.countAsides(j, d)
	t.countAll(d, &j.repeated, result.Repeated)
	t.countAll(d, &j.later, result.AfterAsOf)
	for i := range j.later.Lines {
		// A batch balances only as a whole, even if it closed after the as-of time.
		if j.later.Lines[i].Batch != "" {
			t.batch(d, &j.later.Lines[i])
		}
	}
	if len(j.intents)+len(j.attempts) > 0 || len(j.Lines) > 0 && j.Lines[0].Kind.OfPayment() {
		t.payments += int(d)
	}
	t.countHealth(j, d)
	if j.hasPrices {
		t.countFees(j, d)
	}
	if j.tiesTotals {
		t.countDays(j, d)
	}
	for _, use := range j.blanked {
		use.Rows = int(d)
		t.placeholders = put(t.placeholders, use.Placeholder, t.placeholders[use.Placeholder].add(use))
	}
}

func (t *tally) countAll(d direction, rows *record.Rows, outcome result.Outcome) {
	for i := range rows.Intents {
		t.row(d, result.RowClass{Input: record.Intents}, rows.Intents[i].Amount, outcome)
	}
	for i := range rows.Attempts {
		r := &rows.Attempts[i]
		t.row(d, attemptClass(r, r.Operation.Kind()), r.Amount, outcome)
	}
	for range rows.Sendings {
		t.row(d, result.RowClass{Input: record.Sendings}, money.Money{}, outcome)
	}
	for i := range rows.Entries {
		t.row(d, result.RowClass{Input: record.Entries}, rows.Entries[i].Value(), outcome)
	}
	for i := range rows.Lines {
		t.row(d, lineClass(&rows.Lines[i]), rows.Lines[i].Gross, outcome)
	}
}

func (t *tally) batch(d direction, r *record.Line) {
	if r.Kind.OfBank() {
		return
	}
	class := result.BatchClass{Account: r.Account, Batch: r.Batch, Currency: r.Gross.Currency, Kind: r.Kind}
	t.batches.at(uint8(r.Kind), class).add(batchSum{int(d), d.of(r.Gross.Amount), d.of(r.Fee)})
}

func (s *batchSum) add(o batchSum) {
	*s = batchSum{s.rows + o.rows, s.gross.Add(o.gross), s.fee.Add(o.fee)}
}
