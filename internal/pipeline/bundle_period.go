package pipeline

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"

	"github.com/paidonce/paidonce/internal/bundle"
	"github.com/paidonce/paidonce/internal/period"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/seal"
	"github.com/paidonce/paidonce/internal/settings"
	"github.com/paidonce/paidonce/internal/store"
	"github.com/paidonce/paidonce/reports"
)

// sealPeriod covers a period's report and all that it was computed from. The settings are the cut-off run's.
func sealPeriod(ctx context.Context, view *store.View, b *period.Basis, r *period.Report, records seal.Digest) (seal.Seal, *seal.Papers, error) {
	run, err := view.SealedRun(ctx, b.Cutoff.Run)
	if err != nil {
		return "", nil, err
	}
	papers := &seal.Papers{Program: b.Version, Rules: b.Rules, Settings: run.Papers.Settings, Records: records, Waiting: seal.OfWaiting(nil)}
	if papers.Decisions, err = view.Decisions(ctx, b.Cutoff.Event); err != nil {
		return "", nil, err
	}
	if papers.Workings, err = json.Marshal(b); err == nil {
		papers.Result, err = json.Marshal(r)
	}
	return seal.New(seal.OfPeriod).With(seal.Period, r.Name).With(seal.Report, r.Digest).WithPapers(papers), papers, err
}

// BundlePeriod writes the bundle of a period's report. Balances run from
// go-live, so it holds every record up to the cut-off.
func (p *Pipeline) BundlePeriod(ctx context.Context, st *store.Store, b *period.Basis, r *period.Report, path string) error {
	p.progress.Stage("Gathering the evidence")
	e := &evidence{date: b.Cutoff.AsOf, find: p.findArchived(ctx)}
	var payments []record.Block
	err := st.Look(ctx, func(view *store.View) (err error) {
		for part, err := range PeriodPayments(ctx, view, b) {
			if payments = append(payments, part...); err != nil {
				return err
			}
		}
		if e.seal, e.papers, err = sealPeriod(ctx, view, b, r, seal.OfRecords(payments)); err == nil {
			e.signOffs, err = view.SignOffs(ctx, seal.Digest(r.Digest))
		}
		return err
	})
	if err != nil {
		return err
	}
	then, err := settings.FromPortable(e.papers.Settings)
	if err != nil {
		return fmt.Errorf("the settings of run %d cannot be read: %w", b.Cutoff.Run, err)
	}
	e.files = slices.Concat(periodFiles(b, then, payments)...)
	e.documents = append(periodDocuments(r), document{PeriodPopulation, func(w io.Writer) error {
		again, err := ComputePeriod(ctx, b, copiesOf(payments), w)
		if err == nil && again.Digest != r.Digest {
			return fmt.Errorf("the records no longer give the report of %s, so no bundle was written. Report again.", r.Name)
		}
		return err
	}})
	e.addRecords = func(w *bundle.Writer) { w.AddPayments(plainSources(b), payments) }
	return p.writeBundle(ctx, e, path)
}

// periodDocuments leave out the population, which is written while the report is computed.
func periodDocuments(r *period.Report) []document {
	return []document{
		{PeriodWorkbook, func(w io.Writer) error { return reports.PeriodWorkbook(w, r) }},
		{PeriodJSON, func(w io.Writer) error { return reports.PeriodJSON(w, r) }},
	}
}

func plainSources(b *period.Basis) (sources []record.Source) {
	for i := range b.Sources {
		sources = append(sources, b.Sources[i].Source)
	}
	return sources
}

// copiesOf yields payments in parts that ComputePeriod may change.
func copiesOf(payments []record.Block) iter.Seq2[[]record.Block, error] {
	return func(yield func([]record.Block, error) bool) {
		for part := range slices.Chunk(payments, int(periodPartSize)) {
			part = slices.Clone(part)
			for i := range part {
				part[i].Packed = slices.Clone(part[i].Packed)
			}
			if !yield(part, nil) {
				return
			}
		}
	}
}

