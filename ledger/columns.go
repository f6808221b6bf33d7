package ledger

import "github.com/paidonce/paidonce/internal/record"

// column is one of the standard columns of the books.
type column uint8

const (
	intentID column = iota
	attemptID
	entryID
	journalID
	account
	ledgerAccount
	operation
	status
	state
	result
	amount
	debit
	credit
	currency
	orderRef
	customerRef
	idempotencyKey
	pspRef
	pspParentRef
	merchantRef
	method
	requestHash
	requestID
	sourceRef
	eventID
	createdAt
	sentAt
	storedAt
	postedAt
	columnCount
)

var columnNames = [columnCount]string{
	intentID: "intent_id", attemptID: "attempt_id", entryID: "entry_id", journalID: "journal_id",
	account: "account", ledgerAccount: "ledger_account", operation: "operation", status: "status",
	state: "state", result: "result", amount: "amount", debit: "debit", credit: "credit", currency: "currency",
	orderRef: "order_ref", customerRef: "customer_ref", idempotencyKey: "idempotency_key",
	pspRef: "psp_ref", pspParentRef: "psp_parent_ref", merchantRef: "merchant_ref", method: "method",
	requestHash: "request_hash", requestID: "request_id", sourceRef: "source_ref", eventID: "event_id",
	createdAt: "created_at", sentAt: "sent_at", storedAt: "stored_at", postedAt: "posted_at",
}

func (c column) String() string { return columnNames[c] }

func (c column) isTime() bool { return c == createdAt || c == sentAt || c == storedAt || c == postedAt }

// layout is the columns of one input. The first required one identifies a row.
type layout struct{ required, optional []column }

var layouts = [...]layout{
	record.Intents: {
		required: []column{intentID, amount, currency, createdAt},
		optional: []column{orderRef, customerRef, state},
	},
	record.Attempts: {
		required: []column{attemptID, intentID, account, operation, status, amount, currency, createdAt},
		optional: []column{idempotencyKey, pspRef, pspParentRef, merchantRef, method},
	},
	record.Sendings: {
		required: []column{idempotencyKey, attemptID, sentAt},
		optional: []column{requestHash, result, requestID, storedAt},
	},
	record.Entries: {
		required: []column{entryID, journalID, ledgerAccount, amount, currency, postedAt},
		optional: []column{sourceRef, eventID},
	},
}
