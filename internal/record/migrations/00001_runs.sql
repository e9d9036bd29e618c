-- +goose Up

-- A run's row is its claim and its history. The ticket is set once, and names one reservation in
-- one executor process; no other can start the run.
CREATE TABLE runs (
    id             uuid PRIMARY KEY,
    workspace      uuid NOT NULL,
    namespace      text NOT NULL,
    kind           text NOT NULL,
    name           text NOT NULL,
    pipeline       text NOT NULL,
    version        integer NOT NULL,
    body_hash      text NOT NULL,
    draft          boolean NOT NULL,
    rehearsal      boolean NOT NULL,
    parameters     json,
    requested_by   text NOT NULL,
    correlation_id text NOT NULL,
    result_ttl     interval NOT NULL,
    created_at     timestamptz NOT NULL DEFAULT clock_timestamp(),
    memory_mb      integer NOT NULL,
    -- The size of the pod that the run waits for, if it is to have its own.
    dedicated      json,
    executor       text NOT NULL DEFAULT '',
    ticket         text NOT NULL DEFAULT '',
    phase          text NOT NULL,
    finished_at    timestamptz,
    outcome        json
);
CREATE INDEX runs_history ON runs (workspace, created_at);
CREATE INDEX runs_by_pipeline ON runs (workspace, pipeline, created_at);
CREATE INDEX runs_by_name ON runs (workspace, name) WHERE name <> '';
CREATE INDEX runs_unfinished ON runs (workspace) WHERE finished_at IS NULL;
CREATE INDEX runs_finished ON runs (finished_at) WHERE finished_at IS NOT NULL;
-- Every claim counts the unfinished runs, and so passes over the dead entries of that index.
ALTER TABLE runs SET (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000);

CREATE TABLE run_events (
    run       uuid NOT NULL,
    seq       bigint NOT NULL,
    stored_at timestamptz NOT NULL DEFAULT now(),
    event     json NOT NULL,
    PRIMARY KEY (run, seq)
);
CREATE INDEX run_events_stored ON run_events (stored_at);

-- A result can be read from the commit that ends its run until it expires.
CREATE TABLE results (
    run        uuid PRIMARY KEY,
    columns    json NOT NULL,
    expires_at timestamptz NOT NULL
);

-- One batch each, as datatype.AppendBatch writes it.
CREATE TABLE result_chunks (
    run       uuid NOT NULL,
    first_row bigint NOT NULL,
    data      bytea NOT NULL,
    PRIMARY KEY (run, first_row)
);
-- Compressing would take several times as long as storing, for rows that stay minutes.
ALTER TABLE result_chunks ALTER data SET STORAGE EXTERNAL;
