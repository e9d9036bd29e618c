package controller

import (
	"cmp"
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/schedule"
	"github.com/datapipelines-dev/datapipelines/internal/workspace"
)

// backfills is the Backfill controller.
type backfills struct{ windows }

func setUpBackfills(_ context.Context, mgr ctrl.Manager, s *services) error {
	r := &backfills{newWindows(mgr, s)}
	return r.watching(ctrl.NewControllerManagedBy(mgr).For(&v1alpha1.Backfill{}), &v1alpha1.BackfillList{}).Complete(r)
}

// Reconcile does what the stored status calls for, and then stores the next.
func (r *backfills) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	before := &v1alpha1.Backfill{}
	if err := r.Get(ctx, request.NamespacedName, before); err != nil || before.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	w, err := r.workspaces.Get(ctx, before.Namespace)
	if err != nil || w.Terminating {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if before.Status.Phase.Finished() {
		return r.retire(ctx, w, before)
	}
	after := before.DeepCopy()
	cadence, problems := schedule.CadenceOf(before.Recurrence())
	if len(problems) > 0 {
		after.Status.MarkStalled(after.Generation, reasonOf(problems[0].Code), fault.Cut(problems.Error(), maxRunMessage))
		_, err := writeStatus(ctx, r, before, after)
		return ctrl.Result{}, err
	}

	survey := r.survey(ctx, w, before.Status.Runs)
	facts := schedule.BackfillFacts{Backfill: before, Cadence: cadence, Reports: survey.reports, Now: r.settings.Clock.Now()}
	switch {
	case before.Spec.Cancel:
		survey.obstacle = errors.Join(survey.obstacle, r.cancel(ctx, survey.executions))
	case before.Status.Phase == v1alpha1.PhasePending:
		survey.obstacle = r.prepare(ctx, w, &facts)
	default:
		r.start(ctx, before, cadence, before.Status.Runs, survey)
	}
	facts.Obstacle = survey.obstacle
	status, again := schedule.DecideBackfill(facts)

	after.Status = status
	if _, err := writeStatus(ctx, r, before, after); err != nil {
		return ctrl.Result{}, err
	}
	return survey.again(again), nil
}

// prepare reads what a Backfill begins with.
func (r *backfills) prepare(ctx context.Context, w *workspace.Workspace, facts *schedule.BackfillFacts) error {
	windows, problems := schedule.WindowsOf(&facts.Backfill.Spec)
	pipeline, err := r.releases.ResolveRecurring(ctx, facts.Backfill, facts.Now)
	if err := cmp.Or(problems.Err(), err); err != nil {
		return err
	}
	facts.Windows, facts.Version, facts.Definition = windows, pipeline.Version, pipeline.Definition
	if !facts.Backfill.Spec.OnlyFailed {
		return nil
	}
	facts.History = schedule.NewHistory(pipeline.Definition)
	return r.record.EachLoad(ctx, w.UID, pipeline.ID, facts.History.Add)
}

func (r *backfills) cancel(ctx context.Context, executions []*v1alpha1.Execution) error {
	var errs []error
	for _, execution := range executions {
		if !execution.Spec.Cancel && !execution.Status.Phase.Finished() {
			errs = append(errs, ignoreStale(r.Patch(ctx, execution, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"cancel":true}}`)))))
		}
	}
	return errors.Join(errs...)
}

// retire keeps a finished status up to date, and prunes a Backfill with a generated name as an Execution would be.
func (r *backfills) retire(ctx context.Context, w *workspace.Workspace, before *v1alpha1.Backfill) (ctrl.Result, error) {
	after := before.DeepCopy()
	after.Status.ObservedGeneration = after.Generation
	for i := range after.Status.Conditions {
		after.Status.Conditions[i].ObservedGeneration = after.Generation
	}
	if _, err := writeStatus(ctx, r, before, after); err != nil || before.GenerateName == "" {
		return ctrl.Result{}, err
	}
	if left := w.Spec.Retention.Executions.Or(0) - r.settings.Clock.Since(before.Status.FinishedAt.Time); left > 0 {
		return ctrl.Result{RequeueAfter: left}, nil
	}
	return ctrl.Result{}, ignoreStale(r.Delete(ctx, before, client.Preconditions{UID: &before.UID}))
}
