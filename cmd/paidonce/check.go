package main

import (
	"context"

	"github.com/paidonce/paidonce/internal/pipeline"
	"github.com/spf13/cobra"
)

type checkOptions struct {
	reportOptions
	complete bool
}

func (a *app) checkCommand() *cobra.Command {
	var o checkOptions
	command := &cobra.Command{
		Use:   "check",
		Short: "Reconcile everything in one pass, and remember nothing",
		Long: `check reads every settlement file and the books, matches them, and writes
report.xlsx, result.json, findings.csv and waiting.csv. It needs no database.`,
		Example: `  paidonce check
  paidonce check --as-of 2026-09-30 --out september/
  paidonce check --complete --fail-on high`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return a.check(command.Context(), &o) },
	}
	o.register(command)
	command.Flags().BoolVar(&o.complete, "complete", false, "these inputs are all there is: nothing waits or is in grace")
	return command
}

func (a *app) check(ctx context.Context, o *checkOptions) error {
	s, err := a.loadSettings()
	if err != nil {
		return err
	}
	asOf, err := o.asOfTime(s)
	if err != nil {
		return err
	}
	bar := a.progress()
	defer bar.clear()
	p := pipeline.New(s, programVersion(), bar)
	r, err := p.Check(ctx, asOf, o.complete)
	if err != nil {
		return err
	}
	workbook, err := p.Publish(ctx, r, o.out)
	if err != nil {
		return err
	}
	bar.clear()
	return a.summarise(r, workbook, &o.reportOptions)
}
