package ledger

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/settings"
)

const (
	defaultStatementTimeout = 10 * time.Minute
	// networkAllowance is how long a server may take to accept a connection, or to report its own timeout.
	networkAllowance = 30 * time.Second
	snapshotTries    = 4
	firstPause       = 200 * time.Millisecond
	receiveBuffer    = 256 << 10
)

// begin keeps every setting local, and nothing is prepared by name, so a pooler may hand the connection
// on afterwards. Row security would hide rows in silence; off, it is an error. Synchronised scans would
// start in mid-table, which changes the rows' numbers from run to run.
const begin = `
	BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY;
	SET LOCAL statement_timeout = %d;
	SET LOCAL row_security = off;
	SET LOCAL synchronize_seqscans = off;
	SET LOCAL DateStyle = ISO`

// snapshot is one transaction in which all the inputs are read.
type snapshot struct {
	conn    *pgconn.PgConn
	books   *settings.Books
	timeout time.Duration
}

func readDatabase(ctx context.Context, books *settings.Books, first record.SourceID) ([]record.Reading, error) {
	for _, input := range record.BookInputs {
		if _, given := books.Queries[input]; !given && len(books.Queries) > 0 && isRequired(input) {
			return nil, fmt.Errorf("books.queries has no query for %s. Add one, such as SELECT * FROM %[1]s.", input)
		}
	}
	for try, pause := 1, firstPause; ; try, pause = try+1, 4*pause {
		readings, err := readSnapshot(ctx, books, first)
		if try == snapshotTries || !isPassing(err) {
			return readings, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
	}
}

func readSnapshot(ctx context.Context, books *settings.Books, first record.SourceID) ([]record.Reading, error) {
	conn, err := connect(ctx, books.Postgres)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close(ctx) }()
	s := &snapshot{conn: conn, books: books, timeout: books.StatementTimeout}
	if s.timeout <= 0 {
		s.timeout = defaultStatementTimeout
	}
	if err := s.exec(ctx, fmt.Sprintf(begin, max(s.timeout.Milliseconds(), 1))); err != nil {
		return nil, err
	}
	var readings []record.Reading
	for _, input := range record.BookInputs {
		reading, found, err := s.read(ctx, input, first+record.SourceID(len(readings)))
		switch {
		case err != nil && len(books.Queries) > 0:
			return nil, fmt.Errorf("the %s query: %w", input, err)
		case err != nil:
			return nil, fmt.Errorf("the table %s: %w", input, err)
		case found:
			readings = append(readings, reading)
		}
	}
	// A pooler drops its connection to the server if a client leaves in mid-transaction.
	return readings, s.exec(ctx, "ROLLBACK")
}

func connect(ctx context.Context, address settings.Secret) (*pgconn.PgConn, error) {
	// Unlike pgconn's parser, pgx's accepts its own options, such as default_query_exec_mode.
	config, err := pgx.ParseConfig(string(address))
	if err != nil {
		return nil, errAddress
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = networkAllowance
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "paidonce"
	}
	config.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		return pgproto3.NewFrontend(bufio.NewReaderSize(r, receiveBuffer), w)
	}
	conn, err := pgconn.ConnectConfig(ctx, &config.Config)
	if err != nil {
		return nil, connectError(err)
	}
	return conn, nil
}

func (s *snapshot) exec(ctx context.Context, sql string) error {
	ctx, cancel := context.WithTimeout(ctx, networkAllowance)
	defer cancel()
	return s.explain(s.conn.Exec(ctx, sql).Close())
}

// read finds nothing if the input is optional and the books do not have it.
func (s *snapshot) read(ctx context.Context, input record.Input, id record.SourceID) (reading record.Reading, found bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout+networkAllowance)
	defer cancel()
	source := record.Source{ID: id, Input: input, Name: input.String(), Format: "PostgreSQL query"}
	if len(s.books.Queries) > 0 {
		source.SQL, found = s.books.Queries[input]
	} else {
		source.SQL, found, err = s.tableQuery(ctx, input)
	}
	if !found || err != nil {
		return reading, false, err
	}
	fields, err := s.describe(ctx, source.SQL, input)
	if err != nil {
		return reading, false, err
	}
	from, formats, err := newQueryRows(s, input, fields)
	if err != nil {
		return reading, false, err
	}
	source.Columns = layouts[input].present(namesOf(fields))
	from.result = s.conn.ExecParams(ctx, source.SQL, nil, nil, nil, formats)
	reading, err = convert(from, s.books, source)
	return reading, true, err
}

// describe returns the columns of a query without running it, once it has all the required ones.
func (s *snapshot) describe(ctx context.Context, sql string, input record.Input) ([]pgconn.FieldDescription, error) {
	statement, err := s.conn.Prepare(ctx, "", sql, nil)
	if err != nil {
		return nil, s.explain(err)
	}
	if len(statement.ParamOIDs) > 0 {
		return nil, errParameters
	}
	if missing := layouts[input].missing(namesOf(statement.Fields)); len(missing) > 0 {
		return nil, missingColumns(missing, "Give your own columns these names with AS, in books.queries or in a view.")
	}
	return statement.Fields, nil
}

// tableQuery selects only the standard columns, so that the others need no grant and never leave the server.
func (s *snapshot) tableQuery(ctx context.Context, input record.Input) (sql string, found bool, err error) {
	lookUp := s.conn.ExecParams(ctx, "SELECT WHERE to_regclass($1) IS NOT NULL", [][]byte{[]byte(input.String())}, nil, nil, nil).Read()
	switch {
	case lookUp.Err != nil:
		return "", false, s.explain(lookUp.Err)
	case lookUp.CommandTag.RowsAffected() == 0 && isRequired(input):
		return "", false, errNoTable
	case lookUp.CommandTag.RowsAffected() == 0:
		return "", false, nil
	}
	fields, err := s.describe(ctx, "SELECT * FROM "+input.String(), input)
	if err != nil {
		return "", false, err
	}
	var selected []string
	names := namesOf(fields)
	for _, c := range layouts[input].all() {
		for _, place := range c.places(names) {
			name := names[place]
			if name != c.String() {
				name = pgx.Identifier{name}.Sanitize()
			}
			selected = append(selected, name)
		}
	}
	return "SELECT " + strings.Join(selected, ", ") + " FROM " + input.String(), true, nil
}

func namesOf(fields []pgconn.FieldDescription) []string {
	names := make([]string, len(fields))
	for i := range fields {
		names[i] = fields[i].Name
	}
	return names
}
