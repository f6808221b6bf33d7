package matcher

import (
	"cmp"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/wording"
)

// causeOfRepeat reads from the two lines' attempts and keys how the repeat came about.
func causeOfRepeat(l, original *line) (result.Cause, string) {
	first, second := original, l
	if second.at < first.at {
		first, second = second, first
	}
	a, b, later := first.attempt, second.attempt, wording.Lapse(second.at.Sub(first.at))
	switch {
	case kinshipOf(l, original) == sameOwnID && l.Batch != original.Batch:
		return result.SettledTwice, "the provider settled " + l.id + " in batch " + cmp.Or(first.Batch, "(none)") + " and again in " + cmp.Or(second.Batch, "(none)")
	case a != nil && b != nil && a.intent != nil && b.intent != nil && a.intent != b.intent && a.intent.OrderRef != "" && a.intent.OrderRef == b.intent.OrderRef:
		return result.DoubleSubmit, "it was submitted again " + later + " later, as intent " + b.IntentID
	case l.account != original.account:
		return result.CrossPSPFailover, "it went through at " + first.Account + " and again at " + second.Account + " " + later + " later, and no key protects across providers"
	}
	calls := callsOf(a, b)
	retry := "the first call" + calls.firstOutcome + " and was retried " + wording.Lapse(calls.To.Sub(calls.From)) + " later"
	switch {
	case calls.keyless:
		return result.NoKey, "the call had no idempotency key, and was made again " + later + " later"
	case calls.keys > 1:
		return result.NewKeyOnRetry, retry + " under a new key"
	case calls.count > 1 && calls.To.Sub(calls.From) > l.account.KeyRetention:
		return result.KeyExpired, retry + " under the same key, which the provider keeps for only " + wording.Lapse(l.account.KeyRetention)
	case calls.count > 1:
		return result.KeyNotHonoured, retry + " under the same key, yet the provider did not treat it as a repeat"
	case calls.count == 0:
		return result.UnrecordedCall, "the books show no call for either " + original.id + " or " + l.id
	case l.attempt != nil:
		l = original
	}
	return result.UnrecordedCall, "the books show only one call, so something else made " + l.id
}

// calls sums up the sendings of some attempts.
type calls struct {
	record.Span
	count int
	// keys is 0, 1, or 2 for more than one.
	keys         int
	key          string
	keyless      bool
	firstOutcome string
}

var outcomeWords = [...]string{
	record.NoStatus: " was made", record.Succeeded: " succeeded", record.Failed: " was recorded as failed",
	record.Pending: " was still pending", record.Unknown: " got no answer", record.Timeout: " timed out",
}

func callsOf(attempts ...*attempt) (c calls) {
	for _, a := range attempts {
		if a == nil {
			continue
		}
		c.keyless = c.keyless || a.key() == ""
		c.useKey(a.Key)
		for s := range a.calls {
			c.count++
			if c.count == 1 || s.At < c.From {
				c.firstOutcome = outcomeWords[s.Result]
			}
			c.Span = c.With(s.At)
			c.useKey(s.Key)
		}
	}
	return c
}

func (c *calls) useKey(key string) {
	if key != "" && key != c.key {
		c.key, c.keys = key, min(c.keys+1, 2)
	}
}

// calls yields an attempt's sendings. One with none on record was sent once, when it was made.
func (a *attempt) calls(yield func(record.Sending) bool) {
	if len(a.sendings) == 0 {
		yield(record.Sending{At: a.at, Key: a.Key, Result: a.Status})
	}
	for _, s := range a.sendings {
		if !yield(s) {
			return
		}
	}
}

func (a *attempt) key() string {
	if a.Key == "" && len(a.sendings) > 0 {
		return a.sendings[0].Key
	}
	return a.Key
}
