-- +goose Up

-- The line for datasources that have a maxConcurrency. A run has one place for all of them, and
-- keeps it until it has finished.
CREATE TABLE turns (
    run         uuid PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    place       bigserial NOT NULL,
    datasources text[] NOT NULL
);
