package matcher

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paidonce/paidonce/internal/parallel"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/sorting"
	"github.com/paidonce/paidonce/internal/wording"
)

// Past is what the stored history knows of payments besides their records.
type Past struct {
	Memory Memory
	// Accounts are as the last run left them, with their gaps.
	Accounts []result.Account
	// Cases stand in for the matcher's own open findings, since they saw all history and carry decisions.
	Cases []*result.Finding
}

// mostStories is how many payments one id is explained by.
const mostStories = 200

// Explain tells the story of each payment that carries an id, of the payments of the finding with
// that id, or of those of that customer. With a past, the input holds only the stored payments that may matter.
func Explain(in *Input, past *Past, id string) (*result.Explanation, error) {
	h := newHorizon(in)
	if past != nil {
		h.recall(&past.Memory)
	}
	l, err := link(h, in.Blocks)
	if err != nil {
		return nil, err
	}
	n := narrator{links: l, judge: judge{horizon: h}}
	e := &result.Explanation{ID: id, AsOf: in.AsOf}
	if past == nil {
		r := conclude(l, Totals{}).result()
		n.findings, e.Accounts = r.Findings, r.Accounts
	} else {
		n.findings, e.Accounts = past.Cases, past.Accounts
		h.recallFlaws(past)
	}
	var named []*result.Finding
	for _, f := range n.findings {
		if isNamed(f, id) {
			named = append(named, f)
		}
		if f.Status == result.Open && f.Rule.BlocksVerdict() {
			e.InputFaults = append(e.InputFaults, f)
		}
	}
	payments := n.seek(id, named)
	e.More = max(len(payments)-mostStories, 0)
	for _, seen := range payments[e.More:] {
		e.Stories = append(e.Stories, n.tell(seen))
	}
	if len(payments) == 0 {
		e.Findings = named
	}
	return e, nil
}

func isNamed(f *result.Finding, id string) bool {
	id = strings.ToUpper(id)
	return f.ID == id || f.Case != nil && slices.Contains(f.Case.Aliases, id)
}

func (h *horizon) recallFlaws(past *Past) {
	for _, stored := range past.Accounts {
		for _, span := range stored.Gaps {
			if a := h.account(stored.Name); a != nil {
				a.gaps = append(a.gaps, gap{Span: span})
			}
		}
	}
	for _, f := range past.Cases {
		if a := h.account(f.Account); f.Status == result.Open {
			h.booksBehind = h.booksBehind || f.Cause == result.Behind
			if a != nil && (f.Rule == result.UnreadableFile || f.Rule == result.UnbalancedFile) {
				a.badFile = true
			}
		}
	}
}

// narrator tells the stories of linked payments.
type narrator struct {
	*links
	judge    judge
	findings []*result.Finding
}

// sighting is a payment that a search came upon.
type sighting struct {
	payment uint32
	at      record.Time
	// name breaks ties, since the numbers of payments depend on the order of reading.
	name   string
	holder result.Holder
}

// seek returns the payments that an id leads to, in order of time, a customer's before the rest.
func (n *narrator) seek(id string, named []*result.Finding) []sighting {
	var evidence map[recordName]bool
	for _, f := range named {
		for _, e := range f.Evidence {
			if e.ID != "" && e.Input != record.Sendings {
				evidence = put(evidence, recordName{e.Input, e.ID}, true)
			}
		}
	}
	found := make([][]sighting, parallel.Workers())
	n.eachPayment(func(worker int) func(uint32) {
		j := &judge{horizon: n.horizon}
		return func(p uint32) {
			n.load(p, &j.payment)
			holder := cmp.Or(holderOf(&j.Rows, id), holderOf(&j.later, id))
			if evidence != nil && holdsAny(&j.Rows, evidence) {
				holder = result.OfFinding
			}
			if holder != "" {
				j.examine()
				if steps := j.timeline(); len(steps) > 0 {
					found[worker] = append(found[worker], sighting{p, steps[0].At, steps[0].ID, holder})
				}
			}
		}
	})
	all := slices.Concat(found...)
	slices.SortFunc(all, func(a, b sighting) int {
		return cmp.Or(sorting.TrueFirst(a.holder == result.OfCustomer, b.holder == result.OfCustomer), inTimeOrder(a.at, b.at, a.name, b.name))
	})
	return all
}

// holderOf is empty if no record has the id. In books without intents, the attempts name the order and the customer.
func holderOf(rows *record.Rows, id string) result.Holder {
	inAttempts := func(has func(record.Attempt) bool) bool { return slices.ContainsFunc(rows.Attempts, has) }
	switch {
	case slices.ContainsFunc(rows.Intents, func(r record.Intent) bool { return r.ID == id || r.OrderRef == id }),
		inAttempts(func(r record.Attempt) bool { return r.IntentID == id || r.OrderRef == id || r.MerchantRef == id }),
		slices.ContainsFunc(rows.Lines, func(r record.Line) bool { return slices.Contains(r.MerchantRefs[:], id) }):
		return result.OfOrder
	case inAttempts(func(r record.Attempt) bool { return r.ID == id }),
		slices.ContainsFunc(rows.Sendings, func(r record.Sending) bool { return r.AttemptID == id }):
		return result.OfAttempt
	case inAttempts(func(r record.Attempt) bool { return r.Key == id }),
		slices.ContainsFunc(rows.Sendings, func(r record.Sending) bool { return r.Key == id || r.RequestID == id }):
		return result.OfKey
	case inAttempts(func(r record.Attempt) bool { return r.PSPRef == id || r.PSPParentRef == id }),
		slices.ContainsFunc(rows.Lines, func(r record.Line) bool {
			return r.OwnID == id || r.Identity == id || slices.Contains(r.ParentIDs[:], id)
		}):
		return result.OfProvider
	case slices.ContainsFunc(rows.Entries, func(r record.Entry) bool {
		return r.ID == id || r.JournalID == id || r.SourceRef == id || r.EventID == id
	}):
		return result.OfJournal
	case slices.ContainsFunc(rows.Intents, func(r record.Intent) bool { return r.CustomerRef == id }),
		inAttempts(func(r record.Attempt) bool { return r.CustomerRef == id }):
		return result.OfCustomer
	}
	return ""
}

