package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

func (db *database) Write(ctx context.Context, table source.Table, rows datatype.Rows) (int64, error) {
	// A replace that waited its turn must see the rows of the one before it.
	tx, err := db.begin(ctx, "ISOLATION LEVEL READ COMMITTED", table.Timeout)
	if err != nil {
		return 0, err
	}
	defer tx.release()
	target, err := tx.describe(table, rows.Columns())
	if err == nil {
		rows, err = datatype.Convert(rows, target.slots())
	}
	if err == nil && table.Mode == v1alpha1.WriteReplace {
		err = tx.empty(table, target)
	}
	if err != nil {
		return 0, tx.failure(fault.WriteFailed, err)
	}
	count, err := tx.load(target, rows)
	if err == nil {
		err = tx.commit(fault.WriteFailed)
	}
	if err != nil {
		return 0, err
	}
	return count, nil
}

// cascadeQuery finds another table that a delete from this one, or its partitions, would change.
const cascadeQuery = `
WITH tree AS (SELECT $1::regclass AS member UNION SELECT relid FROM pg_catalog.pg_partition_tree($1::regclass))
SELECT conrelid::regclass FROM pg_catalog.pg_constraint
WHERE contype = 'f' AND confdeltype IN ('c', 'n', 'd') AND confrelid IN (TABLE tree) AND conrelid NOT IN (TABLE tree)
LIMIT 1`

// turnQuery makes replaces of one table take turns. A table lock would also wait for autovacuum.
const turnQuery = `SELECT pg_catalog.pg_advisory_xact_lock(pg_catalog.hashtext('datapipelines'), $1::regclass::oid::int)`

// empty deletes the table's rows. TRUNCATE is quicker, but it locks readers out for the whole load,
// shows older snapshots an empty table, and would wait forever on a node that reads what it replaces.
func (tx *transaction) empty(table source.Table, target *target) error {
	if target.kind == view {
		return fmt.Errorf("%s is a view, and replacing its rows would change the tables behind it: name a table", table.Name)
	}
	if _, err := tx.ask(turnQuery, target.name); err != nil {
		return err
	}
	others, err := tx.ask(cascadeQuery, target.name)
	if err != nil {
		return err
	}
	if len(others) > 0 {
		return table.Cascades(string(others[0][0]))
	}
	// Tables that inherit from this one are other tables; its partitions are not.
	only := "ONLY "
	if target.kind == partitioned {
		only = ""
	}
	return tx.run("SET CONSTRAINTS ALL DEFERRED; DELETE FROM " + only + target.name)
}

var errAbandoned = errors.New("the rows could not be read to their end")

// load sends rows through COPY. They are read on this goroutine, so none is read after it returns.
func (tx *transaction) load(target *target, rows datatype.Rows) (int64, error) {
	format := newCopyFormat(target, rows.Columns())
	names := make([]string, len(target.columns))
	for i, column := range target.columns {
		names[i] = `"` + strings.ReplaceAll(column.name, `"`, `""`) + `"`
	}
	sql := fmt.Sprintf("COPY %s (%s) FROM STDIN (FORMAT %s)", target.name, strings.Join(names, ", "), format.name)

	data, pipe := io.Pipe()
	copied := make(chan error, 1)
	go func() {
		_, err := tx.conn.CopyFrom(tx.ctx, data, sql)
		data.Close()
		copied <- err
	}()
	count, err := format.write(pipe, rows)
	if err != nil && !errors.Is(err, io.ErrClosedPipe) {
		pipe.CloseWithError(errAbandoned)
		<-copied
		return 0, err
	}
	pipe.Close()
	if failed := <-copied; failed != nil {
		err = failed
	}
	if refusedWith(err, dataException) {
		// The server's context names the column.
		return 0, tx.failure(fault.ValueInexact, err)
	}
	return count, tx.failure(fault.WriteFailed, err)
}
