// Package migrations holds the SQL that builds the stored history. A released migration is never edited.
package migrations

import "embed"

// Files are the numbered migrations.
//
//go:embed *.sql
var Files embed.FS
