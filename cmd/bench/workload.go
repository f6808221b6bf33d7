package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/paidonce/paidonce/internal/simulator"
)

// workload is a merchant and the programs that reconcile it. Ratios are to the last contender.
type workload struct {
	name       string
	options    simulator.Options
	contenders []contender
}

func workloads(c config) []workload {
	return []workload{
		{"stripe", simulator.Benchmark(c.payments), []contender{paidonceCheck(c.paidonce), duckDBChecks(c.duckDB)}},
	}
}

func (w workload) folder(c config) string {
	return filepath.Join(c.dir, fmt.Sprintf("%s-%d", w.name, w.options.Payments))
}

// expected reads the planted faults. The simulator writes them last, so they also show that the folder is whole.
func (w workload) expected(c config) ([]simulator.Expected, error) {
	text, err := os.ReadFile(filepath.Join(w.folder(c), "expected.json"))
	if err != nil {
		return nil, err
	}
	var answer simulator.Answer
	err = json.Unmarshal(text, &answer)
	return answer.Findings, err
}

func generate(c config) error {
	for _, w := range workloads(c) {
		if _, err := w.expected(c); err == nil {
			continue
		}
		began := time.Now()
		merchant, err := simulator.Simulate(w.options)
		if err != nil {
			return err
		}
		if err := merchant.Write(w.folder(c)); err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "Generated %s in %.1f s.\n", w.folder(c), time.Since(began).Seconds())
	}
	return nil
}
