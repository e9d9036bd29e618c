package controller

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/dispatch"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

const (
	// No reconcile waits for a run, so a few workers serve any number of them.
	executionsAtOnce = 8
	recordTimeout    = 5 * time.Second
	reporter         = "datapipelines"
)

// executions is the Execution controller. The record says what became of a run; the status only
// repeats it, so a stale cache or a second manager can at worst repeat a question.
type executions struct {
	*services
	cluster    client.Client
	events     events.EventRecorder
	authorizer *access.Authorizer

	// lasting ends when the manager does, and queue takes news. Both are set as the controller starts.
	lasting context.Context
	queue   workqueue.TypedRateLimitingInterface[ctrl.Request]

	flights    sync.Map // of *dispatch.Flight, by the Execution's key
	unresolved sync.Map // the keys of the Executions that wait for other objects
}

func setUpExecutions(_ context.Context, mgr ctrl.Manager, s *services) error {
	r := &executions{
		services: s, cluster: mgr.GetClient(), events: mgr.GetEventRecorder(reporter),
		authorizer: access.NewAuthorizer(mgr.GetClient()),
	}
	mayResolve := handler.EnqueueRequestsFromMapFunc(r.unresolvedBeside)
	return ctrl.NewControllerManagedBy(mgr).For(&v1alpha1.Execution{}).
		Watches(&v1alpha1.Pipeline{}, mayResolve).
		Watches(&v1alpha1.PipelineVersion{}, mayResolve).
		WatchesRawSource(source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
			r.lasting, r.queue = ctx, queue
			return nil
		})).
		WithOptions(controller.Options{MaxConcurrentReconciles: executionsAtOnce, RateLimiter: untilTheRecordIsBack()}).
		Complete(r)
}

func (r *executions) unresolvedBeside(_ context.Context, object client.Object) (requests []ctrl.Request) {
	for key := range r.unresolved.Range {
		if key := key.(types.NamespacedName); key.Namespace == object.GetNamespace() {
			requests = append(requests, ctrl.Request{NamespacedName: key})
		}
	}
	return requests
}

// Reconcile takes an Execution one step on.
func (r *executions) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var execution v1alpha1.Execution
	if err := r.cluster.Get(ctx, request.NamespacedName, &execution); err != nil {
		if apierrors.IsNotFound(err) {
			r.letGo(request.NamespacedName)
		}
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	facts, err := r.gather(ctx, &execution)
	if err != nil {
		return ctrl.Result{}, err
	}
	return r.apply(ctx, facts, decide(facts))
}

// letGo forgets an Execution that is gone or finished, and stops its run if that is not.
func (r *executions) letGo(key types.NamespacedName) {
	r.unresolved.Delete(key)
	if flight, carried := r.flights.LoadAndDelete(key); carried {
		flight.(*dispatch.Flight).Cancel(deleted)
	}
}

// gather reads no further than it must: a flight knows all, and a claimed row makes freezing moot.
func (r *executions) gather(ctx context.Context, execution *v1alpha1.Execution) (*runFacts, error) {
	facts := &runFacts{execution: execution, now: time.Now()}
	key := client.ObjectKeyFromObject(execution)
	if carried, found := r.flights.Load(key); found {
		flight := carried.(*dispatch.Flight)
		switch state := flight.State(); {
		case state.Run.ID != execution.UID, execution.Status.Phase.Finished():
			r.letGo(key)
		case state.Err != nil:
			r.flights.Delete(key)
			facts.obstacle = state.Err
			return facts, nil
		default:
			facts.flight, facts.state = flight, &state
			return facts, nil
		}
	}
	if execution.Status.Phase.Finished() {
		return facts, nil
	}

	reading, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	if facts.stored, facts.obstacle = r.record.RunByID(reading, execution.UID); facts.obstacle != nil || facts.settled() {
		return facts, nil
	}
	// The key goes in first, so that a release that lands while we read is not missed.
	r.unresolved.Store(key, true)
	err := r.freeze(ctx, facts)
	if facts.obstacle == nil {
		r.unresolved.Delete(key)
	}
	return facts, err
}

func (r *executions) apply(ctx context.Context, facts *runFacts, next step) (ctrl.Result, error) {
	key := client.ObjectKeyFromObject(facts.execution)
	changed := func() { r.queue.Add(ctrl.Request{NamespacedName: key}) }
	switch next.action {
	case launch:
		r.flights.Store(key, r.dispatcher.Launch(r.lasting, facts.request, changed))
	case adopt:
		r.flights.Store(key, r.dispatcher.Adopt(r.lasting, facts.stored, next.stop, changed))
	case refuse:
		if _, err := r.dispatcher.Refuse(ctx, facts.request.Run, facts.refusal); err != nil {
			return ctrl.Result{}, record.Cause(err)
		}
		changed()
	case watch:
		if next.stop != "" {
			facts.flight.Cancel(next.stop)
		}
	case show:
	}
	if next.status == nil {
		return ctrl.Result{RequeueAfter: next.again}, nil
	}
	return ctrl.Result{RequeueAfter: next.again}, r.publish(ctx, facts.execution, next.status)
}

func (r *executions) publish(ctx context.Context, before *v1alpha1.Execution, status *v1alpha1.ExecutionStatus) error {
	after := before.DeepCopy()
	after.Status = *status
	written, err := writeStatus(ctx, r.cluster, before, after)
	if !written || status.Phase == before.Status.Phase {
		return err
	}
	kind, ready := corev1.EventTypeNormal, readyCondition(&status.ConditionedStatus)
	if status.Error != nil {
		kind = corev1.EventTypeWarning
	}
	r.events.Eventf(after, nil, kind, ready.Reason, "Run", "%s", fault.Cut(ready.Message, maxEventNote))
	return nil
}
