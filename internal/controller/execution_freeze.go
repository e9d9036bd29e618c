package controller

import (
	"cmp"
	"context"
	"errors"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/dispatch"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

const maxCorrelationID = 128

// freeze makes the request of a run that has not started, and says what keeps it from starting: an
// obstacle that may clear, or a refusal. Its own error is the API server's.
func (r *executions) freeze(ctx context.Context, facts *runFacts) error {
	execution := facts.execution
	w, err := r.workspaces.Get(ctx, execution.Namespace)
	if err != nil {
		return err
	}
	run := dispatch.NewRun(w, record.KindExecution, execution.UID)
	run.Name, run.RequestedBy = execution.Name, access.Requester(execution).User
	run.Pipeline = execution.Spec.Pipeline.Ref(v1alpha1.KindPipeline).Pin
	run.Parameters, run.Rehearsal = execution.Spec.Parameters, execution.Spec.Rehearse
	run.CorrelationID = cmp.Or(fault.Cut(execution.Annotations[v1alpha1.AnnotationCorrelationID], maxCorrelationID), run.CorrelationID)
	facts.request = &dispatch.Request{Workspace: w, Run: run, TraceParent: execution.Annotations[v1alpha1.AnnotationTraceParent]}

	if facts.refusal = neverRuns(execution); facts.refusal != nil {
		return nil
	}
	err = r.resolve(ctx, facts)
	_, waits := errors.AsType[*lifecycle.Wait](err)
	switch code := fault.CodeOf(err); {
	case waits, code == fault.SecretMissing && facts.age() < lifecycle.ApplyGrace:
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

	asked := plan.Request{Definition: pipeline.Definition, Parameters: spec.Parameters, Released: pipeline.Released, Rehearse: spec.Rehearse}
	if request.Plan, err = plan.Run(asked, pipeline.Catalog); err != nil {
		return err
	}
	if err := r.authorizer.Require(ctx, access.Requester(facts.execution), namespace, access.ToRun(asked, request.Plan, pipeline.Catalog)...); err != nil {
		return err
	}
	request.Datasources, err = r.dispatcher.Credentials.For(ctx, namespace, request.Plan, pipeline.Catalog)
	return err
}
