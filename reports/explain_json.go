package reports

import (
	"io"

	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

type jsonExplanation struct {
	ID          string           `json:"id"`
	AsOf        record.Time      `json:"as_of"`
	Run         int64            `json:"run,omitempty"`
	Accounts    []result.Account `json:"accounts"`
	InputFaults []FindingJSON    `json:"input_faults"`
	OfCustomer  bool             `json:"of_customer"`
	LeftOut     int              `json:"payments_left_out"`
	Payments    []jsonStory      `json:"payments"`
	Findings    []FindingJSON    `json:"findings"`
}

type jsonStory struct {
	IDOf        result.Holder  `json:"id_of"`
	Order       string         `json:"order,omitempty"`
	Customer    string         `json:"customer,omitempty"`
	Refs        []string       `json:"refs"`
	Timeline    []jsonStep     `json:"timeline"`
	Findings    []FindingJSON  `json:"findings"`
	AtRisk      []jsonRisk     `json:"at_risk"`
	Waiting     []jsonWait     `json:"waiting"`
	NearMatches []jsonEvidence `json:"near_matches"`
	Closing     string         `json:"closing"`
}

type jsonStep struct {
	jsonEvidence
	Link string `json:"link,omitempty"`
}

type jsonWait struct {
	ID     string        `json:"id"`
	Reason result.Reason `json:"reason"`
	Due    string        `json:"due,omitempty"`
}

// ExplanationJSON writes an explanation for programs.
func ExplanationJSON(w io.Writer, e *result.Explanation) error {
	finding := func(f *result.Finding) FindingJSON { return JSONOf(f, e.AsOf) }
	return WriteJSON(w, jsonExplanation{
		ID: e.ID, AsOf: e.AsOf, Run: e.Run, Accounts: neverNull(e.Accounts), InputFaults: each(e.InputFaults, finding),
		OfCustomer: e.OfCustomer() > 0, LeftOut: e.More, Findings: each(e.Findings, finding),
		Payments: each(e.Stories, func(s *result.Story) jsonStory {
			return jsonStory{
				IDOf: s.Holder, Order: s.Order, Customer: s.Customer, Refs: neverNull(s.Refs), Closing: s.Closing,
				Timeline: each(s.Timeline, func(step result.Step) jsonStep { return jsonStep{evidenceJSON(step.Evidence), step.Link} }),
				Findings: each(s.Findings, finding), AtRisk: each(s.AtRisk, riskJSON), NearMatches: each(s.NearMatches, evidenceJSON),
				Waiting: each(s.Waiting, func(w result.Wait) jsonWait { return jsonWait{w.ID, w.Reason, instant(w.Due)} }),
			}
		}),
	})
}
