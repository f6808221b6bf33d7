package ingest

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/storage"
	"github.com/paidonce/paidonce/internal/table"
)

// readMember reads one file of a zip archive, and names it in whatever is wrong.
func (f *file) readMember(member table.Member) error {
	f.name = path.Base(member.Name)
	t, err := member.Open()
	if err == nil {
		err = f.readTable(t)
	}
	within := "in " + table.Quote(member.Name) + ", "
	for i := range f.source.Problems {
		f.source.Problems[i].Text = within + f.source.Problems[i].Text
	}
	if fault, ok := errors.AsType[*table.Error](err); ok {
		fault.Text = within + fault.Text
	}
	return err
}

// readArchive reads several reports as if they lay in a folder. The archive stays one source, so
// its rows are numbered on from one member to the next, and its Format says where each starts.
func (f *file) readArchive(members []table.Member) error {
	names, waiting := make([]storage.File, len(members)), map[string][]table.Member{}
	for i, member := range members {
		names[i].Name = member.Name
		waiting[member.Name] = append(waiting[member.Name], member)
	}
	var contents []string
	for _, together := range groupPayPalParts(names) {
		d := &delivery{account: f.account, inspecting: f.inspecting}
		for i, named := range together {
			part := &file{delivery: d, isLast: i == len(together)-1, source: record.Source{ID: f.source.ID}, rowsBefore: f.lastRow, lastRow: f.lastRow}
			if err := part.readMember(waiting[named.Name][0]); err != nil {
				return err
			}
			if len(contents) > 0 && part.source.Snapshot != f.source.Snapshot {
				return table.FormatError(0, "Unpack the archive, and give its files one by one.",
					"the archive holds Stripe's Payments export beside reports of money that moved")
			}
			f.source.Snapshot = part.source.Snapshot
			contents = append(contents, fmt.Sprintf("%s (%s) from row %d", named.Name, part.source.Format, f.lastRow+1))
			waiting[named.Name] = waiting[named.Name][1:]
			d.files = append(d.files, part)
			f.lastRow = part.lastRow
		}
		numberOccurrences(d.files)
		for _, part := range d.files {
			f.absorb(part)
		}
	}
	f.source.Format = "Zip archive of " + strings.Join(contents, "; ")
	sortBatches(f.source.Batches)
	f.source.Batches = slices.Compact(f.source.Batches)
	return nil
}

func (f *file) absorb(part *file) {
	for _, block := range part.lines.Blocks {
		for packed, only := range block.Each {
			f.lines.AddPacked(packed, only)
		}
	}
	s, from := &f.source, &part.source
	s.Periods = append(s.Periods, from.Periods...)
	s.Batches = append(s.Batches, from.Batches...)
	s.Problems = append(s.Problems, from.Problems[:min(len(from.Problems), maxProblems-len(s.Problems))]...)
	f.provider = part.provider
	f.warnings = append(f.warnings, part.warnings...)
}
