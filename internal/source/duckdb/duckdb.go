// Package duckdb reads and writes DuckDB files.
package duckdb

import (
	"context"
	"sync"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/scratch"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/internal/source/embedded"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// DuckDB lets a statement write any file that it may read, so even a query could copy over the database.
var errCopies = fault.QueryFailed.Errorf("a statement on a DuckDB file cannot use COPY, ATTACH or query(); rows come and go through nodes' sources and outputs")

// database has the file open only during a call, so that other pods and programs can have it in between.
type database struct{ config source.Config }

// Open checks the settings, and does not touch the file.
func Open(config source.Config) (source.Database, error) {
	return database{config}, embedded.Check(config)
}

func (database) Close() {}

func (db database) Query(ctx context.Context, statement source.Statement) (source.Rows, error) {
	if sqltext.MayCopy(statement.SQL) {
		return nil, errCopies
	}
	file, release, err := db.take(ctx, reading)
	if err != nil {
		return nil, err
	}
	found, err := file.Query(ctx, statement)
	if err != nil {
		release()
		return nil, err
	}
	noteTypes(ctx, file, statement, found.Columns())
	return &rows{Rows: found, close: sync.OnceFunc(func() { found.Close(); release() })}, nil
}

const nativePrefix = "duckdb:"

// noteTypes gives columns DuckDB's own names for their types. A query that cannot be described has none.
func noteTypes(ctx context.Context, file *scratch.DB, query source.Statement, columns []datatype.Column) {
	described, err := file.Query(ctx, source.Statement{SQL: "DESCRIBE " + query.SQL, Args: query.Args})
	if err != nil {
		return
	}
	defer described.Close()
	if lines, _ := datatype.Lines(described); len(lines) == len(columns) {
		for i, line := range lines {
			columns[i].Native = nativePrefix + line[1]
		}
	}
}

// rows let go of the file as soon as they end, since they may be on their way into it.
type rows struct {
	source.Rows
	close func()
	ended error
}

func (r *rows) Read(batch *datatype.Batch) error {
	if r.ended == nil {
		if r.ended = r.Rows.Read(batch); r.ended != nil {
			r.close()
		}
	}
	return r.ended
}

func (r *rows) Close() { r.close() }

func (db database) Exec(ctx context.Context, statement source.Statement) (changed int64, err error) {
	if sqltext.MayCopy(statement.SQL) {
		return 0, errCopies
	}
	err = db.change(ctx, making, func(tx *scratch.Transaction) error {
		changed, err = tx.Exec(statement)
		return err
	})
	return changed, err
}

func (db database) change(ctx context.Context, how use, work func(*scratch.Transaction) error) error {
	file, release, err := db.take(ctx, how)
	if err != nil {
		return err
	}
	defer release()
	tx, err := file.Begin(ctx)
	if err != nil {
		return err
	}
	defer tx.Close()
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}
