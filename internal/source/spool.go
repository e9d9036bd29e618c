package source

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// room is how many bytes of rows may be spooled, and what the write fails with past that.
type room struct {
	bytes int64
	full  string
}

var (
	roomForFile   = room{16 << 30, "more than %d GiB of rows came for one write to a database file; none was written: write them in parts, as a backfill does"}
	roomForColumn = room{8 << 30, "more than %d GiB of rows came while a new column waited for the table's readers; none was written, but the column is there now: run it again"}
)

// Spool reads rows to their end, and gives them back from a temporary file. It serves a write that keeps
// readers out, since its rows may come from one of them.
func Spool(rows datatype.Rows) (Rows, error) { return spool(rows, roomForFile) }

func spool(rows datatype.Rows, room room) (Rows, error) {
	file, err := os.CreateTemp("", "dp-spool-")
	if err != nil {
		return nil, fault.WriteFailed.Errorf("making room for the rows: %w", err)
	}
	_ = os.Remove(file.Name()) // It lasts while it is open, and no crash leaves it behind.
	s := &spooled{file: file, columns: rows.Columns()}
	if _, err = datatype.Encode(file, &bounded{Rows: rows, room: room}); err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err == nil {
		s.Decoder, err = datatype.NewDecoder(bufio.NewReader(file))
	}
	if err != nil {
		s.Close()
		return nil, fault.WriteFailed.Default(err)
	}
	return s, nil
}

type spooled struct {
	*datatype.Decoder
	file *os.File
	// columns still have their native types, which a stream does not carry.
	columns []datatype.Column
}

func (s *spooled) Columns() []datatype.Column { return s.columns }

func (s *spooled) Close() { s.file.Close() }

// bounded fails once it has given more bytes than there is room for.
type bounded struct {
	datatype.Rows
	room  room
	given int64
}

func (b *bounded) Read(batch *datatype.Batch) error {
	if err := b.Rows.Read(batch); err != nil {
		return err
	}
	if b.given += int64(batch.Size()); b.given > b.room.bytes {
		return fault.WriteFailed.Errorf(b.room.full, b.room.bytes>>30)
	}
	return nil
}

// spoolAfter is longer than a statement that waits for nothing usually takes to add a column.
const spoolAfter = 250 * time.Millisecond

// spoolDuring runs a statement that may wait for the lock of the very query that gives the rows. While it
// waits they are spooled, so that the query can end. It returns all the rows, in their order.
func spoolDuring(statement func() error, rows datatype.Rows, room room) (datatype.Rows, error) {
	head, all := &pausable{Rows: rows}, make(chan datatype.Rows, 1)
	slow := time.AfterFunc(spoolAfter, func() {
		first, err := spool(head, room)
		if err != nil {
			// The write will fail, but the statement may still wait for the query's end.
			_ = datatype.Each(head, func(*datatype.Batch) error { return nil })
		}
		all <- &resumed{Rows: rows, first: first, then: cmp.Or(err, head.end)}
	})
	err := statement()
	if head.paused.Store(true); !slow.Stop() {
		rows = <-all
	}
	return rows, err
}

// pausable seems to end once it is paused.
type pausable struct {
	datatype.Rows
	paused atomic.Bool
	end    error
}

func (p *pausable) Read(batch *datatype.Batch) error {
	if p.end != nil || p.paused.Load() {
		return cmp.Or(p.end, io.EOF)
	}
	p.end = p.Rows.Read(batch)
	return p.end
}

// resumed gives the rows that were spooled, and then the rest.
type resumed struct {
	datatype.Rows
	first Rows
	// then is how the rows ended, if they did while they were spooled.
	then error
}

func (r *resumed) Read(batch *datatype.Batch) error {
	if r.first != nil {
		if err := r.first.Read(batch); !errors.Is(err, io.EOF) {
			return err
		}
		r.first.Close()
		r.first = nil
	}
	if r.then != nil {
		return r.then
	}
	return r.Rows.Read(batch)
}
