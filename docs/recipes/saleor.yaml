# Saleor's transaction API. Tested against tables of its shape, not against the application itself.
# The older payment_payment and payment_transaction tables are not read, nor is a checkout's total.
accounts:
  stripe:
    format: stripe
    files: stripe/

books:
  postgres: ${BOOKS_DB}
  queries:
    intents: |
      SELECT id AS intent_id, number AS order_ref, user_id AS customer_ref, total_gross_amount AS amount, currency, created_at,
             CASE WHEN status IN ('canceled', 'expired') THEN 'cancelled'
                  WHEN charge_status IN ('full', 'overcharged') THEN 'paid' END AS state
      FROM order_order
    # A request and its outcome are two events with one psp_reference, and make one attempt.
    # A request that has no reference never got an answer.
    attempts: |
      WITH event AS (
        SELECT *, substring(type FROM '^[a-z]+') AS action, substring(type FROM '[a-z]+$') AS outcome
        FROM payment_transactionevent
        WHERE type ~ '^(authorization|charge|refund|cancel)_(request|success|failure)$'
          AND (include_in_calculations OR psp_reference IS NULL)
      ), call AS (
        SELECT transaction_id, action, psp_reference, min(id) AS id, min(created_at) AS created_at, min(currency) AS currency,
               (array_agg(outcome ORDER BY outcome = 'request', created_at DESC, id DESC))[1] AS outcome,
               (array_agg(amount_value ORDER BY outcome <> 'success', created_at DESC, id DESC))[1] AS amount
        FROM event
        GROUP BY transaction_id, action, psp_reference, CASE WHEN psp_reference IS NULL THEN id END
      )
      SELECT 'event-' || call.id AS attempt_id, coalesce(item.order_id, item.checkout_id, item.token) AS intent_id,
             coalesce(item.app_identifier, 'manual') AS account, call.action AS operation,
             CASE WHEN call.outcome = 'request' AND call.psp_reference IS NULL THEN 'unknown' ELSE call.outcome END AS status,
             call.amount, call.currency, call.created_at, call.psp_reference AS psp_ref, item.psp_reference AS psp_parent_ref
      FROM call
      JOIN payment_transactionitem item ON item.id = call.transaction_id
  words:
    account: {saleor.app.payment.stripe: stripe}    # your payment app's identifier
    operation: {authorization: authorize, charge: capture, cancel: void}
    status: {success: succeeded, failure: failed, request: pending}
