package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/paidonce/paidonce/ingest"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/storage"
	"github.com/paidonce/paidonce/internal/store"
	"github.com/paidonce/paidonce/ledger"
	"golang.org/x/sync/errgroup"
)

// intake is one source that was read tonight.
type intake struct {
	record.Reading
	stamp string
}

// fileKey is a file within one account, or within the books.
type fileKey struct{ account, name string }

func keyOf(s *record.Source) fileKey { return fileKey{s.Account, s.Name} }

// shelf decides which files to read, and archives those that are.
type shelf struct {
	*night
	// latest is the last version of each file that counts, or that was withdrawn as a mistake.
	latest map[fileKey]*store.Source
	// reread holds the archived files to read again under new settings, in their order of arrival.
	reread []store.Source
	listed map[fileKey]bool

	mutex  sync.Mutex
	failed error
}

// takeIn reads the providers' files first, so that the books are never older than they are.
func (n *night) takeIn(ctx context.Context) error {
	s := &shelf{night: n, latest: map[fileKey]*store.Source{}, listed: map[fileKey]bool{}}
	if err := cmp.Or(s.withdrawMistakes(ctx), s.withdrawOutdated(ctx)); err != nil {
		return err
	}
	storage.RemoveDrafts(n.Settings.Archive, "??", "[0-9a-f]{64}")
	deliveries, err := s.newDeliveries(ctx)
	if err != nil {
		return err
	}
	books, err := s.newBooks(ctx)
	if err != nil {
		return err
	}
	var lines, records []record.Reading
	group, reading := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		records, err = ledger.ReadFiles(reading, &n.Settings.Books, books, n.nextSource)
		return err
	})
	group.Go(func() (err error) {
		lines, err = readDeliveries(reading, deliveries)
		return err
	})
	if err := group.Wait(); err != nil || s.failed != nil {
		return cmp.Or(s.failed, err)
	}
	n.nextSource += record.SourceID(len(books))
	for _, d := range deliveries {
		count := max(len(d.files), 1)
		if err := s.accept(ctx, lines[:count], d.files, d.account.Reading()); err != nil {
			return err
		}
		lines = lines[count:]
	}
	for i, file := range books {
		if err := s.accept(ctx, records[i:i+1], []storage.File{file.File}, n.Settings.Books.Reading(file.Input)); err != nil {
			return err
		}
	}
	s.forgetUnlisted()
	return n.takeInBooks(ctx)
}

func (s *shelf) withdrawMistakes(ctx context.Context) error {
	for _, name := range s.options.Without {
		found := false
		for i := range s.Sources {
			source := &s.Sources[i]
			if source.SHA256 == "" || source.Name != name && !(len(name) >= 12 && strings.HasPrefix(source.SHA256, strings.ToLower(name))) {
				continue
			}
			if found = true; source.Withdrawal != "" {
				continue
			}
			if err := s.Withdraw(ctx, source.ID, store.Mistake); err != nil {
				return err
			}
		}
		if !found {
			return Refusal{fmt.Errorf("no file with the name or SHA-256 %q was taken in. The workbook's Sources sheet lists them.", name)}
		}
	}
	return nil
}

// withdrawOutdated sets aside what was read under other settings, and what belongs to no account any more.
func (s *shelf) withdrawOutdated(ctx context.Context) error {
	readings := map[string]string{}
	for _, account := range s.Settings.Senders() {
		readings[account.Name] = account.Reading()
	}
	for _, input := range record.BookInputs {
		readings["\x00"+input.String()] = s.Settings.Books.Reading(input)
	}
	for i := range s.Sources {
		source := &s.Sources[i]
		reading, configured := readings[cmp.Or(source.Account, "\x00"+source.Input.String())]
		switch {
		case source.Withdrawal == store.ReadAgain:
			continue
		case source.Withdrawal == store.Mistake:
			// Later versions left out the rows that they shared with it.
			if source.Input != record.Lines && len(s.options.Without) > 0 {
				delete(s.state.Books.Seen, source.Name)
			}
		case !configured:
			s.Ignore(source.ID)
		case source.Reading != reading:
			if err := s.Withdraw(ctx, source.ID, store.ReadAgain); err != nil {
				return err
			}
			s.about.Rebuilt = cmp.Or(s.about.Rebuilt, "the settings changed")
			if source.Input != record.Lines {
				delete(s.state.Books.Seen, source.Name)
			}
			if source.SHA256 != "" && (source.Input == record.Lines || s.Settings.Books.Postgres == "") {
				s.reread = append(s.reread, *source)
			}
		}
		s.latest[keyOf(&source.Source)] = source
	}
	return nil
}

// stampOf adds the program's version to the stamp of an unusable file, since a later one may read it.
func (s *shelf) stampOf(file storage.File, usable bool) string {
	if usable {
		return file.Stamp
	}
	return file.Stamp + " " + s.Version
}

func (s *shelf) isNew(account string, file storage.File) bool {
	key := fileKey{account, file.Name}
	s.listed[key] = true
	known := s.latest[key]
	if known == nil || known.Stamp != s.stampOf(file, known.Usable()) {
		return true
	}
	return s.mustReadAgain(known)
}

// mustReadAgain reports whether a file of the books has rows that only a withdrawn version held.
func (s *shelf) mustReadAgain(known *store.Source) bool {
	return known.Input != record.Lines && known.Withdrawal == "" && s.state.Books.Seen[known.Name] == nil
}

