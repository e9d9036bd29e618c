package engine

import (
	"fmt"
	"runtime/debug"
	"sync/atomic"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// batchesAhead lets the reader go on while its writer pauses, as DuckDB does when it flushes.
const batchesAhead = 4

// ahead reads rows on a goroutine of its own, once it is started or they have proved to be more than one batch.
// Batches are swapped with the consumer's, not copied.
type ahead struct {
	datatype.Rows
	count *atomic.Int64
	// full is closed when the goroutine has ended, for the reason in err.
	full, empty chan *datatype.Batch
	err         error
	begun       bool
}

func (a *ahead) Read(batch *datatype.Batch) error {
	if a.full != nil {
		next, more := <-a.full
		if !more {
			return a.err
		}
		*batch, *next = *next, *batch
		a.empty <- next
	} else {
		if err := a.next(batch); err != nil {
			return err
		} else if a.begun {
			a.start()
		}
		a.begun = true
	}
	a.count.Add(int64(batch.Len))
	return nil
}

func (a *ahead) start() {
	a.full, a.empty = make(chan *datatype.Batch, batchesAhead), make(chan *datatype.Batch, batchesAhead)
	for range batchesAhead {
		a.empty <- new(datatype.Batch)
	}
	go func() {
		defer close(a.full)
		for batch := range a.empty {
			if a.err = a.next(batch); a.err != nil {
				return
			}
			a.full <- batch
		}
	}()
}

func (a *ahead) next(batch *datatype.Batch) (err error) {
	defer func() {
		if broken := recover(); broken != nil {
			err = fmt.Errorf("panic: %v\n%s", broken, debug.Stack())
		}
	}()
	if err := a.Rows.Read(batch); err != nil {
		return err
	}
	return datatype.CheckText(a.Columns(), batch)
}

// stop returns once the goroutine has ended. interrupt ends the query that it may be waiting for.
func (a *ahead) stop(interrupt func()) {
	if interrupt(); a.full == nil {
		return
	}
	close(a.empty)
	for range a.full { //nolint:revive // draining is the point
	}
}
