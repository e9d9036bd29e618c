package engine

import (
	"fmt"
	"runtime/debug"
	"sync/atomic"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// batchesAhead lets the reader go on while its writer pauses, as DuckDB does when it flushes.
const batchesAhead = 4

// ahead reads rows on a goroutine of its own. Batches are swapped with the consumer's, not copied.
type ahead struct {
	columns []datatype.Column
	count   *atomic.Int64
	// full is closed when the reader has ended, for the reason in err.
	full, empty chan *datatype.Batch
	err         error
}

func readAhead(rows datatype.Rows, count *atomic.Int64) *ahead {
	a := &ahead{
		columns: rows.Columns(), count: count,
		full: make(chan *datatype.Batch, batchesAhead), empty: make(chan *datatype.Batch, batchesAhead),
	}
	for range batchesAhead {
		a.empty <- new(datatype.Batch)
	}
	go a.fill(rows)
	return a
}

func (a *ahead) fill(rows datatype.Rows) {
	defer close(a.full)
	defer func() {
		if broken := recover(); broken != nil {
			a.err = fmt.Errorf("panic: %v\n%s", broken, debug.Stack())
		}
	}()
	for batch := range a.empty {
		if a.err = rows.Read(batch); a.err != nil {
			return
		}
		if a.err = datatype.CheckText(a.columns, batch); a.err != nil {
			return
		}
		a.full <- batch
	}
}

func (a *ahead) Columns() []datatype.Column { return a.columns }

func (a *ahead) Read(batch *datatype.Batch) error {
	next, more := <-a.full
	if !more {
		return a.err
	}
	*batch, *next = *next, *batch
	a.empty <- next
	a.count.Add(int64(batch.Len))
	return nil
}

// stop returns once the reader has ended. interrupt ends the query that it may be waiting for.
func (a *ahead) stop(interrupt func()) {
	interrupt()
	close(a.empty)
	for range a.full { //nolint:revive // draining is the point
	}
}
