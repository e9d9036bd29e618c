-- +goose Up

-- Only keys call endpoints, so this has all that a person did.
CREATE INDEX audit_events_by_actor ON audit_events (workspace, actor, seq) WHERE name <> 'endpoint.called';
