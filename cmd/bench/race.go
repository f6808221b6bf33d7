package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/paidonce/paidonce/internal/simulator"
)

// measurement is one run of one contender.
type measurement struct {
	wall, cpu time.Duration
	peakBytes int64
	missed    int
}

// race runs the contenders in turn, so that a busy spell slows them alike, and prints each one's median run.
func (w workload) race(c config) error {
	planted, err := w.expected(c)
	if err != nil {
		return err
	}
	runs := make([][]measurement, len(w.contenders))
	for range c.runs {
		for i, each := range w.contenders {
			m, err := each.measure(w.folder(c), planted)
			if err != nil {
				return fmt.Errorf("%s: %w", each.name, err)
			}
			runs[i] = append(runs[i], m)
		}
	}
	fmt.Printf("%s: %d payments, %d planted faults, %d cores, median of %d\n", w.name, w.options.Payments, len(planted), runtime.NumCPU(), c.runs)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\twall\tCPU\tpeak memory\twall ratio\tfound\tmissed")
	baseline := median(runs[len(runs)-1])
	for i, each := range w.contenders {
		m := median(runs[i])
		fmt.Fprintf(table, "%s\t%.2f s\t%.2f s\t%d MB\t%.2f\t%d\t%d\n", each.name, m.wall.Seconds(), m.cpu.Seconds(),
			m.peakBytes/1e6, m.wall.Seconds()/baseline.wall.Seconds(), len(planted)-m.missed, m.missed)
	}
	return table.Flush()
}

func median(runs []measurement) measurement {
	slices.SortFunc(runs, func(a, b measurement) int { return cmp.Compare(a.wall, b.wall) })
	return runs[len(runs)/2]
}

func (c contender) measure(folder string, planted []simulator.Expected) (measurement, error) {
	// An earlier run's findings must not be scored as this one's.
	out := filepath.Join(folder, "out")
	if err := os.RemoveAll(out); err != nil {
		return measurement{}, err
	}
	if err := os.Mkdir(out, 0o755); err != nil {
		return measurement{}, err
	}
	cmd := exec.Command(c.command[0], c.command[1:]...)
	cmd.Dir = folder
	began := time.Now()
	output, err := cmd.CombinedOutput()
	if err != nil {
		return measurement{}, fmt.Errorf("%w\n%s", err, output)
	}
	m := measurement{wall: time.Since(began), cpu: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
	m.peakBytes = cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" { // which alone counts in bytes
		m.peakBytes *= 1024
	}
	m.missed, err = c.missed(out, planted)
	return m, err
}
