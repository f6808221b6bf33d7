package store

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/paidonce/paidonce/internal/result"
)

// CaseWatch is what the matcher needs to know of the cases.
type CaseWatch struct {
	// Accepted maps a finding's id to the facts under which it was accepted.
	Accepted map[string]string
	// Records holds the records at fault in every case that has not cleared.
	Records map[string]bool
}

func watchCases(context.Context, pgx.Tx) (CaseWatch, error) { return CaseWatch{}, nil }

func updateCases(context.Context, pgx.Tx, *result.Result, map[string]result.News) error { return nil }

func countOpenCases(context.Context, pgx.Tx) (map[result.Severity]int, error) { return nil, nil }
