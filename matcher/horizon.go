package matcher

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/settings"
)

// horizon is all that judging one payment needs to know from outside it: the settings, the
// time, and how far the inputs can be trusted to show that something is absent.
type horizon struct {
	settings *settings.Settings
	asOf     record.Time
	complete bool
	sources  map[record.SourceID]*record.Source
	coverage Coverage
	// accounts is in the order of the settings.
	accounts     []*account
	named        map[string]*account
	chart        map[string]ledgerAccount
	hasLedger    bool
	tiesTotals   bool
	hasPrices    bool
	placeholders map[Placeholder]bool
	booksThrough record.Time
	snapshots    *snapshots
	// accepted and watching come from the stored cases. Without a history, watching is nil.
	accepted map[string]string
	watching map[recordName]bool
	// earliestSince applies to records that belong to no account.
	earliestSince record.Time

	// Conclude fills in the rest, and each account's later doubts.
	booksBehind bool
	twins       map[lineKey]twin
}

// account is a provider account in scope. A nil *account is one that is not configured.
type account struct {
	*settings.Account
	*AccountCoverage
	index        uint16
	sources      []*record.Source
	reach, since record.Time
	posted       bool // whether each payment is posted to a clearing account
	badFile      bool
	gaps         []gap
}

// gap is a time for which files are missing, in one currency or, if that is zero, in all.
type gap struct {
	record.Span
	currency money.Currency
}

const outOfScope = 0

func (a *account) number() uint16 {
	if a == nil {
		return outOfScope
	}
	return a.index + 1
}

func (a *account) name() string {
	if a == nil {
		return ""
	}
	return a.Name
}

func newHorizon(in *Input) *horizon {
	h := &horizon{
		settings: in.Settings, asOf: in.AsOf, complete: in.Complete, booksThrough: in.BooksThrough,
		sources: map[record.SourceID]*record.Source{}, named: map[string]*account{}, placeholders: map[Placeholder]bool{},
	}
	for i := range in.Settings.Accounts {
		s := &in.Settings.Accounts[i]
		a := &account{Account: s, AccountCoverage: h.coverage.of(s.Name), index: uint16(i), posted: in.Settings.Ledger.Clearing[s.Name] != "" && s.Summary == ""}
		h.hasPrices = h.hasPrices || len(s.Prices) > 0
		h.accounts, h.named[s.Name] = append(h.accounts, a), a
	}
	for i := range in.Sources {
		source := &in.Sources[i]
		h.sources[source.ID] = source
		h.hasLedger = h.hasLedger || source.Input == record.Entries
		if a := h.named[source.Account]; a != nil {
			a.sources = append(a.sources, source)
		}
	}
	h.chart, h.tiesTotals = chartOfAccounts(h), tiesTotals(in.Settings)
	h.noteSnapshots(in.Blocks)
	return h
}

// settle works out each account's reach and go-live time, once the coverage is known.
func (h *horizon) settle() {
	h.shareWalletAttempts()
	h.earliestSince = h.settings.Since
	for _, a := range h.accounts {
		slices.SortFunc(a.sources, func(x, y *record.Source) int { return h.bySource(x.ID, y.ID) })
		a.reach = h.lastSettled(a)
		for _, period := range h.periods(a) {
			a.reach = max(a.reach, min(period.To, h.asOf))
		}
		a.since = h.settings.Since
		if first := max(a.Attempts.From, a.Lines.From); a.since == 0 && !h.complete && first != 0 {
			year, month, day := first.In(h.settings.Zone).Date()
			a.since = record.TimeOf(time.Date(year, month, day, 0, 0, 0, 0, h.settings.Zone))
			h.earliestSince = min(cmp.Or(h.earliestSince, a.since), a.since)
		}
	}
}

// periods returns the periods that an account's usable files state and that have begun.
func (h *horizon) periods(a *account) (periods []record.Period) {
	for _, source := range a.sources {
		for _, period := range source.Periods {
			if source.Usable() && period.From <= h.asOf {
				periods = append(periods, period)
			}
		}
	}
	return periods
}

func (h *horizon) account(name string) *account { return h.named[name] }

func (h *horizon) sourceName(id record.SourceID) string { return h.sources[id].Name }

// bySource orders sources so that the one whose rows win comes last.
func (h *horizon) bySource(a, b record.SourceID) int {
	if a == b {
		return 0
	}
	x, y := h.sources[a], h.sources[b]
	return cmp.Or(cmp.Compare(x.Generation, y.Generation), cmp.Compare(x.Name, y.Name), cmp.Compare(a, b))
}

func (h *horizon) beforeSince(a *account, at record.Time) bool {
	if a == nil {
		return at < h.earliestSince
	}
	return at < a.since
}

func (h *horizon) businessDaysAfter(from record.Time, days settings.Days) record.Time {
	return h.settings.BusinessDaysAfter(from, days)
}

func (a *account) settlesWithin(method string) settings.Days {
	if len(a.SettlesWithinByMethod) > 0 {
		if days, ok := a.SettlesWithinByMethod[strings.ToLower(method)]; ok {
			return days
		}
	}
	return a.SettlesWithin
}

// doubt says why the files cannot show that something made at one time and due at another never
// settled. It is empty if they can.
func (h *horizon) doubt(a *account, currency money.Currency, madeToDue record.Span) result.Reason {
	switch {
	case h.complete:
		return ""
	case a.reach <= madeToDue.To:
		return result.InTransit
	}
	return a.flaw(currency, madeToDue)
}

// flaw says why the files that should cover a time cannot be trusted, if they cannot.
func (a *account) flaw(currency money.Currency, s record.Span) result.Reason {
	if a.badFile {
		return result.FileBad
	}
	if slices.ContainsFunc(a.gaps, func(g gap) bool { return g.Overlaps(s) && (g.currency.IsZero() || g.currency == currency) }) {
		return result.FileMissing
	}
	return ""
}

// booksLack reports whether the books are too stale to hold something that happened then.
func (h *horizon) booksLack(a *account, at record.Time) bool {
	recordedBy := at.Add(h.settings.Grace)
	lagging := h.booksThrough != 0 && h.booksThrough < recordedBy && recordedBy <= h.asOf
	return !h.complete && (lagging || a != nil && a.unbooked() || h.booksBehind && at > h.coverage.LastAttempt)
}

// unbooked reports whether the account has payment lines and no attempts.
func (a *account) unbooked() bool { return a.Attempts.IsZero() && !a.PaymentLines.IsZero() }
