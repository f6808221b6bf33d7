package doctor

import (
	"maps"
	"slices"
	"strings"

	"github.com/paidonce/paidonce/internal/parallel"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/table"
	"github.com/zeebo/xxh3"
)

// duplicateIDs finds ids that one file or query repeats, as a join does that matches several rows.
func duplicateIDs(blocks []record.Block) Observation {
	repeated := repeatedHashes(blocks)
	if len(repeated) == 0 {
		return seen(DuplicateIDs, OK, "No id is repeated within a file or query.")
	}
	var input record.Input
	var example string
	for i := 0; example == "" && i < len(blocks); i++ {
		eachID(blocks[i], func(of record.Input, id string, hash uint64) {
			if example == "" && repeated[hash] {
				input, example = of, id
			}
		})
	}
	column := map[record.Input]string{record.Intents: "intent_id", record.Attempts: "attempt_id", record.Entries: "entry_id"}[input]
	return seen(DuplicateIDs, Problem, "Ids that stand in several rows of one file or query: %d, such as %s in %s.", len(repeated), table.Quote(example), input).
		unless(false, "Make the joins of books.queries.%s, or of the export, give one row for each %s; or name a unique column in books.columns.%[1]s.%[2]s.", input, column)
}

// eachID visits the ids that must be unique within their source, each with a hash of itself and that source.
func eachID(block record.Block, visit func(input record.Input, id string, hash uint64)) {
	for packed, only := range block.Each {
		if head := record.HeadOf(packed); head.Input != record.Lines && head.Input != record.Sendings {
			visit(head.Input, only.ID(), xxh3.HashStringSeed(only.ID(), uint64(head.Source)))
		}
	}
}

// repeatedHashes splits the hashes by their first byte, so that the parts can be sorted side by side.
func repeatedHashes(blocks []record.Block) map[uint64]bool {
	const parts = 256
	hashes := make([][parts][]uint64, parallel.Workers())
	parallel.Do(len(blocks), func(worker int) func(int) {
		own := &hashes[worker]
		return func(block int) {
			eachID(blocks[block], func(_ record.Input, _ string, hash uint64) { own[hash>>56] = append(own[hash>>56], hash) })
		}
	})
	var repeats [parts][]uint64
	parallel.Do(parts, func(int) func(int) {
		var all []uint64
		return func(part int) {
			all = all[:0]
			for worker := range hashes {
				all = append(all, hashes[worker][part]...)
			}
			slices.Sort(all)
			for i := 1; i < len(all); i++ {
				if all[i] == all[i-1] {
					repeats[part] = append(repeats[part], all[i])
				}
			}
		}
	})
	repeated := map[uint64]bool{}
	for _, hash := range slices.Concat(repeats[:]...) {
		repeated[hash] = true
	}
	return repeated
}

// Names is what the books seem to call the accounts, where that is not their name.
type Names struct {
	// Proven lists, by account, the names whose attempts carry the provider's ids of its charges.
	Proven map[string][]string
	// Likely lists guesses for the accounts that have neither attempts nor a proven name.
	Likely map[string][]string
	// Others lists every name in the books that is not configured.
	Others []string
	// Referenced marks those of them with an attempt that has a provider's id, as cash has not.
	Referenced map[string]bool
}

// AccountNames compares the books' attempts with the accounts' charges.
func AccountNames(in *Input) Names {
	s := takeSample(in)
	names := Names{map[string][]string{}, map[string][]string{}, slices.Sorted(maps.Keys(s.strangers)), s.referenced}
	for _, a := range s.accounts {
		if names.Proven[a.Name] = a.provenNames(s); a.attempts == 0 && len(names.Proven[a.Name]) == 0 {
			names.Likely[a.Name] = a.likelyNames(s)
		}
	}
	return names
}

func (a *account) provenNames(s *sample) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.strangers)), func(name string) bool { return s.strangers[name][a.Name].providers == 0 })
}

// likelyNames goes by shared orders or, failing that, by a name that holds the format's.
func (a *account) likelyNames(s *sample) []string {
	all, most := slices.Sorted(maps.Keys(s.strangers)), 0
	for _, name := range all {
		most = max(most, s.strangers[name][a.Name].merchants)
	}
	// A gift card or a failover shares an order with a few charges, too.
	return slices.DeleteFunc(all, func(name string) bool {
		if most > 0 {
			return s.strangers[name][a.Name].merchants < most
		}
		return !strings.Contains(strings.ToLower(name), string(a.Format))
	})
}

