package matcher

import (
	"cmp"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
)

// deriveIntents gives an intent to the attempts of books that keep none. That is done here, and not
// when they are read, because only a whole payment shows what it owes.
func (j *judge) deriveIntents() {
	j.derived = 0
	if len(j.Attempts) == 0 || !j.Attempts[len(j.Attempts)-1].Alone {
		return
	}
	read := len(j.Intents)
	var places map[string]int
	for i := range j.Attempts {
		a := &j.Attempts[i]
		if places == nil && len(j.Intents) > 0 && j.Intents[len(j.Intents)-1].ID != a.IntentID {
			for k := range j.Intents {
				places = put(places, j.Intents[k].ID, k)
			}
		}
		place, known := len(j.Intents)-1, len(j.Intents) > 0
		if places != nil {
			place, known = places[a.IntentID]
		}
		if !known {
			place = len(j.Intents)
			j.Intents = append(j.Intents, record.Intent{Origin: a.Origin, At: a.At, ID: a.IntentID})
			if places != nil {
				places[a.IntentID] = place
			}
		}
		if in := &j.Intents[place]; place >= read {
			in.OrderRef = cmp.Or(in.OrderRef, a.OrderRef)
			in.CustomerRef = cmp.Or(in.CustomerRef, a.CustomerRef)
			in.State = cmp.Or(a.State, in.State)
		}
	}
	j.derived = len(j.Intents) - read
}

// readIntents are those that stand for a row of the books.
func (j *judge) readIntents() []intent { return j.intents[:len(j.intents)-j.derived] }

// priceDerivedIntents works out their amounts, once pairing has shown which attempts moved money.
func (j *judge) priceDerivedIntents() {
	if j.derived == 0 {
		return
	}
	if len(j.attempts) == 1 {
		j.attempts[0].intent.Amount = priceOf([]*attempt{&j.attempts[0]})
		return
	}
	attempts := map[*intent][]*attempt{}
	for i := range j.attempts {
		a := &j.attempts[i]
		attempts[a.intent] = append(attempts[a.intent], a)
	}
	for i := len(j.intents) - j.derived; i < len(j.intents); i++ {
		j.intents[i].Amount = priceOf(attempts[&j.intents[i]])
	}
}

// askings adds up the amounts of attempts: all of them, and those that repeat no other.
type askings struct {
	all, distinct money.Amount
	latest        map[money.Amount]*attempt
	keys          map[string]bool
}

// add counts an attempt. Unless mayBeInstalment is set, it repeats any equal one.
func (s *askings) add(a *attempt, mayBeInstalment bool) {
	amount, key := a.Amount.Amount, a.key()
	previous := s.latest[amount]
	a.instalment = mayBeInstalment && previous != nil && !s.keys[key] && a.isInstalmentAfter(previous)
	if key != "" {
		s.keys = put(s.keys, key, true)
	}
	if previous == nil || a.instalment {
		s.distinct = s.distinct.Add(amount)
	}
	s.all = s.all.Add(amount)
	s.latest = put(s.latest, amount, a)
}

// isInstalmentAfter reports whether a charge is a new request, made long after the books knew that an equal one had succeeded.
func (a *attempt) isInstalmentAfter(previous *attempt) bool {
	sameRequest := a.PSPRef != "" && a.PSPRef == previous.PSPRef
	return a.kind != record.Payout && previous.succeeded() && !sameRequest && a.at.Sub(previous.at) > resubmitWindow
}

// priceOf is what the attempts of one intent set out to move. Different amounts are parts, and equal
// ones are repeats, unless they are instalments or captures that one authorization covers.
func priceOf(attempts []*attempt) money.Money {
	kind, asked, moved := record.Payout, money.Money{}, false
	for _, a := range attempts {
		if a.kind != record.Payout {
			kind = record.Charge
		}
		if a.kind != record.Refund && a.Operation != record.OpVoid && !moved {
			asked, moved = a.Amount, a.kind != record.NoKind && a.tookEffect()
		}
	}
	if !moved || len(attempts) == 1 {
		return cmp.Or(asked, money.Money{Currency: attempts[0].Amount.Currency})
	}
	var repeatable, captures, authorized askings
	var elsewhere money.Amount
	parents, captured := map[string]bool{}, false
	for _, a := range attempts {
		switch {
		case !a.tookEffect() || a.Amount.Currency != asked.Currency:
		case a.kind == kind && a.account == nil:
			elsewhere = elsewhere.Add(a.Amount.Amount)
		case a.kind == kind:
			repeatable.add(a, true)
			if a.Operation == record.OpCapture {
				captures.add(a, true)
				captured = true
				parents[a.PSPParentRef] = true
			}
		case a.Operation == record.OpAuthorize:
			// With no capture since the last one, this merely renews it.
			authorized.add(a, captured)
			captured = false
		}
	}
	price := repeatable.distinct.Add(elsewhere)
	// Without a row for the authorization, the provider has kept its captures within it.
	if captures.all.Cmp(authorized.distinct) <= 0 || authorized.latest == nil && len(parents) == 1 && !parents[""] {
		price = price.Add(captures.all.Sub(captures.distinct))
	}
	return price.In(asked.Currency)
}

func (a *attempt) tookEffect() bool { return a.succeeded() || a.line != nil }

// gatherAlone notes the clues of the intent that an attempt stands for.
func (c *clues) gatherAlone(a *record.Attempt, nearDays bool) {
	in := [1]record.Intent{{At: a.At, ID: a.IntentID, OrderRef: a.OrderRef, CustomerRef: a.CustomerRef}}
	c.gather(&record.Rows{Intents: in[:]}, nearDays)
}
