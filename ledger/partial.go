package ledger

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/paidonce/paidonce/internal/record"
)

// condition narrows a query from outside, so that the merchant's SELECT stays as it is.
// The zero value keeps every row.
type condition struct {
	// Any one of the terms must hold.
	terms  []string
	values [][]byte
}

var closingSemicolon = regexp.MustCompile(`(?s);(\s|;|--[^\n]*|/\*.*?\*/)*$`)

func (c condition) around(sql string) string {
	if len(c.terms) == 0 {
		return sql
	}
	return "SELECT * FROM (\n" + closingSemicolon.ReplaceAllString(sql, "") + "\n) AS books WHERE " + strings.Join(c.terms, " OR ")
}

// bind adds a parameter, and returns how to refer to it.
func (c *condition) bind(value, sqlType string) string {
	c.values = append(c.values, []byte(value))
	return fmt.Sprintf("$%d::%s", len(c.values), sqlType)
}

func (q *query) field(c column) (field pgconn.FieldDescription, name string, found bool) {
	places := q.schema.places(c, namesOf(q.fields))
	if len(places) == 0 {
		return field, "", false
	}
	return q.fields[places[0]], pgx.Identifier{"books", q.fields[places[0]].Name}.Sanitize(), true
}

func (s *Snapshot) query(input record.Input) *query {
	if i := slices.IndexFunc(s.queries, func(q *query) bool { return q.source.Input == input }); i >= 0 {
		return s.queries[i]
	}
	return nil
}

var timeColumns = [...]column{record.Intents: createdAt, record.Attempts: createdAt, record.Sendings: sentAt, record.Entries: postedAt}

// Within returns the records of an input that are dated within some sorted, separate spans.
// keep, if not nil, sees each of them as it arrives and may turn it away.
func (s *Snapshot) Within(ctx context.Context, input record.Input, spans []record.Span, keep func(packed []byte) bool) ([]record.Block, error) {
	q := s.query(input)
	if q == nil || len(spans) == 0 {
		return nil, nil
	}
	// Times without a zone are compared loosely here, and exactly below. Times kept as text are not compared at all.
	field, name, _ := q.field(timeColumns[input])
	sqlType, slack := "timestamptz", time.Duration(0)
	if field.DataTypeOID != pgtype.TimestamptzOID {
		sqlType, slack = "timestamp", 24*time.Hour
	}
	var where condition
	if slices.Contains([]uint32{pgtype.TimestamptzOID, pgtype.TimestampOID, pgtype.DateOID}, field.DataTypeOID) {
		const mostTerms = 50
		for group := range slices.Chunk(spans, (len(spans)+mostTerms-1)/mostTerms) {
			term := name + " >= " + where.bind(max(group[0].From, earliest).Add(-slack).String(), sqlType)
			if to := group[len(group)-1].To; to < latest {
				term += " AND " + name + " <= " + where.bind(to.Add(slack).String(), sqlType)
			}
			where.terms = append(where.terms, term)
		}
		// A row without a time is an error, which must not be filtered away.
		where.terms = append(where.terms, name+" IS NULL")
	}
	reading, err := s.read(ctx, q, where, func(block *record.Block) {
		block.Keep(func(packed []byte, _ *record.Rows) bool {
			at := record.HeadOf(packed).At
			return record.Touches(spans, record.Span{From: at, To: at}) && (keep == nil || keep(packed))
		})
	})
	return reading.Blocks, err
}

var uuid = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

var arrayEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// among adds a term for a column that holds one of the ids. It compares in the column's own type
// where it can, so that an index on the column serves.
func (c *condition) among(q *query, col column, ids []string) {
	field, name, found := q.field(col)
	if !found {
		return
	}
	sqlType, fits := "text[]", func(id string) bool { return strings.ToValidUTF8(id, "") == id && !strings.ContainsRune(id, 0) }
	switch field.DataTypeOID {
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID:
		sqlType, fits = "bigint[]", func(id string) bool { _, err := strconv.ParseInt(id, 10, 64); return err == nil }
	case pgtype.UUIDOID:
		sqlType, fits = "uuid[]", uuid.MatchString
	default:
		name += "::text"
	}
	var elements []string
	for _, id := range ids {
		if fits(id) {
			elements = append(elements, `"`+arrayEscapes.Replace(id)+`"`)
		}
	}
	if len(elements) > 0 {
		c.terms = append(c.terms, name+" = ANY ("+c.bind("{"+strings.Join(elements, ",")+"}", sqlType)+")")
	}
}

