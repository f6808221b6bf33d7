package matcher

import (
	"cmp"
	"path"
	"slices"
	"strconv"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// reportFiles raises what is wrong with files that did arrive.
func (c *conclusion) reportFiles() {
	for _, a := range c.accounts {
		for i, source := range a.sources {
			replaced := i+1 < len(a.sources) && a.sources[i+1].Name == source.Name
			if len(source.Problems) > 0 && !replaced && !a.deliveredWhole(source) {
				c.reportProblems(a, source)
			}
		}
		c.reportUnbalancedBatches(a)
	}
}

// deliveredWhole reports whether files without problems cover the periods of one that was cut short.
func (a *account) deliveredWhole(cut *record.Source) bool {
	return cut.Usable() && len(cut.Periods) > 0 && slices.ContainsFunc(a.sources, func(s *record.Source) bool {
		return len(s.Problems) == 0 && slices.Equal(s.Periods, cut.Periods) && s.Read.Rows() >= cut.Read.Rows()
	})
}

func (c *conclusion) reportProblems(a *account, source *record.Source) {
	problem := source.Problems[max(slices.IndexFunc(source.Problems, func(p record.Problem) bool { return p.Fault != record.FaultControlTotal }), 0)]
	f := &result.Finding{
		Rule: result.UnreadableFile, Cause: result.Cause(problem.Fault), Subjects: []string{source.Name}, Refs: []string{source.Name},
		Summary: source.Name + " cannot be read, so none of it is used: " + problem.Text + ".", Action: problem.Remedy,
	}
	if source.Usable() {
		f.Rule, f.Summary = result.UnbalancedFile, source.Name+" does not agree with its own totals: "+problem.Text+"."
	}
	for _, p := range source.Problems {
		f.Evidence = append(f.Evidence, fileEvidence(source, p.Row, p.Text))
	}
	c.reportBadFile(a, path.Base(source.Name)+"\x00"+source.SHA256, f)
}

// reportBadFile also keeps the account's unsettled attempts waiting, unless the finding was accepted.
func (c *conclusion) reportBadFile(a *account, about string, f *result.Finding) {
	if c.report(a, about, f) && f.Status == result.Open {
		a.badFile = true
	}
}

func fileEvidence(source *record.Source, row uint32, detail string) result.Evidence {
	return result.Evidence{Source: source.Name, Row: row, Input: source.Input, Account: source.Account, What: "file", Detail: detail, AtFault: true}
}

// declaredBatch is a batch with the last source that holds any of it.
type declaredBatch struct {
	record.Batch
	source *record.Source
}

// declaredBatches returns the batches that have a line up to the as-of time, by name.
func (a *account) declaredBatches() map[string]declaredBatch {
	batches := map[string]declaredBatch{}
	for _, source := range a.sources {
		for _, b := range source.Batches {
			if source.Usable() && a.Batches[b.Name] != nil {
				batches[b.Name] = declaredBatch{b, source}
			}
		}
	}
	return batches
}

func (c *conclusion) reportUnbalancedBatches(a *account) {
	batches := a.declaredBatches()
	for tallies := range runs(c.surveyed.Batches, func(x, y *result.BatchTally) bool { return x.Account == y.Account && x.Batch == y.Batch }) {
		b := batches[tallies[0].Batch]
		if tallies[0].Account != a.Name || b.Balance == "" || a.Batches[b.Name].Lines.To < a.since {
			continue
		}
		var net money.Sums
		deposited, rows := false, 0
		for _, t := range tallies {
			net, rows, deposited = net.Add(t.Gross.Sub(t.Fee).In(t.Currency)), rows+t.Rows, deposited || t.Kind == record.Deposit
		}
		if net.IsZero() || b.Balance == record.BalancesWithDeposit && !deposited {
			continue
		}
		net = slices.DeleteFunc(net, func(m money.Money) bool { return m.Amount.IsZero() })
		text := "its " + plural(rows, "line adds", "lines add") + " up to " + net.String() + ", not to zero"
		c.reportBadFile(a, "batch\x00"+b.Name, &result.Finding{
			Rule: result.UnbalancedFile, Cause: result.ControlTotal, At: a.Batches[b.Name].Lines.To,
			Subjects: []string{b.source.Name}, Refs: []string{b.Name, b.source.Name},
			Summary:  sentence("batch %s in %s does not balance: %s. The file may have been cut short or edited.", b.Name, b.source.Name, text),
			Action:   sentence("download batch %s again from %s, and replace %s.", b.Name, a.Name, b.source.Name),
			Evidence: []result.Evidence{fileEvidence(b.source, 0, text)},
		})
	}
}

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
		key, e := accountKey{l.account, l.Type}, lineEvidence(l.Line, "", true)
		e.Source, e.Row = j.sourceName(l.Source), l.Row
		t := cmp.Or((*u)[key], &unclassifiedType{})
		t.net = t.net.Add(l.Net())
		t.evidence = append(t.evidence, e)
		*u = put(*u, key, t)
		l.outcome = result.InFinding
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
