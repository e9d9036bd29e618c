package controller

import (
	"context"
	"errors"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/dispatch"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// freeze makes the request of a run that has not started, and says what keeps it from starting: an
// obstacle that may clear, or a refusal. Its own error is the API server's.
func (r *executions) freeze(ctx context.Context, facts *runFacts) error {
	execution := facts.execution
	w, err := r.workspaces.Get(ctx, execution.Namespace)
	if err != nil {
		return err
	}
	run := dispatch.RunOf(w, execution)
	facts.request = &dispatch.Request{Workspace: w, Run: run, TraceParent: execution.Annotations[v1alpha1.AnnotationTraceParent]}

	if facts.refusal = neverRuns(execution); facts.refusal != nil {
		return nil //nolint:nilerr // A refusal is one of the facts.
	}
	err = r.resolve(ctx, facts)
	_, waits := errors.AsType[*lifecycle.Wait](err)
	switch code := fault.CodeOf(err); {
	case waits, code == fault.RecordUnavailable, code == fault.SecretMissing && facts.age() < lifecycle.ApplyGrace:
		facts.obstacle = err
	case code == fault.Internal:
		return err
	default:
		facts.refusal = err
	}
	return nil
}

// resolve completes the request: what runs, whether its requester may run that, and with what.
func (r *executions) resolve(ctx context.Context, facts *runFacts) error {
	spec, namespace, request := &facts.execution.Spec, facts.execution.Namespace, facts.request
	pipeline, err := lifecycle.Reader{Directory: r.workspaces}.Resolve(ctx, namespace, spec.Pipeline, facts.age())
	if err != nil {
		return err
	}
	request.Run.Pipeline, request.Run.Hash, request.Run.Draft = pipeline.Pin, pipeline.Hash, !pipeline.Released
	request.Placement = spec.Settings.Over(pipeline.Definition.Settings.Placement)

	by := v1alpha1.RequestedBy.Of(facts.execution)
	if err := pipeline.RequireReleased(); err != nil && by.Surface.Unattended() {
		return err
	}
	who, err := r.requester(ctx, facts.execution)
	if err != nil {
		return err
	}
	asked := plan.Request{
		Definition: pipeline.Definition, Parameters: spec.Parameters, Released: pipeline.Released, Rehearse: spec.Rehearse,
		Limits: request.Workspace.Limits(),
	}
	if !by.Surface.Unattended() {
		asked.Caller = who.Caller()
	}
	if request.Plan, err = plan.Run(asked, pipeline.Catalog); err != nil {
		return err
	}
	// A Schedule's writer was asked, at admission, for all that a release can take.
	if by.Surface != v1alpha1.SurfaceSchedule {
		if err := r.authorize(ctx, who, namespace, request.Plan, access.ToRun(asked, request.Plan, pipeline.Catalog)); err != nil {
			return err
		}
	}
	request.Datasources, err = r.dispatcher.Credentials.For(ctx, namespace, request.Plan, pipeline.Catalog)
	return err
}

// requester is who asked for a run. A key is looked up afresh, so one that was revoked or has
// expired while the run waited starts nothing.
func (r *executions) requester(ctx context.Context, execution *v1alpha1.Execution) (access.Identity, error) {
	by := v1alpha1.RequestedBy.Of(execution)
	if by.Key == "" || by.Surface == v1alpha1.SurfaceSchedule {
		return access.Requester(execution), nil
	}
	key, _, err := r.record.Key(ctx, by.Key)
	if err != nil {
		return access.Identity{}, err
	}
	return key.Identity(), key.Unexpired()
}

// authorize asks what the requester may do now.
func (r *executions) authorize(ctx context.Context, who access.Identity, namespace string, run *plan.Plan, needs []access.Permission) error {
	if err := who.RequireDatasources(run.Datasources...); err != nil {
		return err
	}
	return r.authorizer.Require(ctx, who, namespace, needs...)
}
