-- Rewrites the simulator's books as real systems export them. It runs in the merchant's folder.
SET autoinstall_known_extensions = false;
SET autoload_known_extensions = false;
CREATE MACRO books(name) AS TABLE FROM read_csv('books/' || name || '.csv', all_varchar = true);

-- uuid: random keys, the rows in the order of those keys, and times with microseconds.
CREATE MACRO random_key(id) AS md5(id)::UUID::VARCHAR;
CREATE MACRO precise(moment) AS strftime(moment::TIMESTAMP + to_microseconds((hash(moment) % 1000000)::BIGINT), '%Y-%m-%d %H:%M:%S.%f+00');
COPY (SELECT * REPLACE (random_key(intent_id) AS intent_id, random_key(customer_ref) AS customer_ref, precise(created_at) AS created_at)
      FROM books('intents') ORDER BY 1) TO 'uuid/intents.csv';
COPY (SELECT * REPLACE (random_key(attempt_id) AS attempt_id, random_key(intent_id) AS intent_id, precise(created_at) AS created_at)
      FROM books('attempts') ORDER BY 1) TO 'uuid/attempts.csv';
COPY (SELECT * REPLACE (random_key(attempt_id) AS attempt_id, precise(sent_at) AS sent_at)
      FROM books('idempotency_keys') ORDER BY 2) TO 'uuid/idempotency_keys.csv';
COPY (SELECT * REPLACE (random_key(entry_id) AS entry_id, random_key(journal_id) AS journal_id, precise(posted_at) AS posted_at,
                        if(source_ref LIKE 'at\_%' ESCAPE '\', random_key(source_ref), source_ref) AS source_ref)
      FROM books('ledger_entries') ORDER BY 1) TO 'uuid/ledger_entries.csv';

-- german: as a spreadsheet saves them there, in summer time.
CREATE MACRO berlin(moment) AS strftime(moment::TIMESTAMP + INTERVAL 2 HOUR, '%d.%m.%Y %H:%M:%S');
CREATE MACRO comma(amount) AS replace(amount, '.', ',');
COPY (SELECT * REPLACE (comma(amount) AS amount, berlin(created_at) AS created_at) FROM books('intents')) TO 'german/intents.csv' (DELIMITER ';');
COPY (SELECT * REPLACE (comma(amount) AS amount, berlin(created_at) AS created_at) FROM books('attempts')) TO 'german/attempts.csv' (DELIMITER ';');
COPY (SELECT * REPLACE (berlin(sent_at) AS sent_at) FROM books('idempotency_keys')) TO 'german/idempotency_keys.csv' (DELIMITER ';');
COPY (SELECT * REPLACE (comma(amount) AS amount, berlin(posted_at) AS posted_at) FROM books('ledger_entries')) TO 'german/ledger_entries.csv' (DELIMITER ';');
