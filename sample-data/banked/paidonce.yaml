# A made-up merchant with a bank statement and a fee schedule. Paths are relative to this file.
since: 2026-09-01
as_of: 2026-09-08T12:00:00Z
reports: out/

accounts:
  stripe: {format: stripe, files: stripe/}

books:
  files: books/

banks:
  operating: {files: bank/, arrives_within: 1}

fees:
  stripe:
    - {rate: 2.9%, fixed: 0.30, currency: USD}