// archived returns the copies of an account's files that are to be read again.
func (s *shelf) archived(ctx context.Context, account string) (files []ledger.File, err error) {
	for _, source := range s.reread {
		if source.Account != account {
			continue
		}
		file, err := s.files.Find(ctx, s.Settings.Archive, archiveName(source.SHA256))
		if err != nil {
			return nil, fmt.Errorf("%s must be read again under the new settings, from the archive: %w", source.Name, err)
		}
		file.Name, file.Stamp = source.Name, strings.TrimSuffix(source.Stamp, " "+s.Version)
		files = append(files, ledger.File{File: file, Input: source.Input})
	}
	return files, nil
}

func (s *shelf) newDeliveries(ctx context.Context) (deliveries []delivery, err error) {
	for _, account := range s.Settings.Senders() {
		copies, err := s.archived(ctx, account.Name)
		if err != nil {
			return nil, err
		}
		// The parts of a report belong together, but two versions of one file do not.
		var rounds [][]storage.File
		version := map[string]int{}
		for _, file := range copies {
			if version[file.Name]++; version[file.Name] > len(rounds) {
				rounds = append(rounds, nil)
			}
			rounds[version[file.Name]-1] = append(rounds[version[file.Name]-1], file.File)
		}
		for _, files := range rounds {
			slices.SortFunc(files, func(a, b storage.File) int { return cmp.Compare(a.Name, b.Name) })
			for _, together := range ingest.Deliveries(account.Format, files) {
				deliveries = append(deliveries, delivery{account: account, files: together})
			}
		}
	}
	for _, d := range s.listDeliveries(ctx) {
		isNew := d.refused != nil
		for i, file := range d.files {
			isNew = s.isNew(d.account.Name, file) || isNew
			d.files[i].Keep = s.archive(ctx)
		}
		if isNew {
			deliveries = append(deliveries, d)
		}
	}
	s.nextSource = numberDeliveries(deliveries, s.nextSource)
	return deliveries, nil
}

func (s *shelf) newBooks(ctx context.Context) ([]ledger.File, error) {
	files, err := s.archived(ctx, "")
	if err != nil {
		return nil, err
	}
	listed, err := ledger.Files(ctx, &s.Settings.Books, s.files)
	for i := range files {
		files[i].Alone = len(listed) > 0 && listed[0].Alone
	}
	for _, file := range listed {
		if s.isNew("", file.File) {
			file.Keep = s.archive(ctx)
			files = append(files, file)
		}
	}
	return files, err
}

func archiveName(sha256 string) string { return sha256[:2] + "/" + sha256 }

// archive returns what keeps a file by its hash. A failure fails the run: it is not the file's fault.
func (s *shelf) archive(ctx context.Context) func(storage.Digest, io.Reader) error {
	return func(digest storage.Digest, content io.Reader) error {
		_, err := s.files.Find(ctx, s.Settings.Archive, archiveName(digest.SHA256))
		if errors.Is(err, fs.ErrNotExist) {
			_, err = s.files.Create(ctx, s.Settings.Archive, archiveName(digest.SHA256), func(w io.Writer) error {
				_, err := io.Copy(w, content)
				return err
			})
		}
		if err != nil {
			s.mutex.Lock()
			defer s.mutex.Unlock()
			s.failed = cmp.Or(s.failed, fmt.Errorf("the archive: %w", err))
		}
		return err
	}
}

// accept takes in the readings of one delivery, unless its files were only touched.
func (s *shelf) accept(ctx context.Context, readings []record.Reading, files []storage.File, digest string) error {
	unchanged := func(r record.Reading) bool {
		known := s.latest[keyOf(&r.Source)]
		return known != nil && known.SHA256 == r.Source.SHA256 && known.Withdrawal != store.ReadAgain && !s.mustReadAgain(known) &&
			(known.Withdrawal == store.Mistake || known.Usable() == r.Source.Usable() && len(known.Problems) == len(r.Source.Problems))
	}
	touched := !slices.ContainsFunc(readings, func(r record.Reading) bool { return !unchanged(r) })
	for i, r := range readings {
		in := &intake{Reading: r}
		if in.Source.Reading = digest; i < len(files) {
			in.stamp = s.stampOf(files[i], r.Source.Usable())
		}
		known := s.latest[keyOf(&r.Source)]
		if !touched && !(unchanged(r) && known.Withdrawal == store.Mistake) {
			s.intake = append(s.intake, in)
		} else if err := s.Restamp(ctx, known.ID, in.stamp); err != nil {
			return err
		}
	}
	return nil
}

// forgetUnlisted lets go of unusable files that have been removed, and of what was seen in files of the books that have.
func (s *shelf) forgetUnlisted() {
	for _, source := range s.Sources {
		if !source.Usable() && !s.listed[keyOf(&source.Source)] {
			s.absent[source.ID] = true
		}
	}
	s.intake = slices.DeleteFunc(s.intake, func(in *intake) bool {
		return !in.Source.Usable() && in.Source.SHA256 != "" && !s.listed[keyOf(&in.Source)]
	})
	for name := range s.state.Books.Seen {
		if s.Settings.Books.Postgres == "" && !s.listed[fileKey{"", name}] {
			delete(s.state.Books.Seen, name)
		}
	}
}

// worthKeeping is false for a file that could not be fetched, which the next run tries again, and
// for a query that is on record and brought nothing.
func (n *night) worthKeeping(in *intake) bool {
	if in.Source.SQL == "" {
		return in.Source.SHA256 != "" && !slices.ContainsFunc(in.Source.Problems, func(p record.Problem) bool { return p.Fault == record.FaultAccess })
	}
	return in.Source.Read.Rows() > 0 || !slices.ContainsFunc(n.Sources, func(s store.Source) bool { return s.Name == in.Source.Name && n.Counts(s.ID) })
}
