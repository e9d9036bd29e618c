// Package engine runs plans: it orders their steps, and moves rows between datasources, the
// scratch database and the caller.
package engine

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/scratch"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// Engine runs any number of plans at once, and keeps connections warm between them.
type Engine struct {
	scratches scratch.Pool
	databases databases
}

// New makes an engine whose runs spill into private folders below spillDir.
func New(spillDir string) *Engine { return &Engine{scratches: scratch.Pool{SpillDir: spillDir}} }

// Close lets go of the connections. No run may be under way.
func (e *Engine) Close() {
	e.databases.close()
	e.scratches.Close()
}

// Job is a plan and what it needs from its caller.
type Job struct {
	Plan *plan.Plan
	// Datasources has an entry for each of the plan's.
	Datasources map[string]source.Config
	// Observe, if set, is told of each event, one at a time and in order. It must not block.
	Observe func(Event)
	// Result reads the caller node's rows to their end. They count only if the run then succeeds.
	// Without it they are read and dropped.
	Result func(datatype.Rows) error
}

// Run carries the job out, and returns once nothing of it is still running. Ending ctx aborts the
// run; give it a cause with a fault code to say why.
func (e *Engine) Run(ctx context.Context, job Job) v1alpha1.Outcome {
	ctx, cancel := context.WithTimeoutCause(ctx, job.Plan.Timeout,
		fault.RunTimeout.Errorf("the run took longer than its timeout of %s", job.Plan.Timeout))
	defer cancel()

	ctx, endSpan := traceRun(ctx)
	started := time.Now()
	report := &reporter{observe: job.Observe}
	report.emit(Event{Type: ExecutionStarted})
	places := e.openPlaces(job)
	s := newScheduler(job.Plan, report, (&worker{engine: e, job: &job, places: places, tables: newTables(job.Plan)}).work)
	s.run(ctx)
	outcome := s.outcome()
	outcome.StartedAt, outcome.FinishedAt = &metav1.MicroTime{Time: started}, new(metav1.NowMicro())
	endSpan(&outcome)
	// Freeing a scratch database takes milliseconds that nobody need wait for.
	report.finish(outcome)
	places.close()
	return outcome
}
