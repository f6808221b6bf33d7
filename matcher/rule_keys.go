package matcher

import (
	"cmp"
	"slices"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

type accountKey struct {
	account *account
	key     string
}

// keyUse is one request that went out under a key.
type keyUse struct {
	accountKey
	payment           uint32
	at                record.Time
	attempt, intent   string
	operation         record.Operation
	amount            money.Money
	requestHash, name string
}

// eachKeyUse visits each key of each attempt in scope, and again whenever its request changed.
func (j *judge) eachKeyUse(visit func(a *attempt, key, requestHash string)) {
	for i := range j.attempts {
		a := &j.attempts[i]
		if a.account == nil {
			continue
		}
		ownSent := a.Key == ""
		for k := range a.sendings {
			s := &a.sendings[k]
			if k == 0 || s.Key != a.sendings[k-1].Key || s.RequestHash != a.sendings[k-1].RequestHash {
				visit(a, s.Key, s.RequestHash)
			}
			ownSent = ownSent || s.Key == a.Key
		}
		if !ownSent {
			visit(a, a.Key, "")
		}
	}
}

func (j *judge) mentionKeys(ms *mentions, p uint32) {
	j.eachKeyUse(func(a *attempt, key, _ string) { ms.add(key, asKey, a.account.number(), p) })
}

// addBlamedKeys adds the keys that are the cause of one of the payment's faults.
func (j *judge) addBlamedKeys(blamed map[accountKey]bool) map[accountKey]bool {
	var culprits map[*item]bool
	for _, f := range j.faults {
		if f.cause == result.KeyCollision || f.cause == result.KeyExpired || f.cause == result.KeyNotHonoured {
			for _, it := range f.culprits {
				culprits = put(culprits, it, true)
			}
		}
	}
	for i := range j.attempts {
		if a := &j.attempts[i]; culprits[&a.item] || a.line != nil && culprits[&a.line.item] {
			blamed = put(blamed, accountKey{a.account, a.key()}, true)
		}
	}
	return blamed
}

// reportReusedKeys raises one finding for each key that was sent with different requests.
func (c *conclusion) reportReusedKeys(shared [][]mention, blamed map[accountKey]bool) {
	var uses []keyUse
	for _, p := range sortedSet(paymentsIn(shared)) {
		c.judge.open(c.links, p)
		c.judge.eachKeyUse(func(a *attempt, key, requestHash string) {
			uses = append(uses, keyUse{accountKey{a.account, key}, p, a.at, a.id, a.IntentID, a.Operation, a.Amount, requestHash, c.judge.order()})
		})
	}
	sortBy(uses, func(a, b *keyUse) int {
		return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.account.index, b.account.index), inTimeOrder(a.at, b.at, a.attempt, b.attempt), cmp.Compare(a.requestHash, b.requestHash))
	})
	for same := range runs(uses, func(a, b *keyUse) bool { return a.accountKey == b.accountKey }) {
		first, last := &same[0], &same[len(same)-1]
		if first.key == "" || blamed[first.accountKey] || c.beforeSince(first.account, last.at) {
			continue
		}
		if f := reuseOf(same); f != nil && c.report(first.account, first.key, f) {
			c.addKeyEvidence(f, same)
		}
	}
}

// reuseOf returns a finding if the uses of one key differ.
func reuseOf(uses []keyUse) *result.Finding {
	first, requestHash := uses[0], ""
	f := &result.Finding{Rule: result.KeyReused, Order: first.name, Subjects: []string{first.key}}
	differs := func(cause result.Cause, test func(keyUse) bool) (other keyUse, found bool) {
		i := slices.IndexFunc(uses, test)
		if i < 0 {
			return other, false
		}
		f.Cause, f.At = cause, uses[i].at
		return uses[i], true
	}
	var how string
	if other, found := differs(result.AcrossIntents, func(u keyUse) bool { return u.intent != first.intent }); found {
		how = "for different intents (" + first.intent + " and " + other.intent + ")"
	} else if other, found := differs(result.AcrossOperations, func(u keyUse) bool { return u.operation != first.operation }); found {
		how = "for different operations (" + first.operation.String() + " and " + other.operation.String() + ")"
	} else if other, found := differs(result.PayloadChanged, func(u keyUse) bool { return u.amount != first.amount }); found {
		how = "with different amounts (" + first.amount.String() + " and " + other.amount.String() + ")"
	} else if _, found := differs(result.PayloadChanged, func(u keyUse) bool {
		requestHash = cmp.Or(requestHash, u.requestHash)
		return u.requestHash != "" && u.requestHash != requestHash
	}); found {
		how = "again with a changed request"
	} else {
		return nil
	}
	f.Summary = sentence("key %s was sent to %s %s. The provider may have refused the later request, or answered it with the first one's result.",
		first.key, first.account.Name, how)
	f.Action = sentence("check at %s that attempt %s did what was asked, and give each distinct request its own key.", first.account.Name, uses[len(uses)-1].attempt)
	return f
}

// mostDossiers is how many payments give a finding all their records. Further ones give only those at fault.
const mostDossiers = 20

func (c *conclusion) addKeyEvidence(f *result.Finding, uses []keyUse) {
	attempts, added := map[string]bool{}, map[uint32]bool{}
	for _, u := range uses {
		attempts[u.attempt], f.Records = true, append(f.Records, recordName{record.Attempts, u.attempt}.String())
	}
	f.Records = distinct(f.Records)
	for _, u := range uses {
		if added[u.payment] {
			continue
		}
		added[u.payment], c.restless = true, append(c.restless, u.payment)
		c.judge.open(c.links, u.payment)
		f.Refs = append(f.Refs, c.judge.refs()...)
		for _, e := range c.judge.evidence(func(it *item) bool { return it.input == record.Attempts && attempts[it.id] }) {
			if e.AtFault || len(added) <= mostDossiers {
				f.Evidence = append(f.Evidence, e)
			}
		}
	}
	f.Refs = distinct(f.Refs)
}
