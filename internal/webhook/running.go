package webhook

import (
	"context"
	"reflect"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/dispatch"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

func (a *Admission) admitExecution(ctx context.Context, w *write, execution *v1alpha1.Execution) error {
	old, updated := w.old.(*v1alpha1.Execution)
	if !updated {
		if err := a.nameFree(ctx, w); err != nil {
			return err
		}
		return a.mayRun(ctx, w, execution)
	}
	cancelled := old.Spec
	cancelled.Cancel = true
	if w.specChanged() && !reflect.DeepEqual(cancelled, execution.Spec) {
		return fault.FieldImmutable.Errorf("an Execution can only be cancelled, with spec.cancel: true; make a new one to run again")
	}
	return a.mayStop(ctx, w)
}

// mayRun gives an early answer where it can. It is not the gate: the pipeline may change, or not be
// there yet, so the controller asks again as it freezes the run.
func (a *Admission) mayRun(ctx context.Context, w *write, execution *v1alpha1.Execution) error {
	if v1alpha1.RequestedBy.Of(execution).Restored || a.require(ctx, w, access.RunWrites, access.RunDrafts) == nil {
		return nil
	}
	return a.require(ctx, w, a.toRun(ctx, w.who, execution)...)
}

// toRun is empty for a run that cannot be planned now.
func (a *Admission) toRun(ctx context.Context, who access.Identity, execution *v1alpha1.Execution) []access.Permission {
	spec := &execution.Spec
	pipeline, err := a.Reader.Resolve(ctx, execution.Namespace, spec.Pipeline, 0)
	if err != nil {
		return nil
	}
	request := plan.Request{
		Definition: pipeline.Definition, Parameters: spec.Parameters, Caller: who.Caller(), Released: pipeline.Released, Rehearse: spec.Rehearse,
	}
	run, err := plan.Run(request, pipeline.Catalog)
	if err != nil {
		return nil
	}
	return access.ToRun(request, run, pipeline.Catalog)
}

// admitDatasource keeps a Datasource from being a way to use a Secret that its writer cannot read.
func (a *Admission) admitDatasource(ctx context.Context, w *write, datasource *v1alpha1.Datasource) error {
	if !w.specChanged() {
		return nil
	}
	for _, name := range dispatch.SecretsOf(&datasource.Spec) {
		if err := a.Authorizer.RequireSecret(ctx, w.who, w.namespace, name); err != nil {
			return err
		}
	}
	return nil
}

// admitFinalizers keeps the objects that anyone may make from outlasting their pruning, and their namespace.
func (a *Admission) admitFinalizers(ctx context.Context, w *write) error {
	switch w.object.(type) {
	case *v1alpha1.Execution, *v1alpha1.Login, *v1alpha1.ReleaseRequest:
		isNew := func(finalizer string) bool { return w.old == nil || !slices.Contains(w.old.GetFinalizers(), finalizer) }
		if slices.ContainsFunc(w.object.GetFinalizers(), isNew) {
			return a.require(ctx, w, access.ManageRuns)
		}
	}
	return nil
}
