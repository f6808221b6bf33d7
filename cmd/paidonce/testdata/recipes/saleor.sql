CREATE TABLE order_order (id uuid, number int, total_gross_amount numeric(20,3), charge_status text, status text DEFAULT 'unfulfilled',
    user_id int, currency text DEFAULT 'USD', created_at timestamptz DEFAULT '2026-09-01 10:00Z');
CREATE TABLE payment_transactionitem (id int, order_id uuid, psp_reference text, checkout_id uuid, token uuid DEFAULT gen_random_uuid(),
    app_identifier text DEFAULT 'saleor.app.payment.stripe');
CREATE TABLE payment_transactionevent (id serial, transaction_id int, type text, amount_value numeric(20,3), psp_reference text,
    include_in_calculations boolean DEFAULT true, currency text DEFAULT 'USD', created_at timestamptz DEFAULT '2026-09-01 10:00Z');

INSERT INTO order_order SELECT md5(n::text)::uuid, n, 10 * n, CASE n WHEN 3 THEN 'none' ELSE 'full' END FROM generate_series(1, 5) n;
INSERT INTO payment_transactionitem SELECT id, md5(n)::uuid, ref
    FROM (VALUES (1, '1', 'pi_1'), (2, '2', 'pi_2a'), (22, '2', 'pi_2b'), (3, '3', 'pi_3'), (4, '4', 'pi_4'), (5, '5', 'pi_5')) t (id, n, ref);
INSERT INTO payment_transactionevent (transaction_id, type, amount_value, psp_reference) VALUES
    (1, 'authorization_success', 10, 'pi_1'), (1, 'charge_request', 10, 'pi_1'), (1, 'charge_success', 10, 'pi_1'), (1, 'info', 0, 'pi_1'),
    (2, 'charge_success', 20, 'pi_2a'), (22, 'charge_action_required', 20, 'pi_2b'), (22, 'charge_success', 20, 'pi_2b'),
    (3, 'charge_request', 30, 'pi_3'), (3, 'charge_failure', 30, 'pi_3'), (4, 'charge_success', 40, 'pi_4'),
    (5, 'charge_success', 50, 'pi_5'), (5, 'refund_request', 5, 're_5'), (5, 'refund_success', 5, 're_5');
