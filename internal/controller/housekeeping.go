package controller

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/dispatch"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

var (
	recordUp = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
		Name: "dp_record_up", Help: "Whether the record answered the leader's last look.",
	}, nil) // A vector, so that a replica that does not lead reports nothing.
	executorPods = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
		Name: "dp_executor_pods", Help: "Executor pods that are starting, serving, draining or ended.",
	}, []string{"workspace", "state"})
)

// housekeeping is the leader's round, once each heartbeat, of all that no event announces.
type housekeeping struct {
	client.Client
	*services
}

func setUpHousekeeping(_ context.Context, mgr ctrl.Manager, s *services) error {
	h := &housekeeping{mgr.GetClient(), s}
	expire := func(ctx context.Context) error {
		return s.record.ExpireRuns(ctx, s.settings.HistoryRetention, s.settings.EventRetention)
	}
	var errs []error
	for name, chore := range map[string]func(context.Context) error{
		"rescuing runs": h.rescue, "expiring runs": expire, "pruning Executions": h.prune, "counting pods": h.countPods,
		"expiring the audit log": func(ctx context.Context) error { return s.record.PruneAudit(ctx, s.settings.AuditRetention) },
	} {
		errs = append(errs, mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
			wait.UntilWithContext(ctx, func(ctx context.Context) {
				if err := chore(ctx); err != nil && ctx.Err() == nil {
					ctrl.Log.WithName("housekeeping").Error(record.Cause(err), name)
				}
			}, s.settings.Heartbeat)
			return nil
		})))
	}
	return errors.Join(errs...)
}

// rescue sees to the unfinished runs that nobody else will: those with no object, whose process may
// have died, and those whose Execution was deleted while no manager looked.
func (h *housekeeping) rescue(ctx context.Context) error {
	runs, err := h.record.Unfinished(ctx)
	if err != nil {
		recordUp.WithLabelValues().Set(0)
		return err
	}
	recordUp.WithLabelValues().Set(1)
	var errs []error
	for _, run := range runs {
		if h.workspaces.Serves(run.Namespace) == nil {
			errs = append(errs, h.rescueOne(ctx, run), h.endWithNamespace(ctx, run))
		}
	}
	return errors.Join(errs...)
}

func (h *housekeeping) rescueOne(ctx context.Context, run *record.Run) error {
	if h.dispatcher.Carries(run.ID) {
		return nil
	}
	age, stop := time.Since(run.CreatedAt), ""
	if run.Kind == record.KindExecution {
		var execution v1alpha1.Execution
		err := h.workspaces.Live.Get(ctx, client.ObjectKey{Namespace: run.Namespace, Name: run.Name}, &execution)
		if client.IgnoreNotFound(err) != nil || execution.UID == run.ID {
			return err
		}
		stop = deleted
	}
	switch {
	case !run.Waiting() && (stop != "" || age > h.settings.Heartbeat):
		h.dispatcher.Adopt(ctx, run, stop, func() {})
	case run.Waiting() && (stop != "" || age > h.settings.StartTimeout+h.settings.Heartbeat):
		_, err := h.dispatcher.Refuse(ctx, run, fault.RunAborted.Errorf("%s before it started", cmp.Or(stop, "whatever asked for the run went away")))
		return err
	}
	return nil
}

// endWithNamespace deletes, and so cancels, an Execution whose namespace is going. Kubernetes would
// do that only once the pods are gone, and they wait for their runs.
func (h *housekeeping) endWithNamespace(ctx context.Context, run *record.Run) error {
	w, err := h.workspaces.Get(ctx, run.Namespace)
	if err != nil || !w.Terminating || run.Kind != record.KindExecution {
		return client.IgnoreNotFound(err)
	}
	execution := &v1alpha1.Execution{ObjectMeta: metav1.ObjectMeta{Namespace: run.Namespace, Name: run.Name}}
	return ignoreStale(h.Delete(ctx, execution, client.Preconditions{UID: &run.ID}))
}

// prune deletes finished Executions with generated names. One that a user named stays, or Git would
// make it, and so run it, again.
func (h *housekeeping) prune(ctx context.Context) error {
	var list v1alpha1.ExecutionList
	if err := h.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	byNamespace := map[string][]*v1alpha1.Execution{}
	for i := range list.Items {
		if execution := &list.Items[i]; execution.GenerateName != "" && execution.Status.FinishedAt != nil && execution.DeletionTimestamp == nil {
			byNamespace[execution.Namespace] = append(byNamespace[execution.Namespace], execution)
		}
	}
	var errs []error
	for namespace, finished := range byNamespace {
		w, err := h.workspaces.Get(ctx, namespace)
		if err != nil {
			errs = append(errs, client.IgnoreNotFound(err))
			continue
		}
		slices.SortFunc(finished, func(a, b *v1alpha1.Execution) int { return b.Status.FinishedAt.Compare(a.Status.FinishedAt.Time) })
		for newer, execution := range finished {
			if keep := w.Spec.Retention; newer >= int(keep.MaxExecutions) || time.Since(execution.Status.FinishedAt.Time) > keep.Executions.Or(0) {
				errs = append(errs, ignoreStale(h.Delete(ctx, execution.DeepCopy(), client.Preconditions{UID: &execution.UID})))
			}
		}
	}
	return errors.Join(errs...)
}

func (h *housekeeping) countPods(ctx context.Context) error {
	var list corev1.PodList
	if err := h.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	executorPods.Reset()
	for i := range list.Items {
		pod, state := &list.Items[i], "starting"
		switch {
		case dispatch.Ended(pod):
			state = "ended"
		case pod.DeletionTimestamp != nil:
			state = "draining"
		case dispatch.Serving(pod):
			state = "serving"
		}
		executorPods.WithLabelValues(pod.Namespace, state).Inc()
	}
	return nil
}
