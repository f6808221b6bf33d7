package store

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/paidonce/paidonce/internal/record"
)

// View reads the history within one transaction. It hands out each payment's records only once.
type View struct {
	tx pgx.Tx
	// State is what the last run left for the next, or nil.
	State []byte
	// Sources are all that were ever taken in, in order of id.
	Sources []Source

	lastPayment int64
	segments    int64
	pages       int64
	merged      map[int64]int64
	restless    []int64
	handedOut   map[int64]uint64 // a sparse set of bits
	ignored     map[record.SourceID]bool
}

// Source is a source with what the store knows about it.
type Source struct {
	record.Source
	RunID      int64
	Stamp      string
	Withdrawal Withdrawal
}

// Withdrawal is why a source no longer counts. It is empty if it does.
type Withdrawal string

// The reasons.
const (
	Mistake   Withdrawal = "mistake"
	ReadAgain Withdrawal = "read again"
)

// Fragment is the records that one run brought for one payment.
type Fragment struct {
	Payment int64
	// Restless says that the payment waited or had a finding when it was last examined.
	Restless bool
	record.Block
}

// Look calls read with a view of the history as the last finished run left it.
func (s *Store) Look(ctx context.Context, read func(*View) error) error {
	return pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		v := &View{tx: tx}
		if err := v.open(ctx); err != nil {
			return err
		}
		return read(v)
	})
}

func (v *View) open(ctx context.Context) error {
	// Compiling these simple statements would take longer than running them.
	if _, err := v.tx.Exec(ctx, `SET LOCAL jit = off`); err != nil {
		return err
	}
	err := v.tx.QueryRow(ctx, `SELECT last_payment, segments, pages, merged, restless, state FROM paidonce.memory`).
		Scan(&v.lastPayment, &v.segments, &v.pages, &v.merged, &v.restless, &v.State)
	if err != nil {
		return err
	}
	rows, _ := v.tx.Query(ctx, `SELECT detail, run_id, stamp, coalesce(withdrawal, '') FROM paidonce.source ORDER BY id`)
	v.handedOut, v.ignored = map[int64]uint64{}, map[record.SourceID]bool{}
	v.Sources, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (s Source, err error) {
		if err = row.Scan(&s.Source, &s.RunID, &s.Stamp, &s.Withdrawal); s.Withdrawal != "" {
			v.Ignore(s.ID)
		}
		return s, err
	})
	return err
}

// Ignore leaves a source's records out of what is handed out. Withdrawn sources are ignored from the start.
func (v *View) Ignore(id record.SourceID) { v.ignored[id] = true }

// Counts reports whether a source's records are handed out.
func (v *View) Counts(id record.SourceID) bool { return !v.ignored[id] }

// Rewind lets every payment be handed out again.
func (v *View) Rewind() { clear(v.handedOut) }

// Empty reports whether no clue can lead anywhere.
func (v *View) Empty() bool { return v.pages == 0 }

// Find returns the records of the payments that the clues lead to.
func (v *View) Find(ctx context.Context, clues []record.Clue) ([]Fragment, error) {
	payments, err := v.leads(ctx, clues)
	if err != nil {
		return nil, err
	}
	return v.load(ctx, payments)
}

// Restless returns the records of the payments that wait or have a finding.
func (v *View) Restless(ctx context.Context) ([]Fragment, error) {
	return v.load(ctx, slices.Clone(v.restless))
}

// Between returns the records of the payments that may have any record within a span.
func (v *View) Between(ctx context.Context, span record.Span) ([]Fragment, error) {
	rows, _ := v.tx.Query(ctx, `SELECT payment FROM paidonce.record WHERE first_at <= $2 AND last_at >= $1`, span.From.In(time.UTC), span.To.In(time.UTC))
	payments, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	if err != nil {
		return nil, err
	}
	return v.load(ctx, payments)
}

// Parts yields all the stored payments, so many at a time.
func (v *View) Parts(ctx context.Context, size int64) func(func([]Fragment, error) bool) {
	return func(yield func([]Fragment, error) bool) {
		for first, last := int64(1), v.lastPayment; first <= last; first += size {
			var payments []int64
			for number := first; number <= min(first+size-1, last); number++ {
				if v.resolve(number) == number {
					payments = append(payments, number)
				}
			}
			if !yield(v.load(ctx, payments)) {
				return
			}
		}
	}
}

// resolve follows a payment's number through its merges.
func (v *View) resolve(payment int64) int64 {
	for into, found := v.merged[payment]; found; into, found = v.merged[payment] {
		payment = into
	}
	return payment
}

// OFFSET 0 keeps this a look-up by index, whatever the statistics of a table that has just grown.
const loadPayments = `
	SELECT number, stored.packed
	FROM unnest($1::bigint[]) AS number, LATERAL (SELECT packed FROM paidonce.record WHERE payment = number OFFSET 0) AS stored`

func (v *View) load(ctx context.Context, payments []int64) (fragments []Fragment, err error) {
	due := payments[:0]
	for _, payment := range payments {
		if payment = v.resolve(payment); v.handedOut[payment/64]&(1<<(payment%64)) == 0 {
			v.handedOut[payment/64] |= 1 << (payment % 64)
			due = append(due, payment)
		}
	}
	if len(due) == 0 {
		return nil, nil
	}
	slices.Sort(due)
	rows, _ := v.tx.Query(ctx, loadPayments, due)
	defer rows.Close()
	var memory arena
	for rows.Next() {
		f := Fragment{Payment: rawNumber(rows, 0)}
		if f.Block, err = memory.expand(rows.RawValues()[1]); err != nil {
			return nil, fmt.Errorf("stored payment %d: %w", f.Payment, err)
		}
		_, f.Restless = slices.BinarySearch(v.restless, f.Payment)
		if len(v.ignored) > 0 {
			f.Keep(func(packed []byte, _ *record.Rows) bool { return !v.ignored[record.HeadOf(packed).Source] })
		}
		fragments = append(fragments, f)
	}
	return fragments, rows.Err()
}

// rawNumber reads a bigint of the current row, where Scan would take too long.
func rawNumber(rows pgx.Rows, column int) int64 {
	return int64(binary.BigEndian.Uint64(rows.RawValues()[column]))
}

// Blocks returns the fragments' records.
func Blocks(fragments []Fragment) []record.Block {
	blocks := make([]record.Block, len(fragments))
	for i := range fragments {
		blocks[i] = fragments[i].Block
	}
	return blocks
}