// periodFiles lists, run by run, the files that count and that a closed period's bundle does not
// answer for: those that came after its cut-off, or with one that has a line of this period.
func periodFiles(b *period.Basis, s *settings.Settings, payments []record.Block) (files [][]record.Source) {
	inPeriod := map[record.SourceID]bool{}
	for _, block := range payments {
		for packed := range block.Each {
			if head := record.HeadOf(packed); head.Input == record.Lines && head.At >= b.Span.From {
				inPeriod[head.Source] = true
			}
		}
	}
	byRun, wanted := map[int64][]record.Source{}, map[int64]bool{}
	for _, source := range b.Sources {
		if source.Input == record.Lines && source.CountsAt(b.Cutoff.Run) && isSender(s, source.Account) {
			byRun[source.Run] = append(byRun[source.Run], source.Source)
			if b.Previous == nil || source.Run > b.Previous.Cutoff.Run || inPeriod[source.ID] {
				wanted[source.Run] = true
			}
		}
	}
	for _, run := range slices.Sorted(maps.Keys(wanted)) {
		files = append(files, byRun[run])
	}
	return files
}

// reperformPeriod computes a period's report again.
func (v *verifier) reperformPeriod(ctx context.Context) error {
	var b period.Basis
	var reported period.Report
	if err := json.Unmarshal(v.papers.Workings, &b); err != nil {
		return fmt.Errorf("%s: %w", workingsName, err)
	}
	if err := json.Unmarshal(v.papers.Result, &reported); err != nil {
		return fmt.Errorf("%s: %w", canonicalName, err)
	}
	v.Report += fmt.Sprintf(", cut off at run %d", b.Cutoff.Run)
	v.progress.Stage("Reading the records")
	payments, err := v.Payments(plainSources(&b))
	if err != nil {
		return err
	}
	v.checkRecords(payments)
	v.records = linesBySource(payments)
	if err := v.readFilesAgain(ctx, periodFiles(&b, v.settings, payments)...); err != nil {
		return err
	}
	v.records = nil
	v.progress.Stage("Examining the period")
	var again *period.Report
	population, err := v.Compare(PeriodPopulation, func(w io.Writer) (err error) {
		again, err = ComputePeriod(ctx, &b, copiesOf(payments), w)
		return err
	})
	if err != nil {
		v.differ("The period cannot be computed from the records: %v.", err)
		return errGaveUp
	}
	v.did("Computed the balances, the bridge, the cases' roll-forward and the population again, from the stored payments (%d).", len(payments))
	for _, difference := range differences(&reported, again) {
		v.differ("The report: %s.", difference)
	}
	if v.Differences = append(v.Differences, population...); v.seal.Text(seal.Report) != reported.Digest || v.seal.Text(seal.Period) != reported.Name {
		v.damaged("%s names another report than %s holds.", sealName, canonicalName)
	}
	if !v.seal.States(seal.Settings, again.Cutoff.SettingsDigest) {
		v.damaged("%s does not have the digest that the report gives: it was changed.", settingsName)
	}
	if !v.seal.States(seal.Decisions, again.Cutoff.DecisionsDigest) {
		v.damaged("%s does not have the digest that the report gives: it was changed.", bundle.DecisionsName)
	}
	v.trustOrigins()
	v.trust("The cases' histories and the run register, in %s. The runs' own bundles re-perform the cases.", workingsName)
	if b.Previous != nil {
		v.trust("The closed period before, with the digest %s, and its files. Its own bundle re-performs it.", b.Previous.Digest)
	}
	return v.compareDocuments(periodDocuments(again))
}

func linesBySource(payments []record.Block) map[record.SourceID][]record.Block {
	sets := map[record.SourceID]*record.Set{}
	for _, block := range payments {
		for packed, only := range block.Each {
			if head := record.HeadOf(packed); head.Input == record.Lines {
				if sets[head.Source] == nil {
					sets[head.Source] = new(record.Set)
				}
				sets[head.Source].AddPacked(packed, only)
			}
		}
	}
	lines := map[record.SourceID][]record.Block{}
	for source, set := range sets {
		lines[source] = set.Blocks
	}
	return lines
}
