CREATE TABLE invoices (id text, account_id text, status text DEFAULT 'COMMITTED', created_date timestamp DEFAULT '2026-09-01 10:00');
CREATE TABLE invoice_items (invoice_id text, amount numeric(15,9), currency text DEFAULT 'USD');
CREATE TABLE invoice_payments (invoice_id text, payment_id text, type text);
CREATE TABLE payment_transactions (id text, payment_id text, transaction_type text, transaction_status text, amount numeric(15,9),
    processed_amount numeric(15,9), transaction_external_key text, currency text DEFAULT 'USD', processed_currency text,
    effective_date timestamp DEFAULT '2026-09-01 10:00');
CREATE TABLE stripe_responses (record_id serial, kb_payment_transaction_id text, stripe_id text);

INSERT INTO invoices (id, account_id) SELECT 'i' || n, 'c' || n FROM generate_series(1, 5) n;
INSERT INTO invoice_items VALUES ('i1', 8), ('i1', 2), ('i2', 20), ('i3', 30), ('i4', 40), ('i5', 50);
INSERT INTO invoice_payments VALUES ('i1', 'p1', 'ATTEMPT'), ('i2', 'p2a', 'ATTEMPT'), ('i2', 'p2b', 'ATTEMPT'), ('i3', 'p3', 'ATTEMPT'),
    ('i4', 'p4', 'ATTEMPT'), ('i5', 'p5', 'ATTEMPT'), ('i5', 'p5', 'REFUND');
INSERT INTO payment_transactions VALUES
    ('t1', 'p1', 'PURCHASE', 'SUCCESS', 10, 10, 'k1'), ('t2a', 'p2a', 'PURCHASE', 'SUCCESS', 20, 20, 'k2a'),
    ('t2b', 'p2b', 'PURCHASE', 'SUCCESS', 20, 20, 'k2b'), ('t3', 'p3', 'PURCHASE', 'PAYMENT_FAILURE', 30, 0, 'k3'),
    ('t4', 'p4', 'PURCHASE', 'SUCCESS', 40, 40, 'k4'), ('t5', 'p5', 'PURCHASE', 'SUCCESS', 50, 50, 'k5'),
    ('t5r', 'p5', 'REFUND', 'SUCCESS', 5, 5, 'k5r');
INSERT INTO stripe_responses (kb_payment_transaction_id, stripe_id) VALUES
    ('t1', 'pi_1'), ('t1', 'pi_1'), ('t2a', 'pi_2a'), ('t2b', 'pi_2b'), ('t3', 'pi_3'), ('t4', 'pi_4'), ('t5', 'pi_5'), ('t5r', 'pi_5');
