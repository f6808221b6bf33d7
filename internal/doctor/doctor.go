// Package doctor tests whether the books and the providers' lines are mapped so that they can be matched.
// Like the matcher, it is a pure function of records and settings.
package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/settings"
)

// Test names what an observation is about.
type Test string

// The tests.
const (
	Files           Test = "files"
	Database        Test = "database"
	Books           Test = "books"
	DuplicateIDs    Test = "duplicate_ids"
	AccountName     Test = "account_name"
	EmptyReferences Test = "empty_references"
	Links           Test = "links"
	Words           Test = "words"
	IntentID        Test = "intent_id"
	MerchantRef     Test = "merchant_ref"
	Units           Test = "units"
	LedgerAccount   Test = "ledger_account"
	LedgerSign      Test = "ledger_sign"
	TimeZone        Test = "time_zone"
	SettlementLag   Test = "settlement_lag"
)

// Outcome is how a test ended.
type Outcome string

// The outcomes. Untested means that there was too little data to tell.
const (
	OK       Outcome = "ok"
	Problem  Outcome = "problem"
	Untested Outcome = "untested"
)

// Observation is the result of one test.
type Observation struct {
	Test    Test    `json:"test"`
	Account string  `json:"account,omitempty"`
	Outcome Outcome `json:"outcome"`
	// Text says what was seen, and Remedy what to change. Both are whole sentences.
	Text   string `json:"text"`
	Remedy string `json:"remedy,omitempty"`
}

func seen(test Test, outcome Outcome, format string, values ...any) Observation {
	return Observation{Test: test, Outcome: outcome, Text: fmt.Sprintf(format, values...)}
}

// unless makes an observation a problem, with a remedy, if all is not well.
func (o Observation) unless(well bool, format string, values ...any) Observation {
	if !well {
		o.Outcome, o.Remedy = Problem, fmt.Sprintf(format, values...)
	}
	return o
}

// Input is the records to examine. They may be only the latest.
type Input struct {
	Settings *settings.Settings
	AsOf     record.Time
	Blocks   []record.Block
	// Metadata holds, by account and then by column, values that the merchant has added to the provider's files.
	Metadata map[string]map[string][]string
	// window, if set, is the time for which the books are whole. Charges outside it are not sampled.
	window record.Span
}

// Examine runs the tests of the mapping.
func Examine(in *Input) []Observation {
	s := takeSample(in)
	all := []Observation{duplicateIDs(in.Blocks)}
	for _, a := range s.accounts {
		all = append(all, a.examine(s, in.Metadata[a.Name])...)
	}
	return all
}

func (a *account) examine(s *sample, metadata map[string][]string) []Observation {
	list := []Observation{a.name(s)}
	if a.attempts > 0 {
		list = append(list, a.emptyReferences(), a.links(), a.words(), a.units(s), a.timeZone(s), a.settlementLag(s))
		if paired := a.paired(); len(paired) > 0 && paired[0].attempt.Alone {
			list = append(list, intentIDs(paired))
		}
		if len(metadata) > 0 {
			list = append(list, a.merchantRef(s, metadata))
		}
		if s.hasLedger && a.Summary == "" {
			list = append(list, a.ledger(s)...)
		}
	}
	for i := range list {
		list[i].Account = a.Name
	}
	return list
}

// consequences says which findings each mistake leads to.
var consequences = map[Test]func(*result.Finding) bool{
	Units: func(f *result.Finding) bool { return f.Cause == result.MinorUnits },
	Links: func(f *result.Finding) bool {
		return f.Cause == result.NoRecord || f.Cause == result.NoAttempt || f.Cause == result.NotSettled || f.Cause == result.UnrecordedCall
	},
	LedgerAccount: func(f *result.Finding) bool {
		return f.Rule == result.MissingPosting || f.Rule == result.PostingMismatch
	},
	Words: func(f *result.Finding) bool {
		return f.Cause == result.AttemptFailed || f.Cause == result.OutcomeUnknown
	},
	IntentID:      func(f *result.Finding) bool { return f.Rule == result.DuplicateCharge },
	LedgerSign:    func(f *result.Finding) bool { return f.Rule == result.PostingMismatch },
	SettlementLag: func(f *result.Finding) bool { return f.Cause == result.NotSettled },
}

// Diagnose returns the mistake that would explain most of a result's open findings, or nil. It looks
// at the records only if the findings are alike enough for there to be one.
func Diagnose(r *result.Result, s *settings.Settings, blocks []record.Block) *result.Diagnosis {
	return DiagnoseWithin(r, s, blocks, record.Span{})
}

// DiagnoseWithin is Diagnose for books that were read only for a window of time.
func DiagnoseWithin(r *result.Result, s *settings.Settings, blocks []record.Block, window record.Span) *result.Diagnosis {
	open := OpenFindings(r)
	most := func(n int) bool { return n >= enough && 2*n > len(open) }
	suspected := false
	for _, follows := range consequences {
		suspected = suspected || most(count(open, follows))
	}
	if !suspected {
		return nil
	}
	sample := takeSample(&Input{Settings: s, AsOf: r.AsOf, Blocks: blocks, window: window})
	problems := map[Test][]Observation{}
	for _, a := range sample.accounts {
		for _, o := range a.examine(sample, nil) {
			if o.Outcome == Problem {
				problems[o.Test] = append(problems[o.Test], o)
			}
		}
	}
	for _, test := range []Test{Units, LedgerSign, LedgerAccount, Links, Words, IntentID, SettlementLag} {
		var accounts []string
		for _, o := range problems[test] {
			accounts = append(accounts, o.Account)
		}
		n := count(open, func(f *result.Finding) bool { return consequences[test](f) && slices.Contains(accounts, f.Account) })
		// A wrong mapping touches a large share of all charges. An incident is alike too, but within a small one.
		if most(n) && (test == SettlementLag || 5*n > chargesJudged(r, accounts)) {
			first := problems[test][0]
			d := &result.Diagnosis{Test: string(test), Account: first.Account, Text: "On " + first.Account + ": " + first.Text, Remedy: first.Remedy, Explains: n, Open: len(open)}
			if len(accounts) > 1 {
				d.Account, d.Text = "", d.Text+" Likewise on "+strings.Join(accounts[1:], ", ")+"."
			}
			return d
		}
	}
	return nil
}

// OpenFindings lists those that a diagnosis is about.
func OpenFindings(r *result.Result) []*result.Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f *result.Finding) bool { return f.Status != result.Open })
}

func chargesJudged(r *result.Result, accounts []string) (n int) {
	if r.Slice != nil {
		return r.Slice.Payments
	}
	for _, t := range r.Rows {
		if t.Input == record.Lines && t.Kind == record.Charge && slices.Contains(accounts, t.Account) {
			n += t.By[result.Matched].Rows + t.By[result.InFinding].Rows
		}
	}
	return n
}

// enough is the fewest records from which a test concludes anything.
const enough = 10

func count[T any](list []T, is func(T) bool) (n int) {
	for _, item := range list {
		if is(item) {
			n++
		}
	}
	return n
}

// share words a part of a whole, and never rounds up to all.
func share(part, whole int) string {
	return fmt.Sprintf("%d of %d (%d%%)", part, whole, 100*part/whole)
}
