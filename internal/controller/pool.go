package controller

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

// refusalGrace is how long a run waits for a pod that the API server refuses. A new namespace lacks
// its default service account for a moment, and a quota may be about to have room.
const refusalGrace = 10 * time.Second

// +kubebuilder:rbac:groups="",resources=pods,verbs=create;delete

// pools is the controller of executor pods. What it reconciles is a namespace, and what it learns
// the demand from is the record, so runs that any process dispatches get their pods.
type pools struct {
	client.Client
	*services
}

func setUpPools(_ context.Context, mgr ctrl.Manager, s *services) error {
	specChanges := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	return ctrl.NewControllerManagedBy(mgr).Named("pools").
		Watches(&corev1.Pod{}, itsNamespace).
		Watches(&v1alpha1.Workspace{}, itsNamespace, specChanges).
		Watches(&v1alpha1.Pipeline{}, itsNamespace, specChanges).
		Watches(&v1alpha1.Datasource{}, itsNamespace, specChanges).
		Watches(&v1alpha1.Endpoint{}, itsNamespace, specChanges).
		WatchesRawSource(source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
			// The pause makes one look of a burst's many notifications.
			context.AfterFunc(ctx, s.record.WatchPools(func(namespace string) { queue.AddAfter(namespaceRequest(namespace), 20*time.Millisecond) }))
			return nil
		})).
		WithOptions(controller.Options{MaxConcurrentReconciles: workspacesAtOnce, RateLimiter: untilTheRecordIsBack()}).
		Complete(&pools{Client: mgr.GetClient(), services: s})
}

// Reconcile gives a namespace the pods that it needs, and no others.
func (r *pools) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	if r.workspaces.Serves(request.Name) != nil {
		return ctrl.Result{}, nil //nolint:nilerr // A namespace that is not served needs no pods.
	}
	facts, pods, err := r.gather(ctx, request.Name)
	if facts == nil {
		return ctrl.Result{}, record.Cause(client.IgnoreNotFound(err))
	}
	changes := decidePool(facts)
	if err := r.apply(ctx, facts, pods, changes); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: changes.again}, nil
}

// gather returns no facts for a namespace that is going, and no builder for one that needs no pod.
func (r *pools) gather(ctx context.Context, namespace string) (_ *poolFacts, _ *podBuilder, err error) {
	facts := &poolFacts{now: time.Now()}
	if facts.workspace, err = r.workspaces.Get(ctx, namespace); err != nil || facts.workspace.Terminating {
		return nil, nil, err
	}
	// Pods are read before runs, so no pod is newer than the run that it was made for.
	if facts.pods, err = r.dispatcher.Fleet.Pods(ctx, namespace); err != nil {
		return nil, nil, err
	}
	reading, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	if facts.load, err = r.record.Load(reading, facts.workspace.UID, shrinkAfter); err != nil {
		return nil, nil, err
	}
	if facts.lastUsed, err = r.lastUsed(ctx, namespace, facts.load.LastUsed); err != nil {
		return nil, nil, err
	}
	if !facts.inUse() {
		return facts, nil, nil
	}
	certificate, err := r.certificate(ctx, facts.workspace)
	if err != nil {
		return nil, nil, errors.Join(err, r.refused(ctx, facts, err, facts.waitingForPool()))
	}
	pods := &podBuilder{settings: &r.settings, workspace: &facts.workspace.Spec, certificate: certificate}
	facts.revision = pods.pool().Labels[labelRevision]
	return facts, pods, nil
}

func (r *pools) lastUsed(ctx context.Context, namespace string, last time.Time) (time.Time, error) {
	for _, list := range []client.ObjectList{&v1alpha1.PipelineList{}, &v1alpha1.DatasourceList{}, &v1alpha1.EndpointList{}, &v1alpha1.WorkspaceList{}} {
		if err := r.List(ctx, list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
			return last, err
		}
		_ = meta.EachListItem(list, func(object runtime.Object) error { // It fails only as this function does.
			if made := object.(client.Object).GetCreationTimestamp().Time; made.After(last) {
				last = made
			}
			return nil
		})
	}
	return last, nil
}

func (r *pools) apply(ctx context.Context, facts *poolFacts, pods *podBuilder, changes poolChanges) error {
	var errs []error
	for _, pod := range changes.remove {
		errs = append(errs, ignoreStale(r.Delete(ctx, pod.DeepCopy(), client.Preconditions{UID: &pod.UID})))
	}
	for _, pod := range changes.kill {
		errs = append(errs, ignoreStale(r.Delete(ctx, pod.DeepCopy(), client.Preconditions{UID: &pod.UID}, client.GracePeriodSeconds(1))))
	}
	// A name is the lowest that is free, so a cache that lags behind makes the same pod, not another.
	for n, left := 0, changes.grow; left > 0; n++ {
		pod := pods.pool()
		pod.Name = "dp-executor-" + facts.revision + "-" + strconv.Itoa(n)
		if !slices.ContainsFunc(facts.pods, func(other *corev1.Pod) bool { return other.Name == pod.Name }) {
			left--
			errs = append(errs, r.create(ctx, facts, pod, facts.waitingForPool()))
		}
	}
	for _, run := range changes.dedicate {
		errs = append(errs, r.create(ctx, facts, pods.dedicated(run), []*record.Run{run}))
	}
	return errors.Join(errs...)
}

func (r *pools) create(ctx context.Context, facts *poolFacts, pod *corev1.Pod, waiting []*record.Run) error {
	err := r.fence(ctx, pod)
	if err == nil {
		err = client.IgnoreAlreadyExists(r.Create(ctx, pod))
	}
	return errors.Join(err, r.refused(ctx, facts, err, waiting))
}

// refused ends the runs that have waited long enough for something that the API server will not make.
func (r *pools) refused(ctx context.Context, facts *poolFacts, refusal error, waiting []*record.Run) error {
	if !apierrors.IsForbidden(refusal) && !apierrors.IsInvalid(refusal) {
		return nil
	}
	for _, run := range waiting {
		if facts.now.Sub(run.CreatedAt) < refusalGrace {
			continue
		}
		if _, err := r.dispatcher.Refuse(ctx, run, fault.ExecutorUnavailable.Errorf("no executor pod could be made: %w", refusal)); err != nil {
			return err
		}
	}
	return nil
}
