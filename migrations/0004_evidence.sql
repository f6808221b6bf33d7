-- +goose Up

-- One seal for each run, each command that decides on cases, and each sign-off. Each names the
-- digest of the one before. Writers take turns under the lock on case_file.
CREATE TABLE paidonce.chain (
    link   bigint PRIMARY KEY,
    seal   text NOT NULL,
    -- The SHA-256 of the seal's text.
    digest text NOT NULL,
    kind   text GENERATED ALWAYS AS (substring(seal FROM '\nkind: ([^\n]*)')) STORED,
    run_id bigint GENERATED ALWAYS AS (substring(seal FROM '\nrun: ([0-9]{1,18})\n')::bigint) STORED
);
CREATE INDEX chain_by_kind ON paidonce.chain (kind, run_id);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON paidonce.chain
    EXECUTE FUNCTION paidonce.refuse_change();

-- What is needed, besides the records and the archive, to do a run again.
CREATE TABLE paidonce.run_papers (
    run_id   bigint PRIMARY KEY REFERENCES paidonce.run,
    -- JSON, as bytes, since a seal covers them exactly.
    settings bytea NOT NULL,
    workings bytea NOT NULL,
    -- For each row of record that it examined, the payment's number then and a checksum, 8 bytes each.
    examined bytea NOT NULL,
    result   bytea NOT NULL
);
-- These do not compress any further.
ALTER TABLE paidonce.run_papers ALTER examined SET STORAGE EXTERNAL, ALTER result SET STORAGE EXTERNAL;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON paidonce.run_papers
    EXECUTE FUNCTION paidonce.refuse_change();

-- Where a payment's records went when it joined another. Unlike memory.merged, this outlasts a rebuild.
CREATE TABLE paidonce.payment_move (
    former  bigint NOT NULL,
    payment bigint NOT NULL,
    CONSTRAINT moves_to_lower_number CHECK (payment < former)
);

CREATE UNIQUE INDEX case_event_in_order ON paidonce.case_event (sequence);
CREATE INDEX case_event_by_person ON paidonce.case_event (sequence) WHERE person <> '';
