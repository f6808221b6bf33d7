-- +goose Up

-- How each case stands now. A writer locks the table and replaces whole rows.
CREATE TABLE paidonce.case_file (
    number         bigint PRIMARY KEY,
    -- The id of its current finding. No alias is ever another case's id.
    id             text COLLATE "C" NOT NULL UNIQUE,
    aliases        text[] COLLATE "C" NOT NULL,
    -- An open case is shown as new until a run's as-of time reaches new_until.
    state          text NOT NULL CHECK (state IN ('open', 'reopened', 'accepted', 'cleared')),
    new_until      timestamptz NOT NULL,
    why            text NOT NULL,
    since          timestamptz NOT NULL,
    first_seen     timestamptz NOT NULL,
    owner          text NOT NULL,
    note           text NOT NULL,
    first_subjects text[] NOT NULL,
    revision       integer NOT NULL,
    facts          text NOT NULL,
    accepted_facts text NOT NULL,
    -- The last run to have finished when a person last accepted or reopened it, or 0.
    decided_after  bigint NOT NULL,
    -- The number of the case that took it over, or 0.
    merged_into    bigint NOT NULL,
    rule           text NOT NULL,
    cause          text NOT NULL,
    amount         numeric,
    currency       text,
    -- Bytes, since they must come back exactly as the inputs gave them.
    records        bytea[] NOT NULL,
    -- Of the finding, so that a run can tell that a row is unchanged without reading it.
    digest         bigint NOT NULL,
    -- The finding when it was last open, as JSON. The columns after it are copies, to query by.
    finding        bytea NOT NULL,
    account        text NOT NULL,
    severity       text NOT NULL,
    certainty      text NOT NULL,
    deadline       timestamptz,
    order_ref      text NOT NULL,
    refs           text[] NOT NULL,
    summary        text NOT NULL,
    action         text NOT NULL,
    CONSTRAINT acceptance_is_of_present_facts CHECK (state <> 'accepted' OR accepted_facts = facts),
    CONSTRAINT merged_case_has_cleared CHECK (merged_into = 0 OR state = 'cleared'),
    CONSTRAINT amount_has_currency CHECK ((amount IS NULL) = (currency IS NULL))
);
-- Compressing each row would cost more than writing it.
ALTER TABLE paidonce.case_file SET (toast_tuple_target = 8160);
CREATE INDEX case_not_cleared ON paidonce.case_file (number) WHERE state <> 'cleared';
CREATE INDEX case_with_aliases ON paidonce.case_file (number) WHERE aliases <> '{}';
CREATE INDEX case_once_accepted ON paidonce.case_file (number) WHERE accepted_facts <> '';
CREATE INDEX case_by_heir ON paidonce.case_file (merged_into) WHERE merged_into <> 0;

-- Everything that has happened to a case, with how it stood afterwards.
CREATE TABLE paidonce.case_event (
    -- Writers take turns, so this is also the order in which events were committed.
    sequence    bigint GENERATED ALWAYS AS IDENTITY,
    number      bigint NOT NULL,
    revision    integer NOT NULL,
    id          text NOT NULL,
    event       text NOT NULL CHECK (event IN ('new', 'reopened', 'changed', 'cleared', 'merged', 'accepted', 'assigned', 'noted', 'proposed', 'rejected')),
    -- The run that made it or, for a person's, the last to have finished.
    run_id      bigint NOT NULL,
    as_of       timestamptz NOT NULL,
    recorded_at timestamptz NOT NULL DEFAULT statement_timestamp(),
    -- Both are empty for a run's events.
    person      text NOT NULL,
    os_user     text NOT NULL,
    status      text NOT NULL CHECK (status IN ('open', 'cleared', 'accepted')),
    rule        text NOT NULL,
    cause       text NOT NULL,
    amount      numeric,
    currency    text,
    facts       text NOT NULL,
    text        text NOT NULL,
    -- The stamp of the workbook's row that it was imported from, or empty.
    stamp       text NOT NULL,
    PRIMARY KEY (number, revision),
    CONSTRAINT change_says_why CHECK (text <> '' OR event IN ('new', 'assigned'))
);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON paidonce.case_event
    EXECUTE FUNCTION paidonce.refuse_change();

CREATE VIEW paidonce.cases AS
SELECT c.id, c.number, c.aliases,
       CASE WHEN c.state = 'open' AND latest.as_of < c.new_until THEN 'new' ELSE c.state END AS state,
       CASE WHEN c.state = 'reopened' THEN 'open' ELSE c.state END AS status,
       c.rule, c.cause, c.severity, c.certainty, nullif(c.account, '') AS account, c.amount, c.currency,
       c.since, c.first_seen, greatest(floor(extract(epoch FROM latest.as_of - c.since) / 86400), 0)::integer AS age_days,
       c.deadline, nullif(c.owner, '') AS owner, nullif(c.note, '') AS note, nullif(c.why, '') AS why,
       (SELECT heir.id FROM paidonce.case_file heir WHERE heir.number = c.merged_into) AS merged_into,
       nullif(c.order_ref, '') AS order_ref, c.refs, c.first_subjects, c.summary,
       CASE WHEN c.state <> 'cleared' THEN c.action END AS action
FROM paidonce.case_file c
LEFT JOIN (SELECT as_of FROM paidonce.run WHERE status = 'finished' ORDER BY id DESC LIMIT 1) latest ON true;

CREATE VIEW paidonce.case_history AS
SELECT e.sequence, c.id, e.number, e.revision, e.id AS id_then, e.event, e.run_id, e.as_of, e.recorded_at,
       nullif(e.person, '') AS person, nullif(e.os_user, '') AS os_user, e.stamp <> '' AS imported, nullif(e.text, '') AS text,
       nullif(c.account, '') AS account, e.rule, e.cause, e.status, e.amount, e.currency,
       before.status AS status_before, before.amount AS amount_before, before.currency AS currency_before
FROM paidonce.case_event e
JOIN paidonce.case_file c USING (number)
LEFT JOIN paidonce.case_event before ON before.number = e.number AND before.revision = e.revision - 1;
