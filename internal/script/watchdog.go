package script

import (
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"syscall"
	"time"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const (
	watchInterval = 5 * time.Millisecond
	maxStackBytes = 64 << 20
	maxMessage    = 2000
)

var errMemory = fault.ScriptResourceLimit.Errorf(
	"the script needs more than its %d MiB of memory, or nests too deep; use row mode, or do the heavy part in SQL", heapMb)

// watchdog ends a script's process when it passes a limit, whatever the interpreter is doing.
type watchdog struct {
	mu sync.Mutex
	// what and row say what is being called. The row is 0 for a call that is not for one.
	what string
	row  int
	// started is when the call began, and is zero while the process waits for its parent.
	started time.Time
	limit   time.Duration
}

func startWatchdog() *watchdog {
	// The parent decides when to stop: a signal to its whole group may only be asking it to drain.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	// Where the kernel must kill something, let it be this. Only Linux has the file.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(heapMb << 20)
	debug.SetMaxStack(maxStackBytes)
	w := &watchdog{}
	go w.watch(os.Getppid())
	return w
}

func (w *watchdog) watch(parent int) {
	memory := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(watchInterval) {
		metrics.Read(memory)
		w.mu.Lock()
		limit, late := w.limit, !w.started.IsZero() && time.Since(w.started) > w.limit
		w.mu.Unlock()
		switch {
		case memory[0].Value.Uint64()-memory[1].Value.Uint64() > MemoryMb<<20:
			w.fail(errMemory)
		case late:
			w.fail(fault.ScriptTimeout.Errorf("the call took longer than %s; if it is no endless loop, give the node a statementTimeout", limit))
		case os.Getppid() != parent:
			os.Exit(1)
		}
	}
}

// begin starts the clock of a call.
func (w *watchdog) begin(what string, row int, limit time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.what, w.row, w.started, w.limit = what, row, time.Now(), limit
}

// end stops it.
func (w *watchdog) end() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.what, w.row, w.started = "", 0, time.Time{}
}

// pause stops the clock until the function that it returns is called.
func (w *watchdog) pause() (resume func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	started, paused := w.started, time.Now()
	w.started = time.Time{}
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if !started.IsZero() {
			w.started = started.Add(time.Since(paused))
		}
	}
}

// fail tells the parent what went wrong and in which call, and ends the process.
func (w *watchdog) fail(err error) {
	w.mu.Lock() // It stays locked, so only one failure is told.
	switch err = fault.ScriptFailed.Default(err); {
	case w.row > 0:
		err = fmt.Errorf("row %d of %s: %w", w.row, w.what, err)
	case w.what != "":
		err = fmt.Errorf("%s: %w", w.what, err)
	}
	_ = json.NewEncoder(os.Stderr).Encode(fault.Error{Code: fault.CodeOf(err), Message: fault.Cut(err.Error(), maxMessage)})
	os.Exit(1)
}
