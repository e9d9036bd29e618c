package controller

import (
	"cmp"
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
)

const workspacesAtOnce = 8

type requestQueue = workqueue.TypedRateLimitingInterface[ctrl.Request]

// The rights cover every family, so that a new one needs no rule of its own.
// +kubebuilder:rbac:groups=datapipelines.dev,resources=*,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups="",resources=secrets,verbs=list;create,namespace=datapipelines-system

// setUpReleases starts the one controller of every family's working copies and versions, and of
// ReleaseRequests. What it reconciles is a namespace.
func setUpReleases(_ context.Context, mgr ctrl.Manager, s *services) error {
	keeper := &lifecycle.Keeper{
		Reader: lifecycle.Reader{Directory: s.workspaces}, Cluster: mgr.GetClient(),
		Record: s.record, Checks: s.dispatcher, KeyNamespace: s.settings.Namespace,
	}
	changed := func(before, after client.Object, queue requestQueue) {
		keeper.Changed(before, after)
		queue.Add(namespaceRequest(cmp.Or(before, after).GetNamespace()))
	}
	changes := handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, q requestQueue) { changed(nil, e.Object, q) },
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q requestQueue) { changed(e.ObjectOld, e.ObjectNew, q) },
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, q requestQueue) { changed(e.Object, nil, q) },
	}
	checksDone := source.Func(func(_ context.Context, queue requestQueue) error {
		keeper.Wake = func(namespace string) { queue.Add(namespaceRequest(namespace)) }
		return nil
	})
	builder := ctrl.NewControllerManagedBy(mgr).Named("releases").
		WithOptions(controller.Options{MaxConcurrentReconciles: workspacesAtOnce, RateLimiter: untilTheRecordIsBack()}).
		WatchesRawSource(checksDone)
	for _, kind := range append(lifecycleKinds(), &v1alpha1.Datasource{}, &v1alpha1.Workspace{}) {
		builder = builder.Watches(kind, changes)
	}
	return builder.Complete(reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
		return ctrl.Result{}, keeper.Keep(ctx, request.Name)
	}))
}

var itsNamespace = handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []ctrl.Request {
	return []ctrl.Request{namespaceRequest(object.GetNamespace())}
})

func namespaceRequest(namespace string) ctrl.Request {
	return ctrl.Request{NamespacedName: client.ObjectKey{Name: namespace}}
}

// untilTheRecordIsBack never pauses for long, since no event says that PostgreSQL has returned.
func untilTheRecordIsBack() workqueue.TypedRateLimiter[ctrl.Request] {
	return workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](20*time.Millisecond, recordRetry)
}

func lifecycleKinds() []client.Object {
	kinds := []client.Object{&v1alpha1.ReleaseRequest{}}
	for _, family := range v1alpha1.Families {
		kinds = append(kinds, family.NewWorkingCopy(), family.NewVersion())
	}
	return kinds
}

// concernedBy lists the objects of a kind that run a pipeline which has changed, or after any other
// change all of that kind in its namespace. They are the cache's own.
func concernedBy(ctx context.Context, cache client.Reader, kind client.ObjectList, changed client.Object) (concerned []client.Object) {
	list, options := v1alpha1.Clone(kind), []client.ListOption{client.InNamespace(changed.GetNamespace()), client.UnsafeDisableDeepCopy}
	if member, versioned := changed.(v1alpha1.Member); versioned {
		options = append(options, lifecycle.Needing(lifecycle.NameOf(member)))
	}
	_ = cache.List(ctx, list, options...)                           // The cache has synced.
	_ = meta.EachListItem(list, func(object runtime.Object) error { // It fails only as this function does.
		concerned = append(concerned, object.(client.Object))
		return nil
	})
	return concerned
}

// keysConcerned is for a controller whose requests are keys that objects share. It has that of an object of
// its kind which has changed, or else those of all that the change concerns.
func keysConcerned[T client.Object](ctx context.Context, cache client.Reader, kind client.ObjectList, changed client.Object, keyOf func(T) string) (requests []ctrl.Request) {
	concerned := []client.Object{changed}
	if _, itself := changed.(T); !itself {
		concerned = concernedBy(ctx, cache, kind, changed)
	}
	for _, object := range concerned {
		requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKey{Namespace: object.GetNamespace(), Name: keyOf(object.(T))}})
	}
	return requests
}
