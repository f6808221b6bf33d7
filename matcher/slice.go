package matcher

import (
	"cmp"
	"slices"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// Sliced is the part of a reconciliation that a slice asks for, with what else should be read to be sure of it.
type Sliced struct {
	Result *result.Result
	// Doubts are the ids of the payments that look wrong, lack part of their books, or settled within the slice.
	Doubts []string
	// Dates are those of the records behind the slice's open findings, and of the calls that may have made a twin.
	Dates []record.Span
	// Strangers are the slice's customers of whom no payment was read.
	Strangers []string
}

// settling is how long after a slice's end a fault of the inputs still bears on it.
const settling = 5 * oneDay

// MatchSlice reconciles records that were read around a slice, and keeps what concerns the slice.
// Records from before floor were not all read, so they are treated like those from before go-live.
func MatchSlice(in *Input, slice *result.Slice, floor record.Time) (*Sliced, error) {
	h := newHorizon(in)
	l, err := link(h, in.Blocks)
	if err != nil {
		return nil, err
	}
	h.earliestSince, h.watching = max(h.earliestSince, floor), map[recordName]bool{}
	for _, a := range h.accounts {
		a.since = max(a.since, floor)
	}
	night := Night{conclusion: conclude(l, Totals{})}
	s := &Sliced{Result: night.conclusion.result(), Doubts: night.Doubts(), Strangers: slices.Clone(slice.Customers)}
	s.survey(l, slice)
	cut(s.Result, slice)
	for _, f := range s.Result.Findings {
		for _, e := range f.Evidence {
			if f.Status == result.Open && e.At != 0 {
				s.Dates = append(s.Dates, record.Span{From: e.At, To: e.At})
			}
		}
	}
	return s, nil
}

func spanOf(s *result.Slice) record.Span {
	return record.Span{From: s.From, To: cmp.Or(s.To, record.Never)}
}

// survey counts what lies in the slice, and lists what waits there.
func (s *Sliced) survey(l *links, slice *result.Slice) {
	j, span, waiting := &judge{horizon: l.horizon}, spanOf(slice), map[recordName]bool{}
	within := func(at record.Time) bool { return span.From <= at && at <= span.To }
	slice.Payments, slice.Rows = 0, [result.Outcomes]int{}
	for p := range l.payments() {
		j.open(l, uint32(p))
		if slices.ContainsFunc(j.Lines, func(r record.Line) bool { return within(r.At) }) {
			s.noteTwinsElsewhere(j)
		}
		s.Strangers = slices.DeleteFunc(s.Strangers, func(customer string) bool { return customer == j.customer() })
		if !allows(slice.Customers, j.customer()) {
			continue
		}
		for _, w := range j.waits {
			waiting[recordName{w.Input, w.ID}] = true
		}
		rows := 0
		count := func(it *item, account string) {
			if within(it.at) && allows(slice.Accounts, account) {
				slice.Rows[it.outcome]++
				rows++
			}
		}
		for i := range j.attempts {
			count(&j.attempts[i].item, j.attempts[i].Account)
		}
		for i := range j.Lines {
			if j.Lines[i].Kind.OfPayment() {
				count(&j.lines[i].item, j.Lines[i].Account)
			}
		}
		slice.Payments += min(rows, 1)
	}
	s.Result.Waiting = slices.DeleteFunc(s.Result.Waiting, func(w result.Wait) bool {
		return !within(w.At) || !allows(slice.Accounts, w.Account) || len(slice.Customers) > 0 && !waiting[recordName{w.Input, w.ID}]
	})
}

// noteTwinsElsewhere is for a payment with a line in the slice, which seems healthy if its twin's file was not read.
func (s *Sliced) noteTwinsElsewhere(j *judge) {
	atRisk := j.atRisk()
	for i := range j.intents {
		s.Doubts = append(s.Doubts, j.intents[i].id)
	}
	for i := range j.attempts {
		if a := &j.attempts[i]; atRisk || a.unanswered() || a.unresolved() || len(a.sendings) > 1 {
			for call := range a.calls {
				s.Dates = append(s.Dates, record.Span{From: call.At, To: call.At})
			}
		}
	}
}

func allows[T comparable](wanted []T, value T) bool {
	return len(wanted) == 0 || slices.Contains(wanted, value)
}

// cut leaves out what lies outside the slice. The totals stay those of all that was read.
func cut(r *result.Result, s *result.Slice) {
	span := spanOf(s)
	within := func(at record.Time) bool { return span.From <= at && at <= span.To }
	kept := map[string]bool{}
	r.Findings = slices.DeleteFunc(r.Findings, func(f *result.Finding) bool {
		if f.Rule.BlocksVerdict() {
			return !bearsOn(f, r, span) || f.Account != "" && !allows(s.Accounts, f.Account)
		}
		// A batch's lines may lie in files that were skipped.
		if f.Cause == result.BatchTotal && s.FilesSkipped > 0 {
			return true
		}
		inTime, onAccount := within(f.At) || f.At == 0, allows(s.Accounts, f.Account)
		for _, e := range f.Evidence {
			// A duplicate is in the slice if either twin is.
			if e.AtFault || f.Cause == result.Lookalike && e.Input == record.Lines {
				inTime, onAccount = inTime || within(e.At), onAccount || slices.Contains(s.Accounts, e.Account)
			}
		}
		kept[f.ID] = inTime && onAccount && allows(s.Rules, f.Rule) && allows(s.Causes, f.Cause) && allows(s.Customers, f.Customer)
		return !kept[f.ID]
	})
	r.Incidents = slices.DeleteFunc(r.Incidents, func(in result.Incident) bool {
		return !slices.ContainsFunc(in.Findings, func(id string) bool { return kept[id] })
	})
	r.AtRisk = slices.DeleteFunc(r.AtRisk, func(k result.Risk) bool {
		return !within(k.At) || !allows(s.Accounts, k.Account) || !allows(s.Rules, k.Rule) || !allows(s.Causes, k.Cause) || !allows(s.Customers, k.Customer)
	})
	for i := range r.Accounts {
		r.Accounts[i].Gaps = slices.DeleteFunc(r.Accounts[i].Gaps, func(g record.Span) bool { return !g.Overlaps(withSettling(span)) })
	}
	r.Slice, r.Verdict = s, result.VerdictOf(r.Findings)
}

func withSettling(span record.Span) record.Span {
	return record.Span{From: span.From, To: span.To.Add(settling)}
}

// bearsOn reports whether a fault of the inputs could hide something in a span. Others may only be the edge of what was read.
func bearsOn(f *result.Finding, r *result.Result, span record.Span) bool {
	if f.Cause != result.Gap {
		return f.At <= withSettling(span).To || f.Rule == result.UnbalancedFile
	}
	for _, a := range r.Accounts {
		for _, g := range a.Gaps {
			if a.Name == f.Account && g.From <= f.At && f.At <= g.To && g.Overlaps(withSettling(span)) {
				return true
			}
		}
	}
	// Of a gap in a bank's statements, only the start is known here.
	ofProvider := slices.ContainsFunc(r.Accounts, func(a result.Account) bool { return a.Name == f.Account })
	return !ofProvider && f.At >= span.From.Add(-settling) && f.At <= withSettling(span).To
}
