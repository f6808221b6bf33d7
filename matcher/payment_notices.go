package matcher

import (
	"cmp"
	"slices"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// asides are the lines of a payment that are evidence and not money.
type asides struct {
	notices []record.Line
	echoes  []record.Line
	// lastNews holds, by own and parent id, the notice that says how a capture or authorization ended.
	lastNews map[lineKey]*record.Line
}

// separateAsides takes them out of the payment's lines, so that no rule counts them.
func (j *judge) separateAsides() {
	j.notices, j.echoes, j.lastNews = j.notices[:0], j.echoes[:0], nil
	noticed, mixed := false, false
	for i := range j.Lines {
		l, first := &j.Lines[i], &j.Lines[0]
		noticed = noticed || l.Kind.IsNotice()
		mixed = mixed || (l.Batch == "") != (first.Batch == "") || (l.OwnID == "") != (first.OwnID == "")
	}
	if noticed {
		j.separateNotices()
	}
	if len(j.Lines) > 1 && j.Lines[0].Kind.OfBank() {
		j.separateBanksEchoes()
	} else if mixed {
		j.separateProvidersEchoes()
	}
}

func (j *judge) separateNotices() {
	j.Lines = slices.DeleteFunc(j.Lines, func(l record.Line) bool {
		if l.Kind.IsNotice() {
			j.notices = append(j.notices, l)
		}
		return l.Kind.IsNotice()
	})
	for i := range j.notices {
		n := &j.notices[i]
		for _, id := range [...]string{n.OwnID, n.ParentIDs[0]} {
			key := lineKey{n.Account, id}
			// What lapses after a capture is only the rest of the authorization.
			if id != "" && (n.Kind == record.CaptureNotice || n.Kind == record.FailureNotice || n.Kind == record.ExpiryNotice && j.lastNews[key] == nil) {
				j.lastNews = put(j.lastNews, key, n)
			}
		}
	}
}

func (t *tally) countAsides(j *judge, d direction) {
	for i := range j.notices {
		n := &j.notices[i]
		t.row(d, lineClass(n), n.Gross, result.AccountLevel)
		if !n.Fee.IsZero() {
			t.batch(d, n)
		}
	}
	for i := range j.echoes {
		t.row(d, lineClass(&j.echoes[i]), j.echoes[i].Gross, result.Repeated)
	}
}

func (j *judge) showAsides(add func(record.Origin, result.Evidence)) {
	for i := range j.notices {
		e := lineEvidence(&j.notices[i], "moves no money here", false)
		e.What = "notice: " + j.notices[i].Type
		add(j.notices[i].Origin, e)
	}
	for i := range j.echoes {
		add(j.echoes[i].Origin, lineEvidence(&j.echoes[i], "also in a fuller report, not counted", false))
	}
}

// badNews returns the notice by which the provider says that an attempt will bring no money, or nil.
func (j *judge) badNews(a *attempt) *record.Line {
	n := j.lastNews[lineKey{a.Account, cmp.Or(a.PSPRef, a.PSPParentRef)}]
	switch {
	case n == nil:
	case n.Kind == record.ExpiryNotice && a.Operation != record.OpCapture:
		return n
	// Of several captures under one payment's id, only the amount tells which one failed.
	case n.Kind == record.FailureNotice && (a.Operation != record.OpCapture || n.OwnID == a.PSPRef || n.Amount == a.Amount):
		return n
	}
	return nil
}

// raiseBadNews raises a missing capture without waiting for the settlement files. It reports whether it has judged the attempt.
func (j *judge) raiseBadNews(a *attempt, resent *resends) bool {
	n := j.badNews(a)
	if n == nil || !a.succeeded() || j.isOld(&a.item) || n.Kind == record.FailureNotice && j.young(n.At, j.settings.Grace) {
		return false
	}
	f := fault{rule: result.MissingCapture, cause: result.NeverCaptured, amount: a.Amount}
	what := "the authorization expired"
	if n.Kind == record.FailureNotice {
		f.cause, what = result.CaptureFailed, "the capture failed"
	}
	f.summary = sentence("%s for %s was never collected: %s reports that %s on %s.", a.Amount.String(), j.title(), a.Account, what, j.day(n.At))
	f.action = sentence("look up %s at %s. If the order was fulfilled, collect the money again; if not, cancel the order.", a.named(), a.Account)
	j.raise(resent.clear(j, f, a, n.At), &a.item)
	return true
}
