package result

import (
	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
)

// Risk is a duplicate that the books suggest, and that the provider's files cannot confirm yet.
type Risk struct {
	// Rule and Cause are those that the finding would have.
	Rule    Rule
	Cause   Cause
	Account string
	Amount  money.Money
	// At is when the repeat was sent, and Due when the files should show whether it moved money.
	At, Due         record.Time
	Order, Customer string
	Attempts        []string
	Summary         string
}

// Course says whether an incident has stopped.
type Course string

// The courses. Unknown means that the files end too soon after the last occurrence to tell.
const (
	Stopped       Course = "stopped"
	Ongoing       Course = "ongoing"
	CourseUnknown Course = "unknown"
)

// Incident is a burst of open findings with one rule, cause and account.
type Incident struct {
	// ID is that of its first finding.
	ID      string
	Rule    Rule
	Cause   Cause
	Account string
	// Span runs from the first occurrence to the last.
	Span record.Span
	// Findings holds their ids, in order of time.
	Findings  []string
	Customers int
	AtStake   money.Sums
	Course    Course
	// CourseWhy is a sentence that gives the grounds for Course.
	CourseWhy string
	// Before is the time that led up to it, or empty if the records start with it. CountBefore is the like findings then.
	Before      record.Span
	CountBefore int
	Fix         string
	// Periods count the like findings from a little before it to a little after.
	Periods []Period
}

// Period counts the findings from one time to the start of the next period.
type Period struct {
	From  record.Time
	Count int
}

// Slice is the part of a reconciliation that someone asked for. What is empty leaves nothing out.
type Slice struct {
	From      record.Time `json:"from,omitzero"`
	To        record.Time `json:"to,omitzero"`
	Accounts  []string    `json:"accounts,omitempty"`
	Rules     []Rule      `json:"rules,omitempty"`
	Causes    []Cause     `json:"causes,omitempty"`
	Customers []string    `json:"customers,omitempty"`
	// FilesSkipped counts the provider files that lie too far away to be read.
	FilesSkipped int `json:"files_skipped"`
	// LaterUnread says that the newest files are among them, so that a finding may have been put right since.
	LaterUnread bool `json:"later_files_unread"`
	// Payments counts those with an attempt or a line in the slice, and Rows those records by outcome.
	Payments int           `json:"payments"`
	Rows     [Outcomes]int `json:"-"`
}
