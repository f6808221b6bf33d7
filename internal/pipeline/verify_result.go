package pipeline

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
	"github.com/paidonce/paidonce/internal/seal"
	"github.com/paidonce/paidonce/matcher"
	"github.com/paidonce/paidonce/matcher/incidents"
)

// reperform does a check or a run again.
func (v *verifier) reperform(ctx context.Context) error {
	var w workings
	if err := json.Unmarshal(v.papers.Workings, &w); err != nil {
		return fmt.Errorf("%s: %w", workingsName, err)
	}
	if (w.History != nil) != (v.seal.Kind() == seal.OfRun) {
		return fmt.Errorf("%s are not those of %s", workingsName, ReportName(v.seal))
	}
	v.Report += ", as of " + w.Input.AsOf.String()
	if err := v.readRecords(w.Input.Sources); err != nil {
		return err
	}
	if err := v.readFilesAgain(ctx, w.files()); err != nil {
		return err
	}
	again, examined, err := v.match(&w)
	if err != nil {
		v.differ("The records cannot be reconciled: %v.", err)
		return errGaveUp
	}
	reported, err := reportedResult(v.seal, &v.papers, v.settings.Zone, again.Waiting)
	if err != nil {
		return err
	}
	v.did("Reconciled the payments again (%d), and compared every finding (%d), waiting item (%d) and total.", examined, len(again.Findings), len(again.Waiting))
	if !v.seal.States(seal.Waiting, seal.OfWaiting(again.Waiting)) {
		v.differ("The waiting items are not those that were reported.")
	}
	v.compareResults(reported, again, w.History != nil)
	v.trustSources(&w, reported.Payments-examined)
	return v.compareDocuments(documentsOf(reported))
}

func (v *verifier) match(w *workings) (r *result.Result, examined int, err error) {
	v.progress.Stage("Matching")
	in := w.Input
	in.Settings, in.Blocks = v.settings, nil
	var earlier []record.Block
	for _, id := range slices.Sorted(maps.Keys(v.records)) {
		if w.brought(id) {
			in.Blocks = append(in.Blocks, v.records[id]...)
		} else {
			earlier = append(earlier, v.records[id]...)
		}
	}
	if w.History == nil {
		if r, err = matcher.Match(&in); err != nil {
			return nil, 0, err
		}
		return r, r.Payments, nil
	}
	history := *w.History
	history.Surveyed, history.Unsurveyed = earlier, nil
	night, err := matcher.Resume(&in, &history)
	if err != nil {
		return nil, 0, err
	}
	return night.Result, night.Examined, nil
}

func (v *verifier) trustSources(w *workings, carried int) {
	v.trustOrigins()
	if earlier := len(slices.DeleteFunc(slices.Clone(w.Input.Sources), func(s record.Source) bool { return w.brought(s.ID) })); earlier > 0 {
		v.trust("What earlier runs left: the records that came from their sources (%d), and the tallies of the payments that were not examined (%d). Their own bundles re-perform that.", earlier, carried)
	}
	if w.History != nil {
		v.trust("Each case's age, owner and history, the cases that cleared, and the names in the decisions.")
	}
}

func (v *verifier) trustOrigins() {
	v.trust("That records/ holds all that the merchant's books held. Compare its totals, and a sample, with the books.")
	v.trust("That files/ holds all that the providers and banks issued. Compare their SHA-256 with copies from the source.")
	v.trust("That %s holds the settings which management approved.", settingsName)
}

// compareResults goes through the canonical form, so that it cannot miss a field.
func (v *verifier) compareResults(reported, again *result.Result, hasCases bool) {
	v.compareFindings(reported.Findings, again.Findings, hasCases)
	expected, stated := *again, *reported
	expected.Version, expected.Run = v.seal.Text(seal.Program), reported.Run
	if expected.Diagnosis = reported.Diagnosis; reported.Diagnosis != nil {
		v.trust("The note on a likely cause at the top of the report, which is a guess from a sample.")
	}
	if hasCases {
		expected.Findings, expected.Verdict = reported.Findings, result.VerdictOf(reported.Findings)
		incidents.Find(&expected)
	}
	expected.Findings, expected.Waiting, stated.Findings, stated.Waiting = nil, nil, nil, nil
	for _, difference := range differences(&stated, &expected) {
		v.differ("The result: %s.", difference)
	}
}

