package matcher

import (
	"cmp"
	"strconv"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// unclassifiedLines gathers the lines of types that no reader knows, by account and type.
type unclassifiedLines map[accountKey]*unclassifiedType

type unclassifiedType struct {
	net      money.Sums
	evidence []result.Evidence
}

func (j *judge) isUnclassified(l *line) bool {
	return l.Kind == record.Unclassified && !j.isOld(&l.item)
}

func (j *judge) hasUnclassified() bool {
	for i := range j.lines {
		if j.isUnclassified(&j.lines[i]) {
			return true
		}
	}
	return false
}

func (u *unclassifiedLines) add(j *judge) {
	for i := range j.lines {
		l := &j.lines[i]
		if !j.isUnclassified(l) || !l.account.Checks(result.UnclassifiedLine) {
			continue
		}
		key := accountKey{l.account, l.Type}
		t := cmp.Or((*u)[key], &unclassifiedType{})
		t.net = t.net.Add(l.Net())
		t.evidence = append(t.evidence, j.placed(l.Origin, lineEvidence(l.Line, "", true)))
		*u = put(*u, key, t)
		l.outcome = result.InFinding
	}
}

func (u *unclassifiedLines) merge(other unclassifiedLines) {
	for key, more := range other {
		t := cmp.Or((*u)[key], &unclassifiedType{})
		for _, m := range more.net {
			t.net = t.net.Add(m)
		}
		t.evidence = append(t.evidence, more.evidence...)
		*u = put(*u, key, t)
	}
}

func (u unclassifiedLines) report(c *conclusion) {
	for key, t := range u {
		sortBy(t.evidence, func(a, b *result.Evidence) int {
			return cmp.Or(inTimeOrder(a.At, b.At, a.ID, b.ID), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Row, b.Row))
		})
		f := &result.Finding{
			Rule: result.UnclassifiedLine, Cause: result.UnknownType, At: t.evidence[0].At, Evidence: t.evidence, Subjects: []string{key.key},
			Summary: sentence("the files of %s have lines of the unknown type %s, with a net of %s. The money is in the totals, but is not matched to payments.",
				key.account.Name, strconv.Quote(key.key), t.net.String()),
			Action: sentence("ask %s what %s means, starting from line %s.", key.account.Name, strconv.Quote(key.key), t.evidence[0].ID),
		}
		if len(t.net) == 1 {
			f.Amount = t.net[0].Abs()
		}
		for _, e := range t.evidence {
			f.Refs = append(f.Refs, e.ID)
		}
		f.Refs = distinct(f.Refs)
		c.report(key.account, key.key, f)
	}
}