func holdsAny(rows *record.Rows, names map[recordName]bool) bool {
	return slices.ContainsFunc(rows.Intents, func(r record.Intent) bool { return names[recordName{record.Intents, r.ID}] }) ||
		slices.ContainsFunc(rows.Attempts, func(r record.Attempt) bool { return names[recordName{record.Attempts, r.ID}] }) ||
		slices.ContainsFunc(rows.Entries, func(r record.Entry) bool { return names[recordName{record.Entries, r.ID}] }) ||
		slices.ContainsFunc(rows.Lines, func(r record.Line) bool { return names[recordName{record.Lines, cmp.Or(r.OwnID, r.Identity)}] })
}

func (n *narrator) tell(seen sighting) *result.Story {
	j := &n.judge
	j.open(n.links, seen.payment)
	s := &result.Story{
		Title: sentence("%s", j.title()), Order: j.order(), Customer: j.customer(), Refs: j.refs(), Holder: seen.holder,
		Timeline: j.timeline(), AtRisk: j.risks(), Waiting: slices.Clone(j.waits),
	}
	own := map[recordName]bool{}
	for _, e := range j.evidence(func(*item) bool { return false }) {
		own[recordName{e.Input, e.ID}] = e.Input != record.Sendings
	}
	atFault := map[string]bool{}
	for _, f := range n.findings {
		if slices.ContainsFunc(f.Evidence, func(e result.Evidence) bool { return own[recordName{e.Input, e.ID}] }) {
			s.Findings = append(s.Findings, f)
			for _, name := range f.Records {
				atFault[name] = atFault[name] || f.Status == result.Open
			}
		}
	}
	// A fault that was put right before any run saw it has no case.
	for _, f := range j.findings() {
		if f.Status == result.Cleared && !slices.ContainsFunc(s.Findings, func(known *result.Finding) bool { return known.Rule == f.Rule }) {
			f.Certainty, f.Severity = f.Cause.Certainty(f.Rule), f.Rule.Severity(f.Cause)
			s.Findings = append(s.Findings, f)
		}
	}
	for i := range s.Timeline {
		step := &s.Timeline[i]
		step.AtFault = atFault[recordName{step.Input, step.ID}.String()]
	}
	s.Closing = j.closing(s)
	if len(j.attempts) == 0 && len(j.intents) == 0 && len(j.Lines) > 0 && j.Lines[0].Kind.OfPayment() {
		s.NearMatches = n.nearMatches(&j.Lines[0])
	}
	return s
}

const mostNearMatches = 5

// nearMatches finds the attempts of a line's amount, within a day of it, that have no line.
func (n *narrator) nearMatches(orphan *record.Line) []result.Evidence {
	fits := func(r record.Attempt) bool {
		return r.Account == orphan.Account && r.Amount == orphan.Amount && r.At.Sub(orphan.At).Abs() <= oneDay &&
			(r.Operation.Kind() == orphan.Kind || r.Operation == record.OpAuthorize && orphan.Kind == record.Charge)
	}
	found := make([][]result.Evidence, parallel.Workers())
	n.eachPayment(func(worker int) func(uint32) {
		j := &judge{horizon: n.horizon}
		return func(p uint32) {
			n.load(p, &j.payment)
			if !slices.ContainsFunc(j.Attempts, fits) {
				return
			}
			j.examine()
			settled := slices.ContainsFunc(j.lines, func(l line) bool { return l.stands(orphan.Kind) })
			for i := range j.attempts {
				if a := &j.attempts[i]; a.line == nil && fits(*a.Attempt) && (a.kind != record.NoKind || !settled) {
					found[worker] = append(found[worker], result.Evidence{
						Source: j.sourceName(a.Source), Row: a.Row, Input: record.Attempts, ID: a.id, At: a.at, Account: a.Account, Amount: a.Amount,
						What: a.Operation.String() + ", " + a.Status.String(), Detail: "for " + j.title() + ", " + wording.Lapse(a.at.Sub(orphan.At)) + " apart",
					})
				}
			}
		}
	})
	near := slices.Concat(found...)
	slices.SortFunc(near, func(a, b result.Evidence) int {
		return inTimeOrder(apart(a.At, orphan.At), apart(b.At, orphan.At), a.ID, b.ID)
	})
	return near[:min(len(near), mostNearMatches)]
}
