package record

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"k8s.io/apimachinery/pkg/types"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// Edit is one change of a working copy's body.
type Edit struct {
	Time    time.Time        `json:"time"`
	Hash    string           `json:"hash"`
	Actor   string           `json:"actor"`
	Surface v1alpha1.Surface `json:"surface"`
}

// AddEdit stores an edit, unless it is stored already.
func (db *DB) AddEdit(ctx context.Context, workspace types.UID, kind, id string, edit Edit, body v1alpha1.Definition) error {
	_, err := db.pool.Exec(ctx, `INSERT INTO draft_edits VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING`,
		workspace, kind, id, edit.Time, edit.Hash, edit.Actor, edit.Surface, body)
	return unavailable(err)
}

// History lists a page of an id's edits, the latest first.
func (db *DB) History(ctx context.Context, workspace types.UID, kind, id string, offset, limit int) ([]Edit, error) {
	rows, _ := db.pool.Query(ctx, `
		SELECT at, hash, actor, surface FROM draft_edits
		WHERE workspace = $1 AND kind = $2 AND id = $3 ORDER BY at DESC OFFSET $4 LIMIT $5`, workspace, kind, id, offset, limit)
	edits, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Edit])
	return edits, unavailable(err)
}

// EditedBodies returns the JSON of an id's bodies whose hashes begin so, each once, and two at most.
func (db *DB) EditedBodies(ctx context.Context, workspace types.UID, kind, id, hashPrefix string) ([][]byte, error) {
	rows, _ := db.pool.Query(ctx, `
		SELECT DISTINCT ON (hash) definition FROM draft_edits
		WHERE workspace = $1 AND kind = $2 AND id = $3 AND starts_with(hash, $4) LIMIT 2`, workspace, kind, id, hashPrefix)
	bodies, err := pgx.CollectRows(rows, pgx.RowTo[[]byte])
	return bodies, unavailable(err)
}
