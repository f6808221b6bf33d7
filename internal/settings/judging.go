package settings

import (
	"slices"
	"time"

	"github.com/paidonce/paidonce/internal/record"
)

// Judging is the part of the settings that judging stored records needs. It survives JSON, and holds
// no secret and no place, so that a closed period can keep it.
type Judging struct {
	Timezone string        `json:"timezone"`
	Grace    time.Duration `json:"grace"`
	// LookalikeWindow also tells equal refunds apart.
	LookalikeWindow time.Duration `json:"lookalike_window"`
	Accounts        []Account     `json:"accounts"`
	Banks           []Account     `json:"banks,omitempty"`
	Ledger          Ledger        `json:"ledger"`
	Since           record.Time   `json:"since,omitzero"`
	Holidays        []Date        `json:"holidays,omitempty"`
}

// Judging returns that part of the settings.
func (s *Settings) Judging() Judging {
	j := Judging{s.Zone.String(), s.Grace, s.LookalikeWindow, slices.Clone(s.Accounts), slices.Clone(s.Banks), s.Ledger, s.Since, s.Holidays}
	for _, accounts := range [][]Account{j.Accounts, j.Banks} {
		for i := range accounts {
			accounts[i].Files, accounts[i].Spelling = Place{}, Spelling{}
		}
	}
	return j
}

// Settings returns settings that judge alike. Nothing can be read with them.
func (j *Judging) Settings() (*Settings, error) {
	zone, err := time.LoadLocation(j.Timezone)
	return &Settings{
		Zone: zone, Since: j.Since, Grace: j.Grace, LookalikeWindow: j.LookalikeWindow, Accounts: j.Accounts, Banks: j.Banks, Ledger: j.Ledger,
		Holidays: j.Holidays,
	}, err
}
