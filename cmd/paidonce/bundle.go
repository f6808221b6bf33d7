package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/paidonce/paidonce/internal/pipeline"
	"github.com/paidonce/paidonce/internal/seal"
	"github.com/paidonce/paidonce/internal/store"
	"github.com/paidonce/paidonce/reports"
	"github.com/spf13/cobra"
)

// bundlePath is where a bundle is to go. A wrong one is refused before any work is done.
type bundlePath string

func (b *bundlePath) String() string { return string(*b) }
func (b *bundlePath) Type() string   { return "file" }

func (b *bundlePath) Set(path string) error {
	info, err := os.Stat(path)
	switch {
	case strings.HasPrefix(path, "s3://"):
		return errors.New("a bundle is written to a file on this machine. Copy it to the bucket afterwards")
	case err == nil && !info.Mode().IsRegular() || !strings.HasSuffix(strings.ToLower(path), ".zip"):
		return errors.New("name a file that ends in .zip")
	}
	*b = bundlePath(path)
	return nil
}

func (b *bundlePath) register(command *cobra.Command) {
	command.Flags().Var(b, "bundle", "also write the report and all its evidence to this zip `FILE`, for paidonce verify")
}

// writeAfterRun forgets the path if it fails, so that no bundle is announced.
func (b *bundlePath) writeAfterRun(ctx context.Context, p *pipeline.Pipeline, history *store.Store, run int64) error {
	if *b == "" {
		return nil
	}
	if _, err := p.BundleRun(ctx, history, run, string(*b)); err != nil {
		*b = ""
		return fmt.Errorf("%w\nThe run itself is stored. To try again: paidonce runs bundle %d FILE", err, run)
	}
	return nil
}

func (a *app) printBundle(path bundlePath) {
	if path != "" {
		fmt.Fprintf(a.stdout, "Bundle:   %s (it holds raw payment data: keep it private)\n", reports.Printable(string(path)))
	}
}

// withPipeline opens the history for as long as use takes.
func (a *app) withPipeline(ctx context.Context, use func(*pipeline.Pipeline, *store.Store) error) error {
	s, err := a.loadSettings()
	if err != nil {
		return err
	}
	history, err := store.OpenExisting(ctx, s, a.stderr)
	if err != nil {
		return err
	}
	bar := a.progress()
	defer bar.clear()
	return errors.Join(use(pipeline.New(s, programVersion(), bar), history), history.Close())
}

// parseRun gives 0 for the latest run.
func parseRun(text string) (int64, error) {
	id, err := strconv.ParseInt(text, 10, 64)
	if text != "latest" && (err != nil || id < 1) {
		return 0, usagef("%q is not a run. Give its number, as paidonce runs lists it, or the word latest.", text)
	}
	return id, nil
}

func (a *app) runsBundleCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "bundle RUN FILE",
		Short: "Write the evidence bundle of a past run",
		Long: `bundle writes what run --bundle would have written, from the stored records, the
archive and the settings that the run had. RUN is a number, or the word latest.`,
		Example: `  paidonce runs bundle 12 run-12.zip`,
		Args:    cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			id, err := parseRun(args[0])
			if err != nil {
				return err
			}
			var path bundlePath
			if err := path.Set(args[1]); err != nil {
				return usagef("%s: %w.", args[1], err)
			}
			var sealed seal.Seal
			if err := a.withPipeline(command.Context(), func(p *pipeline.Pipeline, history *store.Store) (err error) {
				sealed, err = p.BundleRun(command.Context(), history, id, string(path))
				return err
			}); err != nil {
				return err
			}
			fmt.Fprintf(a.stdout, "Report:   %s\nDigest:   %s\n", pipeline.ReportName(sealed), sealed.Digest())
			a.printBundle(path)
			return nil
		},
	}
}
