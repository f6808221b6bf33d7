package incidents

import (
	"cmp"

	"github.com/paidonce/paidonce/internal/result"
)

var fixesByCause = map[result.Cause]string{
	result.SettledTwice:     "The fault is the provider's or the network's. Send it the list, and move no money until it answers.",
	result.DoubleSubmit:     "Allow one open intent for each order, with a unique constraint, and return that intent when the order is submitted again.",
	result.CrossPSPFailover: "Fail over only after a definite decline. After a timeout, ask the first provider for the outcome, or cancel there first.",
	result.NoKey:            "Make an idempotency key for each command, store it before the first call, and send it with every retry.",
	result.NewKeyOnRetry:    "Make the key once, store it before the first call, and reuse it on every retry. Treat a timeout as unknown, not as failed.",
	result.KeyExpired:       "Stop retrying before the provider forgets the key. After that, look the payment up before sending it again.",
	result.KeyNotHonoured:   "Check that the key reaches the provider in the right header, and that retries go to the same account and region.",
	result.UnrecordedCall:   "Find what calls the provider without writing an attempt, such as a client's own retries or a second worker. Write the attempt first.",
	result.Lookalike:        "Give each purchase or refund an id when its form is shown, and derive the intent and the key from it, so that a second click repeats the first.",
	result.AlsoChargedBack:  "Check for an open dispute before refunding, and answer disputes on refunded charges with the refund as proof.",
	result.KeyCollision:     "Derive the key from the intent and the operation, so that two intents never share one.",
	result.TwoOrders:        "Put a unique constraint on the provider's reference, so that the webhook and the browser's return cannot both make an order.",
	result.RecordedTwice:    "Put a unique constraint on the provider's reference, so that the webhook and the call's reply write the same row.",
	result.AttemptFailed:    "Record a timeout or a server error as unknown, not as failed, and let the provider's webhook settle it.",
	result.OutcomeUnknown:   "Run a job that asks the provider about every pending or unknown attempt, and check that webhooks arrive.",
	result.IntentCancelled:  "Void or refund in the same workflow that cancels an order, and refuse to capture a cancelled one.",
	result.IntentOpen:       "Complete orders from the provider's webhook, not only when the browser returns.",
	result.Reversed:         "Handle the provider's failure and reversal webhooks: mark the attempt as failed and reverse its journal.",
	result.NotSettled:       "Mark an attempt as succeeded on the provider's final answer, not on its acknowledgement.",
	result.MarkedPaid:       "Mark an intent as paid only from a succeeded attempt.",
	result.MinorUnits:       "Convert amounts with each currency's own exponent, as the provider defines it, in one place.",
}

var fixesByRule = map[result.Rule]string{
	result.OrphanCharge:      "Commit the intent and the attempt before calling the provider, and send the order's reference with the call.",
	result.OrphanRefund:      "Record refunds from the provider's webhook, so that those made in its dashboard reach the books.",
	result.OrphanPayout:      "Commit the attempt before calling the provider, and limit who can pay out from its dashboard.",
	result.OrphanPosting:     "Post a journal only in the transaction that marks its attempt as succeeded.",
	result.MissingCapture:    "Check the capture job, retry failed captures, and alert on authorizations that are about to lapse.",
	result.MissingPosting:    "Post the journal in the transaction that marks the attempt as succeeded, or through an outbox that retries.",
	result.DuplicatePosting:  "Make posting idempotent, with a unique constraint on the event id and on the attempt that a journal is for.",
	result.AmountMismatch:    "Take the amount and currency of each call from the stored intent, and compare them with the provider's reply.",
	result.KeyReused:         "Derive the key from the attempt, and make a new attempt whenever the request changes.",
	result.PostingMismatch:   "Post the amount of the attempt itself, not one that is worked out again from the order.",
	result.UnbalancedJournal: "Write all legs of a journal in one transaction, and refuse one that does not add up to zero.",
	result.AlteredPosting:    "Make the ledger append-only, and correct entries with new ones.",
	result.RestatedLine:      "Ask the provider why it changed the lines, and export reports only once their period has closed.",
}

// fixFor says what to change in the merchant's systems so that a fault does not happen again.
func fixFor(rule result.Rule, cause result.Cause) string {
	return cmp.Or(fixesByCause[cause], fixesByRule[rule], "Look at what changed just before the first occurrence.")
}
