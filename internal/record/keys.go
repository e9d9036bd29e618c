package record

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"k8s.io/apimachinery/pkg/types"

	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// AddKey stores a key together with its audit event. It fails with fault.KeyNameTaken.
func (db *DB) AddKey(ctx context.Context, key *access.Key, secretHash string, event AuditEvent) error {
	return db.audited(ctx, key.Workspace, &event, func(tx pgx.Tx) error {
		added, err := tx.Exec(ctx, "INSERT INTO keys VALUES ($1, $2, $3, $4, $5) ON CONFLICT (workspace, name) DO NOTHING",
			key.ID, key.Workspace, key.Name, secretHash, key)
		if err == nil && added.RowsAffected() == 0 {
			return fault.KeyNameTaken.Errorf("%s has a key named %s: revoke it, or choose another name", key.Namespace, key.Name)
		}
		return err
	})
}

// RevokeKey deletes a workspace's key, and stores the audit event with it. It fails with fault.KeyNotFound.
func (db *DB) RevokeKey(ctx context.Context, workspace types.UID, name string, event AuditEvent) (key *access.Key, err error) {
	err = db.audited(ctx, workspace, &event, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, "DELETE FROM keys WHERE workspace = $1 AND name = $2 RETURNING key", workspace, storable(name)).Scan(&key)
		if errors.Is(err, pgx.ErrNoRows) {
			return fault.KeyNotFound.Errorf("there is no key named %q in this workspace", storable(name))
		}
		return err
	})
	return key, err
}

// audited makes a change and stores its audit event, or does neither.
func (db *DB) audited(ctx context.Context, workspace types.UID, event *AuditEvent, change func(pgx.Tx) error) error {
	return unavailable(pgx.BeginFunc(ctx, db.pool, func(tx pgx.Tx) error {
		if err := change(tx); err != nil {
			return err
		}
		var batch pgx.Batch
		queueAuditEvent(&batch, workspace, *event)
		return tx.SendBatch(ctx, &batch).Close()
	}))
}

// Key finds a key by its id, with the hash of its secret. It fails with fault.KeyInvalid.
func (db *DB) Key(ctx context.Context, id string) (key *access.Key, secretHash string, err error) {
	err = db.pool.QueryRow(ctx, "SELECT key, secret_hash FROM keys WHERE id = $1", storable(id)).Scan(&key, &secretHash)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, "", ErrKeyInvalid
	}
	return key, secretHash, unavailable(err)
}

// ErrKeyInvalid says the same of a key that is unknown as of a secret that is wrong.
var ErrKeyInvalid = fault.KeyInvalid.Errorf("the key is not valid, or was revoked")

// Keys lists a page of a workspace's keys, by name.
func (db *DB) Keys(ctx context.Context, workspace types.UID, offset, limit int) ([]access.Key, error) {
	rows, _ := db.pool.Query(ctx, "SELECT key FROM keys WHERE workspace = $1 ORDER BY name OFFSET $2 LIMIT $3", workspace, offset, limit) // The rows carry the error.
	keys, err := pgx.CollectRows(rows, pgx.RowTo[access.Key])
	return keys, unavailable(err)
}
