package dashboard

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/result"
)

const (
	// runsAtOnce is how many of one request's lookups, or of its sources, run together.
	runsAtOnce = 16
	// The most that one run may give. More is an error: a chart of some of the rows would mislead.
	maxRows  = 50_000
	maxBytes = 4 << 20
)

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

// table is a run's rows, column by column, each value in its exact JSON.
type table struct {
	columns []datatype.Column
	cells   [][]json.RawMessage
	rows    int
}

func (v *Viewer) fetch(ctx context.Context, query *Query) (*table, error) {
	rows, err := v.Read(ctx, query)
	if err != nil {
		return nil, err
	}
	t, size := &table{columns: rows.Columns(), cells: make([][]json.RawMessage, len(rows.Columns()))}, 0
	return t, datatype.Each(rows, func(batch *datatype.Batch) error {
		t.rows += batch.Len
		for i := range t.columns {
			for row := range batch.Len {
				cell := result.AppendJSONValue(nil, &t.columns[i], &batch.Vectors[i], row)
				if size += len(cell) + len(","); size > maxBytes || t.rows > maxRows {
					return fault.SourceTooLarge.Errorf("it gives more than %d rows or %d MiB: aggregate, or select less", maxRows, maxBytes>>20)
				}
				t.cells[i] = append(t.cells[i], cell)
			}
		}
		return nil
	})
}

// place is that of the first column with a name, or -1.
func (t *table) place(name string) int {
	return slices.IndexFunc(t.columns, func(column datatype.Column) bool { return column.Name == name })
}

func (t *table) names() []string {
	names := make([]string, len(t.columns))
	for i, column := range t.columns {
		names[i] = column.Name
	}
	return names
}

// textOf is a cell's public spelling. It reports false for a NULL.
func textOf(cell json.RawMessage) (text string, present bool) {
	if json.Unmarshal(cell, &text) != nil {
		return string(cell), true // A number or a boolean is spelled as its JSON is.
	}
	return text, string(cell) != "null"
}
