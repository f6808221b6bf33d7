package ingest

import (
	"strings"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/settings"
)

// ReadText is Read without a file, so that fuzzing is fast.
func ReadText(account *settings.Account, content string) record.Reading {
	f := &file{delivery: &delivery{account: account}, name: "report.csv", isLast: true}
	if err := f.parse(strings.NewReader(content)); err != nil {
		f.discard(err)
	}
	numberOccurrences([]*file{f})
	f.source.Read = f.lines.Totals
	return record.Reading{Source: f.source, Blocks: f.lines.Blocks}
}
