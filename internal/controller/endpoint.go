package controller

import (
	"context"
	"errors"
	"fmt"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/endpoint"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/validate"
	"github.com/datapipelines-dev/datapipelines/internal/workspace"
)

// endpoints is the Endpoint controller. What it reconciles is a namespace, so that paths are handed
// out one at a time. It only reports: the API pods judge each Endpoint again by themselves.
type endpoints struct {
	client.Client
	*services
}

func setUpEndpoints(_ context.Context, mgr ctrl.Manager, s *services) error {
	builder := ctrl.NewControllerManagedBy(mgr).Named("endpoints").
		WithOptions(controller.Options{MaxConcurrentReconciles: workspacesAtOnce, RateLimiter: untilTheRecordIsBack()})
	for _, kind := range lifecycle.PublishedKinds() {
		builder = builder.Watches(kind, itsNamespace)
	}
	return builder.Complete(&endpoints{Client: mgr.GetClient(), services: s})
}

// Reconcile says of each of a namespace's Endpoints whether it answers, and with which release.
func (r *endpoints) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var list v1alpha1.EndpointList
	if err := r.List(ctx, &list, client.InNamespace(request.Name), client.UnsafeDisableDeepCopy); err != nil || len(list.Items) == 0 {
		return ctrl.Result{}, err
	}
	w, err := r.workspaces.Get(ctx, request.Name)
	if err != nil || w.Terminating {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	var errs []error
	conflicts := endpoint.Conflicts(list.Items)
	for i := range list.Items {
		before, after := &list.Items[i], list.Items[i].DeepCopy()
		err := r.judge(ctx, w, after, conflicts[after.Name])
		_, unwritten := writeStatus(ctx, r, before, after)
		errs = append(errs, err, unwritten)
	}
	return ctrl.Result{}, errors.Join(errs...)
}

// judge sets an Endpoint's status. Its error is one that no event will announce the end of.
func (r *endpoints) judge(ctx context.Context, w *workspace.Workspace, object *v1alpha1.Endpoint, conflict fault.Problems) error {
	status := &object.Status
	*status = v1alpha1.EndpointStatus{ConditionedStatus: status.ConditionedStatus}
	if problems := append(validate.Object(object, nil, w.Limits()), conflict...); len(problems) > 0 {
		status.MarkStalled(object.Generation, reasonOf(problems[0].Code), fault.Cut(problems.Error(), maxRunMessage))
		return nil
	}
	status.Path = endpoint.Root + object.Spec.Path
	pipeline, err := lifecycle.Reader{Directory: r.workspaces}.ResolvePublished(ctx, object)
	_, waits := errors.AsType[*lifecycle.Wait](err)
	switch code := fault.CodeOf(err); {
	case err == nil:
		if status.Version = pipeline.Version; object.Spec.Tool {
			status.Tool = endpoint.ToolName(object.Name)
		}
		status.MarkReady(object.Generation, "Published", fmt.Sprintf("%s answers GET %s", pipeline.Ref, status.Path))
	case waits, code == fault.EndpointNotReleased:
		status.MarkReconciling(object.Generation, reasonOf(fault.EndpointNotReleased), fault.Cut(err.Error(), maxRunMessage))
	case code == fault.Internal:
		return err
	default:
		status.MarkStalled(object.Generation, reasonOf(code), fault.Cut(err.Error(), maxRunMessage))
	}
	return nil
}
