package controller

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/dispatch"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// workspaces is the Workspace controller. The settings hold whether or not it has run.
type workspaces struct {
	client.Client
	*services
}

func setUpWorkspaces(_ context.Context, mgr ctrl.Manager, s *services) error {
	return ctrl.NewControllerManagedBy(mgr).For(&v1alpha1.Workspace{}).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, pod client.Object) []ctrl.Request {
			return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: pod.GetNamespace(), Name: v1alpha1.WorkspaceName}}}
		})).
		Complete(&workspaces{mgr.GetClient(), s})
}

// Reconcile reports on the settings and the pool.
func (r *workspaces) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var before v1alpha1.Workspace
	if err := r.Get(ctx, request.NamespacedName, &before); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	pods, err := r.dispatcher.Fleet.Pods(ctx, before.Namespace)
	if err != nil {
		return ctrl.Result{}, err
	}
	after := before.DeepCopy()
	status := &after.Status
	status.Pods, status.ReadyPods = 0, 0
	for _, pod := range pods {
		if dispatch.InPool(pod) && !dispatch.Ended(pod) {
			status.Pods++
		}
		if dispatch.InPool(pod) && dispatch.Serving(pod) {
			status.ReadyPods++
		}
	}
	// Admission has refused such a spec, but the installation's ceilings may have come down since.
	if spec, problems := r.workspaces.Policy.Apply(&after.Spec); len(problems) > 0 {
		status.MarkStalled(after.Generation, reasonOf(problems[0].Code), fault.Cut(problems.Error(), maxRunMessage))
	} else {
		status.MarkReady(after.Generation, "Applied", fmt.Sprintf("the pool has %d to %d pods of %s while in use", spec.Pool.MinPods, spec.Pool.MaxPods, spec.Pool.Resources.Memory))
	}
	_, err = writeStatus(ctx, r, &before, after)
	return ctrl.Result{}, err
}
