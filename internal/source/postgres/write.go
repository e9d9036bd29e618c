package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

func (db *database) Write(ctx context.Context, table source.Table, rows datatype.Rows) (count int64, err error) {
	if table.Adapts() {
		if rows, err = db.fit(ctx, table, rows); err != nil {
			return 0, err
		}
	}
	// A replace or a merge that waited its turn must see the rows of the one before it.
	tx, err := db.begin(ctx, "ISOLATION LEVEL READ COMMITTED", table.Timeout)
	if err != nil {
		return 0, err
	}
	defer tx.release()
	watched := &source.Watched{Rows: rows}
	if count, err = tx.write(table, watched); err != nil {
		return 0, cmp.Or(watched.Failure, tx.failure(fault.WriteFailed, err))
	}
	if err := tx.commit(fault.WriteFailed); err != nil {
		return 0, err
	}
	return count, nil
}

func (tx *transaction) write(table source.Table, rows datatype.Rows) (int64, error) {
	target, err := tx.describe(table, rows.Columns())
	if err == nil {
		rows, err = datatype.Convert(rows, target.slots())
	}
	switch {
	case err != nil:
		return 0, err
	case table.Mode == v1alpha1.WriteMerge:
		return tx.merge(table, target, rows)
	case table.Mode == v1alpha1.WriteReplace:
		return tx.replace(table, target, rows)
	default:
		sent, stored, err := tx.load(target, rows)
		if target.inherited {
			// The server does not count a row that a trigger sends on to an heir.
			return sent, err
		}
		return stored, err
	}
}

// replace deletes the old rows. TRUNCATE is quicker, but it locks readers out for the whole load,
// shows older snapshots an empty table, and would wait forever on a node that reads what it replaces.
func (tx *transaction) replace(table source.Table, target *target, rows datatype.Rows) (int64, error) {
	const counting = "SELECT count(*)"
	windowed := table.Window.SQL != ""
	old := &bound{sql: counting + " FROM " + target.own()}
	if windowed {
		// Preparing may start the transaction again, so it comes before all else.
		var err error
		if old, _, err = tx.prepare(source.Statement{SQL: old.sql + " WHERE (" + table.Window.SQL + "\n)", Args: table.Window.Args}); err != nil {
			return 0, err
		}
	}
	if err := tx.readyToDelete(table, target); err != nil {
		return 0, err
	}
	if _, err := tx.conn.ExecParams(tx.ctx, "DELETE"+strings.TrimPrefix(old.sql, counting), old.values, old.types, nil, nil).Close(); err != nil {
		return 0, err
	}
	sent, stored, err := tx.load(target, rows)
	if err != nil {
		return 0, err
	}
	inside := stored
	if windowed || target.inherited && target.readable {
		counted := tx.conn.ExecParams(tx.ctx, old.sql, old.values, old.types, nil, nil).Read()
		if counted.Err != nil {
			return 0, counted.Err
		}
		inside, _ = strconv.ParseInt(string(counted.Rows[0][0]), 10, 64)
	}
	if target.inherited && inside < sent && (stored < sent || !windowed) {
		return 0, diverted(table)
	}
	return stored, table.Strays(stored, inside)
}

// diverted is the failure of a replace or a merge whose rows may have gone on to an heir, where the next one would not find them.
func diverted(table source.Table) error {
	return fault.RowsInvalid.Errorf("some rows did not stay in %s itself, and those that go on to tables that inherit from it would be added again by each run: "+
		"delete the old rows in a DML node, and use mode: append", table.Name)
}

// cascadeQuery finds a table to which a delete from this one or its partitions is carried: one of those only if there is no other.
const cascadeQuery = `
WITH tree AS (SELECT $1::regclass AS member UNION SELECT relid FROM pg_catalog.pg_partition_tree($1::regclass))
SELECT conrelid::regclass, conrelid IN (TABLE tree) AS itself FROM pg_catalog.pg_constraint
WHERE contype = 'f' AND confdeltype IN ('c', 'n', 'd') AND confrelid IN (TABLE tree) AND %s
ORDER BY itself LIMIT 1`

// turnQuery makes replaces and merges of one table take turns. A table lock would also wait for autovacuum.
const turnQuery = `SELECT pg_catalog.pg_advisory_xact_lock(pg_catalog.hashtext('datapipelines'), $1::regclass::oid::int)`

// readyToDelete takes the turn of a replace, unless it would change rows that must stay.
func (tx *transaction) readyToDelete(table source.Table, target *target) error {
	if target.kind == view {
		return table.IsView()
	}
	enforced := "true"
	if tx.conn.version() >= 18 {
		enforced = "conenforced"
	}
	// Others wait from the turn on, so these go in one exchange.
	var batch pgconn.Batch
	name := [][]byte{[]byte(target.name)}
	batch.ExecParams(turnQuery, name, nil, nil, nil)
	batch.ExecParams(fmt.Sprintf(cascadeQuery, enforced), name, nil, nil, nil)
	batch.ExecParams("SET CONSTRAINTS ALL DEFERRED", nil, nil, nil, nil)
	results, err := tx.conn.ExecBatch(tx.ctx, &batch).ReadAll()
	if err != nil || len(results[1].Rows) == 0 {
		return err
	}
	referrer := results[1].Rows[0]
	return table.Cascades(string(referrer[0]), string(referrer[1]) == "t")
}

var errAbandoned = errors.New("the rows could not be read to their end")

// load sends rows through COPY. They are read on this goroutine, so none is read after it returns.
// Fewer are stored than sent when a trigger skips some.
func (tx *transaction) load(target *target, rows datatype.Rows) (sent, stored int64, err error) {
	format := newCopyFormat(target, rows.Columns())
	sql := fmt.Sprintf("COPY %s (%s) FROM STDIN (FORMAT %s)", target.name, strings.Join(target.quoted(), ", "), format.name)

	data, pipe := io.Pipe()
	copied := make(chan error, 1)
	go func() {
		tag, err := tx.conn.CopyFrom(tx.ctx, data, sql)
		stored = tag.RowsAffected()
		data.Close()
		copied <- err
	}()
	sent, err = format.write(pipe, rows)
	if err != nil && !errors.Is(err, io.ErrClosedPipe) {
		pipe.CloseWithError(errAbandoned)
		<-copied
		return 0, 0, err
	}
	pipe.Close()
	if failed := <-copied; failed != nil {
		err = failed
	}
	if refusedWith(err, dataException) {
		// The server's context names the column.
		return 0, 0, tx.failure(fault.ValueInexact, err)
	}
	return sent, stored, tx.failure(fault.WriteFailed, err)
}
