package matcher

import (
	"github.com/paidonce/paidonce/internal/money"
	"github.com/paidonce/paidonce/internal/record"
	"github.com/paidonce/paidonce/internal/result"
)

// item is what rules need of any record.
type item struct {
	input   record.Input
	id      string
	at      record.Time
	account *account
	outcome result.Outcome
}

type intent struct {
	item
	*record.Intent
	// counted says that its amount is part of what is owed.
	counted bool
	// These count its attempts.
	attempts, payouts, refunds, failures int
	collected                            bool
}

type attempt struct {
	item
	*record.Attempt
	// kind is that of the line to expect. An authorization that was captured automatically is a charge.
	kind     record.Kind
	intent   *intent
	sendings []record.Sending
	line     *line
	// claimsAgain says that another attempt holds the line that this one names.
	claimsAgain bool
	voided      bool
	// instalment says that it asks for an earlier amount again, as the next part of a derived intent.
	instalment bool
}

type line struct {
	item
	*record.Line
	// amount is net of reversals.
	amount   money.Money
	reversal *line
	// of is the line that a reversal undoes, or the charge that a refund or chargeback returns or a transfer passes on.
	of      *line
	attempt *attempt
	step    step
	// returned adds up the refunds and chargebacks on a charge, and lastReturn is the latest of them.
	returned   money.Amount
	lastReturn *line
	// assumed stands in for the line of an attempt from before go-live.
	assumed bool
	// repeats is the line of which this one is a duplicate.
	repeats *line
	// counted says that a finding already accounts for this line's money, or for its returns'.
	counted bool
	plan
}

func (a *attempt) succeeded() bool { return a.Status == record.Succeeded }

func (a *attempt) unresolved() bool { return a.Status == record.Pending || a.Status == record.Unknown }

// stands reports whether the line is of a kind, is no further instalment and was not reversed in full.
func (l *line) stands(kind record.Kind) bool {
	return l.Kind == kind && !l.followsOn && (l.reversal == nil || l.amount.Amount.Sign() > 0)
}

// booked reports whether a succeeded attempt accounts for the line.
func (l *line) booked() bool { return l.attempt != nil && l.attempt.succeeded() }

// kept is what is left of a charge after its returns.
func (l *line) kept() money.Money {
	return l.amount.Amount.Sub(money.Min(l.returned, l.amount.Amount)).In(l.amount.Currency)
}

func (l *line) returnedInFull() bool { return l.lastReturn != nil && l.kept().Amount.IsZero() }
