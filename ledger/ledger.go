// Package ledger reads the merchant's books from files or from PostgreSQL.
package ledger

import (
	"context"
	"fmt"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/settings"
	"github.com/paidonce/paidonce/internal/storage"
)

// Read returns one reading per file or query, numbered from first in order of input and then name.
// Anything that cannot be read is an error, since part of the books would give wrong findings.
// It does not look for repeated ids.
func Read(ctx context.Context, books *settings.Books, files *storage.Client, first record.SourceID) (readings []record.Reading, err error) {
	if books.Postgres != "" {
		readings, err = readDatabase(ctx, books, first)
	} else {
		readings, err = readFiles(ctx, books, files, first)
	}
	switch {
	case err == nil:
		return readings, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	default:
		return nil, fmt.Errorf("the books cannot be read: %w", err)
	}
}
