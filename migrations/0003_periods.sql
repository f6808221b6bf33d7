-- +goose Up

-- A period that never changes again. What arrives later for it counts in the next one.
CREATE TABLE paidonce.closed_period (
    first_at     timestamptz PRIMARY KEY,
    last_at      timestamptz NOT NULL UNIQUE,
    name         text NOT NULL,
    cutoff_run   bigint NOT NULL REFERENCES paidonce.run,
    cutoff_event bigint NOT NULL,
    digest       text NOT NULL,
    closed_at    timestamptz NOT NULL DEFAULT statement_timestamp(),
    -- As JSON: all that it is computed from but the records, and what it hands to the next period.
    basis        bytea NOT NULL,
    hand_over    bytea NOT NULL,
    CONSTRAINT period_ends_after_it_starts CHECK (last_at > first_at),
    CONSTRAINT closed_periods_do_not_overlap EXCLUDE USING gist (tstzrange(first_at, last_at, '[]') WITH &&)
);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON paidonce.closed_period
    EXECUTE FUNCTION paidonce.refuse_change();
