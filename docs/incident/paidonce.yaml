# A made-up shop on the morning after a bad deploy. See ../investigating.md.
as_of: 2026-09-04T10:00:00Z
reports: out/
accounts:
  stripe:
    format: stripe
    files: stripe/
    merchant_ref: ["payment_metadata[order_ref]"]
books:
  files: books/
