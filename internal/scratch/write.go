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
	s, err := db.connect(ctx)
	if err != nil {
		return 0, err
	}
	defer s.close()
	count, err := s.write(table.Name, rows)
	if err != nil || !s.begun {
		return count, err
	}
	return count, s.commit()
}

// write takes one statement for as many rows as are gathered at a time. For more, it begins a transaction.
func (s *session) write(table string, rows datatype.Rows) (int64, error) {
	w := &writer{session: s, table: table}
	for _, column := range rows.Columns() {
		w.columns = append(w.columns, newStaged(column))
	}
	w.feed = newFeed(w.columns)
	defer w.release()
	if err := datatype.Each(rows, w.append); err != nil {
		return 0, err
	}
	return w.count, w.flush()
}

type writer struct {
	*session
	table   string
	columns []*staged
	made    bool
	// The feed and the chunks are for the columns' present types.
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
		return w.flushPart()
	}
	return nil
}

// gather takes the batch's rows, and leaves it the memory of an earlier one.
func (w *writer) gather(batch *datatype.Batch) error {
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

// retype gives a decimal column its new type, which holds every value so far exactly.
func (w *writer) retype(column *staged) error {
	if w.count > 0 {
		if err := w.flushPart(); err != nil {
			return err
		}
		if err := w.execSQL("ALTER TABLE " + quoteTable(w.table) + " ALTER " + quote(column.Name) + " TYPE " + declare(column.Column)); err != nil {
			return err
		}
	}
	w.release()
	w.feed = newFeed(w.columns)
	return nil
}

// flushPart is a flush that is not the last.
func (w *writer) flushPart() error {
	if err := w.begin(); err != nil {
		return err
	}
	return w.flush()
}

// flush hands the gathered rows to the table, which the first one makes.
func (w *writer) flush() error {
	statement := "INSERT INTO " + quoteTable(w.table)
	if !w.made {
		statement = w.create()
	} else if w.gathered == 0 {
		return nil
	}
	defer w.pinner.Unpin()
	w.made, w.gathered, w.size = true, 0, 0
	return w.drain(w.feed, statement)
}

func (w *writer) create() string {
	names := make([]string, len(w.columns))
	for i, column := range w.columns {
		names[i] = quote(column.Name)
	}
	verb := "CREATE TABLE "
	if schema, _ := splitTable(w.table); schema == "temp" {
		verb = "CREATE TEMPORARY TABLE "
	}
	return verb + quoteTable(w.table) + " (" + strings.Join(names, ", ") + ") AS"
}

// release drops what has not been flushed.
func (w *writer) release() {
	w.feed.close()
	for _, slot := range w.slots {
		mapping.DestroyDataChunk(&slot.chunk)
	}
	w.slots = nil
	w.pinner.Unpin()
}
