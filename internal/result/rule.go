package result

import "slices"

// Rule is a kind of finding.
type Rule string

// The rules.
const (
	DuplicateCharge      Rule = "duplicate_charge"
	DuplicateRefund      Rule = "duplicate_refund"
	DuplicatePayout      Rule = "duplicate_payout"
	DuplicateClaim       Rule = "duplicate_claim"
	DuplicatePosting     Rule = "duplicate_posting"
	OrphanCharge         Rule = "orphan_charge"
	OrphanRefund         Rule = "orphan_refund"
	OrphanPayout         Rule = "orphan_payout"
	OrphanPosting        Rule = "orphan_posting"
	MissingCapture       Rule = "missing_capture"
	MissingRefund        Rule = "missing_refund"
	MissingPayout        Rule = "missing_payout"
	MissingPosting       Rule = "missing_posting"
	AmountMismatch       Rule = "amount_mismatch"
	KeyReused            Rule = "key_reused"
	PostingMismatch      Rule = "posting_mismatch"
	UnbalancedJournal    Rule = "unbalanced_journal"
	AlteredPosting       Rule = "altered_posting"
	MissingFile          Rule = "missing_file"
	UnreadableFile       Rule = "unreadable_file"
	UnbalancedFile       Rule = "unbalanced_file"
	StaleBooks           Rule = "stale_books"
	RestatedLine         Rule = "restated_line"
	PlaceholderReference Rule = "placeholder_reference"
	UnclassifiedLine     Rule = "unclassified_line"
	MissingDeposit       Rule = "missing_deposit"
	DepositMismatch      Rule = "deposit_mismatch"
	DuplicateDeposit     Rule = "duplicate_deposit"
	FeeOvercharge        Rule = "fee_overcharge"
)

// Family groups rules as the workbook's sheets do.
type Family string

// The families.
const (
	Duplicates Family = "Duplicated effects"
	Orphans    Family = "Orphans"
	Missing    Family = "Missing captures"
	Other      Family = "Other findings"
)

// Families lists the families in the order of reports.
var Families = []Family{Duplicates, Orphans, Missing, Other}

type ruleFacts struct {
	rule     Rule
	family   Family
	severity Severity
}

var catalogue = []ruleFacts{
	{DuplicateCharge, Duplicates, Critical},
	{DuplicateRefund, Duplicates, Critical},
	{DuplicatePayout, Duplicates, Critical},
	{DuplicateClaim, Duplicates, High},
	{DuplicatePosting, Duplicates, Medium},
	{DuplicateDeposit, Duplicates, High},
	{OrphanCharge, Orphans, High},
	{OrphanRefund, Orphans, High},
	{OrphanPayout, Orphans, Critical},
	{OrphanPosting, Orphans, Medium},
	{MissingCapture, Missing, High},
	{MissingRefund, Missing, High},
	{MissingPayout, Missing, High},
	{MissingPosting, Other, Medium},
	{AmountMismatch, Other, High},
	{KeyReused, Other, Medium},
	{PostingMismatch, Other, Medium},
	{UnbalancedJournal, Other, Medium},
	{AlteredPosting, Other, High},
	{MissingDeposit, Other, Critical},
	{DepositMismatch, Other, High},
	{FeeOvercharge, Other, Medium},
	{MissingFile, Other, High},
	{UnreadableFile, Other, High},
	{UnbalancedFile, Other, High},
	{StaleBooks, Other, High},
	{RestatedLine, Other, Medium},
	{PlaceholderReference, Other, Low},
	{UnclassifiedLine, Other, Low},
}

// Rules lists every rule in the order of reports.
func Rules() []Rule {
	rules := make([]Rule, len(catalogue))
	for i, facts := range catalogue {
		rules[i] = facts.rule
	}
	return rules
}

func (r Rule) facts() ruleFacts {
	if i := slices.IndexFunc(catalogue, func(f ruleFacts) bool { return f.rule == r }); i >= 0 {
		return catalogue[i]
	}
	return ruleFacts{r, Other, Medium}
}

// Family returns the rule's family.
func (r Rule) Family() Family { return r.facts().family }

// Severity returns how urgent a finding of this rule and cause is.
func (r Rule) Severity(cause Cause) Severity {
	switch {
	case cause == Expiring || cause == MinorUnits:
		return Critical
	case cause.Certainty(r) == Suspected:
		return max(r.facts().severity-1, Low)
	}
	return r.facts().severity
}

// BlocksVerdict reports whether an open finding of this rule makes the verdict incomplete.
func (r Rule) BlocksVerdict() bool {
	return r == MissingFile || r == UnreadableFile || r == UnbalancedFile || r == StaleBooks
}
