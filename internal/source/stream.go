package source

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// ErrNotAQuery refuses a statement that would return no columns, before it runs.
var ErrNotAQuery = fault.QueryFailed.Errorf("a DQL node is read-only, and this statement is not a query that returns rows: make the node DML or DDL")

// Cursor is the answer to a query as a server sends it, row by row.
type Cursor interface {
	Columns() []datatype.Column
	// Next appends one row, and returns its size on the wire. It returns io.EOF only when the server
	// has confirmed that there are no more.
	Next(vectors []datatype.Vector) (size int, err error)
	// Close gives the connection up. If rows are left, the cursor's context has ended.
	Close()
}

// Stream opens a cursor and gathers its rows into batches. The cursor is closed as soon as it has
// ended or failed, so that it holds no locks while its last batch is written.
func Stream(ctx context.Context, open func(context.Context) (Cursor, error)) (Rows, error) {
	ctx, cancel := context.WithCancel(ctx)
	cursor, err := open(ctx)
	if err != nil {
		cancel()
		return nil, err
	}
	s := &stream{ctx: ctx, cancel: cancel, cursor: cursor}
	// The statement stops with the context even while nobody is reading.
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.unwatch = context.AfterFunc(ctx, s.Close)
	return s, nil
}

type stream struct {
	ctx    context.Context
	cancel context.CancelFunc
	cursor Cursor

	mutex   sync.Mutex
	unwatch func() bool
	// ended is set when the cursor is closed, to what each later Read returns.
	ended error
}

func (s *stream) Columns() []datatype.Column { return s.cursor.Columns() }

func (s *stream) Read(batch *datatype.Batch) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	batch.Reset(len(s.Columns()))
	for size := 0; s.ended == nil && batch.Len < datatype.BatchRows && size < datatype.BatchBytes; batch.Len++ {
		rowSize, err := s.cursor.Next(batch.Vectors)
		if err != nil {
			s.end(err)
			break
		}
		// A NULL takes next to nothing on the wire, and a word or two in a vector.
		size += rowSize + 8*len(batch.Vectors)
	}
	if batch.Len > 0 && errors.Is(s.ended, io.EOF) {
		return nil
	}
	return s.ended
}

func (s *stream) end(err error) {
	if s.unwatch(); !errors.Is(err, io.EOF) {
		s.cancel()
	}
	s.cursor.Close()
	s.ended = err
}

func (s *stream) Close() {
	s.cancel()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.ended == nil {
		s.end(Cause(s.ctx))
	}
}
