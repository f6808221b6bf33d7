package matcher

import (
	"slices"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// countHealth counts how each command in scope used its idempotency key.
func (t *tally) countHealth(j *judge, d direction) {
	for i := range j.attempts {
		a := &j.attempts[i]
		if a.account == nil {
			continue
		}
		var h result.Health
		if a.key() == "" {
			h.WithoutKey++
		} else {
			h.WithKey++
		}
		if len(a.sendings) > 0 && a.sendings[0].StoredAt > a.sendings[0].At {
			h.StoredAfterCall++
		}
		if a.unresolved() && !j.young(a.at, j.settings.Grace) {
			h.Unresolved++
		}
		if len(j.attempts) > 1 || len(a.sendings) > 1 {
			j.countRetries(i, &h)
		}
		addHealth(t.health.at(uint8(a.Operation), result.HealthClass{Account: a.Account, Operation: a.Operation}), h, d)
	}
}

func (j *judge) countRetries(index int, h *result.Health) {
	a := &j.attempts[index]
	var first record.Sending
	if earlier := j.retriedBy(index); earlier != nil {
		first = record.Sending{At: earlier.at, Key: earlier.key()}
	}
	notHonoured := slices.ContainsFunc(j.faults[:min(len(j.faults), nearby)], func(f fault) bool { return f.cause == result.KeyNotHonoured })
	for s := range a.calls {
		switch {
		case first.At == 0 || s.Key == "" || first.Key == "":
			first = s
		case s.Key != first.Key:
			h.RetriesUnderNewKey++
			first = s
		case s.At.Sub(first.At) > a.account.KeyRetention:
			h.RetriesPastRetention++
			first = s
		case !notHonoured:
			h.RetriesAbsorbed++
		}
	}
}

// retriedBy returns the attempt that another one repeats: the same command, sent again under its
// key or before its outcome was known. A new try after a decline is no retry.
func (j *judge) retriedBy(index int) *attempt {
	a := &j.attempts[index]
	for k := index - 1; k >= max(index-nearby, 0); k-- {
		earlier := &j.attempts[k]
		if earlier.IntentID != a.IntentID || earlier.Operation != a.Operation || earlier.Amount != a.Amount || earlier.Account != a.Account {
			continue
		}
		timedOut := len(earlier.sendings) > 0 && earlier.sendings[len(earlier.sendings)-1].Result == record.Timeout
		duplicated := a.line != nil && earlier.line != nil && (a.line.repeats == earlier.line || earlier.line.repeats == a.line)
		if earlier.unresolved() || timedOut || duplicated || earlier.key() == a.key() {
			return earlier
		}
		return nil
	}
	return nil
}

func addHealth(to *result.Health, h result.Health, d direction) {
	to.WithKey += int(d) * h.WithKey
	to.WithoutKey += int(d) * h.WithoutKey
	to.RetriesAbsorbed += int(d) * h.RetriesAbsorbed
	to.RetriesUnderNewKey += int(d) * h.RetriesUnderNewKey
	to.RetriesPastRetention += int(d) * h.RetriesPastRetention
	to.StoredAfterCall += int(d) * h.StoredAfterCall
	to.Unresolved += int(d) * h.Unresolved
}
