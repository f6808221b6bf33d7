package ledger_test

import (
	"flag"
	"fmt"
	"io"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/paidonce/paidonce/internal/postgres/postgrestest"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/settings"
)

var benchmarkPayments = flag.Int("payments", 100_000, "payments in the benchmarks' books, each of six rows")

const paymentTables = `
	CREATE TEMP VIEW p AS SELECT lpad(n::text, 12, '0') AS n, ((500 + n %% 40000) / 100.0)::numeric(12, 2) AS amount,
		'USD' AS currency, timestamptz '2026-09-01Z' + n * interval '1 second' AS at FROM generate_series(1, %d) AS n;
	CREATE TABLE intents AS SELECT 'in_' || n AS intent_id, amount, currency, at AS created_at,
		'ord_' || n AS order_ref, 'cus_' || n AS customer_ref, 'paid' AS state FROM p;
	CREATE TABLE attempts AS SELECT 'at_' || n AS attempt_id, 'in_' || n AS intent_id, 'stripe' AS account, 'sale' AS operation,
		'succeeded' AS status, amount, currency, at AS created_at, 'key_' || n AS idempotency_key, 'ch_' || n AS psp_ref FROM p;
	CREATE TABLE idempotency_keys AS SELECT 'key_' || n AS idempotency_key, 'at_' || n AS attempt_id, at AS sent_at,
		left(md5(n), 16) AS request_hash, 'succeeded' AS result FROM p;
	CREATE TABLE ledger_entries AS SELECT 'jr_' || n || leg AS entry_id, 'jr_' || n AS journal_id, ledger_account,
		amount * times - fee AS amount, currency, at AS posted_at, 'at_' || n AS source_ref, 'evt_' || n AS event_id
		FROM p, (VALUES ('.1', 'psp:stripe', 1, 0.3), ('.2', 'expense:psp-fees', 0, -0.3), ('.3', 'income:sales', -1, 0))
			AS legs (leg, ledger_account, times, fee)`

func manyPayments(t testing.TB, payments int) *settings.Books {
	return newDatabase(t, fmt.Sprintf(paymentTables, payments))
}

func copyOut(t testing.TB, books *settings.Books, input record.Input, to io.Writer) {
	conn := postgrestest.Connect(t, string(books.Postgres)).PgConn()
	_, err := conn.CopyTo(t.Context(), to, "COPY "+input.String()+" TO STDOUT (FORMAT csv, HEADER)")
	must(t, err)
	must(t, conn.Close(t.Context()))
}

func exported(t testing.TB, books *settings.Books) *settings.Books {
	content := tables{}
	for _, input := range record.BookInputs {
		var text strings.Builder
		copyOut(t, books, input, &text)
		content[input.String()] = text.String()
	}
	return inFiles(t, content)
}

func TestTablesAndTheirExportAgreeWithoutAllocatingPerCell(t *testing.T) {
	const payments, rows = 5000, 6 * 5000
	database := manyPayments(t, payments)
	files := exported(t, database)
	fromDatabase, _ := mustRead(t, database)
	fromFiles, _ := mustRead(t, files)
	for i := range fromDatabase {
		wantEqual(t, fromDatabase[i].Source.Read, fromFiles[i].Source.Read)
	}
	wantEqual(t, fromDatabase[3].Source.Read.Rows(), 3*payments)
	// The CSV library makes one string of each row.
	for books, most := range map[*settings.Books]float64{database: 0.2, files: 1.2} {
		if perRow := testing.AllocsPerRun(1, func() { _, _ = read(t, books) }) / rows; perRow > most {
			t.Errorf("%.2f allocations a row, want at most %v", perRow, most)
		}
	}
}

// BenchmarkRead reports this process's CPU time too, which leaves out the server's.
func BenchmarkRead(b *testing.B) {
	database := manyPayments(b, *benchmarkPayments)
	postgrestest.Exec(b, string(database.Postgres), "VACUUM")
	files := exported(b, database)
	measure := func(name string, work func() error) {
		b.Run(name, func(b *testing.B) {
			before := cpuTime(b)
			for b.Loop() {
				must(b, work())
			}
			b.ReportMetric((cpuTime(b)-before).Seconds()/float64(b.N), "cpu-s/op")
		})
	}
	measure("files", func() error { _, err := read(b, files); return err })
	measure("postgres", func() error { _, err := read(b, database); return err })
	measure("baseline-copy-to", func() error {
		for _, input := range record.BookInputs {
			copyOut(b, database, input, io.Discard)
		}
		return nil
	})
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
