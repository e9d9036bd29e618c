package dispatch

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
	"github.com/datapipelines-dev/datapipelines/internal/telemetry"
)

var tracer = otel.Tracer("datapipelines.dev/dispatch")

// Flight is one run while this process carries it.
type Flight struct {
	*Dispatcher
	// cancelled ends, with the reason as its cause, when someone wants the run stopped.
	cancelled context.Context
	cancel    context.CancelCauseFunc
	changed   func()
	done      chan struct{}

	mu    sync.Mutex
	state State
}

// State is how far a flight has come.
type State struct {
	// Run is the row as it was last seen. It is never changed in place.
	Run *record.Run
	// Since is when the flight began, and Started when it had an executor.
	Since, Started time.Time
	// Waiting says what holds the run up, if something does.
	Waiting string
	// Err is set when the flight has ended without an outcome. The record knows what became of the run.
	Err error
}

func (d *Dispatcher) newFlight(run *record.Run, changed func()) *Flight {
	f := &Flight{Dispatcher: d, changed: changed, done: make(chan struct{}), state: State{Run: run, Since: time.Now()}}
	f.cancelled, f.cancel = context.WithCancelCause(context.Background())
	return f
}

// takeOff places the request's run, if there is a request, and follows it.
func (f *Flight) takeOff(ctx context.Context, request *Request) *Flight {
	run := f.state.Run
	f.flights.Store(run.ID, f)
	go func() {
		defer close(f.done)
		defer f.flights.CompareAndDelete(run.ID, f)
		underWay.WithLabelValues(run.Namespace).Inc()
		defer underWay.WithLabelValues(run.Namespace).Dec()
		if err := f.fly(ctx, run, request); err != nil {
			if ctx.Err() == nil {
				slog.WarnContext(ctx, "run not placed", "run", run.ID, "correlation_id", run.CorrelationID, "error", record.Cause(err))
			}
			f.update(func(state *State) { state.Err = err })
		}
	}()
	return f
}

// State says how far the flight has come.
func (f *Flight) State() State {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.state
}

// Cancel stops the run, which then ends as aborted for this reason, unless it ends otherwise first.
func (f *Flight) Cancel(reason string) { f.cancel(fault.RunAborted.Errorf("%s", reason)) }

func (f *Flight) update(change func(*State)) {
	f.mu.Lock()
	before := f.state
	change(&f.state)
	changed := f.state != before
	f.mu.Unlock()
	if changed {
		f.changed()
	}
}

func (f *Flight) waitFor(what string) { f.update(func(state *State) { state.Waiting = what }) }

func (f *Flight) fly(ctx context.Context, run *record.Run, request *Request) (err error) {
	if request != nil {
		ctx = telemetry.WithTraceParent(ctx, request.TraceParent)
	}
	ctx, span := tracer.Start(ctx, "run", trace.WithAttributes(
		attribute.String("dp.run", string(run.ID)), attribute.String("dp.correlation_id", run.CorrelationID),
		attribute.String("dp.pipeline", run.Pipeline.ID), attribute.String("k8s.namespace.name", run.Namespace)))
	defer span.End()

	if request != nil {
		if run, err = f.place(ctx, request); err != nil {
			return err
		}
	}
	if !run.Outcome.Phase.Finished() {
		f.update(func(state *State) { state.Run, state.Started, state.Waiting = run, time.Now(), "" })
		if run, err = f.follow(ctx, run); err != nil {
			return err
		}
		report(ctx, run)
		defer f.release(ctx, run)
	}
	if failure := run.Outcome.Error; failure != nil {
		span.SetStatus(codes.Error, failure.Code)
	}
	f.update(func(state *State) { state.Run, state.Waiting = run, "" })
	return nil
}

// release lets the executor forget a run. If that fails, it forgets by itself in time.
func (f *Flight) release(ctx context.Context, run *record.Run) {
	if pod, err := f.Fleet.pod(ctx, run.Namespace, run.Claim.Executor); err == nil && pod != nil && !Ended(pod) {
		_ = f.Fleet.link(pod, run).Release(ctx, run.Claim.Ticket)
	}
}

// maxMessage bounds what Kubernetes or a validator can make us repeat.
const maxMessage = 4096

// ending is the outcome of a run that no executor has reported on.
func ending(phase v1alpha1.Phase, why error) v1alpha1.Outcome {
	return v1alpha1.Outcome{
		Phase: phase, FinishedAt: new(metav1.NowMicro()),
		Error: &v1alpha1.Failure{Code: string(fault.CodeOf(why)), Message: fault.Cut(why.Error(), maxMessage)},
	}
}
