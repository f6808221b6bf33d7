package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/paidonce/paidonce/internal/pipeline"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/settings"
	"github.com/paidonce/paidonce/internal/store"
	"github.com/paidonce/paidonce/reports"
	"github.com/spf13/cobra"
)

// periodOptions name a period.
type periodOptions struct{ month, from, to string }

func (o *periodOptions) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&o.month, "month", "", "the calendar `MONTH`, such as 2026-09")
	flags.StringVar(&o.from, "from", "", "the first `DAY` of another period")
	flags.StringVar(&o.to, "to", "", "its last `DAY`")
	command.MarkFlagsRequiredTogether("from", "to")
	command.MarkFlagsMutuallyExclusive("month", "from")
}

// span is whole days of the business time zone.
func (o *periodOptions) span(zone *time.Location) (record.Span, error) {
	from, to := o.from, o.to
	if from == "" && to == "" {
		first, err := time.Parse("2006-01", o.month)
		if err != nil {
			return record.Span{}, usagef("name a month such as --month 2026-09, or days such as --from 2026-09-01 --to 2026-09-15.")
		}
		from, to = first.Format(time.DateOnly), first.AddDate(0, 1, -1).Format(time.DateOnly)
	}
	var days [2]time.Time
	for i, text := range []string{from, to} {
		var err error
		if days[i], err = time.Parse(time.DateOnly, text); err != nil {
			return record.Span{}, usagef("%s cannot be %q. Use a date such as 2026-09-30.", [...]string{"--from", "--to"}[i], text)
		}
	}
	if days[1].Before(days[0]) {
		return record.Span{}, usagef("--to is before --from.")
	}
	return record.Span{From: firstInstant(days[0], zone), To: firstInstant(days[1].AddDate(0, 0, 1), zone) - 1}, nil
}

// firstInstant is when a date begins in a zone, even where the clocks jump over its midnight.
func firstInstant(date time.Time, zone *time.Location) record.Time {
	t := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, zone)
	if t.Day() != date.Day() {
		_, t = t.ZoneBounds()
	}
	return record.TimeOf(t)
}

type periodReportOptions struct {
	periodOptions
	out    string
	bundle bundlePath
}

func (a *app) reportCommand() *cobra.Command {
	var o periodReportOptions
	command := &cobra.Command{
		Use:   "report",
		Short: "Write a month's balances, bridge, cases and whole population from the stored history",
		Long: `report rolls each provider's balance forward, bridges it to the ledger, rolls the
cases forward, and lists every run, decision and change of settings. It writes
period.xlsx, period.json and population.csv, and never replaces a report.

It exits with 3 if the period is not over, or its inputs are incomplete.`,
		Example: `  paidonce report --month 2026-09
  paidonce report --from 2026-09-01 --to 2026-09-15 --out first-half/`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return a.report(command.Context(), &o) },
	}
	o.register(command)
	o.bundle.register(command)
	command.Flags().StringVar(&o.out, "out", "", "write the report into `DIR` (default: a new folder under reports)")
	return command
}

func (a *app) report(ctx context.Context, o *periodReportOptions) error {
	s, err := a.loadSettings()
	if err != nil {
		return err
	}
	published, err := a.publishPeriod(ctx, s, o)
	if refusal, ok := errors.AsType[pipeline.Refusal](err); ok {
		return usageError{refusal}
	} else if err != nil {
		return err
	}
	if err := reports.PeriodTerminal(a.stdout, published.Report); err != nil {
		return err
	}
	if published.Closed != nil {
		fmt.Fprintf(a.stdout, "The period was closed on %s, with these figures.\n", published.Closed.ClosedAt.In(s.Zone).Format(time.DateOnly))
	}
	fmt.Fprintf(a.stdout, "Workbook: %s\n", reports.Printable(published.Workbook))
	a.printBundle(o.bundle)
	if len(published.Report.Incomplete) > 0 {
		return exitIncomplete
	}
	return nil
}

func (a *app) publishPeriod(ctx context.Context, s *settings.Settings, o *periodReportOptions) (*pipeline.PublishedPeriod, error) {
	span, err := o.span(s.Zone)
	if err != nil {
		return nil, err
	}
	history, err := store.OpenExisting(ctx, s, a.stderr)
	if err != nil {
		return nil, err
	}
	bar := a.progress()
	defer bar.clear()
	p := pipeline.New(s, programVersion(), bar)
	published, err := p.Period(ctx, history, span, o.out)
	if err == nil && o.bundle != "" {
		err = p.BundlePeriod(ctx, history, published.Basis, published.Report, string(o.bundle))
	}
	return published, errors.Join(err, history.Close())
}
