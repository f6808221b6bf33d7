package matcher

import (
	"github.com/paidonce/paidonce/internal/parallel"
	"github.com/paidonce/paidonce/internal/result"
)

// surveyor judges payments in one goroutine, as if no file were missing and no payment had a
// neighbour. That settles nearly all of them, and conclude looks at the rest again.
type surveyor struct {
	judge
	tally tally
	// unsettled have faults, provisional may come to have them, incomplete lack part of their
	// books, and watched hold a record of a stored case.
	unsettled, provisional, incomplete, watched []uint32
	waits                                       []paymentWait
	keys                                        mentions
	ofTotals                                    []uint32
	purchases                                   mentions
}

type paymentWait struct {
	payment uint32
	result.Wait
}

// stride is how many payments make one job.
const stride = 128

// eachPayment visits the payments in parallel. start runs once in each worker.
func (l *links) eachPayment(start func(worker int) func(payment uint32)) {
	parallel.Do((l.payments()+stride-1)/stride, func(worker int) func(int) {
		visit := start(worker)
		return func(job int) {
			from, to := job*stride, min((job+1)*stride, l.payments())
			l.warm(from, to)
			for p := from; p < to; p++ {
				visit(uint32(p))
			}
		}
	})
}

func survey(l *links) []surveyor {
	surveyors := make([]surveyor, parallel.Workers())
	l.eachPayment(func(worker int) func(uint32) {
		s := &surveyors[worker]
		s.horizon, s.keys, s.purchases = l.horizon, newMentions(l.payments()), newMentions(l.payments())
		return func(p uint32) { s.survey(l, p) }
	})
	return surveyors
}

func (s *surveyor) survey(l *links, p uint32) {
	s.open(l, p)
	s.tally.count(&s.judge, countIn)
	if len(s.faults) > 0 || s.hasUnclassified() || s.atRisk() {
		s.unsettled = append(s.unsettled, p)
	}
	if s.tiesTotals {
		s.noteForTotals(p)
	}
	if s.watching != nil {
		s.noteForHistory(p)
	}
	for _, w := range s.judge.waits {
		s.waits = append(s.waits, paymentWait{p, w})
	}
	s.mentionKeys(&s.keys, p)
	s.mentionPurchases(&s.purchases, p)
}

// open loads a payment and judges it.
func (j *judge) open(l *links, p uint32) {
	l.load(p, &j.payment)
	j.examine()
}
