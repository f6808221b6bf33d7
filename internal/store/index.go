package store

import (
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"sort"

	"github.com/jackc/pgx/v5"
	"github.com/paidonce/paidonce/internal/record"
)

// An entry is a clue above the low bits of a payment's number, in 8 little-endian bytes.
type entry uint64

const (
	numberBits = 64 - record.ClueBits
	// pageEntries keeps a page within one of PostgreSQL's.
	pageEntries = 1000
	// mostLeads bounds the payments that one clue leads to. An id that common links nothing.
	mostLeads = 400
)

func newEntry(clue record.Clue, payment int64) entry {
	return entry(clue)<<numberBits | entry(payment)&(1<<numberBits-1)
}

func (e entry) clue() record.Clue { return record.Clue(e >> numberBits) }

// hash leaves out the bit that marks a sought clue.
func (e entry) hash() int64 { return int64(e >> (numberBits + 1)) }

// sortEntries orders entries by clue. For tens of millions, a radix sort is several times quicker than slices.Sort.
func sortEntries(entries []entry) {
	const digitBits = 10
	if len(entries) < 1<<digitBits {
		slices.Sort(entries)
		return
	}
	from, to := entries, make([]entry, len(entries))
	for shift := numberBits; shift < 64; shift += digitBits {
		var next [1<<digitBits + 1]int
		for _, e := range from {
			next[e>>shift&(1<<digitBits-1)+1]++
		}
		for digit := 1; digit < len(next); digit++ {
			next[digit] += next[digit-1]
		}
		for _, e := range from {
			digit := e >> shift & (1<<digitBits - 1)
			to[next[digit]] = e
			next[digit]++
		}
		from, to = to, from // an even number of passes ends in entries
	}
}

// newEntries holds a night's entries by the base of their payment numbers.
type newEntries map[int64][]entry

func (n newEntries) add(clues []record.Clue, payment int64) {
	base := payment >> numberBits << numberBits
	entries := n[base]
	for _, clue := range clues {
		entries = append(entries, newEntry(clue, payment))
	}
	n[base] = entries
}

// writeIndex appends one segment for each base. No hash is split between pages.
func (n *Night) writeIndex(ctx context.Context, all newEntries) error {
	for _, base := range slices.Sorted(maps.Keys(all)) {
		entries := all[base]
		if len(entries) == 0 {
			continue
		}
		sortEntries(entries)
		n.segments++
		page := make([]byte, 0, 8*pageEntries)
		pages, err := n.tx.CopyFrom(ctx, pgx.Identifier{"paidonce", "index_page"}, []string{"segment", "first_hash", "last_hash", "base", "entries"},
			pgx.CopyFromFunc(func() ([]any, error) {
				if len(entries) == 0 {
					return nil, nil
				}
				first, last := entries[0].hash(), int64(0)
				for page = page[:0]; len(entries) > 0; {
					same := 1
					for same < len(entries) && entries[same].hash() == entries[0].hash() {
						same++
					}
					kept := min(same, 2*mostLeads)
					if len(page)/8+kept > pageEntries {
						break
					}
					for _, e := range entries[:kept] {
						page = binary.LittleEndian.AppendUint64(page, uint64(e))
					}
					last, entries = entries[0].hash(), entries[same:]
				}
				return []any{n.segments, first, last, base, page}, nil
			}))
		if n.pages += pages; err != nil {
			return err
		}
	}
	return nil
}

const (
	scanPages = `SELECT base, entries FROM paidonce.index_page WHERE last_hash >= $1`
	// Each hash can be in only one page of a segment: the first that does not end before it.
	probePages = `
		SELECT base, entries FROM paidonce.index_page WHERE ctid = ANY (ARRAY (
			SELECT page.ctid
			FROM generate_series(1, $2::integer) AS number, unnest($1::bigint[]) AS hash, LATERAL (
				SELECT ctid, first_hash FROM paidonce.index_page
				WHERE segment = number AND last_hash >= hash ORDER BY last_hash LIMIT 1) AS page
			WHERE page.first_hash <= hash))`
)

// leads returns the payments that the clues lead to, some of them more than once.
func (v *View) leads(ctx context.Context, clues []record.Clue) (payments []int64, err error) {
	if len(clues) == 0 || v.pages == 0 {
		return nil, nil
	}
	wanted := make([]entry, len(clues))
	for i, clue := range clues {
		wanted[i] = newEntry(clue, 0)
	}
	sortEntries(wanted)
	// Of two clues with one hash this keeps the unmarked, which meets more.
	wanted = slices.CompactFunc(wanted, func(a, b entry) bool { return a.hash() == b.hash() })
	var rows pgx.Rows
	if int64(len(wanted))*int64(v.segments) < v.pages {
		hashes := make([]int64, len(wanted))
		for i, w := range wanted {
			hashes[i] = w.hash()
		}
		rows, _ = v.tx.Query(ctx, probePages, hashes, v.segments)
	} else {
		rows, _ = v.tx.Query(ctx, scanPages, wanted[0].hash())
	}
	defer rows.Close()
	found := make([]uint16, len(wanted))
	for rows.Next() {
		base, page := int64(binary.BigEndian.Uint64(rows.RawValues()[0])), rows.RawValues()[1]
		first := entry(binary.LittleEndian.Uint64(page))
		w := sort.Search(len(wanted), func(i int) bool { return wanted[i].hash() >= first.hash() })
		for ; len(page) >= 8 && w < len(wanted); page = page[8:] {
			e := entry(binary.LittleEndian.Uint64(page))
			for w < len(wanted)-1 && wanted[w].hash() < e.hash() {
				w++
			}
			if e.clue().Meets(wanted[w].clue()) && found[w] < mostLeads {
				found[w]++
				payments = append(payments, base+int64(e&(1<<numberBits-1)))
			}
		}
	}
	return payments, rows.Err()
}
