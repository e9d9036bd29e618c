-- +goose Up

-- Endpoints' calls can outnumber all other runs a thousand times, and a list is of one kind.
CREATE INDEX runs_by_kind ON runs (workspace, kind, created_at);
