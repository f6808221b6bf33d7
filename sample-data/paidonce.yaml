# A made-up merchant. Paths are relative to this file.
timezone: UTC
since: 2026-09-01
as_of: 2026-09-08T12:00:00Z
reports: out/

accounts:
  stripe:
    format: stripe
    files: stripe/
    settles_within: 2
    authorization_valid: 120h
    merchant_ref: ["payment_metadata[order_ref]", "transfer_metadata[order_ref]"]
  adyen:
    format: adyen
    files: adyen/
    settles_within: 2
    authorization_valid: 120h
    settles_within_by_method: {amex: never}
    timezone: Europe/Amsterdam
  paypal:
    format: paypal
    files: paypal/
    settles_within: 2
    authorization_valid: 120h

books:
  files: books/

ledger:
  clearing: {stripe: "psp:stripe", adyen: "psp:adyen", paypal: "psp:paypal"}
  fees: ["expense:psp-fees"]
  bank: ["asset:bank"]
  other: ["asset:psp-reserve"]
