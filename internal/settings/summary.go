package settings

import (
	"fmt"
	"maps"
	"slices"
)

// Summary says how an account's payments are summed up in the ledger. Empty means a journal for each.
type Summary string

// The summaries.
const (
	PerDay Summary = "day"
	// PerDayAfter is a journal for each day, which is posted on the next.
	PerDayAfter Summary = "next_day"
	PerBatch    Summary = "batch"
)

// Daily reports whether the totals are those of days.
func (s Summary) Daily() bool { return s == PerDay || s == PerDayAfter }

func (r *reader) summaries(all map[string]scalar, s *Settings) {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		a, clearing := s.Account(name), s.Ledger.Clearing[name]
		if a == nil || clearing == "" {
			r.fail(all[name], fmt.Sprintf("ledger.summary names %q, which is not under ledger.clearing.", name))
			continue
		}
		a.Summary = oneOf(r, "ledger.summary", all[name], PerDay, PerDayAfter, PerBatch)
		for _, other := range s.Accounts {
			if other.Name != name && s.Ledger.Clearing[other.Name] == clearing {
				r.fail(all[name], fmt.Sprintf("%q shares its clearing account with %q, so their totals cannot be told apart. Give it its own.", name, other.Name))
			}
		}
	}
}
