-- +goose Up

-- What authors and agents have learned about a datasource. Only a fact's trust and what was last
-- seen of its tables ever change.
CREATE TABLE facts (
    seq        bigint GENERATED ALWAYS AS IDENTITY,
    id         text PRIMARY KEY,
    workspace  uuid NOT NULL,
    datasource text NOT NULL,
    retired    boolean NOT NULL DEFAULT false,
    fact       json NOT NULL
);
CREATE INDEX facts_by_datasource ON facts (workspace, datasource, seq);