func (v *verifier) compareFindings(reported, again []*result.Finding, hasCases bool) {
	// A run shows the cases that cleared, in place of the findings that are cleared from the start.
	leftOut := func(f *result.Finding) bool { return hasCases && f.Status == result.Cleared }
	found, accepted := map[string]*result.Finding{}, v.acceptedFacts()
	for _, f := range again {
		if !leftOut(f) {
			found[f.ID] = f
		}
	}
	for _, f := range reported {
		if leftOut(f) {
			continue
		}
		if found[f.ID] == nil {
			v.differ("Finding %s (%s, %s) was reported, but the records do not show it.", f.ID, f.Rule, f.Amount)
			continue
		}
		expected := *found[f.ID]
		if delete(found, f.ID); hasCases {
			expected.Status, expected.Case = f.Status, f.Case
			if f.Status != result.Open && !accepted[expected.Facts()] {
				v.differ("Finding %s was reported as %s, but no decision accepts it as it stands.", f.ID, f.Status)
			}
		}
		for _, difference := range differences(f, &expected) {
			v.differ("Finding %s: %s.", f.ID, difference)
		}
	}
	for _, f := range again {
		if found[f.ID] == f {
			v.differ("Finding %s (%s, %s) was not reported, but the records show it.", f.ID, f.Rule, f.Amount)
		}
	}
}

// acceptedFacts holds the facts of the cases that people's last decisions left accepted.
func (v *verifier) acceptedFacts() map[string]bool {
	accepted := map[string]bool{}
	for _, decision := range v.papers.Decisions {
		if change := result.Change(decision.Value("event")); change == result.ChangeAccepted || change == result.ChangeReopened {
			accepted[decision.Value("facts")] = change == result.ChangeAccepted
		}
	}
	return accepted
}

// differences names the first place at which each field of two values differs as JSON.
func differences[T any](reported, again *T) (found []string) {
	var texts [2][]byte
	var trees [2]map[string]any
	for i, value := range []*T{reported, again} {
		var err error
		if texts[i], err = json.Marshal(value); err != nil {
			return []string{err.Error()}
		}
	}
	if bytes.Equal(texts[0], texts[1]) {
		return nil
	}
	for i, text := range texts {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		_ = decoder.Decode(&trees[i]) // it was just encoded
	}
	for _, name := range keysOfBoth(trees[0], trees[1]) {
		if difference := firstDifference(name, trees[0][name], trees[1][name]); difference != "" {
			found = append(found, difference)
		}
	}
	return found
}

func keysOfBoth(a, b map[string]any) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

func firstDifference(place string, reported, again any) (difference string) {
	fields, isObject := reported.(map[string]any)
	fieldsAgain, _ := again.(map[string]any)
	items, isList := reported.([]any)
	itemsAgain, isListAgain := again.([]any)
	switch {
	case reflect.DeepEqual(reported, again):
	case isObject && fieldsAgain != nil:
		for _, name := range keysOfBoth(fields, fieldsAgain) {
			if difference = firstDifference(place+"."+name, fields[name], fieldsAgain[name]); difference != "" {
				break
			}
		}
	case (isList || isListAgain) && len(items) != len(itemsAgain):
		difference = fmt.Sprintf("%s was reported with %d items, and comes out with %d", place, len(items), len(itemsAgain))
	case isList || isListAgain:
		for i := 0; i < len(items) && difference == ""; i++ {
			difference = firstDifference(fmt.Sprintf("%s[%d]", place, i), items[i], itemsAgain[i])
		}
	default:
		was, _ := json.Marshal(reported)
		is, _ := json.Marshal(again)
		difference = fmt.Sprintf("%s was reported as %.200s, and comes out as %.200s", place, was, is)
	}
	return difference
}
