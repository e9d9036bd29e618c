package record

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"
	"k8s.io/apimachinery/pkg/types"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// Edit is one body that a working copy has had.
type Edit struct {
	Time    time.Time        `json:"time"`
	Hash    string           `json:"hash"`
	Actor   string           `json:"actor"`
	Surface v1alpha1.Surface `json:"surface"`
	// Definition is the body. A history leaves it out.
	Definition json.RawMessage `json:"definition,omitempty"`
}

// AddEdit stores an edit, unless it is stored already.
func (db *DB) AddEdit(ctx context.Context, workspace types.UID, kind, id string, edit Edit) error {
	_, err := db.pool.Exec(ctx, `INSERT INTO draft_edits VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING`,
		workspace, kind, id, edit.Time, edit.Hash, edit.Actor, edit.Surface, edit.Definition)
	return unavailable(err)
}

// History lists an id's latest edits, the last one first.
func (db *DB) History(ctx context.Context, workspace types.UID, kind, id string, limit int) ([]Edit, error) {
	rows, _ := db.pool.Query(ctx, `
		SELECT at, hash, actor, surface, NULL::json FROM draft_edits
		WHERE workspace = $1 AND kind = $2 AND id = $3 ORDER BY at DESC LIMIT $4`, workspace, kind, id, limit)
	edits, err := pgx.CollectRows(rows, scanEdit)
	return edits, unavailable(err)
}

// FindEdits returns an id's bodies whose hashes begin so, each once, and two at most.
func (db *DB) FindEdits(ctx context.Context, workspace types.UID, kind, id, hashPrefix string) ([]Edit, error) {
	rows, _ := db.pool.Query(ctx, `
		SELECT DISTINCT ON (hash) at, hash, actor, surface, definition FROM draft_edits
		WHERE workspace = $1 AND kind = $2 AND id = $3 AND starts_with(hash, $4)
		ORDER BY hash, at DESC LIMIT 2`, workspace, kind, id, hashPrefix)
	edits, err := pgx.CollectRows(rows, scanEdit)
	return edits, unavailable(err)
}

func scanEdit(row pgx.CollectableRow) (edit Edit, err error) {
	err = row.Scan(&edit.Time, &edit.Hash, &edit.Actor, &edit.Surface, (*[]byte)(&edit.Definition))
	edit.Time = edit.Time.UTC()
	return edit, err
}
