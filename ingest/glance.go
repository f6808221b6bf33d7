package ingest

import (
	"context"
	"strings"

	"github.com/paidonce/paidonce/internal/settings"
	"github.com/paidonce/paidonce/internal/storage"
	"github.com/paidonce/paidonce/internal/table"
)

// Glance is what the top of a provider's file shows.
type Glance struct {
	// Format is empty if the file is no known report.
	Format settings.Format
	// Metadata holds the values in each column that the merchant has added.
	Metadata map[string][]string
	// DefaultRefs are those of these columns that are read if merchant_ref is not set.
	DefaultRefs []string
}

// glanceRows is how far a glance reads.
const glanceRows = 2000

// GlanceAt detects a file's format without reading it all. It fails only if the file cannot be fetched.
func GlanceAt(ctx context.Context, file storage.File, spelling settings.Spelling) (Glance, error) {
	content, err := file.Open(ctx)
	if err != nil {
		return Glance{}, err
	}
	defer func() { _ = content.Close() }()
	if g, known := glance(content, spelling); known {
		return g, nil
	}
	// Some files have no row of column names.
	inspection, err := Inspect(ctx, file, spelling)
	return Glance{Format: inspection.Format}, err
}

func glance(content *storage.Content, spelling settings.Spelling) (g Glance, known bool) {
	t, err := table.Open(content, spelling)
	if err != nil {
		return g, false
	}
	defer func() { _ = t.Close() }()
	header, err := t.FindHeader(isProviders)
	if err != nil {
		return g, false
	}
	p, _ := recognise(header)
	g = Glance{Format: p.format, Metadata: map[string][]string{}, DefaultRefs: stripeDefaultRefs(header)}
	var columns []table.Column
	for i, name := range header.Names {
		if stripeMetadataKey(name) != "" {
			columns = append(columns, table.At(i, name))
			g.Metadata[name] = nil
		}
	}
	for row := 0; len(columns) > 0 && row < glanceRows && t.Next(); row++ {
		for _, column := range columns {
			if value := t.Text(column); value != "" {
				g.Metadata[column.Name] = append(g.Metadata[column.Name], strings.Clone(value))
			}
		}
	}
	return g, true
}
