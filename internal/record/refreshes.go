package record

import (
	"context"

	"k8s.io/apimachinery/pkg/types"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Refresh is a dashboard's, while it is under way.
type Refresh struct {
	ID, Workspace          types.UID
	Dashboard, RequestedBy string
}

// BeginRefresh makes a refresh known to every replica.
func (db *DB) BeginRefresh(ctx context.Context, r Refresh) error {
	_, err := db.pool.Exec(ctx, "INSERT INTO refreshes VALUES ($1, $2, $3, $4)", r.ID, r.Workspace, r.Dashboard, r.RequestedBy)
	return unavailable(err)
}

// EndRefresh forgets one, and any that a replica has left behind.
func (db *DB) EndRefresh(ctx context.Context, id types.UID) error {
	_, err := db.pool.Exec(ctx, "DELETE FROM refreshes WHERE id = $1 OR started_at < now() - interval '1 hour'", id)
	return unavailable(err)
}

// AbortRefresh marks the refresh that has all these fields, and wakes WatchRun for its id. It fails
// with fault.RefreshNotFound.
func (db *DB) AbortRefresh(ctx context.Context, r Refresh) error {
	marked, err := db.pool.Exec(ctx, `
		WITH marked AS (
			UPDATE refreshes SET aborted = true WHERE id::text = $1 AND workspace = $2 AND dashboard = $3 AND requested_by = $4 RETURNING id)
		SELECT pg_notify($5, id::text) FROM marked`,
		storable(string(r.ID)), r.Workspace, storable(r.Dashboard), r.RequestedBy, runsChannel)
	if err == nil && marked.RowsAffected() == 0 {
		return fault.RefreshNotFound.Errorf("you have no such refresh of this dashboard under way")
	}
	return unavailable(err)
}

// RefreshAborted reports whether AbortRefresh has marked it.
func (db *DB) RefreshAborted(ctx context.Context, id types.UID) (aborted bool, err error) {
	err = db.pool.QueryRow(ctx, "SELECT EXISTS (SELECT FROM refreshes WHERE id = $1 AND aborted)", id).Scan(&aborted)
	return aborted, unavailable(err)
}
