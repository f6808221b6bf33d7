# Hyperswitch. Tested against tables of its shape, not against the application itself.
# Its ids are unique only within a merchant, so each gets the merchant's id in front.
accounts:
  stripe:                       # the connector's name
    format: stripe
    files: stripe/

books:
  postgres: ${BOOKS_DB}
  units: minor
  timezone: UTC
  queries:
    # Never SELECT *: payment_intent holds client_secret.
    intents: |
      SELECT merchant_id || '/' || payment_id AS intent_id, amount, currency, created_at,
             merchant_id || '/' || customer_id AS customer_ref,
             CASE WHEN status::text IN ('succeeded', 'partially_captured') THEN 'paid'
                  WHEN status::text = 'cancelled' THEN 'cancelled'
                  ELSE 'open' END AS state
      FROM payment_intent
      WHERE currency IS NOT NULL
    # One row of payment_attempt stands for both the authorization and its capture. It counts as an
    # authorization until money is taken, and for good if the captures table has the captures.
    attempts: |
      SELECT merchant_id || '/' || attempt_id AS attempt_id, merchant_id || '/' || payment_id AS intent_id,
             connector AS account,
             CASE WHEN multiple_capture_count > 0 OR status::text IN ('authorized', 'voided', 'void_initiated', 'void_failed')
                  THEN 'authorize'
                  WHEN capture_method::text = 'manual' THEN 'capture'
                  ELSE 'sale' END AS operation,
             CASE WHEN multiple_capture_count > 0 THEN 'authorized' ELSE status::text END AS status,
             CASE WHEN multiple_capture_count > 0 THEN amount ELSE coalesce(amount_to_capture, amount) END AS amount,
             currency::text AS currency,
             CASE WHEN capture_method::text = 'manual' AND status::text LIKE '%charged%' THEN modified_at ELSE created_at END AS created_at,
             NULL AS psp_ref, connector_transaction_id AS psp_parent_ref, payment_id AS merchant_ref
      FROM payment_attempt
      WHERE connector IS NOT NULL
      UNION ALL
      SELECT merchant_id || '/void/' || attempt_id, merchant_id || '/' || payment_id, connector, 'void', 'voided',
             amount, currency::text, modified_at, NULL, connector_transaction_id, payment_id
      FROM payment_attempt
      WHERE connector IS NOT NULL AND status::text = 'voided'
      UNION ALL
      SELECT c.merchant_id || '/capture/' || c.capture_id, c.merchant_id || '/' || c.payment_id, c.connector, 'capture', c.status::text,
             c.amount, c.currency::text, c.created_at, c.connector_capture_id, a.connector_transaction_id, c.payment_id
      FROM captures c
      JOIN payment_attempt a ON a.merchant_id = c.merchant_id AND a.attempt_id = c.authorized_attempt_id
      UNION ALL
      SELECT merchant_id || '/refund/' || refund_id, merchant_id || '/' || payment_id, connector, 'refund', refund_status::text,
             refund_amount, currency::text, created_at, connector_refund_id, connector_transaction_id, payment_id
      FROM refund
  # A status that your version adds is an error that names it. Add it here.
  words:
    status:
      charged: succeeded
      partial_charged: succeeded
      partial_charged_and_chargeable: succeeded
      auto_refunded: succeeded
      authorized: succeeded
      voided: succeeded
      void_initiated: succeeded
      void_failed: succeeded
      success: succeeded
      failure: failed
      authentication_failed: failed
      authorization_failed: failed
      router_declined: failed
      capture_failed: failed
      transaction_failure: failed
      started: pending
      authorizing: pending
      authentication_pending: pending
      authentication_successful: pending
      capture_initiated: pending
      cod_initiated: pending
      confirmation_awaited: pending
      payment_method_awaited: pending
      device_data_collection_pending: pending
      manual_review: pending
      unresolved: unknown
