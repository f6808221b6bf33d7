package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/settings"
	"github.com/paidonce/paidonce/internal/storage"
	"github.com/paidonce/paidonce/internal/table"
	"golang.org/x/sync/errgroup"
)

// File is a file of the books, with the input that its name stands for.
type File struct {
	storage.File
	Input record.Input
}

// Files lists the files that Read would read, in its order. There are none if the books are in PostgreSQL.
func Files(ctx context.Context, books *settings.Books, client *storage.Client) ([]File, error) {
	if books.Postgres != "" {
		return nil, nil
	}
	listed, err := client.List(ctx, books.Files)
	if err != nil {
		return nil, unreadable(ctx, err)
	}
	var files []File
	for _, input := range record.BookInputs {
		before := len(files)
		for _, file := range listed {
			if strings.HasPrefix(table.Key(file.Base()), table.Key(input.String())) {
				files = append(files, File{file, input})
			}
		}
		if len(files) == before && isRequired(input) {
			return nil, unreadable(ctx, fmt.Errorf("%s: no file's name starts with %q. Add %[2]s.csv there, or correct books.files.", books.Files.Path, input))
		}
	}
	return files, nil
}

// ReadFiles returns one reading for each file, numbered from first.
func ReadFiles(ctx context.Context, books *settings.Books, files []File, first record.SourceID) ([]record.Reading, error) {
	// Starting with the largest keeps every core busy to the end.
	order := make([]int, len(files))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(files[b].Size, files[a].Size) })
	readings := make([]record.Reading, len(files))
	group, reading := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, i := range order {
		group.Go(func() (err error) {
			readings[i], err = readFile(reading, books, files[i], first+record.SourceID(i))
			return err
		})
	}
	return readings, unreadable(ctx, group.Wait())
}

func readFile(ctx context.Context, books *settings.Books, file File, id record.SourceID) (record.Reading, error) {
	content, err := file.Open(ctx)
	if err != nil {
		return record.Reading{}, err
	}
	defer func() { _ = content.Close() }()
	reading, err := readTable(content, books, record.Source{ID: id, Input: file.Input, Name: file.Name, Format: "Books file"})
	if err != nil {
		return record.Reading{}, fmt.Errorf("%s: %w", file.Name, err)
	}
	digest, err := content.Finish()
	reading.Source.SHA256, reading.Source.Size, reading.Source.Version = digest.SHA256, digest.Size, digest.Version
	return reading, err
}

func readTable(content *storage.Content, books *settings.Books, source record.Source) (record.Reading, error) {
	reader, err := table.Open(content, books.Spelling)
	if err != nil {
		return record.Reading{}, err
	}
	defer func() { _ = reader.Close() }()
	layout := layouts[source.Input]
	header, err := findHeader(reader, layout)
	if err != nil {
		return record.Reading{}, err
	}
	source.Columns = layout.present(header.Names)
	from := &fileRows{reader: reader}
	for _, c := range layout.all() {
		from.columns[c] = header.Column(c.String())
	}
	return convert(from, books, source, nil)
}

// findHeader explains a failure by the row that came nearest to being the header.
func findHeader(reader *table.Reader, layout layout) (table.Header, error) {
	fewest := layout.missing(nil)
	header, err := reader.FindHeader(func(h table.Header) bool {
		missing := layout.missing(h.Names)
		if len(missing) < len(fewest) {
			fewest = missing
		}
		return len(missing) == 0
	})
	if errors.Is(err, table.ErrNoHeader) {
		err = missingColumns(fewest, "Add or rename columns in the row of column names at the top.")
	}
	return header, err
}

// fileRows is the rows of a file.
type fileRows struct {
	reader  *table.Reader
	columns [columnCount]table.Column
}

func (f *fileRows) next() bool                        { return f.reader.Next() }
func (f *fileRows) number() uint32                    { return f.reader.Row() }
func (f *fileRows) text(c column) string              { return f.reader.Text(f.columns[c]) }
func (f *fileRows) id(c column) string                { return f.reader.ID(f.columns[c]) }
func (f *fileRows) time(c column) record.Time         { return f.reader.Time(f.columns[c]) }
func (f *fileRows) reject(c column, flaw *table.Flaw) { f.reader.Reject(f.columns[c], flaw) }
func (f *fileRows) err() error                        { return f.reader.Err() }

func (f *fileRows) money() money.Money {
	return f.reader.Money(f.columns[amount], f.columns[currency])
}
