// Package matcher turns records into findings. It is a pure function of the records, the settings
// and the as-of time, in three stages: link builds payments, judge looks at one payment at a time,
// and conclude applies what spans payments.
package matcher

import (
	"cmp"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/settings"
)

// Input is what a reconciliation works from.
type Input struct {
	Settings *settings.Settings
	AsOf     record.Time
	// Complete says that these inputs are all there is, so that nothing waits.
	Complete bool
	// BooksThrough is how far a lagging replica had the books, or zero if they were current.
	BooksThrough record.Time
	// Sources describes every source that the blocks' records name, and the unusable ones too.
	Sources []record.Source
	Blocks  []record.Block
}

// Add puts what the readers found into the input.
func (in *Input) Add(readings ...record.Reading) {
	for _, r := range readings {
		in.Sources, in.Blocks = append(in.Sources, r.Source), append(in.Blocks, r.Blocks...)
		in.BooksThrough = cmp.Or(in.BooksThrough, r.Source.Through)
	}
}

// Match reconciles the input. It fails only if the books contradict themselves.
func Match(in *Input) (*result.Result, error) {
	l, err := link(newHorizon(in), in.Blocks)
	if err != nil {
		return nil, err
	}
	return conclude(l, Totals{}).result(), nil
}
