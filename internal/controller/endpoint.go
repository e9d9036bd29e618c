package controller

import (
	"context"
	"errors"
	"fmt"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/endpoint"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/validate"
	"github.com/datapipelines-dev/datapipelines/internal/workspace"
)

// byPrefix is the cache's index of Endpoints by endpoint.Prefix.
const byPrefix = "prefix"

// unpublishedPause is how soon an Endpoint that waits is judged again. What its pipeline pins is not watched for it.
const unpublishedPause = 10 * time.Second

// endpoints is the Endpoint controller. What it reconciles is the paths of a namespace that start alike, so
// that those are handed out one at a time. It only reports: the API pods judge each Endpoint again by themselves.
type endpoints struct {
	client.Client
	*services
}

func setUpEndpoints(ctx context.Context, mgr ctrl.Manager, s *services) error {
	err := mgr.GetCache().IndexField(ctx, &v1alpha1.Endpoint{}, byPrefix, func(object client.Object) []string {
		return []string{prefixOf(object.(*v1alpha1.Endpoint))}
	})
	if err != nil {
		return err
	}
	r := &endpoints{Client: mgr.GetClient(), services: s}
	builder := ctrl.NewControllerManagedBy(mgr).Named("endpoints").
		WithOptions(controller.Options{MaxConcurrentReconciles: workspacesAtOnce, RateLimiter: untilTheRecordIsBack()})
	for _, kind := range lifecycle.PublishedKinds() {
		builder = builder.Watches(kind, handler.EnqueueRequestsFromMapFunc(r.prefixesConcerned))
	}
	return builder.Complete(r)
}

func prefixOf(object *v1alpha1.Endpoint) string { return endpoint.Prefix(object.Spec.Path) }

func (r *endpoints) prefixesConcerned(ctx context.Context, changed client.Object) []ctrl.Request {
	return keysConcerned(ctx, r, &v1alpha1.EndpointList{}, changed, prefixOf)
}

// Reconcile says of each Endpoint below a prefix whether it answers, and with which release.
func (r *endpoints) Reconcile(ctx context.Context, request ctrl.Request) (result ctrl.Result, err error) {
	var list v1alpha1.EndpointList
	err = r.List(ctx, &list, client.InNamespace(request.Namespace), client.MatchingFields{byPrefix: request.Name}, client.UnsafeDisableDeepCopy)
	if err != nil || len(list.Items) == 0 {
		return ctrl.Result{}, err
	}
	w, err := r.workspaces.Get(ctx, request.Namespace)
	if err != nil || w.Terminating {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	var errs []error
	conflicts := endpoint.Conflicts(list.Items)
	for i := range list.Items {
		before, after := &list.Items[i], list.Items[i].DeepCopy()
		err := r.judge(ctx, w, after, conflicts[after.Name])
		_, unwritten := writeStatus(ctx, r, before, after)
		if errs = append(errs, err, unwritten); after.Status.Holds(after.Generation, v1alpha1.ConditionReconciling) {
			result.RequeueAfter = unpublishedPause
		}
	}
	if err := errors.Join(errs...); err != nil {
		return ctrl.Result{}, err
	}
	return result, nil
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
