// Package parallel spreads work that only computes over the processor's cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Workers is how many goroutines Do starts.
func Workers() int { return runtime.GOMAXPROCS(0) }

// Do does jobs 0 to n-1. start runs once in each worker, and returns what does one job there.
func Do(n int, start func(worker int) func(job int)) {
	var next atomic.Int64
	var wg sync.WaitGroup
	var crash atomic.Pointer[any]
	for worker := range Workers() {
		wg.Go(func() {
			// A panic moves to the caller, where a scheduler can survive it.
			defer func() {
				if cause := recover(); cause != nil {
					crash.Store(&cause)
				}
			}()
			do := start(worker)
			for job := next.Add(1) - 1; job < int64(n); job = next.Add(1) - 1 {
				do(int(job))
			}
		})
	}
	wg.Wait()
	if cause := crash.Load(); cause != nil {
		panic(*cause)
	}
}
