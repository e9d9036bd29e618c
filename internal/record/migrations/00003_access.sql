-- +goose Up

-- A token is random, so its SHA-256 is enough to keep it from a reader of this table.
CREATE TABLE sessions (
    token_hash bytea PRIMARY KEY,
    session    json NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);

-- A key that is revoked loses its row. The audit log remembers it.
CREATE TABLE keys (
    id          text PRIMARY KEY,
    workspace   uuid NOT NULL,
    name        text NOT NULL,
    secret_hash text NOT NULL,
    key         json NOT NULL,
    UNIQUE (workspace, name)
);

-- When a client last followed a run's events, on any replica of the API.
CREATE TABLE run_followers (
    run     uuid PRIMARY KEY,
    seen_at timestamptz NOT NULL
);
