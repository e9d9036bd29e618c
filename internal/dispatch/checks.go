package dispatch

import (
	"context"

	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

// checker is who the record says has asked for release checks.
const checker = "system:datapipelines:release-checks"

// RunChecks runs a plan that writes nothing, with no object, and waits for its outcome. An error
// means that it could not be run. Ending ctx cancels it.
func (d *Dispatcher) RunChecks(ctx context.Context, namespace string, checks *plan.Plan) (v1alpha1.Outcome, error) {
	run, err := d.awaitChecks(ctx, namespace, checks)
	if err != nil {
		return v1alpha1.Outcome{}, err
	}
	return run.Outcome, nil
}

// ReadForChecks is RunChecks for a plan that has rows, which it gives if the run has succeeded.
func (d *Dispatcher) ReadForChecks(ctx context.Context, namespace string, query *plan.Plan) (v1alpha1.Outcome, datatype.Rows, error) {
	run, err := d.awaitChecks(ctx, namespace, query)
	if err != nil {
		return v1alpha1.Outcome{}, nil, err
	}
	if run.Outcome.Result == nil {
		return run.Outcome, nil, nil
	}
	rows, err := d.Record.Result(ctx, run, 0, 0)
	return run.Outcome, rows, err
}

func (d *Dispatcher) awaitChecks(ctx context.Context, namespace string, checks *plan.Plan) (*record.Run, error) {
	w, err := d.Workspaces.Get(ctx, namespace)
	if err != nil {
		return nil, err
	}
	datasources, err := d.Credentials.Named(ctx, namespace, checks)
	if err != nil {
		return nil, err
	}
	run := NewRun(w, record.KindChecks, uuid.NewUUID())
	run.RequestedBy = checker
	return d.Await(ctx, &Request{Workspace: w, Run: run, Plan: checks, Datasources: datasources})
}
