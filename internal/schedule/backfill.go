package schedule

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// BackfillFacts are all that is known of a valid Backfill that has not finished.
type BackfillFacts struct {
	Backfill *v1alpha1.Backfill
	Cadence  Cadence
	Reports  Reports
	// Obstacle keeps it from beginning, or its Executions from being made.
	Obstacle error
	// These are set for one that is to begin: its range, the release that it will run, and that pipeline's history.
	Windows    []v1alpha1.Window
	Version    int32
	Definition *v1alpha1.PipelineDefinition
	History    *History
	Now        time.Time
}

// DecideBackfill takes a Backfill one step on, and says when to look again though nothing has changed.
func DecideBackfill(f BackfillFacts) (v1alpha1.BackfillStatus, time.Duration) {
	status, spec, generation := f.Backfill.Status.DeepCopy(), &f.Backfill.Spec, f.Backfill.Generation
	if status.Phase == v1alpha1.PhasePending {
		switch {
		case v1alpha1.RequestedBy.Of(f.Backfill).Restored:
			status.Phase, status.FinishedAt = v1alpha1.PhaseAborted, new(metav1.NewTime(f.Now))
			status.MarkStalled(generation, "Restored", "this Backfill is a copy of an earlier one, as from a backup, so it does not run")
			return *status, 0
		case f.Obstacle != nil && !spec.Cancel:
			status.MarkReconciling(generation, "CannotRun", fault.Cut(f.Obstacle.Error(), maxMessage))
			return *status, maxPause
		case !spec.Cancel:
			f.begin(status)
		}
	}
	f.follow(status)
	if !spec.Cancel {
		f.fill(status)
	}
	f.mark(status)
	return *status, pause(f.Now, retries(status.Runs))
}

// begin chooses the windows, once and for all.
func (f *BackfillFacts) begin(status *v1alpha1.BackfillStatus) {
	spec := &f.Backfill.Spec
	var places []int
	for place, window := range f.Windows {
		if !window.End.After(f.Now) && (!spec.OnlyFailed || f.History.failed(f.Cadence.parameters(&spec.Recurrence, window, f.Definition))) {
			places, status.NextStart = append(places, place), cmp.Or(status.NextStart, &window.Start)
		}
	}
	status.Phase, status.Version = v1alpha1.PhaseRunning, f.Version
	status.Windows, status.Remaining = int32(len(places)), spellPlaces(places)
}

func (f *BackfillFacts) follow(status *v1alpha1.BackfillStatus) {
	for _, run := range f.Reports.advance(status.Runs, f.Now) {
		if run.State == v1alpha1.WindowSucceeded {
			status.Succeeded++
		} else {
			status.Failed++
		}
	}
	status.Runs = slices.DeleteFunc(status.Runs, func(run v1alpha1.WindowRun) bool {
		return run.State == v1alpha1.WindowSucceeded || f.Backfill.Spec.Cancel && run.Active() && f.Reports.absent(&run)
	})
	status.Runs = trim(status.Runs, v1alpha1.WindowRun.Active)
}

// fill enters the earliest of the remaining windows, as far as there is room.
func (f *BackfillFacts) fill(status *v1alpha1.BackfillStatus) {
	places := readPlaces(status.Remaining)
	for ; len(places) > 0 && countActive(status.Runs) < int(max(f.Backfill.Spec.Parallel, 1)); places = places[1:] {
		start := status.NextStart.Time
		run := newRun(f.Backfill, between(start, f.Cadence.Next(start)))
		run.Pipeline.Version = status.Version
		status.Runs, status.NextStart = slices.Insert(status.Runs, 0, run), nil
		if len(places) > 1 {
			for range places[1] - places[0] {
				start = f.Cadence.Next(start)
			}
			status.NextStart = new(metav1.NewTime(start))
		}
	}
	status.Remaining = spellPlaces(places)
}

func (f *BackfillFacts) mark(status *v1alpha1.BackfillStatus) {
	generation, active := f.Backfill.Generation, countActive(status.Runs)
	tally := fmt.Sprintf("%d of %d windows succeeded", status.Succeeded, status.Windows)
	if status.Failed > 0 {
		tally += fmt.Sprintf(", %d did not", status.Failed)
	}
	switch {
	case active > 0 && f.Obstacle != nil:
		status.MarkReconciling(generation, "CannotRun", tally+": "+fault.Cut(f.Obstacle.Error(), maxMessage))
	case active > 0:
		status.MarkReconciling(generation, "Running", fmt.Sprintf("%s, %d under way", tally, active))
	case status.Phase == v1alpha1.PhaseRunning && status.Succeeded == status.Windows:
		status.Phase = v1alpha1.PhaseSucceeded
		status.MarkReady(generation, "Succeeded", tally)
	case f.Backfill.Spec.Cancel:
		status.Phase = v1alpha1.PhaseAborted
		status.MarkStalled(generation, "Cancelled", "cancelled after "+tally)
	default:
		status.Phase = v1alpha1.PhaseFailed
		status.MarkStalled(generation, "WindowsFailed", tally)
	}
	if status.Phase.Finished() {
		status.FinishedAt = new(metav1.NewTime(f.Now))
	}
}
