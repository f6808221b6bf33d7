package matcher

import (
	"cmp"
	"slices"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// totalFinding has the amount of one currency, and names the others.
func (s *summary) totalFinding(t *ledgerTotal, excess money.Sums) *result.Finding {
	a, expected, names := s.account, t.expected[s.usual], ""
	f := &result.Finding{Cause: s.cause, Amount: excess[0].Abs(), At: t.To, Subjects: []string{t.name}, Refs: []string{t.name}}
	for _, n := range t.journals {
		f.Refs = append(f.Refs, n.id)
		f.Records = append(f.Records, n.name().String())
		for i := range n.legs {
			f.Evidence = append(f.Evidence, s.placed(n.legs[i].Origin, entryEvidence(&n.legs[i], "ledger entry", true)))
		}
	}
	slices.Sort(f.Records)
	if len(t.journals) > 0 {
		names = journalNames(t.journals)
	}
	var correction money.Sums
	for _, m := range excess {
		correction = correction.Add(m.Neg())
	}
	clearing := s.settings.Ledger.Clearing[a.Name]
	switch extra := t.repeats(excess); {
	case len(t.journals) == 0:
		f.Rule = result.MissingPosting
		f.Summary = sentence("the ledger has no summary journal for %s, %s, whose %s come to %s.", a.Name, t.title, s.bases[s.usual], expected.String())
		f.Action = sentence("post the journal for %s, so that %s moves by %s before fees.", t.title, clearing, correction.String())
	case t.unknown:
		f.Rule = result.OrphanPosting
		f.Summary = sentence("%s posted %s, but its source_ref names no batch in the files of %s.", names, t.posted.String(), a.Name)
		f.Action = sentence("give %s the name of its batch as source_ref, or reverse it.", names)
	case len(extra) > 0:
		f.Rule = result.DuplicatePosting
		f.Summary = sentence("the summary of %s for %s was posted more than once, in %s.", a.Name, t.title, names)
		f.Action = sentence("reverse %s (%s). Move no money.", journalNames(extra), excess.String())
	default:
		f.Rule = result.PostingMismatch
		f.Summary = sentence("the ledger shows %s for %s, %s, whose %s come to %s.", t.posted.String(), a.Name, t.title, s.bases[s.usual], cmp.Or(expected.String(), "nothing"))
		f.Action = sentence("check %s, and post a correction of %s to %s with the source_ref %s.", names, correction.String(), clearing, t.name)
	}
	for _, m := range expected {
		e := result.Evidence{Source: a.Files.Path, Input: record.Lines, ID: t.name, At: t.To, Account: a.Name, What: "total", Amount: m, Detail: s.bases[s.usual]}
		if t.source != nil {
			e.Source = t.source.Name
		} else if s.cause == result.DayTotal && DayBasis(s.usual) == asBooked {
			e.Source, e.Input = record.Attempts.String(), record.Attempts
		}
		f.Evidence = append(f.Evidence, e)
	}
	f.Refs = distinct(f.Refs)
	return f
}

// repeats returns the journals that equal an earlier one, if they make up the whole excess.
func (t *ledgerTotal) repeats(excess money.Sums) (extra []*journal) {
	left, seen := slices.Clone(excess), map[string]bool{}
	for _, n := range t.journals {
		if seen[n.effect.String()] {
			extra = append(extra, n)
			for _, m := range n.effect {
				left = left.Add(m.Neg())
			}
		}
		seen[n.effect.String()] = true
	}
	if !left.IsZero() {
		return nil
	}
	return extra
}
