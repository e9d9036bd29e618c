package dashboard

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// runsAtOnce is how many of one request's lookups, or of its sources, run together.
const runsAtOnce = 16

// Viewer is whom a dashboard is shown to, in one request.
type Viewer struct {
	Catalog plan.Catalog
	Caller  plan.Caller
	Limits  plan.Limits
	// Now is the current_timestamp of all the runs, so that the tiles agree on what today is.
	Now time.Time
	// Read has an executor run a query, and gives its rows.
	Read func(context.Context, *Query) (datatype.Rows, error)
	// Explain says as much of a failure as this viewer may know.
	Explain func(error) *v1alpha1.Failure
}

// Query is a run that writes nothing: a source's pipeline, or a filter's lookup.
type Query struct {
	ID types.UID
	// Pipeline is empty for a lookup.
	Pipeline   v1alpha1.Pin
	Definition *v1alpha1.PipelineDefinition
	Parameters Values
	Plan       *plan.Plan
}

// query plans a run that stops one row past the most that is wanted, which tells that there are more.
func (v *Viewer) query(definition *v1alpha1.PipelineDefinition, parameters Values, most int64) (*Query, error) {
	if err := plan.ReadOnly(definition, v.Catalog); err != nil {
		return nil, fault.SourceNotReadOnly.Default(err)
	}
	planned, err := plan.Run(plan.Request{Definition: definition, Parameters: parameters, Caller: v.Caller, Limits: v.Limits, Now: v.Now}, v.Catalog)
	if err != nil {
		return nil, err
	}
	for i := range planned.Steps {
		// Rows that go by way of a table may be read by a check, which must see them all.
		if step := &planned.Steps[i]; step.Action == plan.Return && step.Table.Name == "" {
			step.MaxRows = most + 1
		}
	}
	return &Query{ID: uuid.NewUUID(), Definition: definition, Parameters: parameters, Plan: planned}, nil
}

func (v *Viewer) fetch(ctx context.Context, query *Query) (*table, error) {
	rows, err := v.Read(ctx, query)
	if err != nil {
		return nil, err
	}
	return tableOf(rows)
}
