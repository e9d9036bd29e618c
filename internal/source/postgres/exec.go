package postgres

import (
	"context"
	"errors"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

func (db *database) Exec(ctx context.Context, statement source.Statement) (int64, error) {
	tx, err := db.begin(ctx, "", statement.Timeout)
	if err != nil {
		return 0, err
	}
	defer tx.release()
	b, _, err := tx.prepare(statement)
	if err != nil {
		return 0, tx.failure(fault.QueryFailed, err)
	}
	tag, err := tx.conn.ExecPrepared(ctx, "", b.values, nil, nil).Close()
	switch {
	case refusedWith(err, activeTransaction), refusedWith(err, invalidTermination):
		return 0, tx.execOutside(b)
	case err != nil:
		return 0, tx.failure(fault.QueryFailed, err)
	}
	if err := tx.commit(fault.QueryFailed); err != nil {
		return 0, err
	}
	return tag.RowsAffected(), nil
}

// execOutside runs what a transaction may not hold: VACUUM, CREATE INDEX CONCURRENTLY, or a
// procedure that commits. No local setting applies there.
func (tx *transaction) execOutside(b *bound) error {
	// Whatever the statement leaves in the session goes with it.
	defer tx.conn.Close()
	leave := "ROLLBACK"
	if tx.conn.forgetSession() {
		leave += "; RESET ALL"
	}
	if err := tx.run(leave); err != nil {
		return tx.failure(fault.QueryFailed, err)
	}
	if tx.conn.ParameterStatus("standard_conforming_strings") != "on" {
		return tx.failure(fault.QueryFailed, errors.New("a statement that runs outside a transaction needs standard_conforming_strings = on"))
	}
	_, err := tx.conn.ExecParams(tx.ctx, b.sql, b.values, b.types, nil, nil).Close()
	if err != nil && refusal(err) == nil && tx.ctx.Err() == nil {
		return source.OutcomeUnknown(err)
	}
	return tx.failure(fault.QueryFailed, err)
}
