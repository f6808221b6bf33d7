# One payments table, and pgledger. Tested against tables of its shape, not against the library itself.
# It supposes that a sale is a transfer from revenue to psp:stripe with the payment's id in its metadata.
# If yours go the other way, add "ledger_sign: credit_positive" under books; doctor tells you.
accounts:
  stripe:
    format: stripe
    files: stripe/

books:
  postgres: ${BOOKS_DB}
  queries:
    attempts: |
      SELECT id AS attempt_id, order_id AS intent_id, kind AS operation, status, amount, currency, created_at, provider_id AS psp_ref
      FROM payments
    ledger_entries: |
      SELECT entry.id AS entry_id, entry.transfer_id AS journal_id, account.name AS ledger_account, entry.amount, account.currency,
             transfer.event_at AS posted_at, transfer.metadata ->> 'payment_id' AS source_ref, transfer.metadata ->> 'event_id' AS event_id
      FROM pgledger_entries entry
      JOIN pgledger_accounts account ON account.id = entry.account_id
      JOIN pgledger_transfers transfer ON transfer.id = entry.transfer_id
  constants:
    attempts: {account: stripe}

ledger:
  clearing: {stripe: "psp:stripe"}
  fees: ["expense:psp-fees"]
  bank: ["asset:bank"]
