# Kill Bill. Tested against tables of its shape, not against the application itself.
# The intent is the invoice: two payments of one invoice are a double charge.
accounts:
  stripe:
    format: stripe
    files: stripe/

books:
  postgres: ${BOOKS_DB}
  timezone: UTC
  queries:
    intents: |
      SELECT i.id AS intent_id, greatest(sum(item.amount), 0) AS amount, item.currency, i.created_date AS created_at,
             i.account_id AS customer_ref, CASE WHEN i.status = 'VOID' THEN 'cancelled' END AS state
      FROM invoices i
      JOIN invoice_items item ON item.invoice_id = i.id
      GROUP BY i.id, i.created_date, i.account_id, i.status, item.currency
    # The calls are in payment_transactions; payment_attempts holds only the schedule of retries.
    # The provider's id is in the payment plugin's own table: put yours in place of stripe_responses.
    attempts: |
      SELECT t.id AS attempt_id,
             coalesce((SELECT min(p.invoice_id) FROM invoice_payments p WHERE p.payment_id = t.payment_id), t.payment_id) AS intent_id,
             t.transaction_type AS operation, t.transaction_status AS status,
             CASE WHEN t.processed_amount > 0 THEN t.processed_amount ELSE coalesce(t.amount, 0) END AS amount,
             coalesce(t.processed_currency, t.currency,
                      (SELECT min(o.currency) FROM payment_transactions o WHERE o.payment_id = t.payment_id)) AS currency,
             t.effective_date AS created_at, t.transaction_external_key AS idempotency_key,
             (SELECT r.stripe_id FROM stripe_responses r WHERE r.kb_payment_transaction_id = t.id
              ORDER BY r.record_id DESC LIMIT 1) AS psp_parent_ref
      FROM payment_transactions t
      WHERE t.transaction_type <> 'CHARGEBACK'
  constants:
    attempts: {account: stripe}
  words:
    operation: {PURCHASE: sale, CREDIT: payout}
    # A plugin that fails may have reached the provider first.
    status: {SUCCESS: succeeded, PAYMENT_FAILURE: failed, PAYMENT_SYSTEM_OFF: failed, PLUGIN_FAILURE: unknown}
