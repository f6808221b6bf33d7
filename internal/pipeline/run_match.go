package pipeline

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/store"
	"github.com/paidonce/paidonce/matcher"
)

// match brings together tonight's records and the stored payments that they bear on.
func (n *night) match(ctx context.Context) (*matcher.Night, error) {
	if err := n.wakeAndFollow(ctx, blocksOf(n.intake)); err != nil {
		return nil, err
	}
	if err := n.fetch(n.Load(ctx, n.suspects)); err != nil {
		return nil, err
	}
	if err := n.findVanished(ctx); err != nil {
		return nil, err
	}
	matched, err := n.examine(ctx, n.about.Rebuilt != "")
	if err != nil || n.snapshot == nil {
		return matched, err
	}
	// Only part of the books was read, so ask for the rest of any payment that looks wrong.
	found, err := n.snapshot.LookUp(ctx, matched.Doubts(), matched.Memory.IsPlaceholder)
	if err != nil {
		return nil, err
	}
	if added, err := n.addLookedUp(ctx, found); err != nil || !added {
		return matched, err
	}
	return n.examine(ctx, false)
}

func blocksOf(intake []*intake) (blocks []record.Block) {
	for _, in := range intake {
		blocks = append(blocks, in.Blocks...)
	}
	return blocks
}

func (n *night) clues(blocks []record.Block) []record.Clue {
	if n.Empty() {
		return nil
	}
	return matcher.Clues(&matcher.Input{Settings: n.Settings}, &n.state.Memory, blocks)
}

// follow fetches the stored payments that records could link to, repeat or look like.
func (n *night) follow(ctx context.Context, blocks []record.Block) error {
	return n.fetch(n.Find(ctx, n.clues(blocks)))
}

// wakeAndFollow fetches the restless payments, and follows their records too, in the same pass over the
// index: those that were left for later, and references that had no match, may link to something by now.
func (n *night) wakeAndFollow(ctx context.Context, blocks []record.Block) error {
	restless, err := n.Restless(ctx)
	if err := n.fetch(restless, err); err != nil {
		return err
	}
	return n.follow(ctx, slices.Concat(blocks, store.Blocks(restless)))
}

func (n *night) fetch(fragments []store.Fragment, err error) error {
	n.stored = append(n.stored, fragments...)
	return err
}

// examine matches tonight's records, after examining all history again if that is asked for or turns out to be needed.
func (n *night) examine(ctx context.Context, rebuild bool) (*matcher.Night, error) {
	in := n.input()
	if rebuild {
		if err := n.rebuild(ctx, in); err != nil {
			return nil, err
		}
		if err := n.wakeAndFollow(ctx, in.Blocks); err != nil {
			return nil, err
		}
	}
	matched, err := n.resume(ctx, in, nil)
	if errors.Is(err, matcher.ErrBasisChanged) && !rebuild {
		n.about.Rebuilt = err.Error()
		return n.examine(ctx, true)
	}
	return matched, err
}

// resume adds their neighbours to the payments that were woken from rest, and matches.
func (n *night) resume(ctx context.Context, in *matcher.Input, unsurveyed []store.Fragment) (*matcher.Night, error) {
	woken := slices.DeleteFunc(slices.Clone(n.stored), func(f store.Fragment) bool { return f.Restless })
	neighbours := slices.DeleteFunc(n.clues(store.Blocks(woken)), func(c record.Clue) bool { return c.Class() != record.ByCustomer })
	if err := n.fetch(n.Find(ctx, neighbours)); err != nil {
		return nil, err
	}
	return matcher.Resume(in, &matcher.History{
		Memory: n.state.Memory, Surveyed: store.Blocks(n.stored), Unsurveyed: store.Blocks(unsurveyed),
		FirstNewSource: n.firstSource, Accepted: n.Cases.Accepted, Watched: n.Cases.Records,
	})
}

// input describes every source that counts, and holds tonight's records.
func (n *night) input() *matcher.Input {
	in := &matcher.Input{Settings: n.Settings, AsOf: n.AsOf, BooksThrough: n.booksThrough}
	for _, source := range n.Sources {
		if n.Counts(source.ID) && !n.absent[source.ID] {
			in.Sources = append(in.Sources, source.Source)
		}
	}
	// The matcher goes through payments in the order of their first rows. With the books first, most of its reads are in sequence.
	booksFirst := func(a, b *intake) int { return cmp.Compare(a.Source.Input, b.Source.Input) }
	for _, taken := range slices.SortedStableFunc(slices.Values(n.intake), booksFirst) {
		if taken.Source.Unchanged > 0 || taken.Source.SQL != "" {
			taken.Source.Read = nil
			for _, block := range taken.Blocks {
				for _, only := range block.Each {
					taken.Source.Read = taken.Source.Read.Add(only.Value())
				}
			}
		}
		if taken.Source.SQL == "" || n.worthKeeping(taken) {
			in.Add(taken.Reading)
		}
	}
	return in
}

// partSize is how many stored payments a rebuild holds in memory at once, besides the restless ones.
var partSize int64 = 500_000

// rebuild derives the index, the tallies and the restless payments from the stored records again.
func (n *night) rebuild(ctx context.Context, in *matcher.Input) error {
	n.progress.Stage("Examining all history")
	if err := n.DropIndex(ctx); err != nil {
		return err
	}
	n.state.Memory = matcher.Memory{}
	n.state.Memory.Cover(n.AsOf, in.Blocks)
	for part, err := range n.Parts(ctx, partSize) {
		if err != nil {
			return err
		}
		n.state.Memory.Cover(n.AsOf, store.Blocks(part))
	}
	n.Rewind()
	past := *in
	past.Blocks = nil
	for part, err := range n.Parts(ctx, partSize) {
		if err != nil {
			return err
		}
		n.stored = nil
		if err := n.examinePart(ctx, &past, part); err != nil {
			return err
		}
	}
	n.stored = nil
	return nil
}

func (n *night) examinePart(ctx context.Context, past *matcher.Input, part []store.Fragment) error {
	if err := n.wakeAndFollow(ctx, store.Blocks(part)); err != nil {
		return err
	}
	matched, err := n.resume(ctx, past, part)
	if err != nil {
		return err
	}
	n.state.Memory = matched.Memory
	return n.Place(ctx, slices.Concat(n.stored, part), matched.Placements)
}
