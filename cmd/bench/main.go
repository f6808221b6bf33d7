// Bench measures paidonce beside a baseline on the same simulated files.
//
//	go run ./cmd/bench -paidonce bin/paidonce -duckdb /path/to/duckdb [-payments N] [-dir D]
//
// The files are kept in the folder and used again. Delete it after changing the simulator.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// config is what the command line says.
type config struct {
	paidonce, duckDB string
	payments, runs   int
	dir              string
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	var c config
	flag.StringVar(&c.paidonce, "paidonce", "bin/paidonce", "the program to measure")
	flag.StringVar(&c.duckDB, "duckdb", "duckdb", "the DuckDB command line")
	flag.IntVar(&c.payments, "payments", 1_000_000, "size of the merchant")
	flag.IntVar(&c.runs, "runs", 3, "runs of each program; the median is shown")
	flag.StringVar(&c.dir, "dir", filepath.Join(os.TempDir(), "bench"), "folder for the generated files")
	generateOnly := flag.Bool("generate", false, "write the files and measure nothing")
	flag.Parse()
	if c.runs < 1 || c.payments < 1 {
		return errors.New("-runs and -payments must be at least 1")
	}
	if *generateOnly {
		return generate(c)
	}
	// Contenders run in the merchant's folder, where a relative path would be lost.
	for _, program := range []*string{&c.paidonce, &c.duckDB} {
		found, err := exec.LookPath(*program)
		if err != nil {
			return err
		}
		if *program, err = filepath.Abs(found); err != nil {
			return err
		}
	}
	if err := generateApart(); err != nil {
		return err
	}
	for _, w := range workloads(c) {
		if err := w.race(c); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
	}
	return nil
}

// generateApart generates in another process, because Linux counts a parent's peak memory towards its children's.
func generateApart() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	child := exec.Command(self, append([]string{"-generate"}, os.Args[1:]...)...)
	child.Stderr = os.Stderr
	return child.Run()
}
