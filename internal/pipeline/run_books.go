package pipeline

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/ledger"
	"github.com/zeebo/xxh3"
)

// booksState is what runs remember of reading the books.
type booksState struct {
	// Seen holds, for each file or query, a checksum of its rows in each hour as they were last read.
	// Rows of an hour whose checksum is unchanged are stored already, and need not wake their payments.
	Seen map[string]checksums `json:"seen,omitempty"`
	// From is the earliest time from which PostgreSQL has been read whole, and Through the latest up to which it has.
	From        record.Time `json:"from,omitzero"`
	Through     record.Time `json:"through,omitzero"`
	LastSweep   record.Time `json:"last_sweep,omitzero"`
	LastAttempt record.Time `json:"last_attempt,omitzero"`
}

// hour counts hours since 1970.
type hour int64

func hourOf(t record.Time) hour { return hour(int64(t) / time.Hour.Microseconds()) }

func (h hour) span() record.Span {
	from := record.Time(int64(h) * time.Hour.Microseconds())
	return record.Span{From: from, To: from.Add(time.Hour) - 1}
}

// checksums add up the hashes of rows, so that their order does not matter.
type checksums map[hour]uint64

func (c checksums) add(packed []byte) {
	c[hourOf(record.HeadOf(packed).At)] += xxh3.Hash(record.Content(packed))
}

// dropSeen removes the rows of the hours that are as they were.
func (in *intake) dropSeen(now, before checksums) {
	if len(before) > 0 {
		in.keep(func(packed []byte, _ *record.Rows) bool {
			h := hourOf(record.HeadOf(packed).At)
			return now[h] != before[h]
		})
	}
}

func (in *intake) keep(wanted func(packed []byte, only *record.Rows) bool) {
	for i := range in.Blocks {
		before := in.Blocks[i].Records
		in.Blocks[i].Keep(wanted)
		in.Source.Unchanged += before - in.Blocks[i].Records
	}
}

func (n *night) takeInBooks(ctx context.Context) error {
	if n.state.Books.Seen == nil {
		n.state.Books.Seen = map[string]checksums{}
	}
	if n.Settings.Books.Postgres != "" {
		return n.readDatabase(ctx)
	}
	n.state.Books = booksState{Seen: n.state.Books.Seen}
	for _, in := range n.intake {
		if in.Source.Input == record.Lines {
			continue
		}
		now := checksums{}
		for _, block := range in.Blocks {
			for packed := range block.Each {
				now.add(packed)
			}
		}
		before := n.state.Books.Seen[in.Source.Name]
		in.dropSeen(now, before)
		n.state.Books.Seen[in.Source.Name] = now
		for h, sum := range now {
			if was, known := before[h]; known && was != sum && in.Source.Input == record.Entries {
				n.changedHours = append(n.changedHours, h.span())
			}
		}
	}
	n.changedHours = record.MergeSpans(n.changedHours, time.Second)
	return nil
}

// goLiveMargin is how much is read from before go-live. Anything older is fetched only if something refers to it.
const goLiveMargin = 7 * 24 * time.Hour

// floor is the earliest time of which the books are wanted whole.
func (n *night) floor() record.Time {
	start := n.Settings.Since
	if start == 0 {
		start = n.AsOf
		for _, account := range n.state.Memory.Coverage.Accounts {
			if !account.Lines.IsZero() {
				start = min(start, account.Lines.From)
			}
		}
		for _, in := range n.intake {
			for _, block := range in.Blocks {
				for packed := range block.Each {
					start = min(start, record.HeadOf(packed).At)
				}
			}
		}
	}
	return hourOf(start.Add(-goLiveMargin)).span().From
}

// readDatabase reads the trailing window or, in a sweep, everything since go-live.
func (n *night) readDatabase(ctx context.Context) (err error) {
	if n.snapshot, err = ledger.Open(ctx, &n.Settings.Books, n.nextSource); err != nil {
		return err
	}
	books, sources := &n.state.Books, n.snapshot.Sources()
	n.nextSource += record.SourceID(len(sources))
	floor := n.floor()
	sweep := n.options.Full || books.From == 0 || floor < books.From ||
		n.options.SweepAfter > 0 && n.AsOf.Sub(books.LastSweep) > n.options.SweepAfter-time.Hour ||
		slices.ContainsFunc(sources, func(s record.Source) bool { return books.Seen[s.Name] == nil })
	if books.From != 0 {
		floor = min(floor, books.From)
	}
	window := max(hourOf(books.Through.Add(-n.Settings.Books.Window)).span().From, floor)
	n.readFrom = window
	if sweep {
		n.readFrom = floor
	}
	var scans []*scan
	for _, source := range sources {
		source.Reading = n.Settings.Books.Reading(source.Input)
		s := &scan{intake: &intake{Reading: record.Reading{Source: source}}, before: books.Seen[source.Name], now: checksums{}}
		if err := s.read(ctx, n, window); err != nil {
			return err
		}
		n.booksThrough, scans = source.Through, append(scans, s)
	}
	attempts := scans[slices.IndexFunc(scans, func(s *scan) bool { return s.Source.Input == record.Attempts })]
	lastAttempt := attempts.latest
	lostAttempts := lastAttempt < books.LastAttempt && books.LastAttempt >= n.readFrom
	olderReplica := n.booksThrough != 0 && n.booksThrough < books.Through
	if (lostAttempts || olderReplica) && !n.options.Full && attempts.before != nil {
		// The books have gone back in time, as a lagging replica's do. What is stored is better than they are.
		n.snapshot.Close(ctx)
		n.snapshot, n.booksThrough = nil, books.Through
		return nil
	}
	for _, s := range scans {
		if s.Source.Input == record.Entries {
			n.changedHours = s.changed
		}
		n.intake, books.Seen[s.Source.Name] = append(n.intake, s.intake), s.now
	}
	books.From, books.Through, books.LastAttempt = floor, n.AsOf, lastAttempt
	if n.booksThrough != 0 {
		books.Through = min(n.AsOf, n.booksThrough)
	}
	if sweep {
		books.LastSweep = n.AsOf
	}
	return nil
}

