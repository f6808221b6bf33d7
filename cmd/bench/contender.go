package main

import (
	_ "embed"
	"encoding/csv"
	"os"
	"path/filepath"

	"github.com/paidonce/paidonce/internal/simulator"
)

// contender is a program that runs in a merchant's folder and leaves its findings under out/.
type contender struct {
	name    string
	command []string
	// missed counts the planted faults that the last run did not report.
	missed func(out string, planted []simulator.Expected) (int, error)
}

// paidonceCheck has found a fault only if the rule, cause, account and amount are all right.
func paidonceCheck(program string) contender {
	return contender{"paidonce check", []string{program, "check", "--out", "out"}, func(out string, planted []simulator.Expected) (int, error) {
		_, open, err := simulator.ReadResult(filepath.Join(out, "result.json"))
		missed, _ := simulator.Compare(planted, open)
		return len(missed), err
	}}
}

//go:embed duckdb.sql
var duckDBScript string

// duckDBChecks has found a fault if any row names the payment, for whatever reason.
func duckDBChecks(program string) contender {
	return contender{"DuckDB, six checks", []string{program, "-bail", "-init", os.DevNull, "-c", "\n" + duckDBScript}, func(out string, planted []simulator.Expected) (int, error) {
		return countUnnamed(filepath.Join(out, "duckdb.csv"), planted)
	}}
}

func countUnnamed(path string, planted []simulator.Expected) (unnamed int, err error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer func() { _ = f.Close() }()
	rows, err := csv.NewReader(f).ReadAll()
	named := map[string]bool{}
	for _, row := range rows {
		for _, cell := range row {
			named[cell] = cell != ""
		}
	}
	for _, fault := range planted {
		if !named[fault.Ref] {
			unnamed++
		}
	}
	return unnamed, err
}
