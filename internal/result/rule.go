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

// Cause is why a finding came about.
type Cause string

// The causes, by the rules that have them.
const (
	SettledTwice     Cause = "settled_twice"
	DoubleSubmit     Cause = "double_submit"
	CrossPSPFailover Cause = "cross_psp_failover"
	NoKey            Cause = "no_key"
	NewKeyOnRetry    Cause = "new_key_on_retry"
	KeyExpired       Cause = "key_expired"
	KeyNotHonoured   Cause = "key_not_honoured"
	UnrecordedCall   Cause = "unrecorded_call"
	Lookalike        Cause = "lookalike"
	AlsoChargedBack  Cause = "also_charged_back"

	KeyCollision  Cause = "key_collision"
	TwoOrders     Cause = "two_orders"
	RecordedTwice Cause = "recorded_twice"

	AttemptFailed   Cause = "attempt_failed"
	OutcomeUnknown  Cause = "outcome_unknown"
	NoAttempt       Cause = "no_attempt"
	NoRecord        Cause = "no_record"
	IntentCancelled Cause = "intent_cancelled"
	IntentOpen      Cause = "intent_open"

	Reversed      Cause = "reversed"
	NotSettled    Cause = "not_settled"
	CaptureFailed Cause = "capture_failed"
	NeverCaptured Cause = "never_captured"
	Expiring      Cause = "expiring"
	MarkedPaid    Cause = "marked_paid"

	WrongCurrency Cause = "currency"
	MinorUnits    Cause = "minor_units"
	Differs       Cause = "differs"
	OverIntent    Cause = "over_intent"
	UnderIntent   Cause = "under_intent"

	AcrossIntents    Cause = "across_intents"
	AcrossOperations Cause = "across_operations"
	PayloadChanged   Cause = "payload_changed"

	AttemptNotSucceeded Cause = "attempt_not_succeeded"
	EventRedelivered    Cause = "event_redelivered"
	PostedTwice         Cause = "posted_twice"
	UnpostedCharge      Cause = "charge"
	UnpostedRefund      Cause = "refund"
	UnpostedPayout      Cause = "payout"
	UnpostedChargeback  Cause = "chargeback"
	Legs                Cause = "legs"
	Vanished            Cause = "vanished"
	DayTotal            Cause = "day_total"
	BatchTotal          Cause = "batch_total"

	NotArrived    Cause = "not_arrived"
	Short         Cause = "short"
	Over          Cause = "over"
	CreditedTwice Cause = "credited_twice"
	EqualCredit   Cause = "equal_credit"
	AboveSchedule Cause = "above_schedule"

	Gap          Cause = "gap"
	Late         Cause = "late"
	BadFormat    Cause = "format"
	BadValue     Cause = "value"
	NoAccess     Cause = "access"
	ControlTotal Cause = "control_total"
	Empty        Cause = "empty"
	Behind       Cause = "behind"
	Silent       Cause = "silent"
	Changed      Cause = "changed"
	TooCommon    Cause = "too_common"
	UnknownType  Cause = "unknown_type"
)

// Certainty says whether the records prove a finding with this cause, or only suggest it.
func (c Cause) Certainty(rule Rule) Certainty {
	if c == DoubleSubmit || c == Lookalike || c == IntentOpen || c == EqualCredit || c == OutcomeUnknown && rule.Family() == Missing {
		return Suspected
	}
	return Confirmed
}
