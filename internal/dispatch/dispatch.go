// Package dispatch takes runs to executors, and what they produce to the record.
//
// The record decides: a run happens where its row's claim says, and has ended when its row says so.
// All else here can be lost or done twice, by any number of processes.
package dispatch

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/cache"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/executor"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/pki"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/record"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/internal/workspace"
)

// unwanted is why a run is aborted whose caller has left.
const unwanted = "whatever asked for the run no longer needs it"

// Request is a run that is frozen, and allowed.
type Request struct {
	Workspace *workspace.Workspace
	// Run is its row. Dispatch fills in where it runs.
	Run         *record.Run
	Plan        *plan.Plan
	Datasources map[string]source.Config
	Placement   v1alpha1.Placement
	// Notice is set, with an empty plan, for a run that only sends it.
	Notice *executor.Notice
	// TraceParent names the span of whatever asked, if that is traced.
	TraceParent string
	// Patience, if it is set, is how long Read waits before it lets the run go on by itself.
	Patience time.Duration
}

// interactive runs have someone waiting.
func (r *Request) interactive() bool { return r.Run.Kind != record.KindExecution }

func (r *Request) fitsPool(needMb int) bool {
	room := executor.RoomMb(r.Workspace.Spec.Pool.Resources.MemoryMb(), r.interactive())
	return needMb <= room && r.Placement.Executor != v1alpha1.ExecutorDedicated
}

func (r *Request) assignment(traceParent string) *executor.Assignment {
	return &executor.Assignment{
		Run: r.Run.ID, CorrelationID: r.Run.CorrelationID, TraceParent: traceParent,
		Plan: r.Plan, Datasources: r.Datasources, Notice: r.Notice,
		MaxResultMb: int(r.Workspace.Spec.Limits.MaxResultMb), Interactive: r.interactive(),
	}
}

// Dispatcher carries this process's runs.
type Dispatcher struct {
	Record      *record.DB
	Fleet       *Fleet
	Workspaces  *workspace.Directory
	Credentials *Credentials
	// Heartbeat is how often an executor is heard from, and StartTimeout how long a run waits for one.
	Heartbeat, StartTimeout time.Duration

	flights sync.Map // of *Flight, by run id
	queues  sync.Map // of *queue, by namespace
	gates   sync.Map // of *gate, by namespace
}

// New makes a dispatcher. The workspaces' cache must have been made with CacheOptions.
func New(db *record.DB, workspaces *workspace.Directory, authority *pki.Authority, heartbeat, startTimeout time.Duration) *Dispatcher {
	cached, live := workspaces.Cache, workspaces.Live
	return &Dispatcher{
		Record: db, Workspaces: workspaces, Credentials: NewCredentials(cached, live),
		Fleet:     &Fleet{Cache: cached, Live: live, Dialer: executor.NewDialer(authority), pools: cache.NewExpiring()},
		Heartbeat: heartbeat, StartTimeout: startTimeout,
	}
}

// NewRun begins the row of a run in a workspace.
func NewRun(w *workspace.Workspace, kind record.RunKind, id types.UID) *record.Run {
	return &record.Run{
		ID: id, Kind: kind, Workspace: w.UID, Namespace: w.Name,
		CorrelationID: string(id), ResultTTL: w.Spec.Retention.Results.Or(0),
	}
}

// Launch finds the run an executor and follows it, in the background. If the record has the run
// already, it follows that one. Ending ctx leaves the run going, for another process to adopt.
func (d *Dispatcher) Launch(ctx context.Context, request *Request, changed func()) *Flight {
	return d.newFlight(request.Run, changed).takeOff(ctx, request)
}

// Adopt follows a claimed run, in the background. With a reason to stop, it cancels the run
// first, so that one that was claimed but never started does not start now.
func (d *Dispatcher) Adopt(ctx context.Context, run *record.Run, stop string, changed func()) *Flight {
	flight := d.newFlight(run, changed)
	if stop != "" {
		flight.Cancel(stop)
	}
	return flight.takeOff(ctx, nil)
}

// Carries reports whether this process has a flight for the run.
func (d *Dispatcher) Carries(run types.UID) bool {
	_, carried := d.flights.Load(run)
	return carried
}

// Refuse ends a run that has not started, and returns its row. If it has started after all, the row
// says so and the run goes on.
func (d *Dispatcher) Refuse(ctx context.Context, run *record.Run, why error) (*record.Run, error) {
	phase := v1alpha1.PhaseFailed
	switch fault.CodeOf(why) {
	case fault.RunAborted, fault.RunRestored, fault.InstanceLost:
		phase = v1alpha1.PhaseAborted
	}
	unclaimed := *run
	unclaimed.Claim = record.Claim{}
	ended, err := d.Record.End(ctx, &unclaimed, ending(phase, why))
	if err == nil && ended.Claim == unclaimed.Claim {
		report(ctx, ended)
	}
	return ended, err
}

// Await runs what has no object, and returns its finished row. An error means that it could not be
// run. Ending ctx cancels it.
func (d *Dispatcher) Await(ctx context.Context, request *Request) (*record.Run, error) {
	return d.await(ctx, time.Time{}, func(lasting context.Context, stored func()) *Flight { return d.Launch(lasting, request, stored) })
}

// await waits for the flight that start begins. Past until, unless that is zero, it leaves the
// flight to itself, and returns the row as soon as the record has it.
func (d *Dispatcher) await(ctx context.Context, until time.Time, start func(lasting context.Context, stored func()) *Flight) (*record.Run, error) {
	// The flight outlasts ctx by as long as it takes to store that the run was cancelled.
	lasting, land := context.WithCancel(context.WithoutCancel(ctx))
	impatient := make(chan struct{})
	flight := start(lasting, sync.OnceFunc(func() {
		if !until.IsZero() {
			time.AfterFunc(time.Until(until), func() { close(impatient) })
		}
	}))
	go func() {
		<-flight.done
		land()
	}()
	select {
	case <-flight.done:
	case <-impatient:
	case <-ctx.Done():
		flight.Cancel(unwanted)
		time.AfterFunc(d.Heartbeat, land)
		return nil, context.Cause(ctx)
	}
	state := flight.State()
	if outcome := state.Run.Outcome; state.Err == nil && outcome.Phase.Finished() && outcome.StartedAt == nil {
		return nil, fault.Code(outcome.Error.Code).Errorf("%s", outcome.Error.Message)
	}
	return state.Run, state.Err
}
