package ingest

import (
	"maps"
	"slices"
	"strings"

	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/table"
)

// vocabulary finds the kinds that a type word may stand for.
type vocabulary struct {
	// lists are in order of precedence.
	lists []words
	seen  map[string][]record.Kind
}

func vocabularyOf(lists ...words) vocabulary { return vocabulary{lists, map[string][]record.Kind{}} }

// patternTests are tried in turn. Endings go before beginnings, since a "Chargeback Fixed Fee" is a fee.
var patternTests = []func(pattern, word string) bool{
	func(pattern, word string) bool { return pattern == word },
	func(pattern, word string) bool {
		ending, wild := strings.CutPrefix(pattern, "*")
		return wild && ending != "" && strings.HasSuffix(word, ending)
	},
	func(pattern, word string) bool {
		beginning, wild := strings.CutSuffix(pattern, "*")
		return wild && strings.HasPrefix(word, beginning)
	},
}

// of returns at least one kind, and those of payments first.
func (v vocabulary) of(word string) []record.Kind {
	const remembered = 1000
	kinds, known := v.seen[word]
	if !known {
		kinds = v.search(table.Key(word))
		if len(v.seen) < remembered {
			v.seen[strings.Clone(word)] = kinds
		}
	}
	return kinds
}

func (v vocabulary) search(key string) []record.Kind {
	for _, list := range v.lists {
		for _, matches := range patternTests {
			kinds := slices.DeleteFunc(slices.Sorted(maps.Keys(list)), func(kind record.Kind) bool {
				return !slices.ContainsFunc(list[kind], func(pattern string) bool { return matches(table.Key(pattern), key) })
			})
			if len(kinds) > 0 {
				return kinds
			}
		}
	}
	return []record.Kind{record.Unclassified}
}

// bySign picks the first kind whose direction the amount has.
func bySign(kinds []record.Kind, gross money.Amount) record.Kind {
	for _, kind := range kinds {
		if !kind.OfPayment() || kind.Inbound() == (gross.Sign() > 0) {
			return kind
		}
	}
	return kinds[0]
}
