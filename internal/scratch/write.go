package scratch

import (
	"context"
	"runtime"
	"strings"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// flushBytes is how much an appender gathers before it is made to hand its rows to the table, where
// they can spill.
const flushBytes = 8 << 20

// Write makes the table, and fills it. It is one transaction, so a failure leaves no table.
func (db *DB) Write(ctx context.Context, table source.Table, rows datatype.Rows) (int64, error) {
	s, err := db.connect(ctx)
	if err != nil {
		return 0, err
	}
	defer s.close()
	w := &writer{session: s, table: table.Name}
	defer w.release()
	for _, column := range rows.Columns() {
		w.columns = append(w.columns, newStaged(column))
	}
	if err := w.create(); err != nil {
		return 0, err
	}
	if err := datatype.Each(rows, w.append); err != nil {
		return 0, err
	}
	if err := w.flush(); err != nil {
		return 0, err
	}
	w.release()
	return w.count, s.execSQL("COMMIT")
}

type writer struct {
	*session
	table   string
	columns []*staged
	// The appender and its chunk are made for the columns' present types, when rows first need them.
	appender mapping.Appender
	chunk    mapping.DataChunk
	gathered int
	count    int64
}

func (w *writer) create() error {
	declared := make([]string, len(w.columns))
	for i, column := range w.columns {
		declared[i] = quote(column.Name) + " " + declare(column.Column)
	}
	return w.execSQL("BEGIN; CREATE TABLE " + quoteTable(w.table) + " (" + strings.Join(declared, ", ") + ")")
}

func (w *writer) append(batch *datatype.Batch) error {
	if w.ctx.Err() != nil {
		return source.Cause(w.ctx)
	}
	for i, column := range w.columns {
		if changed, err := column.accommodate(&batch.Vectors[i]); err != nil {
			return err
		} else if changed {
			if err := w.retype(column); err != nil {
				return err
			}
		}
	}
	if err := w.acquire(); err != nil {
		return err
	}
	// The chunk points into the batch's text, until DuckDB has copied it.
	var pinner runtime.Pinner
	defer pinner.Unpin()
	mapping.DataChunkReset(w.chunk)
	for i, column := range w.columns {
		if err := column.load(mapping.DataChunkGetVector(w.chunk, mapping.IdxT(i)), &batch.Vectors[i], &pinner); err != nil {
			return err
		}
	}
	mapping.DataChunkSetSize(w.chunk, mapping.IdxT(batch.Len))
	if err := w.check(mapping.AppendDataChunk(w.appender, w.chunk)); err != nil {
		return err
	}
	w.count += int64(batch.Len)
	if w.gathered += batch.Size(); w.gathered >= flushBytes {
		return w.flush()
	}
	return nil
}

// retype gives the table's column its new type, which holds every value so far exactly.
func (w *writer) retype(column *staged) error {
	if err := w.flush(); err != nil {
		return err
	}
	w.release()
	return w.execSQL("ALTER TABLE " + quoteTable(w.table) + " ALTER " + quote(column.Name) + " TYPE " + declare(column.Column))
}

func (w *writer) acquire() error {
	if w.appender.Ptr != nil {
		return nil
	}
	schema, name := splitTable(w.table)
	if err := w.check(mapping.AppenderCreate(w.handle, schema, name, &w.appender)); err != nil {
		return err
	}
	types := make([]mapping.LogicalType, len(w.columns))
	for i := range types {
		types[i] = mapping.AppenderColumnType(w.appender, mapping.IdxT(i))
		defer mapping.DestroyLogicalType(&types[i])
	}
	w.chunk = mapping.CreateDataChunk(types)
	return nil
}

func (w *writer) flush() error {
	if w.gathered = 0; w.appender.Ptr == nil {
		return nil
	}
	return w.check(mapping.AppenderFlush(w.appender))
}

// release drops what has not been flushed.
func (w *writer) release() {
	mapping.DestroyDataChunk(&w.chunk)
	if w.appender.Ptr != nil {
		mapping.AppenderClear(w.appender)
		mapping.AppenderDestroy(&w.appender)
	}
}

func (w *writer) check(state mapping.State) error {
	if state == mapping.StateError {
		return w.failure(mapping.AppenderError(w.appender))
	}
	return nil
}
