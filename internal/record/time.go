package record

import (
	"cmp"
	"slices"
	"sort"
	"time"
)

// Time is an instant in microseconds since 1970, which is what PostgreSQL keeps. Zero means none.
type Time int64

// Never is later than any record.
const Never Time = 1 << 62

// TimeOf cuts t to microseconds.
func TimeOf(t time.Time) Time { return Time(t.UnixMicro()) }

// In returns t on the clock of a zone.
func (t Time) In(zone *time.Location) time.Time { return time.UnixMicro(int64(t)).In(zone) }

// Add returns t + d.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Microseconds()) }

// Sub returns t - u.
func (t Time) Sub(u Time) time.Duration { return t.In(time.UTC).Sub(u.In(time.UTC)) }

func (t Time) String() string { return t.In(time.UTC).Format(time.RFC3339Nano) }

// MarshalText writes RFC 3339 in UTC.
func (t Time) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads RFC 3339.
func (t *Time) UnmarshalText(text []byte) error {
	parsed, err := time.Parse(time.RFC3339Nano, string(text))
	*t = TimeOf(parsed)
	return err
}

// Span is the time from From to To, both included. The zero value is empty.
type Span struct {
	From Time `json:"from,omitzero"`
	To   Time `json:"to,omitzero"`
}

// IsZero reports whether s is empty.
func (s Span) IsZero() bool { return s == Span{} }

// With returns the shortest span that holds s and t.
func (s Span) With(t Time) Span { return s.Join(Span{t, t}) }

// Join returns the shortest span that holds both.
func (s Span) Join(o Span) Span {
	switch {
	case s.IsZero():
		return o
	case o.IsZero():
		return s
	}
	return Span{min(s.From, o.From), max(s.To, o.To)}
}

// Holds reports whether t lies within s.
func (s Span) Holds(t Time) bool { return s.From <= t && t <= s.To }

// Overlaps reports whether the spans share an instant.
func (s Span) Overlaps(o Span) bool { return s.From <= o.To && o.From <= s.To }

// MergeSpans sorts spans and joins those that lie within a distance of each other.
func MergeSpans(spans []Span, within time.Duration) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.From, b.From) })
	merged := spans[:0]
	for _, s := range spans {
		if n := len(merged); n > 0 && s.From <= merged[n-1].To.Add(within) {
			merged[n-1] = merged[n-1].Join(s)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// Touches reports whether any of some sorted, separate spans overlaps s.
func Touches(spans []Span, s Span) bool {
	i := sort.Search(len(spans), func(i int) bool { return spans[i].To >= s.From })
	return i < len(spans) && spans[i].From <= s.To
}

// Within reports whether t lies within any of some sorted, separate spans.
func (t Time) Within(spans []Span) bool { return Touches(spans, Span{t, t}) }
