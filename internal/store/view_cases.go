package store

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// LastRun returns the last run to have finished, and its accounts. It returns ErrNoHistory if none has.
func (v *View) LastRun(ctx context.Context) (id int64, accounts []result.Account, err error) {
	var about summary
	err = v.tx.QueryRow(ctx, `SELECT id, summary FROM paidonce.run WHERE status = 'finished' ORDER BY id DESC LIMIT 1`).Scan(&id, &about)
	if errors.Is(err, pgx.ErrNoRows) {
		err = ErrNoHistory
	}
	return id, about.Accounts, err
}

// NamedCases returns the findings of the cases that have an id, or once had it.
func (v *View) NamedCases(ctx context.Context, id string, asOf record.Time) ([]*result.Finding, error) {
	return v.findings(ctx, asOf, `merged_into = 0 AND `+namedIn, storableAll([]string{id}))
}

// CasesAbout returns the findings of the cases that mention any of some ids, and of the uncleared cases of some rules.
func (v *View) CasesAbout(ctx context.Context, refs []string, rules []result.Rule, asOf record.Time) ([]*result.Finding, error) {
	return v.findings(ctx, asOf, `merged_into = 0 AND (EXISTS (SELECT FROM unnest(refs) AS ref WHERE ref IN (SELECT unnest($1::text[])))
		OR state <> 'cleared' AND rule = ANY ($2))`, storableAll(refs), rules)
}

func (v *View) findings(ctx context.Context, asOf record.Time, condition string, args ...any) (findings []*result.Finding, err error) {
	picked, err := selectCases(ctx, v.tx, condition, args...)
	if err == nil {
		err = loadFindings(ctx, v.tx, picked)
	}
	if err != nil {
		return nil, err
	}
	for _, c := range picked {
		findings = append(findings, c.Current(asOf))
	}
	slices.SortFunc(findings, result.ByUrgency)
	return findings, nil
}
