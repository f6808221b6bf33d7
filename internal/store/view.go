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
	payments, err := v.Leads(ctx, clues)
	if err != nil {
		return nil, err
	}
	return v.Load(ctx, payments)
}

// Restless returns the records of the payments that wait or have a finding.
func (v *View) Restless(ctx context.Context) ([]Fragment, error) {
	return v.Load(ctx, v.restless)
}

// Between returns the records of the payments that may have any record within a span.
func (v *View) Between(ctx context.Context, span record.Span) ([]Fragment, error) {
	payments, err := v.PaymentsWithin(ctx, []record.Span{span})
	if err != nil {
		return nil, err
	}
	return v.Load(ctx, payments)
}

// PaymentsWithin lists the payments that may have any record within some sorted, separate spans, some of them more than once.
func (v *View) PaymentsWithin(ctx context.Context, spans []record.Span) (payments []int64, err error) {
	var payment int64
	var first, last time.Time
	rows, _ := v.tx.Query(ctx, `SELECT payment, first_at, last_at FROM paidonce.record WHERE first_at <= $2 AND last_at >= $1`,
		spans[0].From.In(time.UTC), spans[len(spans)-1].To.In(time.UTC))
	_, err = pgx.ForEachRow(rows, []any{&payment, &first, &last}, func() error {
		if record.Touches(spans, record.Span{From: record.TimeOf(first), To: record.TimeOf(last)}) {
			payments = append(payments, payment)
		}
		return nil
	})
	return payments, err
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
			if !yield(v.Load(ctx, payments)) {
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

// Load returns the records of some payments.
func (v *View) Load(ctx context.Context, payments []int64) (fragments []Fragment, err error) {
	var due []int64
	for _, payment := range payments {
		payment = v.resolve(payment)
		if bit := uint64(1) << (payment % 64); v.handedOut[payment/64]&bit == 0 {
			v.handedOut[payment/64] |= bit
			due = append(due, payment)
		}
	}
	err = v.Peek(ctx, due, func(f Fragment) { fragments = append(fragments, f) })
	return fragments, err
}

// Peek shows the records of some payments, without counting them as handed out.
func (v *View) Peek(ctx context.Context, payments []int64, visit func(Fragment)) error {
	payments = slices.Clone(payments)
	for i := range payments {
		payments[i] = v.resolve(payments[i])
	}
	slices.Sort(payments)
	var memory arena
	// The server holds a list's every element in memory.
	for some := range slices.Chunk(slices.Compact(payments), 1<<18) {
		rows, _ := v.tx.Query(ctx, loadPayments, some)
		err := eachRow(rows, func() (err error) {
			f := Fragment{Payment: rawNumber(rows, 0)}
			if f.Block, err = memory.expand(rows.RawValues()[1]); err != nil {
				return fmt.Errorf("stored payment %d: %w", f.Payment, err)
			}
			_, f.Restless = slices.BinarySearch(v.restless, f.Payment)
			if len(v.ignored) > 0 {
				f.Keep(func(packed []byte, _ *record.Rows) bool { return v.Counts(record.HeadOf(packed).Source) })
			}
			visit(f)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// eachRow is pgx.ForEachRow for a caller that reads the raw values.
func eachRow(rows pgx.Rows, read func() error) error {
	defer rows.Close()
	for rows.Next() {
		if err := read(); err != nil {
			return err
		}
	}
	return rows.Err()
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
