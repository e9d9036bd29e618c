-- +goose Up

-- The dashboards' refreshes that are under way, so that any replica of the API can abort one. None
-- outlives the server, so the rows need not either.
CREATE UNLOGGED TABLE refreshes (
    id           uuid PRIMARY KEY,
    workspace    uuid NOT NULL,
    dashboard    text NOT NULL,
    requested_by text NOT NULL,
    started_at   timestamptz NOT NULL DEFAULT now(),
    aborted      boolean NOT NULL DEFAULT false
);
