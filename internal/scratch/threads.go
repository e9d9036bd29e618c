package scratch

/*
extern void *duckdb_create_task_state(void *database);
extern void duckdb_execute_tasks_state(void *state);
extern void duckdb_finish_execution(void *state);
extern void duckdb_destroy_task_state(void *state);
*/
import "C"

import (
	"sync"
	"time"
	"unsafe"
)

// helpAfter is how long a call works alone. Handing a small statement's tasks to another thread
// and back makes it a fifth slower.
const helpAfter = 20 * time.Millisecond

// helpers are threads that work on a database's tasks beside their callers. DuckDB plans for
// all of them from the start, so they can join a statement that is under way.
type helpers struct {
	// count is 0 where DuckDB has threads of its own.
	count int

	mutex sync.Mutex
	// state is nil until they are called.
	state   unsafe.Pointer
	working sync.WaitGroup
}

// callHelpers starts them, unless they are at work. They stay until they are dismissed.
func (db *DB) callHelpers() {
	h := &db.helpers
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.state != nil || h.count == 0 {
		return
	}
	state := C.duckdb_create_task_state(db.handle.Ptr)
	h.state = state
	for range h.count {
		h.working.Go(func() { C.duckdb_execute_tasks_state(state) })
	}
}

// dismiss is for when no call is under way.
func (h *helpers) dismiss() {
	if h.state != nil {
		C.duckdb_finish_execution(h.state)
		h.working.Wait()
		C.duckdb_destroy_task_state(h.state)
		h.state = nil
	}
}
