package result

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
)

// Run says which nightly run a result comes from.
type Run struct {
	ID int64 `json:"id"`
	// PreviousAsOf is the as-of time of the run before, or zero for the first.
	PreviousAsOf record.Time `json:"previous_as_of,omitzero"`
	// NewFiles and NewRows are what it took in, and Examined the payments that it looked at.
	NewFiles int `json:"new_files"`
	NewRows  int `json:"new_rows"`
	Examined int `json:"payments_examined"`
	// LastSweep is the as-of time at which books in PostgreSQL were last read whole. It is zero for files.
	LastSweep record.Time `json:"last_sweep,omitzero"`
	// Rebuilt says why all history was examined again, if it was.
	Rebuilt string `json:"rebuilt,omitempty"`
}

// Facts digests what a person judges a finding by. A decision holds only while they stay the same.
func (f *Finding) Facts() string {
	h := sha256.New()
	fmt.Fprintf(h, "%s %s %s %q", f.Rule, f.Cause, f.Amount, f.Records)
	// A waiver is for one outage, not for the next under the same id.
	if f.Rule.BlocksVerdict() {
		fmt.Fprint(h, f.At)
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}

// Notice is what people are told of a run.
type Notice struct {
	RunID int64       `json:"run_id"`
	AsOf  record.Time `json:"as_of"`
	// Failure is why the run failed. If it is set, nothing below is.
	Failure string  `json:"failure,omitempty"`
	Verdict Verdict `json:"verdict,omitempty"`
	// Headline gives the verdict in a sentence, with what was not judged.
	Headline string `json:"headline,omitempty"`
	// New counts reopened cases too, and Open counts all that need attention.
	New     int `json:"new"`
	Open    int `json:"open"`
	Cleared int `json:"cleared"`
	// AtStake adds up the open cases.
	AtStake money.Sums `json:"at_stake,omitempty"`
	// Urgent describes the most urgent few of the new cases, and what makes the verdict incomplete.
	Urgent []string `json:"urgent,omitempty"`
	// Report is where the workbook is.
	Report string `json:"report,omitempty"`
	// Digest is the head of the hash chain: the run's own seal or, after a failure, the latest before it.
	Digest string `json:"digest,omitempty"`
}

// Standing is how the nightly job is doing, for health checks and metrics.
type Standing struct {
	// LastSuccess is when a run last finished, and Verdict is that run's. They are zero if none has.
	LastSuccess time.Time
	Verdict     Verdict
	// LastFailed says that the latest run to end failed.
	LastFailed bool
	OpenCases  map[Severity]int
	Accounts   []Account
	// Undelivered counts the notifications that are still to be sent.
	Undelivered int
}

// News is what a run saw happen to the payment of a record that was at fault.
type News struct {
	// Arrived lists the records that the run added to the payment.
	Arrived []Evidence
	// Waiting says why the record cannot be judged for now, if it cannot.
	Waiting Reason
}
