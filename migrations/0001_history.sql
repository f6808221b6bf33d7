-- +goose Up

-- +goose StatementBegin
CREATE FUNCTION paidonce.refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'paidonce.% is append-only', TG_TABLE_NAME;
END
$$;
-- +goose StatementEnd

CREATE TABLE paidonce.run (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    status      text NOT NULL CHECK (status IN ('running', 'finished', 'failed', 'missed')),
    -- The firing of the schedule that the run is for, or NULL for one started by hand.
    tick        timestamptz,
    as_of       timestamptz NOT NULL,
    started_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    ended_at    timestamptz,
    version     text NOT NULL,
    -- The settings in force, as a list of names and values, without secrets.
    settings    jsonb NOT NULL DEFAULT '[]',
    verdict     text CHECK (verdict IN ('clean', 'findings', 'incomplete')),
    -- What the run took in, how far each account's files reached, and its notice.
    summary     jsonb,
    failure     text,
    report      text,
    CONSTRAINT finished_run_has_verdict CHECK ((status = 'finished') = (verdict IS NOT NULL)),
    CONSTRAINT failed_run_says_why CHECK ((status = 'failed') = (failure IS NOT NULL)),
    CONSTRAINT only_running_run_has_no_end CHECK ((status = 'running') = (ended_at IS NULL))
);
CREATE UNIQUE INDEX one_outcome_per_tick ON paidonce.run (tick) WHERE status IN ('finished', 'missed');

-- A file, or what one run kept of a query's result.
CREATE TABLE paidonce.source (
    id           integer PRIMARY KEY,
    run_id       bigint NOT NULL REFERENCES paidonce.run,
    detail       jsonb NOT NULL,
    -- The file's ETag, or its size and time, when it was last listed.
    stamp        text NOT NULL,
    -- From this run on, its records are kept but do not count.
    withdrawn_by bigint REFERENCES paidonce.run,
    withdrawal   text CHECK (withdrawal IN ('mistake', 'read again')),
    CONSTRAINT withdrawal_says_why CHECK ((withdrawn_by IS NULL) = (withdrawal IS NULL))
);

-- The records that one run brought for one payment. Each names its source and row.
-- There are no foreign keys, since checking them costs more than the load itself.
CREATE TABLE paidonce.record (
    -- Derived: it changes when two payments turn out to be one.
    payment  bigint NOT NULL,
    run_id   bigint NOT NULL,
    first_at timestamptz NOT NULL,
    last_at  timestamptz NOT NULL,
    -- A version byte, then a Snappy block of MessagePack values.
    packed   bytea NOT NULL
);
CREATE INDEX record_by_payment ON paidonce.record (payment);
CREATE INDEX record_by_date ON paidonce.record USING brin (first_at, last_at, run_id);
CREATE TRIGGER append_only BEFORE UPDATE OF run_id, first_at, last_at, packed OR DELETE OR TRUNCATE ON paidonce.record
    EXECUTE FUNCTION paidonce.refuse_change();

-- Derived: sorted pages from the hash of an id to its payment. Each run appends a segment, so a
-- night never rewrites earlier nights' pages as it would those of a B-tree on random keys.
CREATE TABLE paidonce.index_page (
    segment    bigint NOT NULL,
    first_hash bigint NOT NULL,
    last_hash  bigint NOT NULL,
    -- What the entries' payment numbers are relative to.
    base       bigint NOT NULL,
    entries    bytea NOT NULL
);
ALTER TABLE paidonce.index_page ALTER entries SET STORAGE PLAIN;
CREATE INDEX index_page_by_hash ON paidonce.index_page (segment, last_hash);

-- Derived: what the last run hands to the next.
CREATE TABLE paidonce.memory (
    only_row     boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    last_payment bigint NOT NULL DEFAULT 0,
    segments     bigint NOT NULL DEFAULT 0,
    pages        bigint NOT NULL DEFAULT 0,
    -- From a payment's former number, which the index may still give, to the one that it joined.
    merged       jsonb NOT NULL DEFAULT '{}',
    -- The payments that every run examines: those that wait or have a finding.
    restless     bigint[] NOT NULL DEFAULT '{}',
    -- The tallies and coverage of all payments, and what has been read of the books, as JSON.
    state        bytea
);
-- Compressing it would take longer than writing it.
ALTER TABLE paidonce.memory ALTER restless SET STORAGE EXTERNAL;
INSERT INTO paidonce.memory DEFAULT VALUES;

-- A finished run whose report is not written yet.
CREATE TABLE paidonce.pending_report (
    run_id bigint PRIMARY KEY REFERENCES paidonce.run
);

CREATE TABLE paidonce.outbox (
    run_id     bigint NOT NULL REFERENCES paidonce.run,
    channel    text NOT NULL,
    notice     jsonb NOT NULL,
    tries      integer NOT NULL DEFAULT 0,
    last_error text,
    sent_at    timestamptz,
    PRIMARY KEY (run_id, channel)
);

CREATE VIEW paidonce.runs AS
SELECT id, status, tick AS scheduled_for, as_of, started_at, ended_at, verdict,
       (summary #>> '{run,new_files}')::integer AS new_files,
       (summary #>> '{run,new_rows}')::bigint AS new_rows,
       (summary #>> '{run,payments_examined}')::bigint AS payments_examined,
       (summary #>> '{notice,new}')::integer AS new_cases,
       (summary #>> '{notice,open}')::integer AS open_cases,
       (summary #>> '{notice,cleared}')::integer AS cleared_cases,
       failure, report, version, settings
FROM paidonce.run;

CREATE VIEW paidonce.files AS
SELECT id, run_id, detail ->> 'input' AS input, detail ->> 'account' AS account, detail ->> 'name' AS name,
       detail ->> 'format' AS format, detail ->> 'sha256' AS sha256, coalesce((detail ->> 'size')::bigint, 0) AS bytes,
       (SELECT coalesce(sum((total ->> 'rows')::bigint), 0) FROM jsonb_array_elements(detail -> 'read') AS total) AS rows_kept,
       detail #>> '{problems,0,text}' AS problem, withdrawn_by, withdrawal
FROM paidonce.source
WHERE detail ? 'sha256';
