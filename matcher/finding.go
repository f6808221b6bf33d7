package matcher

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"slices"
	"strings"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/sorting"
)

// fault is a candidate finding about one record. Those of a payment that share a rule, a cause
// and a currency become one finding.
type fault struct {
	rule   result.Rule
	cause  result.Cause
	amount money.Money
	// culprits are the records at fault. The action concerns the first.
	culprits        []*item
	summary, action string
	// due is when a missing line should have come, and deadline when it becomes too late to act.
	due, deadline record.Time
	cleared       bool
	// charge is a duplicate that can be refunded, and refund is what planRefunds makes of it.
	charge *line
	refund *result.Refund
}

// raise notes a fault, unless its rule is off for the account.
func (j *judge) raise(f fault, culprits ...*item) {
	if a := culprits[0].account; a != nil && !a.Checks(f.rule) || j.beyondSnapshots(f.rule, a) {
		culprits[0].setAside(result.OutOfScope)
		return
	}
	f.culprits = culprits
	j.faults = append(j.faults, f)
}

// recordName is a record's natural id. A journal stands for its entries.
type recordName struct {
	input record.Input
	id    string
}

func (it *item) name() recordName { return recordName{it.input, it.id} }

func (n recordName) String() string { return n.input.String() + ":" + n.id }

// findingID hashes what a finding is about, and nothing that can change while it stays the same problem.
func findingID(rule result.Rule, account, about string) string {
	sum := sha256.Sum256([]byte(string(rule) + "\x00" + account + "\x00" + about))
	return crockford.EncodeToString(sum[:10])[:12]
}

var crockford = base32.NewEncoding("0123456789ABCDEFGHJKMNPQRSTVWXYZ")

// mostActions is how many records one finding's action names.
const mostActions = 20

// findings turns the payment's faults into findings.
func (j *judge) findings() (findings []*result.Finding) {
	if len(j.faults) == 0 {
		return nil
	}
	class := func(a, b *fault) int {
		return cmp.Or(cmp.Compare(a.rule, b.rule), cmp.Compare(a.cause, b.cause), a.amount.Currency.Cmp(b.amount.Currency))
	}
	slices.SortStableFunc(j.faults, func(a, b fault) int { return cmp.Or(class(&a, &b), sorting.TrueFirst(!a.cleared, !b.cleared)) })
	j.planRefunds()
	refs := j.refs()
	for alike := range runs(j.faults, func(a, b *fault) bool { return class(a, b) == 0 }) {
		f := j.finding(alike)
		f.Refs = refs
		findings = append(findings, f)
	}
	return findings
}

// finding merges faults that are alike. Open ones come first, and speak for it.
func (j *judge) finding(faults []fault) *result.Finding {
	lead := &faults[0]
	f := &result.Finding{
		Rule: lead.rule, Cause: lead.cause, Status: result.Open, Account: lead.culprits[0].account.name(),
		Amount: money.Money{Currency: lead.amount.Currency}, Order: j.order(), Customer: j.customer(), Summary: lead.summary,
	}
	if lead.cleared {
		f.Status = result.Cleared
	}
	earliest, atFault := lead.culprits[0], map[*item]bool{}
	var actions []string
	for i := range faults {
		each := &faults[i]
		for _, it := range each.culprits {
			if inTimeOrder(it.at, earliest.at, it.id, earliest.id) < 0 {
				earliest = it
			}
		}
		if each.cleared != lead.cleared {
			continue
		}
		var last record.Time
		for _, it := range each.culprits {
			atFault[it], last = true, max(last, it.at)
			f.Records = append(f.Records, it.name().String())
		}
		f.At, f.Deadline = min(cmp.Or(f.At, last), last), cmp.Or(f.Deadline, each.deadline)
		f.Subjects = append(f.Subjects, each.culprits[0].id)
		if each.refund != nil {
			f.Refunds = append(f.Refunds, *each.refund)
		}
		if !each.cleared {
			f.Amount.Amount = f.Amount.Amount.Add(each.amount.Amount)
		}
		if len(f.Subjects) <= mostActions && !slices.Contains(actions, each.action) {
			actions = append(actions, each.action)
		}
	}
	if n := len(f.Subjects); n > 1 {
		f.Summary += fmt.Sprintf(" The payment has %d more like it.", n-1)
		if n > mostActions {
			actions = append(actions, fmt.Sprintf("Do the same for the other %d in the evidence.", n-mostActions))
		}
	}
	if len(f.Refunds) > 0 && f.Cause != result.Lookalike {
		f.Twins = j.keptCharges()
	}
	f.Action = strings.Join(actions, " ")
	slices.Sort(f.Records)
	f.ID = findingID(f.Rule, earliest.account.name(), earliest.name().String())
	f.Records = slices.Compact(f.Records)
	f.Evidence = j.evidence(func(it *item) bool { return atFault[it] })
	return f
}