// scan is one input's rows from PostgreSQL.
type scan struct {
	*intake
	before, now checksums
	// changed is the hours that had rows and now have others.
	changed []record.Span
	// latest is the time of the newest row up to the as-of time.
	latest record.Time
}

// read keeps the rows of the window as they come. Of older ones it keeps only checksums, and then
// fetches the hours that differ, so that a sweep of years needs little memory.
func (s *scan) read(ctx context.Context, n *night, window record.Time) (err error) {
	s.Blocks, err = n.snapshot.Within(ctx, s.Source.Input, []record.Span{{From: n.readFrom, To: record.Never}}, func(packed []byte) bool {
		at := record.HeadOf(packed).At
		if s.now.add(packed); at <= n.AsOf {
			s.latest = max(s.latest, at)
		}
		return at >= window || s.before[hourOf(at)] == 0
	})
	if err != nil {
		return err
	}
	s.dropSeen(s.now, s.before)
	var older []record.Span
	for _, h := range slices.Sorted(maps.Keys(s.before)) {
		switch span := h.span(); {
		case span.From < n.readFrom:
			s.now[h] = s.before[h]
		case s.now[h] != s.before[h]:
			if s.changed = append(s.changed, span); span.From < window {
				older = append(older, span)
			}
		}
	}
	s.changed = record.MergeSpans(s.changed, time.Second)
	blocks, err := n.snapshot.Within(ctx, s.Source.Input, record.MergeSpans(older, time.Second), nil)
	s.Blocks = append(s.Blocks, blocks...)
	return err
}

// findAltered fetches the stored entries of the hours that changed, since no clue leads to one that
// was given another journal and reference. One that PostgreSQL no longer has, under any date, gets
// a version that says it is gone.
func (n *night) findAltered(ctx context.Context) error {
	for _, span := range n.changedHours {
		if err := n.fetch(n.Between(ctx, span)); err != nil {
			return err
		}
	}
	in := n.queried(record.Entries)
	if in == nil || len(n.changedHours) == 0 {
		return nil
	}
	unseen := n.versions.unseenEntries(in.Source.Name, n.changedHours)
	moved, err := n.snapshot.EntriesByID(ctx, slices.Sorted(maps.Keys(unseen)))
	if err != nil {
		return err
	}
	for _, entry := range record.Unpack(moved...).Entries {
		delete(unseen, entry.ID)
	}
	var gone record.Set
	for _, id := range slices.Sorted(maps.Keys(unseen)) {
		entry := unseen[id]
		entry.Origin, entry.Vanished = record.Origin{Source: in.Source.ID}, true
		gone.AddEntry(&entry)
	}
	in.Blocks = append(in.Blocks, gone.Blocks...)
	_, err = n.addLookedUp(ctx, moved)
	return err
}

// queried returns tonight's intake of one input from PostgreSQL, or nil.
func (n *night) queried(input record.Input) *intake {
	for _, in := range n.intake {
		if in.Source.Input == input && in.Source.SQL != "" {
			return in
		}
	}
	return nil
}

// addLookedUp takes in the rows that a look-up by id found outside what was read whole, and
// reports whether any of them is new.
func (n *night) addLookedUp(ctx context.Context, blocks []record.Block) (added bool, err error) {
	var sets [record.Lines]record.Set
	for _, block := range blocks {
		for packed, only := range block.Each {
			if head := record.HeadOf(packed); head.At < n.readFrom {
				sets[head.Input].AddPacked(packed, only)
			}
		}
	}
	var found []*intake
	for input := range sets {
		if in := n.queried(record.Input(input)); in != nil {
			found = append(found, &intake{Reading: record.Reading{Source: in.Source, Blocks: sets[input].Blocks}})
		}
	}
	if err := n.compare(ctx, found); err != nil {
		return false, err
	}
	for _, part := range found {
		in := n.queried(part.Source.Input)
		in.Blocks, in.Source.Unchanged = append(in.Blocks, part.Blocks...), part.Source.Unchanged
		for _, block := range part.Blocks {
			for packed := range block.Each {
				// The hour's checksum no longer says what is stored, should the row change back.
				n.state.Books.Seen[in.Source.Name].add(packed)
				added = true
			}
		}
	}
	return added, nil
}
