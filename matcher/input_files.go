package matcher

import (
	"path"
	"slices"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/wording"
)

// reportFiles raises what is wrong with files that did arrive.
func (c *conclusion) reportFiles() {
	for _, a := range c.accounts {
		for i, source := range a.sources {
			if len(source.Problems) > 0 && !a.cameAgain(i) && !a.deliveredWhole(source) {
				c.reportProblems(a, source)
			}
		}
		c.reportUnbalancedBatches(a)
	}
}

// cameAgain reports whether a later source has the name of the i-th.
func (a *account) cameAgain(i int) bool {
	return i+1 < len(a.sources) && a.sources[i+1].Name == a.sources[i].Name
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
		f.Rule = result.UnbalancedFile
		f.Summary = source.Name + " does not agree with its own totals: " + problem.Text + "."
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
			net = net.Add(t.Gross.Sub(t.Fee).In(t.Currency))
			rows += t.Rows
			deposited = deposited || t.Kind == record.Deposit
		}
		if net.IsZero() || b.Balance == record.BalancesWithDeposit && !deposited {
			continue
		}
		net = slices.DeleteFunc(net, func(m money.Money) bool { return m.Amount.IsZero() })
		text := "its " + wording.Plural(rows, "line adds", "lines add") + " up to " + net.String() + ", not to zero"
		c.reportBadFile(a, "batch\x00"+b.Name, &result.Finding{
			Rule: result.UnbalancedFile, Cause: result.ControlTotal, At: a.Batches[b.Name].Lines.To,
			Subjects: []string{b.source.Name}, Refs: []string{b.Name, b.source.Name},
			Summary:  sentence("batch %s in %s does not balance: %s. The file may have been cut short or edited.", b.Name, b.source.Name, text),
			Action:   sentence("download batch %s again from %s, and replace %s.", b.Name, a.Name, b.source.Name),
			Evidence: []result.Evidence{fileEvidence(b.source, 0, text)},
		})
	}
}
