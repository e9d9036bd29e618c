-- +goose Up

-- A workspace's row is the lock that its commits take, and counts them.
CREATE TABLE ledgers (
    workspace uuid PRIMARY KEY,
    revision  bigint NOT NULL
);

-- One row for each number that was ever released. It outlives its object, so that the number never
-- takes another body. Users' text is kept as json, since jsonb refuses some of it.
CREATE TABLE releases (
    workspace uuid NOT NULL,
    kind      text NOT NULL,
    id        text NOT NULL,
    version   integer NOT NULL,
    hash      text NOT NULL,
    release   json NOT NULL,
    PRIMARY KEY (workspace, kind, id, version)
);

CREATE TABLE audit_events (
    seq       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    workspace uuid NOT NULL,
    at        timestamptz NOT NULL,
    name      text NOT NULL,
    actor     text NOT NULL,
    surface   text NOT NULL,
    kind      text NOT NULL,
    id        text NOT NULL,
    version   integer NOT NULL,
    details   json NOT NULL,
    -- Set on an event that several replicas may each report.
    once      text,
    UNIQUE (workspace, once)
);
CREATE INDEX audit_events_by_workspace ON audit_events (workspace, seq);
CREATE INDEX audit_events_by_id ON audit_events (workspace, id, seq);
CREATE INDEX audit_events_by_age ON audit_events (at);

CREATE TABLE draft_edits (
    workspace  uuid NOT NULL,
    kind       text NOT NULL,
    id         text NOT NULL,
    at         timestamptz NOT NULL,
    hash       text NOT NULL,
    actor      text NOT NULL,
    surface    text NOT NULL,
    definition json NOT NULL,
    PRIMARY KEY (workspace, kind, id, at, hash)
);
CREATE INDEX draft_edits_by_age ON draft_edits (at);
