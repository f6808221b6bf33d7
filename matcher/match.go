// Package matcher turns records into findings. It is a pure function of the records, the settings
// and the as-of time, in three stages: link builds payments, judge looks at one payment at a time,
// and conclude applies what spans payments.
package matcher

import (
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
	// Sources describes every source that the blocks' records name, and the unusable ones too.
	Sources []record.Source
	Blocks  []record.Block
}

// Add puts what the readers found into the input.
func (in *Input) Add(readings ...record.Reading) {
	for _, r := range readings {
		in.Sources, in.Blocks = append(in.Sources, r.Source), append(in.Blocks, r.Blocks...)
	}
}

// Match reconciles the input. It fails only if the books contradict themselves.
func Match(in *Input) (*result.Result, error) {
	h := newHorizon(in)
	l, err := link(h, in.Blocks)
	if err != nil {
		return nil, err
	}
	h.settle()
	return conclude(l, survey(l)), nil
}

// surveyor judges payments in one goroutine, as if no file were missing and no payment had a
// neighbour. That settles nearly all of them, and conclude looks at the rest again.
type surveyor struct {
	judge
	tally     tally
	unsettled []uint32
	waits     []paymentWait
	keys      mentions
	purchases mentions
}

type paymentWait struct {
	payment uint32
	result.Wait
}

// stride is how many payments make one job.
const stride = 1024

func survey(l *links) []surveyor {
	surveyors := make([]surveyor, workers())
	inParallel((l.payments()+stride-1)/stride, func(worker int) func(int) {
		s := &surveyors[worker]
		s.horizon = l.horizon
		return func(job int) {
			for p := job * stride; p < min((job+1)*stride, l.payments()); p++ {
				s.survey(l, uint32(p))
			}
		}
	})
	return surveyors
}

func (s *surveyor) survey(l *links, p uint32) {
	s.open(l, p)
	s.tally.count(&s.judge, countIn)
	if len(s.faults) > 0 || s.hasUnclassified() {
		s.unsettled = append(s.unsettled, p)
	}
	for _, w := range s.judge.waits {
		s.waits = append(s.waits, paymentWait{p, w})
	}
	s.mentionKeys(&s.keys, p)
	s.mentionPurchases(&s.purchases, p)
}

// open loads a payment and judges it.
func (j *judge) open(l *links, p uint32) {
	l.load(int(p), &j.payment)
	j.examine()
}
