CREATE TABLE payments (id text, order_id text, kind text, status text, amount numeric, provider_id text, currency text DEFAULT 'USD',
    created_at timestamptz DEFAULT '2026-09-01 10:00Z');
CREATE TABLE pgledger_accounts (id text, name text, currency text DEFAULT 'USD');
CREATE TABLE pgledger_transfers (id text, from_account_id text, to_account_id text, amount numeric, metadata jsonb,
    event_at timestamptz DEFAULT '2026-09-01 10:00Z');
CREATE TABLE pgledger_entries (id text, account_id text, transfer_id text, amount numeric);

INSERT INTO payments VALUES ('p1', 'o1', 'sale', 'succeeded', 10, 'ch_1'), ('p2a', 'o2', 'sale', 'succeeded', 20, 'ch_2a'),
    ('p2b', 'o2', 'sale', 'succeeded', 20, 'ch_2b'), ('p3', 'o3', 'sale', 'failed', 30, 'ch_3'), ('p4', 'o4', 'sale', 'succeeded', 40, 'ch_4'),
    ('p5', 'o5', 'sale', 'succeeded', 50, 'ch_5'), ('p5r', 'o5', 'refund', 'succeeded', 5, 're_5');
INSERT INTO pgledger_accounts VALUES ('psp', 'psp:stripe'), ('rev', 'revenue');
-- The refund is never posted, and the first sale is posted twice.
INSERT INTO pgledger_transfers SELECT 't' || id || n, 'rev', 'psp', amount, jsonb_build_object('payment_id', id, 'event_id', 'evt_' || id)
    FROM payments, generate_series(1, 2) n WHERE kind = 'sale' AND status = 'succeeded' AND (n = 1 OR id = 'p1');
INSERT INTO pgledger_entries SELECT id || 'from', from_account_id, id, -amount FROM pgledger_transfers
    UNION ALL SELECT id || 'to', to_account_id, id, amount FROM pgledger_transfers;
