// Package engine runs plans: it orders their steps, and moves rows between datasources, the
// scratch database and the caller.
package engine

import (
	"context"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// Engine runs any number of plans at once, and keeps connections warm between them.
type Engine struct{}

// New makes an engine whose runs spill into private folders below spillDir.
func New(spillDir string) *Engine { return &Engine{} }

// Close lets go of the connections. No run may be under way.
func (e *Engine) Close() {}

// Job is a plan and what it needs from its caller.
type Job struct {
	Plan *plan.Plan
	// Datasources has an entry for each of the plan's.
	Datasources map[string]source.Config
	// Observe is told of each event, one at a time and in order. It must not block.
	Observe func(Event)
	// Result reads the caller node's rows to their end. They count only if the run then succeeds.
	Result func(datatype.Rows) error
}

// Run carries the job out, and returns once nothing of it is still running. Ending ctx aborts the
// run; give it a cause with a fault code to say why.
func (e *Engine) Run(ctx context.Context, job Job) v1alpha1.Outcome { panic("lands next") }
