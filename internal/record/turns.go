package record

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// JoinLine gives a stored run its place in the line for these datasources. It keeps a place that it
// has for the same ones. Places are given under a lock, so no run ever appears ahead of one that is there.
func (db *DB) JoinLine(ctx context.Context, run *Run, datasources []string) error {
	batch := &pgx.Batch{}
	batch.Queue("SELECT pg_advisory_xact_lock($1, hashtext($2))", admissionLock, run.Workspace)
	batch.Queue(`
		INSERT INTO turns (run, datasources) VALUES ($1, $2)
		ON CONFLICT (run) DO UPDATE SET (place, datasources) = (excluded.place, excluded.datasources)
		WHERE turns.datasources <> excluded.datasources`, run.ID, datasources)
	return unavailable(db.pool.SendBatch(ctx, batch).Close())
}

// Ahead counts, for each datasource, the unfinished runs that are before this one in the line.
func (db *DB) Ahead(ctx context.Context, run *Run) (map[string]int32, error) {
	var ahead map[string]int32
	err := db.pool.QueryRow(ctx, `
		SELECT json_object_agg(datasource, runs) FROM (
			SELECT datasource, count(*) AS runs
			FROM runs JOIN turns ON run = id, unnest(datasources) AS datasource
			WHERE workspace = $1 AND finished_at IS NULL AND place < (SELECT place FROM turns WHERE run = $2)
			GROUP BY datasource) AS counts`, run.Workspace, run.ID).Scan(&ahead)
	return ahead, unavailable(err)
}
