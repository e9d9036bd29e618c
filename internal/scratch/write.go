package scratch

import (
	"context"
	"runtime"
	"strings"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// So much is gathered before it is handed to the table, where it can spill.
const (
	flushBytes   = 8 << 20
	flushBatches = 64
)

// Write makes the table, and fills it. It is one transaction, so a failure leaves no table.
func (db *DB) Write(ctx context.Context, table source.Table, rows datatype.Rows) (int64, error) {
	db.service.note(table.Name, "")
	tx, err := db.begin(ctx)
	if err != nil {
		return 0, err
	}
	defer tx.Close()
	count, err := tx.Write(table.Name, rows)
	if err != nil {
		return 0, err
	}
	return count, tx.Commit()
}

func (s *session) write(table string, rows datatype.Rows) (int64, error) {
	w := &writer{session: s, table: table}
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
	return w.count, w.flush()
}

type writer struct {
	*session
	table   string
	columns []*staged
	// The feed and the chunks are made for the columns' present types, when rows first need them.
	feed *feed
	// The first gathered of these wait in the feed, and take size bytes.
	slots          []*slot
	gathered, size int
	pinner         runtime.Pinner
	count          int64
}

// slot is a chunk, and the batch into whose text it points until DuckDB has copied that.
type slot struct {
	chunk mapping.DataChunk
	batch datatype.Batch
}

func (w *writer) create() error {
	declared := make([]string, len(w.columns))
	for i, column := range w.columns {
		declared[i] = quote(column.Name) + " " + declare(column.Column)
	}
	verb := "CREATE TABLE "
	if schema, _ := splitTable(w.table); schema == "temp" {
		verb = "CREATE TEMPORARY TABLE "
	}
	return w.execSQL(verb + quoteTable(w.table) + " (" + strings.Join(declared, ", ") + ")")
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
	if err := w.gather(batch); err != nil {
		return err
	}
	if w.size >= flushBytes || w.gathered == flushBatches {
		return w.flush()
	}
	return nil
}

// gather takes the batch's rows, and leaves it the memory of an earlier one.
func (w *writer) gather(batch *datatype.Batch) (err error) {
	if w.feed == nil {
		if w.feed, err = w.openFeed(w.table); err != nil {
			return err
		}
	}
	if w.gathered == len(w.slots) {
		w.slots = append(w.slots, &slot{chunk: mapping.CreateDataChunk(w.feed.types)})
	}
	next := w.slots[w.gathered]
	next.batch, *batch = *batch, next.batch
	mapping.DataChunkReset(next.chunk)
	for i, column := range w.columns {
		if err := column.load(mapping.DataChunkGetVector(next.chunk, mapping.IdxT(i)), &next.batch.Vectors[i], &w.pinner); err != nil {
			return err
		}
	}
	mapping.DataChunkSetSize(next.chunk, mapping.IdxT(next.batch.Len))
	w.feed.chunks <- next.chunk
	w.gathered, w.size, w.count = w.gathered+1, w.size+next.batch.Size(), w.count+int64(next.batch.Len)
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

func (w *writer) flush() error {
	if w.gathered == 0 {
		return nil
	}
	defer w.pinner.Unpin()
	w.gathered, w.size = 0, 0
	return w.drain(w.feed)
}

// release drops what has not been flushed.
func (w *writer) release() {
	if w.feed != nil {
		w.feed.close()
	}
	for _, slot := range w.slots {
		mapping.DestroyDataChunk(&slot.chunk)
	}
	w.feed, w.slots = nil, nil
	w.pinner.Unpin()
}
