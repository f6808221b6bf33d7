package matcher

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/settings"
	"github.com/paidonce/paidonce/internal/wording"
)

// manyOrphans is how many would-be orphans after the newest attempt show that the books have stopped.
const manyOrphans = 20

// reportStaleness raises findings for files or books that have stopped coming.
func (c *conclusion) reportStaleness(orphans []record.Time) {
	last := c.coverage.LastAttempt
	orphans = slices.DeleteFunc(orphans, func(at record.Time) bool { return at <= last })
	if len(orphans) >= manyOrphans && last != 0 {
		c.booksBehind = c.report(nil, "behind", &result.Finding{
			Rule: result.StaleBooks, Cause: result.Behind, At: last,
			Summary: sentence("the books end on %s, but %s later settlement lines have no attempt. The export or replica seems to be behind.",
				c.moment(last), strconv.Itoa(len(orphans))),
			Action: "Refresh the books, and run again.",
		})
	}
	if through := c.booksThrough; !c.booksBehind && through != 0 && through.Add(max(c.settings.Grace, time.Hour)) < c.asOf {
		c.report(nil, "behind", &result.Finding{
			Rule: result.StaleBooks, Cause: result.Behind, At: through,
			Summary: sentence("the database has the books only up to %s, which is %s before the as-of time.", c.moment(through), wording.Lapse(c.asOf.Sub(through))),
			Action:  "Let the replica catch up, or read from the primary, and run again.",
		})
	}
	for _, a := range c.accounts {
		if a.unbooked() {
			c.report(a, "empty", &result.Finding{
				Rule: result.StaleBooks, Cause: result.Empty, At: a.PaymentLines.From,
				Summary: sentence("the files of %s have payments, but the books have no attempt on that account.", a.Name),
				Action:  sentence("check that the books hold attempts, and that their account column says %s.", strconv.Quote(a.Name)) + c.otherAccounts(),
			})
		}
		if !c.complete && a.LateAfter != settings.Never && !a.hasUnreadableFile() && c.trails(a, a.reach) {
			c.reportSilence(a)
		}
	}
}

func (c *conclusion) trails(a *account, latest record.Time) bool {
	return latest == 0 || c.businessDaysAfter(latest, a.LateAfter) < c.asOf
}

func (c *conclusion) reportSilence(a *account) {
	files := "the files of " + a.Name + " end on " + c.moment(a.reach)
	if a.reach == 0 {
		files = "there are no settlement lines for " + a.Name + " in " + a.Files.Path
	}
	switch {
	case a.Attempts.To > a.reach:
		action := sentence("check the delivery of files to %s. If they always come this late, raise late_after.", a.Files.Path)
		if a.Given != nil {
			action = "Name its latest files on the command line, once they have come."
			if a.reach == 0 {
				files = "no settlement lines were given for " + a.Name
			}
		}
		c.report(a, "late", &result.Finding{
			Rule: result.MissingFile, Cause: result.Late, At: a.reach, Action: action,
			Summary: sentence("%s, but the books have attempts up to %s.", files, c.moment(a.Attempts.To)),
		})
	case !a.unbooked():
		c.report(a, "silent", &result.Finding{
			Rule: result.StaleBooks, Cause: result.Silent, At: a.reach,
			Summary: sentence("%s, and the books have no later attempt on it either. Both feeds may have stopped.", files),
			Action:  "Check the delivery of its files and of the books. If the account is dormant, set late_after: never.",
		})
	}
}

// otherAccounts names what the attempts say instead, which is often just another spelling.
func (c *conclusion) otherAccounts() string {
	var names []string
	for name := range c.coverage.Accounts {
		if c.account(name) == nil {
			names = append(names, strconv.Quote(name))
		}
	}
	if len(names) == 0 {
		return ""
	}
	slices.Sort(names)
	return " Not configured, but named there: " + strings.Join(names[:min(len(names), 5)], ", ") + "."
}

// refuseEmptyAllClear makes sure that a run with nothing on one side is never clean, whatever the settings.
func (c *conclusion) refuseEmptyAllClear() {
	if result.VerdictOf(c.findings) != result.Clean {
		return
	}
	f := &result.Finding{Status: result.Open}
	switch {
	case !slices.ContainsFunc(c.accounts, func(a *account) bool { return a.reach != 0 }):
		f.Rule, f.Cause = result.MissingFile, result.Late
		f.Summary = "There are no settlement lines up to the as-of time, so nothing was checked."
		f.Action = "Check each account's files setting, and the as-of time."
	case !slices.ContainsFunc(c.accounts, func(a *account) bool { return !a.Attempts.IsZero() }):
		f.Rule, f.Cause = result.StaleBooks, result.Empty
		f.Summary = "The books have no attempt on any configured account, so nothing was checked."
		f.Action = "Check the export of the books." + c.otherAccounts()
	default:
		return
	}
	f.ID = findingID(f.Rule, "", "nothing")
	c.findings = append(c.findings, f)
}