// search is one look-up by ids, which follows the ids of what it finds.
type search struct {
	*Snapshot
	ignore func(id string) bool
	// ids holds every id so far, and asked how many of them each input has been asked for.
	ids   []string
	asked [record.Lines]int
	known map[string]bool
	seen  map[string]bool
	found record.Set
}

// mostRounds ends a chain of references, as there is when different tables' ids are the same small numbers.
const mostRounds = 3

var idColumns = [...][]column{
	record.Intents:  {intentID, orderRef},
	record.Attempts: {attemptID, intentID, pspRef, pspParentRef, merchantRef, idempotencyKey, orderRef},
	record.Sendings: {attemptID, idempotencyKey},
	record.Entries:  {journalID, sourceRef},
}

// LookUp returns all that the books hold of the payments that have one of the ids, whatever its
// date. It does not follow the ids that ignore names, which should be the placeholders.
func (s *Snapshot) LookUp(ctx context.Context, ids []string, ignore func(id string) bool) ([]record.Block, error) {
	l := &search{Snapshot: s, ignore: ignore, known: map[string]bool{}, seen: map[string]bool{}}
	l.learn(ids...)
	order := slices.Repeat([]record.Input{record.Attempts, record.Intents}, mostRounds)
	for _, input := range append(order, record.Sendings, record.Entries, record.Entries) {
		fresh := l.ids[l.asked[input]:]
		l.asked[input] = len(l.ids)
		if err := l.ask(ctx, input, idColumns[input], fresh); err != nil {
			return nil, err
		}
	}
	return l.found.Blocks, nil
}

// EntriesByID returns the ledger entries that have one of the ids.
func (s *Snapshot) EntriesByID(ctx context.Context, ids []string) ([]record.Block, error) {
	l := &search{Snapshot: s, ignore: func(string) bool { return true }, seen: map[string]bool{}}
	err := l.ask(ctx, record.Entries, []column{entryID}, ids)
	return l.found.Blocks, err
}

func (l *search) learn(ids ...string) {
	for _, id := range ids {
		if id != "" && !l.known[id] && !l.ignore(id) {
			l.known[id], l.ids = true, append(l.ids, id)
		}
	}
}

// idsPerQuery keeps a statement's parameters to some megabytes.
const idsPerQuery = 100_000

func (l *search) ask(ctx context.Context, input record.Input, columns []column, ids []string) error {
	q := l.query(input)
	if q == nil {
		return nil
	}
	for some := range slices.Chunk(ids, idsPerQuery) {
		var where condition
		for _, col := range columns {
			where.among(q, col, some)
		}
		if len(where.terms) == 0 {
			continue
		}
		reading, err := l.read(ctx, q, where, nil)
		if err != nil {
			return err
		}
		for _, block := range reading.Blocks {
			for packed, only := range block.Each {
				l.take(packed, only)
			}
		}
	}
	return nil
}

func (l *search) take(packed []byte, only *record.Rows) {
	content := string(record.Content(packed))
	if l.seen[content] {
		return
	}
	l.seen[content] = true
	l.found.AddPacked(packed, only)
	for _, r := range only.Intents {
		l.learn(r.ID, r.OrderRef)
	}
	for _, r := range only.Attempts {
		l.learn(r.ID, r.IntentID, r.Key, r.PSPRef, r.PSPParentRef, r.MerchantRef, r.OrderRef)
	}
	for _, r := range only.Entries {
		l.learn(r.JournalID)
	}
}
