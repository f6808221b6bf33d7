package result

import "github.com/paidonce/paidonce/internal/record"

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

// News is what a run saw happen to the payment of a record that was at fault.
type News struct {
	// Arrived lists the records that the run added to the payment.
	Arrived []Evidence
	// Waiting says why the record cannot be judged for now, if it cannot.
	Waiting Reason
}
