CREATE TYPE attempt_status AS ENUM ('charged', 'failure', 'voided', 'partial_charged');
CREATE TYPE currency AS ENUM ('USD');
CREATE TABLE payment_intent (payment_id text, merchant_id text DEFAULT 'm', status text, amount bigint, currency currency DEFAULT 'USD',
    customer_id text, client_secret text, created_at timestamp DEFAULT '2026-09-01 10:00');
CREATE TABLE payment_attempt (attempt_id text, payment_id text, merchant_id text DEFAULT 'm', status attempt_status, amount bigint,
    currency currency DEFAULT 'USD', amount_to_capture bigint, capture_method text, connector text DEFAULT 'stripe',
    connector_transaction_id text, multiple_capture_count smallint,
    created_at timestamp DEFAULT '2026-09-01 10:00', modified_at timestamp DEFAULT '2026-09-01 10:00:05');
CREATE TABLE captures (capture_id text, payment_id text, merchant_id text DEFAULT 'm', authorized_attempt_id text, status text, amount bigint,
    currency currency DEFAULT 'USD', connector text DEFAULT 'stripe', connector_capture_id text, created_at timestamp DEFAULT '2026-09-01 10:00:05');
CREATE TABLE refund (refund_id text, payment_id text, merchant_id text DEFAULT 'm', refund_status text, refund_amount bigint, total_amount bigint,
    currency currency DEFAULT 'USD', connector text DEFAULT 'stripe', connector_refund_id text, connector_transaction_id text,
    created_at timestamp DEFAULT '2026-09-02 10:00');

INSERT INTO payment_intent (payment_id, status, amount) VALUES
    ('p1', 'partially_captured', 1500), ('p2', 'succeeded', 2000), ('p3', 'failed', 3000), ('p4', 'succeeded', 4000),
    ('p5', 'succeeded', 5000), ('p6', 'cancelled', 6000);
INSERT INTO payment_attempt (attempt_id, payment_id, status, amount, connector_transaction_id, capture_method, multiple_capture_count) VALUES
    ('a1', 'p1', 'partial_charged', 1500, 'pi_1', 'manual_multiple', 1),
    ('a2a', 'p2', 'charged', 2000, 'pi_2a', 'automatic', NULL), ('a2b', 'p2', 'charged', 2000, 'pi_2b', 'automatic', NULL),
    ('a3', 'p3', 'failure', 3000, 'pi_3', 'automatic', NULL), ('a4', 'p4', 'charged', 4000, 'pi_4', 'automatic', NULL),
    ('a5', 'p5', 'charged', 5000, 'pi_5', 'manual', NULL), ('a6', 'p6', 'voided', 6000, 'pi_6', 'manual', NULL);
INSERT INTO captures (capture_id, payment_id, authorized_attempt_id, status, amount, connector_capture_id) VALUES ('c1', 'p1', 'a1', 'charged', 1000, 'ch_1');
INSERT INTO refund (refund_id, payment_id, refund_status, refund_amount, total_amount, connector_refund_id, connector_transaction_id)
    VALUES ('r5', 'p5', 'success', 500, 5000, 're_5', 'pi_5');