func (a *account) name(s *sample) Observation {
	switch proven, others := a.provenNames(s), a.likelyNames(s); {
	case len(proven) > 0:
		return seen(AccountName, Problem, "The books have some of its charges under the account %s.", table.Quote(proven[0])).
			unless(false, "Set books.words.account: {%q: %s}.", proven[0], a.Name)
	case a.attempts > 0 || a.linkedBy(byOwnID)+a.linkedBy(byParentID) > 0:
		return seen(AccountName, OK, "Attempts on this account in the books: %d.", a.attempts)
	case len(others) > 0:
		return seen(AccountName, Problem, "The books have no attempt on this account, and seem to call it %s.", table.Quote(others[0])).
			unless(false, "Set books.words.account: {%q: %s}.", others[0], a.Name)
	case len(a.charges) == 0:
		return seen(AccountName, Untested, "Neither the books nor the files have recent payments.")
	case len(s.strangers) == 0:
		return seen(AccountName, Problem, "The books have no attempt at all at the time of its files.").
			unless(false, "Widen the query or the export, and see that created_at is when the call was made.")
	}
	return seen(AccountName, Problem, "The books have no attempt on this account at the time of its files. They name %q.", slices.Sorted(maps.Keys(s.strangers))).
		unless(false, "Export its attempts too, or map their name to %s under books.words.account.", a.Name)
}

func (a *account) emptyReferences() Observation {
	if a.moved == 0 {
		return seen(EmptyReferences, Untested, "No attempt has moved money.")
	}
	// Attempts need no reference where the lines carry the merchant's.
	linked := len(a.charges) > 0 && a.mostLink()
	return seen(EmptyReferences, OK, "%s succeeded attempts have neither psp_ref nor psp_parent_ref.", share(a.bare, a.moved)).
		unless(a.bare*5 <= a.moved || linked, "Name the column with the provider's id in books.columns.attempts.psp_ref, or select it AS psp_ref.")
}

func (a *account) linkedBy(s step) int {
	return count(a.charges, func(c *charge) bool { return c.step == s })
}

// mostLink allows for real orphans, of which a fifth would be a great many.
func (a *account) mostLink() bool { return a.linkedBy(unlinked)*5 <= len(a.charges) }

func (a *account) links() Observation {
	if len(a.charges) < enough {
		return seen(Links, Untested, "Too few charges lie in the time that the books cover: %d.", len(a.charges))
	}
	o := seen(Links, OK, "%s charges link to the books: %d by their own id, %d by a parent id, %d by the merchant reference.",
		share(len(a.charges)-a.linkedBy(unlinked), len(a.charges)), a.linkedBy(byOwnID), a.linkedBy(byParentID), a.linkedBy(byMerchantRef))
	if !a.mostLink() {
		example := a.charges[slices.IndexFunc(a.charges, func(c *charge) bool { return c.step == unlinked })]
		return o.unless(false, "Point books.columns.attempts.psp_ref at the column with ids such as %s, or accounts.%s.merchant_ref at the file's column with your order or intent id.",
			table.Quote(example.OwnID), a.Name)
	}
	// A line that finds its payment by the merchant reference still does not pair with an attempt that names another id.
	wrong := slices.DeleteFunc(a.paired(), func(c *charge) bool { return c.step != byMerchantRef || c.attempt.PSPRef == "" })
	if len(wrong)*5 > len(a.charges) {
		return o.unless(false, "The psp_ref of the attempts is not the provider's id: %s stands for %s. Correct books.columns.attempts.psp_ref, or set it to \"\".",
			table.Quote(wrong[0].attempt.PSPRef), table.Quote(wrong[0].OwnID))
	}
	return o
}

func (a *account) merchantRef(s *sample, metadata map[string][]string) Observation {
	hits := map[string]int{}
	for column, values := range metadata {
		// A column with one value throughout is no reference, even if that is also an id.
		hits[column] = count(slices.Compact(slices.Sorted(slices.Values(values))), func(value string) bool { return s.known[value] })
	}
	best, most := commonest(hits)
	if most < enough {
		return seen(MerchantRef, Untested, "No metadata column holds enough ids that the books know.")
	}
	read := count(a.charges, func(c *charge) bool {
		return s.known[c.MerchantRefs[0]] || s.known[c.MerchantRefs[1]]
	})
	return seen(MerchantRef, OK, "The column %s holds your reference: the books know %d of its values.", table.Quote(best), most).
		unless(2*read >= min(most, len(a.charges)) || slices.Contains(a.MerchantRef, best), "Set accounts.%s.merchant_ref: [%q].", a.Name, best)
}
