package webhook

import (
	"context"
	"errors"
	"reflect"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/schedule"
)

// admitSchedule asks now for all that the Schedule's runs will do, since nobody is asked then.
// Suspending and resuming take no more than the right to write it.
func (a *Admission) admitSchedule(ctx context.Context, w *write, object *v1alpha1.Schedule) error {
	if old, updated := w.old.(*v1alpha1.Schedule); updated {
		allowed := old.Spec
		if allowed.Suspend = object.Spec.Suspend; reflect.DeepEqual(allowed, object.Spec) {
			return nil
		}
	}
	if err := because(a.require(ctx, w, access.RunWrites), "a Schedule runs whatever is released"); err != nil {
		return err
	}
	if notify := object.Spec.Notify; notify != nil && notify.URLSecretRef.Name != "" {
		return a.Authorizer.RequireSecret(ctx, w.who, w.namespace, notify.URLSecretRef.Name)
	}
	return nil
}

func admitBackfill(w *write, object *v1alpha1.Backfill) error {
	old, updated := w.old.(*v1alpha1.Backfill)
	if !updated {
		return nil
	}
	allowed := old.Spec
	allowed.Parallel, allowed.Cancel = object.Spec.Parallel, old.Spec.Cancel || object.Spec.Cancel
	if !reflect.DeepEqual(allowed, object.Spec) {
		return fault.FieldImmutable.Errorf("a Backfill can only be given another spec.parallel, or be cancelled with spec.cancel: true; make a new one to run again")
	}
	return nil
}

// nameFree keeps anyone else's Execution from standing for a window, or keeping it from running. One
// from a backup passes, since its owner has another UID by then.
func (a *Admission) nameFree(ctx context.Context, w *write) error {
	name := w.object.GetName()
	key := client.ObjectKey{Namespace: w.namespace, Name: schedule.OwnerName(name)}
	if w.ours || key.Name == "" {
		return nil
	}
	for _, owner := range []v1alpha1.Recurring{&v1alpha1.Schedule{}, &v1alpha1.Backfill{}} {
		if err := a.Reader.Live.Get(ctx, key, owner); client.IgnoreNotFound(err) != nil {
			return err
		}
		if schedule.Reserves(owner, name) {
			return fault.Forbidden.Errorf("the name %s is kept for a run of %s: choose another", name, key.Name)
		}
	}
	return nil
}

// unscheduled fails when a Schedule pins the release.
func (a *Admission) unscheduled(ctx context.Context, version v1alpha1.Version) error {
	if version.Observed().State != v1alpha1.StateReleased {
		return nil
	}
	var list v1alpha1.ScheduleList
	if err := a.Reader.Live.List(ctx, &list, client.InNamespace(version.GetNamespace())); err != nil {
		return err
	}
	for i := range list.Items {
		if ref := v1alpha1.RefOf(version); list.Items[i].Spec.Pipeline.Ref(v1alpha1.KindPipeline) == ref {
			return fault.VersionPinned.In(ref.Kind).Errorf("%s is pinned by the Schedule %s: change or delete that first", ref, list.Items[i].Name)
		}
	}
	return nil
}

// mayStop lets whoever writes Schedules stop what they start, beside those who may stop any run.
func (a *Admission) mayStop(ctx context.Context, w *write) error {
	if v1alpha1.RequestedBy.Of(w.old).Surface.Unattended() && a.require(ctx, w, access.WriteSchedules) == nil {
		return nil
	}
	return a.requireOwnOr(ctx, w, access.ManageRuns)
}

// releaseProblems are what would fail a run of a Schedule or a Backfill now. They only warn.
func (a *Admission) releaseProblems(ctx context.Context, object v1alpha1.Recurring) fault.Problems {
	_, err := a.Reader.ResolveRecurring(ctx, object, time.Now())
	problems, _ := errors.AsType[fault.Problems](err)
	return problems
}
