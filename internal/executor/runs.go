package executor

import (
	"context"
	"crypto/rand"
	"log/slog"
	"sync"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/engine"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/telemetry"
)

// How long a run is kept that the control plane does not ask about. One that is claimed and running stays.
const (
	// A reservation outlasts a change of leader.
	keepReserved = time.Minute
	keepFinished = 24 * time.Hour
	// A pod that drains does not wait long for a control plane that was uninstalled.
	keepDraining = 2 * time.Minute
)

// maxRuns bounds what finished runs hold while the control plane cannot store them.
const maxRuns = 1024

var errGivenUp = fault.RunAborted.Errorf("the control plane gave the run up")

type stage int

const (
	reserved stage = iota
	running
	finished
)

type run struct {
	*output
	ctx    context.Context
	cancel context.CancelCauseFunc
	needMb int

	// The rest is guarded by the mutex of runs.
	stage      stage
	assignment *Assignment
	touched    time.Time
	released   bool
	// claimed is false for a read, unless it is followed.
	claimed bool
}

// runs is every run that this process knows, by ticket.
type runs struct {
	settings Settings
	engine   *engine.Engine

	mu         sync.Mutex
	byTicket   map[string]*run
	reservedMb int
	draining   bool
	// freed, if anyone waits for room, is closed when some is made.
	freed chan struct{}
	// drained is closed once draining has left no run.
	drained chan struct{}
}

func newRuns(settings Settings) *runs {
	return &runs{settings: settings, engine: engine.New(settings.SpillDir), byTicket: map[string]*run{}, drained: make(chan struct{})}
}

func (rs *runs) reserve(assignment *Assignment) (ticket string, err error) {
	need := NeedMb(assignment.Plan)
	rs.mu.Lock()
	defer rs.mu.Unlock()
	full := rs.settings.MemoryMb > 0 && rs.reservedMb+need > RoomMb(rs.settings.MemoryMb, assignment.Interactive)
	if full || rs.draining || len(rs.byTicket) >= maxRuns {
		return "", ErrNoRoom
	}
	r := &run{output: newOutput(), needMb: need, assignment: assignment, touched: time.Now()}
	r.ctx, r.cancel = context.WithCancelCause(telemetry.WithTraceParent(context.Background(), assignment.TraceParent))
	ticket = rand.Text()
	rs.byTicket[ticket] = r
	rs.reservedMb += need
	return ticket, nil
}

// reserveWithin waits, for so long, until others have made room for the run.
func (rs *runs) reserveWithin(ctx context.Context, patience time.Duration, assignment *Assignment) (ticket string, err error) {
	if ticket, err = rs.reserve(assignment); err == nil || patience <= 0 {
		return ticket, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		rs.mu.Lock()
		if rs.freed == nil {
			rs.freed = make(chan struct{})
		}
		freed, draining := rs.freed, rs.draining
		rs.mu.Unlock()
		if ticket, err = rs.reserve(assignment); err == nil || draining {
			return ticket, err
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return "", ErrNoRoom
		}
	}
}

// start returns the ticket's run, which is nil if unknown. Its first caller also gets execute, and must call it.
func (rs *runs) start(ticket string, claimed bool) (r *run, execute func()) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if r = rs.byTicket[ticket]; r == nil || r.released {
		return nil, nil
	}
	r.touched, r.claimed = time.Now(), claimed
	if assignment := r.assignment; r.stage == reserved {
		execute = func() { rs.execute(ticket, r, assignment) }
		r.stage, r.assignment = running, nil
	}
	return r, execute
}

func (rs *runs) execute(ticket string, r *run, assignment *Assignment) {
	outcome := rs.perform(r, assignment)

	rs.mu.Lock()
	claimed := r.claimed
	r.stage, r.touched = finished, time.Now()
	rs.free(r)
	if r.released {
		rs.drop(ticket, r)
	}
	rs.mu.Unlock()
	if claimed {
		slog.Info("run finished", "run", assignment.Run, "correlation_id", assignment.CorrelationID, "phase", outcome.Phase)
	}
}

func (rs *runs) free(r *run) {
	if rs.reservedMb -= r.needMb; rs.freed != nil {
		close(rs.freed)
		rs.freed = nil
	}
}

func (rs *runs) perform(r *run, assignment *Assignment) v1alpha1.Outcome {
	if assignment.Notice != nil {
		return assignment.Notice.deliver(r.ctx, r.observe)
	}
	for name, config := range assignment.Datasources {
		config.Files = rs.settings.FilesDir
		assignment.Datasources[name] = config
	}
	return rs.engine.Run(r.ctx, engine.Job{
		Plan: assignment.Plan, Datasources: assignment.Datasources, Observe: r.observe,
		Result: func(rows datatype.Rows) error { return r.keep(rs.settings.SpillDir, assignment.MaxResultMb, rows) },
	})
}

// abort reports whether the ticket is known. A run that has not started ends as soon as it does.
func (rs *runs) abort(ticket, reason string) bool {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	r := rs.byTicket[ticket]
	if r != nil {
		r.cancel(fault.RunAborted.Errorf("%s", reason))
	}
	return r != nil
}

func (rs *runs) release(ticket string) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if r := rs.byTicket[ticket]; r != nil {
		rs.drop(ticket, r)
	}
}

// drop forgets a run. One that is running is stopped, and holds its memory until it has.
func (rs *runs) drop(ticket string, r *run) {
	r.released = true
	r.cancel(errGivenUp)
	switch r.stage {
	case running:
		return
	case reserved:
		rs.free(r)
	case finished:
		r.close()
	}
	delete(rs.byTicket, ticket)
	if rs.draining && len(rs.byTicket) == 0 {
		close(rs.drained)
	}
}

// expire drops the runs that nobody has come for.
func (rs *runs) expire(now time.Time) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	for ticket, r := range rs.byTicket {
		keep := keepFinished
		if !r.claimed {
			keep = keepReserved
		} else if rs.draining {
			keep = keepDraining
		}
		if (r.stage != running || !r.claimed) && now.Sub(r.touched) > keep {
			rs.drop(ticket, r)
		}
	}
}

// drain refuses new runs from now on. It is called once.
func (rs *runs) drain() {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	slog.Info("draining", "runs", len(rs.byTicket))
	rs.draining = true
	if len(rs.byTicket) == 0 {
		close(rs.drained)
	}
}
