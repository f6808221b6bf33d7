package matcher

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/paidonce/paidonce/internal/parallel"
	"github.com/zeebo/xxh3"
)

// role is the column in which a record mentions an id.
type role uint8

// A mention says that a row carries an id. The id itself is an 80-bit hash under a random seed:
// among a hundred million ids, two would be confused in fewer than one run in a hundred million.
type mention struct {
	hash    uint64
	row     uint32
	account uint16
	check   uint8
	role    role
}

func (m mention) sameID(o mention) bool { return m.hash == o.hash && m.check == o.check }

const (
	// With this many partitions, one partition's table stays in the processor's cache.
	partitions = 256
	firstPage  = 16
	maxPage    = 2048
)

var hashSeed = rand.Uint64()

func hashOf(id string, salt uint64) xxh3.Uint128 {
	return xxh3.HashString128Seed(id, hashSeed+salt*0x9e3779b97f4a7c15)
}

// mentions collects what one goroutine sees, spread over partitions by hash.
type mentions struct {
	open [partitions][]mention
	full [partitions][][]mention
}

func (ms *mentions) add(id string, r role, account uint16, row uint32) {
	if id != "" {
		ms.addSalted(id, 0, r, account, row)
	}
}

// addSalted notes an id that meets only those with the same salt.
func (ms *mentions) addSalted(id string, salt uint64, r role, account uint16, row uint32) {
	h := hashOf(id, salt)
	p := uint8(h.Hi)
	page := ms.open[p]
	if len(page) == cap(page) {
		ms.full[p] = append(ms.full[p], page)
		page = make([]mention, 0, min(max(2*cap(page), firstPage), maxPage))
	}
	ms.open[p] = append(page, mention{h.Lo, row, account, uint8(h.Hi >> 8), r})
}

// groups holds the mentions of every id that is mentioned more than once, each id's side by side.
type groups [partitions][][]mention

// groupMentions takes over the memory of its inputs.
func groupMentions(all []*mentions) *groups {
	var g groups
	parallel.Do(partitions, func(int) func(int) {
		var s groupScratch
		return func(p int) {
			var pages [][]mention
			for _, ms := range all {
				pages = append(append(pages, ms.full[p]...), ms.open[p])
			}
			g[p] = s.group(pages)
		}
	})
	return &g
}

type groupScratch struct {
	in, out []mention
	slots   []uint32
	first   []uint32 // for each mention, the first one of the same id
	next    []uint32 // for each first mention, its group's size, and then where its next member goes
}

func zeroed[T any](list []T, n int) []T {
	if cap(list) < n {
		return make([]T, n, n+n/8)
	}
	clear(list[:n])
	return list[:n]
}

func (s *groupScratch) group(pages [][]mention) [][]mention {
	s.in = s.in[:0]
	for _, page := range pages {
		s.in = append(s.in, page...)
	}
	in, mask := s.in, uint64(1)<<bits.Len(uint(2*len(s.in)))-1
	s.slots, s.first, s.next = zeroed(s.slots, int(mask)+1), zeroed(s.first, len(in)), zeroed(s.next, len(in))
	for i, m := range in {
		slot := m.hash & mask
		for s.slots[slot] != 0 && !in[s.slots[slot]-1].sameID(m) {
			slot = (slot + 1) & mask
		}
		if s.slots[slot] == 0 {
			s.slots[slot] = uint32(i) + 1
		}
		s.first[i] = s.slots[slot] - 1
		s.next[s.first[i]]++
	}
	const alone = ^uint32(0)
	s.out = zeroed(s.out, len(in))
	kept := uint32(0)
	for i, m := range in {
		first := s.first[i]
		if size := s.next[i]; first == uint32(i) && size == 1 {
			s.next[i] = alone
		} else if first == uint32(i) {
			s.next[i], kept = kept, kept+size
		}
		if s.next[first] != alone {
			s.out[s.next[first]] = m
			s.next[first]++
		}
	}
	return refill(pages, s.out[:kept])
}

// refill writes grouped mentions back into the old pages, never splitting a group.
func refill(pages [][]mention, grouped []mention) (filled [][]mention) {
	for _, page := range pages {
		n := min(cap(page), len(grouped))
		for n > 0 && n < len(grouped) && grouped[n].sameID(grouped[n-1]) {
			n--
		}
		if n > 0 {
			filled, grouped = append(filled, append(page[:0], grouped[:n]...)), grouped[n:]
		}
	}
	return append(filled, append([]mention(nil), grouped...))
}

// all yields the mentions of each id in turn.
func (g *groups) all(yield func([]mention) bool) {
	for _, group := range g.sift(nil, func([]mention) bool { return true }) {
		if !yield(group) {
			return
		}
	}
}

// sift tests the mentions of each id, in parallel, and returns the groups that pass. prepare, if
// not nil, sees each page first.
func (g *groups) sift(prepare func(page []mention), test func(group []mention) bool) [][]mention {
	var passed [partitions][][]mention
	parallel.Do(partitions, func(int) func(int) {
		return func(p int) {
			for _, page := range g[p] {
				if prepare != nil {
					prepare(page)
				}
				for len(page) > 0 {
					n := 1
					for n < len(page) && page[n].sameID(page[0]) {
						n++
					}
					if test(page[:n]) {
						passed[p] = append(passed[p], page[:n])
					}
					page = page[n:]
				}
			}
		}
	})
	return slices.Concat(passed[:]...)
}
