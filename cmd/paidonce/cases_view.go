package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/paidonce/paidonce/internal/cases"
	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/store"
	"github.com/paidonce/paidonce/reports"
	"github.com/spf13/cobra"
)

func (c *casesCommands) listCommand() *cobra.Command {
	var filter store.CaseFilter
	var unowned bool
	command := &cobra.Command{
		Use:   "list",
		Short: "List cases, most urgent first",
		Long:  "list shows the cases that need attention, unless --state says otherwise.\nRepeat a filter to allow several values.",
		Example: `  paidonce cases list --state new,reopened
  paidonce cases list --owner analyst-1 --min-age 30
  paidonce cases list --state all --ref ord-1042 --json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if unowned {
				filter.Owners = append(filter.Owners, "")
			}
			return c.list(command.Context(), &filter)
		},
	}
	flags := command.Flags()
	flags.StringSliceVar(&filter.States, "state", []string{"open"}, "only in this `STATE`: new, reopened, open (which includes both), accepted, cleared or all")
	flags.StringSliceVar(&filter.Accounts, "account", nil, "only on this `ACCOUNT`")
	flags.StringSliceVar(&filter.Rules, "rule", nil, "only of this `RULE`")
	flags.StringSliceVar(&filter.Causes, "cause", nil, "only with this `CAUSE`")
	flags.StringSliceVar(&filter.Severities, "severity", nil, "only of this `SEVERITY`: critical, high, medium or low")
	flags.StringArrayVar(&filter.Owners, "owner", nil, "only those of this `NAME`")
	flags.BoolVar(&unowned, "unowned", false, "only those with no owner")
	flags.StringArrayVar(&filter.Refs, "ref", nil, "only those that concern this `ID`: an order, intent, attempt, key, charge or journal")
	flags.BoolVar(&filter.AwaitingApproval, "awaiting-approval", false, "only those whose acceptance awaits a second person")
	flags.IntVar(&filter.MinAgeDays, "min-age", 0, "only those at least `DAYS` old")
	return command
}

// checkChoices refuses a mistyped value, which would otherwise look like a list with nothing to do.
func checkChoices[T ~string](flag string, given []string, choices []T) error {
	for i, value := range given {
		k := slices.Index(choices, T(value))
		if k < 0 {
			k = slices.IndexFunc(choices, func(choice T) bool { return strings.EqualFold(string(choice), strings.TrimSpace(value)) })
		}
		if k < 0 {
			return usagef("--%s %q is not one of: %s", flag, value, strings.ReplaceAll(strings.Trim(fmt.Sprint(choices), "[]"), " ", ", "))
		}
		given[i] = string(choices[k])
	}
	return nil
}

// checkAccounts is for an empty list only, since cases outlive an account's place in the settings.
func (c *casesCommands) checkAccounts(given []string) error {
	s, err := c.loadSettings()
	if err != nil {
		return err
	}
	var names []string
	for _, account := range s.Senders() {
		names = append(names, account.Name)
	}
	for _, name := range given {
		if !slices.Contains(names, name) {
			return usagef("--account %q is not one of: %s", name, strings.Join(names, ", "))
		}
	}
	return nil
}

func (c *casesCommands) list(ctx context.Context, filter *store.CaseFilter) error {
	if err := cmp.Or(
		checkChoices("state", filter.States, append(slices.Clone(result.CaseStates), "all")),
		checkChoices("rule", filter.Rules, result.Rules()),
		checkChoices("cause", filter.Causes, result.Causes),
		checkChoices("severity", filter.Severities, []string{"critical", "high", "medium", "low"}),
	); err != nil {
		return err
	}
	if slices.Contains(filter.States, "all") {
		filter.States = nil
	} else if slices.Contains(filter.States, string(result.CaseOpen)) {
		filter.States = append(filter.States, string(result.CaseNew), string(result.CaseReopened))
	}
	var findings []*result.Finding
	var asOf record.Time
	zone, err := c.withHistory(ctx, func(history *store.Store) (err error) {
		findings, asOf, err = history.ListCases(ctx, filter)
		return err
	})
	if err == nil && len(findings) == 0 {
		err = c.checkAccounts(filter.Accounts)
	}
	if err != nil {
		return err
	}
	if c.json {
		list := make([]reports.FindingJSON, len(findings))
		for i, f := range findings {
			list[i] = reports.JSONOf(f, asOf)
		}
		return printJSON(c.stdout, list)
	}
	page := c.newPage(zone)
	if len(findings) > 0 {
		page.line("Case", "State", "Severity", "Days", "Amount", "Rule/cause", "Account", "Order", "Owner")
	}
	for _, f := range findings {
		page.line(f.ID, string(f.Case.State), f.Severity.String(), strconv.Itoa(f.Case.AgeDays(asOf)), amountText(f.Amount),
			fmt.Sprintf("%s/%s", f.Rule, f.Cause), f.Account, f.Order, f.Case.Owner)
	}
	page.line(fmt.Sprintf("Cases listed: %d, as of %s %s.", len(findings), page.minute(asOf), zone))
	return page.Flush()
}

func (c *casesCommands) showCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "show ID...",
		Short:   "Show cases with their evidence and history",
		Example: `  paidonce cases show 7K2M9QX4TB3D --json`,
		Args:    cobra.MinimumNArgs(1),
		RunE:    func(command *cobra.Command, ids []string) error { return c.show(command.Context(), ids) },
	}
}

func (c *casesCommands) show(ctx context.Context, ids []string) error {
	var files []store.CaseFile
	var asOf record.Time
	zone, err := c.withHistory(ctx, func(history *store.Store) (err error) {
		files, asOf, err = history.CaseFiles(ctx, canonicalIDs(ids))
		return err
	})
	if err != nil {
		return err
	}
	if c.json {
		type shown struct {
			reports.FindingJSON
			History []cases.Event `json:"history"`
		}
		list := make([]shown, len(files))
		for i, file := range files {
			list[i] = shown{reports.JSONOf(file.Finding, asOf), file.History}
		}
		return printJSON(c.stdout, list)
	}
	page := c.newPage(zone)
	for i, file := range files {
		if i > 0 {
			page.line()
		}
		page.finding(file.Finding, asOf)
		page.history(file)
	}
	return page.Flush()
}

// casePage aligns cells, and makes each of them printable.
type casePage struct {
	*tabwriter.Writer
	zone *time.Location
}

func (c *casesCommands) newPage(zone *time.Location) casePage {
	return casePage{tabwriter.NewWriter(c.stdout, 0, 0, 2, ' ', 0), zone}
}

func (p casePage) line(cells ...string) {
	for i := range cells {
		cells[i] = reports.Printable(cells[i])
	}
	fmt.Fprintln(p, strings.Join(cells, "\t"))
}

func (p casePage) minute(t record.Time) string {
	if t == 0 {
		return ""
	}
	return t.In(p.zone).Format("2006-01-02 15:04")
}

func amountText(m money.Money) string {
	if m.Currency.IsZero() {
		return ""
	}
	return m.String()
}

func (p casePage) finding(f *result.Finding, asOf record.Time) {
	p.line(fmt.Sprintf("Case %s: %s, %s/%s (%s, %s)", f.ID, f.Case.State, f.Rule, f.Cause, f.Severity, f.Certainty))
	for _, field := range [][2]string{
		{"What happened", f.Summary}, {"What to do", strings.TrimSpace(f.Action + " " + f.Hint)},
		{"Amount", amountText(f.Amount)}, {"Account", f.Account}, {"Deadline", p.minute(f.Deadline)},
		{"Age in days", fmt.Sprintf("%d, since %s", f.Case.AgeDays(asOf), p.minute(f.Case.Since))},
		{"Owner", f.Case.Owner}, {"Latest note", f.Case.Note},
		{"Former ids", strings.Join(f.Case.Aliases, ", ")}, {"References", strings.Join(f.Refs, ", ")},
	} {
		if field[1] != "" {
			p.line("  "+field[0], field[1])
		}
	}
	if len(f.Evidence) > 0 {
		p.line()
		p.line("Evidence (* at fault):")
	}
	for _, e := range f.Evidence {
		mark, place := "  ", e.Source
		if e.AtFault {
			mark = "* "
		}
		if e.Row != 0 {
			place += fmt.Sprint(", row ", e.Row)
		}
		p.line(mark+p.minute(e.At), e.ID, e.What, amountText(e.Amount), place)
	}
}

func (p casePage) history(file store.CaseFile) {
	p.line()
	p.line(fmt.Sprintf("History (%s):", p.zone))
	for _, e := range file.History {
		who := e.Who()
		switch {
		case e.Name == "":
			who += ", as of " + p.minute(e.AsOf)
		case e.Name != e.OSUser:
			who += " (logged in as " + e.OSUser + ")"
		}
		what := string(e.Change)
		if e.ID != file.Finding.ID {
			what += " (" + e.ID + ")"
		}
		p.line("  "+p.minute(record.TimeOf(e.At)), who, what, e.Text)
	}
}
