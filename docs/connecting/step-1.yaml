as_of: 2026-09-02
accounts:
  stripe: {format: stripe, files: stripe/}
books:
  files: payments.csv
  columns:
    attempts: {attempt_id: id, intent_id: order_id, operation: type, status: outcome,
               amount: cents, created_at: created, psp_ref: charge_id}
  constants:
    attempts: {account: stripe}
