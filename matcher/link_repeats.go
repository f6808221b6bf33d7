package matcher

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/wording"
)

// markRepeats finds rows with one id. The version from the source whose name sorts last stands;
// the others stay in its payment as repeats. Two different rows of the books in one source are an error.
func (l *links) markRepeats(g groups) error {
	var clashes []clash
	var versions []choice
	for _, group := range g.sift(func(group []mention) bool { return repeatedRoles(group) != 0 }) {
		for r := asAttemptID; r <= asLineIdentity; r++ {
			if !repeatedRoles(group).has(r) {
				continue
			}
			versions = versions[:0]
			for _, m := range group {
				if m.role == r {
					versions = append(versions, choice{m, l.look(m.row)})
				}
			}
			clashes = l.keepLast(versions, clashes)
		}
	}
	if len(clashes) == 0 {
		return nil
	}
	c := slices.MinFunc(clashes, func(a, b clash) int { return cmp.Or(cmp.Compare(a.source, b.source), cmp.Compare(a.again, b.again)) })
	return fmt.Errorf("%s: rows %d and %d differ but share the id %q (%s in all). "+
		"Give each row its own id; in a query, look for a join that multiplies rows.",
		c.source, c.first, c.again, c.id, wording.Plural(len(clashes), "such clash", "such clashes"))
}

// repeatedRoles returns the roles in which more than one row has the group's id as its own.
func repeatedRoles(group []mention) (again roles) {
	var seen roles
	for i := range group {
		again, seen = again|seen&group[i].role.bit(), seen|group[i].role.bit()
	}
	return again & (asLineIdentity.bit()<<1 - 1)
}

type clash struct {
	source, id   string
	first, again uint32
}

func (l *links) keepLast(versions []choice, clashes []clash) []clash {
	slices.SortFunc(versions, func(a, b choice) int {
		return cmp.Or(cmp.Compare(a.account, b.account), l.bySource(a.Source, b.Source), bytes.Compare(a.content, b.content), cmp.Compare(b.Row, a.Row))
	})
	for i := 1; i < len(versions); i++ {
		old, next := &versions[i-1], &versions[i]
		if old.account != next.account {
			continue
		}
		l.flags[old.row], l.anySetAside = l.flags[old.row]|isRepeat, true
		l.parent.join(old.row, next.row)
		if old.Source == next.Source && old.Input != record.Lines && !bytes.Equal(old.content, next.content) {
			clashes = append(clashes, clash{l.sourceName(old.Source), old.id, min(old.Row, next.Row), max(old.Row, next.Row)})
		}
	}
	return clashes
}
