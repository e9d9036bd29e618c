package record

import (
	"context"
	"time"
)

// ExpireRuns deletes the results whose time is up, and the events and finished runs that are older
// than their retention. It works in short transactions, so that no backlog holds runs up.
func (db *DB) ExpireRuns(ctx context.Context, history, events time.Duration) error {
	for _, step := range []struct {
		sql string
		age time.Duration
	}{
		{`WITH gone AS (SELECT run FROM results WHERE expires_at < now() - $1::interval LIMIT 100),
		       chunks AS (DELETE FROM result_chunks USING gone WHERE result_chunks.run = gone.run)
		  DELETE FROM results USING gone WHERE results.run = gone.run`, 0},
		{`DELETE FROM run_events WHERE ctid = ANY (array(SELECT ctid FROM run_events WHERE stored_at < now() - $1::interval LIMIT 10000))`, min(events, history)},
		{`DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE finished_at < now() - $1::interval LIMIT 10000)`, history},
	} {
		for more := true; more; {
			deleted, err := db.pool.Exec(ctx, step.sql, step.age)
			if err != nil {
				return unavailable(err)
			}
			more = deleted.RowsAffected() > 0
		}
	}
	return nil
}
