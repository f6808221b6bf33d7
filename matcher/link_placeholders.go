package matcher

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// placeholderThreshold is the most intents that may share a reference. Weekly instalments over a year are 52.
const placeholderThreshold = 100

// The columns that can hold a placeholder.
const (
	pspRefColumn      = "psp_ref"
	orderRefColumn    = "order_ref"
	customerRefColumn = "customer_ref"
)

// Placeholder is a value that stands for "none" in one column of the books.
type Placeholder struct {
	Column string `json:"column"`
	Value  string `json:"value"`
}

// isPlaceholderWord knows the usual words for "none". They link nothing however rare they are,
// since two orders marked N/A are not one order.
func isPlaceholderWord(ref string) bool {
	if ref == "" {
		return false
	}
	if ref[0] <= '0' || ref[0] == '_' || ref[0] == '?' {
		if strings.Trim(ref, "0-_.?") == "" {
			return true
		}
	}
	for _, word := range placeholdersByInitial[ref[0]|('a'-'A')] {
		if len(word) == len(ref) && strings.EqualFold(word, ref) {
			return true
		}
	}
	return false
}

// placeholdersByInitial spares nearly every real id a comparison.
var placeholdersByInitial = func() (table [256][]string) {
	for _, word := range placeholderWords {
		initial := word[0] | ('a' - 'A')
		table[initial] = append(table[initial], word)
	}
	return table
}()

var placeholderWords = []string{
	"n/a", "#n/a", "na", "nan", "none", "null", "(null)", `\N`, "nil", "undefined", "unknown", "missing", "pending", "tbd",
	"guest", "anonymous", "walk-in",
}

func (h *horizon) isPlaceholder(column, ref string) bool {
	return isPlaceholderWord(ref) || len(h.placeholders) > 0 && h.placeholders[Placeholder{column, ref}]
}

// dropPlaceholders strikes out the order or provider references in a group if too many intents share them.
func (l *links) dropPlaceholders(group []mention) []mention {
	for _, r := range [...]role{asOrderRef, asPSPRef} {
		first := slices.IndexFunc(group, func(m mention) bool { return m.role == r })
		if first < 0 {
			continue
		}
		p, _ := l.reference(group[first])
		if !l.placeholders[p] && len(group) > placeholderThreshold {
			intents := map[string]bool{}
			for _, m := range group {
				if m.role == r && len(intents) <= placeholderThreshold {
					_, intent := l.reference(m)
					intents[intent] = true
				}
			}
			if len(intents) > placeholderThreshold {
				l.placeholders[p] = true
			}
		}
		if l.placeholders[p] {
			for i, m := range group {
				if m.role == r || r == asPSPRef && m.role == asPSPParentRef || seekers.has(m.role) {
					group[i].role = struckOut
				}
			}
		}
	}
	return group
}

// reference returns the text of an order or provider reference, and the intent that carries it.
func (l *links) reference(m mention) (p Placeholder, intent string) {
	switch r := l.unpack(m.row, new(record.Rows)); {
	case m.role == asPSPRef:
		return Placeholder{pspRefColumn, r.Attempts[0].PSPRef}, r.Attempts[0].IntentID
	case len(r.Attempts) > 0:
		return Placeholder{orderRefColumn, r.Attempts[0].OrderRef}, r.Attempts[0].IntentID
	default:
		return Placeholder{orderRefColumn, r.Intents[0].OrderRef}, r.Intents[0].ID
	}
}

// PlaceholderUse counts the rows that hold a placeholder, and remembers the earliest.
type PlaceholderUse struct {
	Placeholder
	Rows   int           `json:"rows"`
	At     record.Time   `json:"at"`
	ID     string        `json:"id"`
	Origin record.Origin `json:"origin"`
}

func (u PlaceholderUse) add(o PlaceholderUse) PlaceholderUse {
	rows := u.Rows + o.Rows
	if u.At == 0 || cmp.Or(cmp.Compare(o.At, u.At), cmp.Compare(o.ID, u.ID)) < 0 {
		u = o
	}
	u.Rows = rows
	return u
}

// blankPlaceholders empties the references that link nothing, so that no rule relies on them.
func (j *judge) blankPlaceholders() {
	blank := func(column string, ref *string, id string, at record.Time, origin record.Origin) {
		if j.isPlaceholder(column, *ref) {
			j.blanked = append(j.blanked, PlaceholderUse{Placeholder{column, *ref}, 1, at, id, origin})
			*ref = ""
		}
	}
	for i := range j.Intents {
		r := &j.Intents[i]
		blank(orderRefColumn, &r.OrderRef, r.ID, r.At, r.Origin)
		blank(customerRefColumn, &r.CustomerRef, r.ID, r.At, r.Origin)
	}
	for i := range j.Attempts {
		r := &j.Attempts[i]
		blank(pspRefColumn, &r.PSPRef, r.ID, r.At, r.Origin)
		if j.isPlaceholder(pspRefColumn, r.PSPParentRef) {
			r.PSPParentRef = ""
		}
	}
}

func (c *conclusion) reportPlaceholders() {
	for _, use := range c.totals.Placeholders {
		if use.Rows <= placeholderThreshold {
			continue
		}
		input := record.Intents
		if use.Column == pspRefColumn {
			input = record.Attempts
		}
		c.report(nil, use.Column+"\x00"+use.Value, &result.Finding{
			Rule: result.PlaceholderReference, Cause: result.TooCommon, At: use.At, Subjects: []string{use.Value}, Refs: []string{use.Value},
			Summary: fmt.Sprintf("The %s %q stands in %d %s, so it is taken for a placeholder and links nothing. Duplicates among them can go unseen.",
				use.Column, use.Value, use.Rows, input),
			Action: fmt.Sprintf("Export the real %s, or leave it empty where there is none.", use.Column),
			Evidence: []result.Evidence{{
				Source: c.sourceName(use.Origin.Source), Row: use.Origin.Row, Input: input, ID: use.ID, At: use.At, What: "the first of them", AtFault: true,
			}},
		})
	}
}

func byPlaceholder(a, b Placeholder) int {
	return cmp.Or(cmp.Compare(a.Column, b.Column), cmp.Compare(a.Value, b.Value))
}

// IsPlaceholder reports whether a value links nothing, in whichever column it stands.
func (m *Memory) IsPlaceholder(value string) bool {
	return isPlaceholderWord(value) || slices.ContainsFunc(m.Placeholders, func(p Placeholder) bool { return p.Value == value })
}
