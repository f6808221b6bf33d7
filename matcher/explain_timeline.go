package matcher

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// timeline lists the payment's records with how each was linked. A journal is one step.
func (j *judge) timeline() (steps []result.Step) {
	links, ids := j.linksOfBooks(), j.idsOfBooks()
	type place struct {
		source, id string
		row        uint32
	}
	counted := map[place]bool{}
	for i := range j.Lines {
		l := &j.lines[i]
		s := result.Step{Evidence: j.placed(l.Origin, lineEvidence(l.Line, "", false)), Link: j.linkOf(l, ids)}
		steps = append(steps, s)
		counted[place{s.Source, s.ID, s.Row}] = true
	}
	for _, e := range j.evidence(func(*item) bool { return false }) {
		switch {
		case e.Input < record.Entries:
			steps = append(steps, result.Step{Evidence: e, Link: links[recordName{e.Input, e.ID}]})
		case e.Input == record.Entries && e.AtFault:
			steps = append(steps, result.Step{Evidence: e, Link: "the same entry id"})
		case e.Input == record.Lines && !counted[place{e.Source, e.ID, e.Row}]:
			steps = append(steps, result.Step{Evidence: e, Link: "by its ids"})
		}
	}
	for i := range j.journals {
		steps = append(steps, j.journalStep(&j.journals[i], ids))
	}
	slices.SortStableFunc(steps, func(a, b result.Step) int {
		return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(turns[a.Input], turns[b.Input]))
	})
	return steps
}

// turns orders records of one instant as they come about.
var turns = [...]int{record.Intents: 0, record.Attempts: 1, record.Sendings: 2, record.Lines: 3, record.Entries: 4}

func (j *judge) linksOfBooks() map[recordName]string {
	links := map[recordName]string{}
	for i := 1; i < len(j.intents); i++ {
		in := &j.intents[i]
		links[in.name()] = "its attempts share a provider reference with another intent's"
		if in.OrderRef != "" && in.OrderRef == j.intents[0].OrderRef {
			links[in.name()] = "the same order_ref as " + j.intents[0].id
		}
	}
	for i := range j.attempts {
		links[j.attempts[i].name()] = "by intent_id"
	}
	for i := range j.Sendings {
		links[recordName{record.Sendings, j.Sendings[i].Key}] = "by attempt_id"
	}
	return links
}

// bookIDs says what each id is in the books: provider holds the provider's references, and merchant the others.
type bookIDs struct{ provider, merchant map[string]string }

func (j *judge) idsOfBooks() (ids bookIDs) {
	// What comes later is the closer name for an id, and replaces what came before.
	for i := range j.Sendings {
		ids.merchant = put(ids.merchant, j.Sendings[i].Key, "a key of attempt "+j.Sendings[i].AttemptID)
	}
	for _, r := range slices.Backward(j.Attempts) {
		ids.provider = put(put(ids.provider, r.PSPParentRef, "the psp_parent_ref of "+r.ID), r.PSPRef, "the psp_ref of "+r.ID)
		ids.merchant = put(put(ids.merchant, r.MerchantRef, "the merchant_ref of "+r.ID), r.Key, "the key of "+r.ID)
		ids.merchant = put(put(ids.merchant, r.IntentID, "the intent"), r.ID, "the attempt")
	}
	for _, r := range j.Intents {
		ids.merchant = put(put(ids.merchant, r.OrderRef, "the order"), r.ID, "the intent")
	}
	delete(ids.provider, "")
	delete(ids.merchant, "")
	return ids
}

func (j *judge) linkOf(l *line, ids bookIDs) string {
	if !l.Kind.OfPayment() {
		return "it belongs to the account, not to a payment"
	}
	if l.step != noStep && l.step != byAmount {
		return l.pairedHow()
	}
	return j.joinedHow(l, ids) + "; " + l.pairedHow()
}

func (j *judge) joinedHow(l *line, ids bookIDs) string {
	own := []string{l.OwnID, l.ParentIDs[0], l.ParentIDs[1]}
	for _, id := range own {
		if what := ids.provider[id]; what != "" {
			return "its id " + id + " is " + what
		}
	}
	for _, ref := range l.MerchantRefs {
		if what := ids.merchant[ref]; what != "" {
			return "its merchant reference " + ref + " is " + what
		}
	}
	for i := range j.Lines[:min(len(j.Lines), 2*nearby)] {
		for _, id := range own {
			if other := &j.lines[i]; other != l && id != "" && (id == other.OwnID || other.hasParent(id)) {
				return "it shares the id " + id + " with " + other.Kind.String() + " " + other.id
			}
		}
	}
	return "none of its ids is in the books"
}

func (j *judge) journalStep(n *journal, ids bookIDs) result.Step {
	var legs []string
	for i := range n.legs {
		legs = append(legs, n.legs[i].LedgerAccount+" "+n.legs[i].Amount.String())
	}
	first := &n.legs[0]
	e := result.Evidence{Input: record.Entries, ID: n.id, At: n.at, What: "journal", Detail: labelled("", strings.Join(legs, ", "), "event ", first.EventID)}
	if len(n.effect) > 0 {
		e.Amount = n.effect[0]
	}
	link, ref := "it has no source_ref", first.SourceRef
	switch what := cmp.Or(ids.merchant[ref], ids.provider[ref]); {
	case what != "":
		link = "its source_ref " + ref + " is " + what
	case ref != "" && len(j.Lines) > 0:
		link = "its source_ref " + ref + " is an id of a settlement line"
	case ref != "":
		link = "its source_ref " + ref + " names no payment"
	}
	return result.Step{Evidence: j.placed(first.Origin, e), Link: link}
}
