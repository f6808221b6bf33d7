package matcher

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// refs lists every id of the payment once.
func (j *judge) refs() []string {
	var refs []string
	for i := range j.Intents {
		refs = append(refs, j.Intents[i].ID, j.Intents[i].OrderRef)
	}
	for i := range j.Attempts {
		r := &j.Attempts[i]
		refs = append(refs, r.IntentID, r.ID, r.Key, r.PSPRef, r.PSPParentRef, r.MerchantRef)
	}
	for i := range j.Sendings {
		refs = append(refs, j.Sendings[i].Key)
	}
	for i := range j.Lines {
		r := &j.Lines[i]
		refs = append(refs, j.lines[i].id, r.ParentIDs[0], r.ParentIDs[1], r.MerchantRefs[0], r.MerchantRefs[1])
	}
	for i := range j.Entries {
		refs = append(refs, j.Entries[i].JournalID, j.Entries[i].SourceRef)
	}
	for _, r := range j.altered {
		refs = append(refs, r.JournalID)
	}
	return distinct(refs)
}

// distinct drops empty and repeated ids, and keeps the order.
func distinct(ids []string) []string {
	seen := make(map[string]bool, len(ids))
	return slices.DeleteFunc(ids, func(id string) bool {
		drop := id == "" || seen[id]
		seen[id] = true
		return drop
	})
}

// evidence lists the payment's records in order of time.
func (j *judge) evidence(atFault func(*item) bool) []result.Evidence {
	return j.evidenceFrom(0, 0, atFault)
}

// evidenceFrom is evidence for the sources from first on, and for records dated after a time.
func (j *judge) evidenceFrom(first record.SourceID, after record.Time, atFault func(*item) bool) []result.Evidence {
	list := make([]result.Evidence, 0, j.Len())
	add := func(origin record.Origin, e result.Evidence) {
		if origin.Source >= first || e.At > after {
			list = append(list, j.placed(origin, e))
		}
	}
	for i := range j.intents {
		r := &j.intents[i]
		add(r.Origin, result.Evidence{Input: record.Intents, ID: r.ID, At: r.At, Amount: r.Amount, AtFault: atFault(&r.item),
			What: labelled("", "intent", "", r.State.String()), Detail: labelled("order ", r.OrderRef, "customer ", r.CustomerRef)})
	}
	for i := range j.attempts {
		r := &j.attempts[i]
		add(r.Origin, result.Evidence{Input: record.Attempts, ID: r.ID, At: r.At, Account: r.Account, Amount: r.Amount, AtFault: atFault(&r.item),
			What:   labelled("", r.Operation.String(), "", r.Status.String()),
			Detail: labelled("key ", r.Key, "provider reference ", r.PSPRef, "parent ", r.PSPParentRef, "intent ", r.IntentID)})
		for k := range r.sendings {
			s := &r.sendings[k]
			add(s.Origin, result.Evidence{Input: record.Sendings, ID: s.Key, At: s.At, Account: r.Account,
				What: labelled("", "key sent", "", s.Result.String()), Detail: labelled("attempt ", s.AttemptID, "request ", s.RequestID, "request hash ", s.RequestHash)})
		}
	}
	for i := range j.Lines {
		r := &j.lines[i]
		add(r.Origin, lineEvidence(r.Line, r.pairedHow(), atFault(&r.item)))
	}
	j.showAsides(add)
	for i := range j.repeated.Lines {
		r := &j.repeated.Lines[i]
		add(r.Origin, lineEvidence(r, "another delivery, not counted; net "+r.Net().String(), false))
	}
	for i := range j.journals {
		for k := range j.journals[i].legs {
			r := &j.journals[i].legs[k]
			add(r.Origin, entryEvidence(r, "ledger entry", atFault(&j.journals[i].item)))
		}
	}
	for _, r := range j.altered {
		add(r.Origin, entryEvidence(r, "ledger entry, as first posted", true))
	}
	slices.SortStableFunc(list, func(a, b result.Evidence) int { return cmp.Compare(a.At, b.At) })
	return list
}

// placed gives evidence the file and row of its record.
func (h *horizon) placed(origin record.Origin, e result.Evidence) result.Evidence {
	e.Source, e.Row = h.sourceName(origin.Source), origin.Row
	return e
}

func entryEvidence(r *record.Entry, what string, atFault bool) result.Evidence {
	return result.Evidence{Input: record.Entries, ID: r.ID, At: r.At, Account: r.LedgerAccount, Amount: r.Amount, AtFault: atFault,
		What: what, Detail: labelled("journal ", r.JournalID, "for ", r.SourceRef, "event ", r.EventID)}
}

func lineEvidence(r *record.Line, how string, atFault bool) result.Evidence {
	what := r.Kind.String()
	if r.Kind == record.Unclassified {
		what = r.Type
	}
	return result.Evidence{Input: record.Lines, ID: cmp.Or(r.OwnID, r.Identity), At: r.At, Account: r.Account, Amount: r.Amount, AtFault: atFault,
		What: what, Detail: labelled("", how, "parent ", r.ParentIDs[0], "reference ", r.MerchantRefs[0], "batch ", r.Batch)}
}

func (l *line) pairedHow() string {
	switch {
	case l.attempt != nil:
		return "paired with " + l.attempt.id + " by " + l.step.String()
	case l.followsOn:
		return "a further instalment of " + l.of.id
	case l.of != nil:
		return "against " + l.of.id
	case l.Kind.OfPayment():
		return "no attempt"
	}
	return ""
}

// labelled joins pairs of label and value with commas, and leaves out empty values.
func labelled(pairs ...string) string {
	var b strings.Builder
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] == "" {
			continue
		}
		if b.Len() > 0 {
			b.WriteString(", ")
		}
		b.WriteString(pairs[i] + pairs[i+1])
	}
	return b.String()
}
