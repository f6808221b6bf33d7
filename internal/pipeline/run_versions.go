package pipeline

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/store"
)

// versions holds the latest stored version of rows of the books whose file or query is read again
// tonight, so that only what differs is stored once more.
type versions struct {
	// names gives the sources that have been read again their name.
	names  map[record.SourceID]string
	latest map[rowName]version
}

// rowName is a row within one file or query. A sending has no id, so its content serves as one.
type rowName struct{ source, id string }

type version struct {
	packed []byte
	// seen says that tonight's reading has the row too, and same that it is unchanged.
	seen, same bool
}

func nameOf(source string, packed []byte, only *record.Rows) rowName {
	if len(only.Sendings) > 0 {
		return rowName{source, string(record.Content(packed))}
	}
	return rowName{source, only.ID()}
}

func newVersions(stored []store.Source, tonight []*intake) versions {
	again := map[string]*record.Source{}
	for _, in := range tonight {
		if in.Source.Input != record.Lines {
			again[in.Source.Name] = &in.Source
		}
	}
	v := versions{names: map[record.SourceID]string{}, latest: map[rowName]version{}}
	for _, source := range slices.Backward(stored) {
		now := again[source.Name]
		switch {
		case now == nil || source.Input == record.Lines || source.Withdrawal != "":
		case source.Reading == now.Reading && source.Generation == now.Generation:
			v.names[source.ID] = source.Name
		default:
			// Its rows may stand in front of those of earlier versions.
			delete(again, source.Name)
		}
	}
	return v
}

func (v *versions) note(fragments []store.Fragment) {
	if len(v.names) == 0 {
		return
	}
	for _, fragment := range fragments {
		for packed, only := range fragment.Each {
			source := record.HeadOf(packed).Source
			if v.names[source] == "" {
				continue
			}
			name := nameOf(v.names[source], packed, only)
			if known, found := v.latest[name]; !found || record.HeadOf(known.packed).Source < source {
				known.packed = packed
				v.latest[name] = known
			}
		}
	}
}

// dropUnchanged removes the rows that are stored as they are.
func (v *versions) dropUnchanged(in *intake) (err error) {
	if len(v.latest) == 0 || in.Source.Input == record.Lines {
		return nil
	}
	// The keys must not share memory with the blocks, whose records move as others are removed.
	updates := map[rowName]version{}
	in.keep(func(packed []byte, only *record.Rows) bool {
		name := nameOf(in.Source.Name, packed, only)
		known, found := v.latest[name]
		if !found {
			return true
		}
		same := bytes.Equal(record.Content(known.packed), record.Content(packed))
		if earlier, twice := updates[name]; twice && earlier.same != same {
			err = fmt.Errorf("%s: two different rows share the id %q. Give each row its own id; in a query, look for a join that multiplies rows.", name.source, name.id)
		}
		name.id = strings.Clone(name.id)
		if updates[name] = (version{known.packed, true, same}); !same {
			updates[name] = version{bytes.Clone(packed), true, false}
		}
		return !same
	})
	maps.Copy(v.latest, updates)
	return err
}

// unseenEntries returns, by id, the stored entries of a query within some spans that tonight's reading did not have.
func (v *versions) unseenEntries(source string, within []record.Span) map[string]record.Entry {
	unseen := map[string]record.Entry{}
	for name, known := range v.latest {
		if known.seen || name.source != source {
			continue
		}
		if at := record.HeadOf(known.packed).At; record.Touches(within, record.Span{From: at, To: at}) {
			if entry := record.Unpack(record.Block{Packed: known.packed}).Entries[0]; !entry.Vanished {
				unseen[entry.ID] = entry
			}
		}
	}
	return unseen
}
