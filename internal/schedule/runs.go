package schedule

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const (
	// A window is tried again after 2, 4, 8 and 16 seconds.
	maxAttempts = 5
	firstRetry  = 2 * time.Second
	// keptRuns finished windows stay in a status, each with a message of at most maxMessage.
	keptRuns   = 10
	maxMessage = 512
)

// Report is what is known of an Execution. It has no phase when there is none, and never was a run.
type Report struct {
	Phase   v1alpha1.Phase
	Error   *v1alpha1.Failure
	Version int32
	// Idempotent is what the version that ran says of itself. It is needed only of a run that was lost.
	Idempotent bool
}

// Reports are by the Executions' names. One of which nothing could be learned is left out.
type Reports map[string]Report

// Lost reports whether the run ended without it being known what it had written.
func (r Report) Lost() bool {
	code := r.code()
	return code == fault.WriteOutcomeUnknown || r.Phase == v1alpha1.PhaseAborted && code != fault.RunAborted
}

// turnedAway reports whether the run never started, for a reason that passes.
func (r Report) turnedAway() bool {
	passing := []fault.Code{fault.ConcurrencyLimit, fault.ExecutorUnavailable, fault.ExecutorUnschedulable, fault.ExecutorEvicted}
	return r.Phase == v1alpha1.PhaseFailed && slices.Contains(passing, r.code())
}

func (r Report) code() fault.Code {
	if r.Error == nil {
		return ""
	}
	return fault.Code(r.Error.Code)
}

// newRun enters a window. Its Execution is named for the tick that ends it.
func newRun(owner v1alpha1.Recurring, window v1alpha1.Window) v1alpha1.WindowRun {
	return v1alpha1.WindowRun{
		Window: window, State: v1alpha1.WindowPending, Pipeline: owner.Recurrence().Pipeline,
		Execution: firstName(owner, window.End.UTC().Format("20060102-1504")), Attempt: 1,
	}
}

// Unmade are the runs of a stored status whose Executions are to be made now.
func (rs Reports) Unmade(runs []v1alpha1.WindowRun, now time.Time) []v1alpha1.WindowRun {
	return slices.DeleteFunc(slices.Clone(runs), func(run v1alpha1.WindowRun) bool {
		return !rs.absent(&run) || run.State != v1alpha1.WindowPending || run.RetryAt != nil && now.Before(run.RetryAt.Time)
	})
}

func (rs Reports) absent(run *v1alpha1.WindowRun) bool {
	report, known := rs[run.Execution]
	return known && report.Phase == ""
}

// advance brings the runs up to date, and returns those that have now ended.
func (rs Reports) advance(runs []v1alpha1.WindowRun, now time.Time) (ended []v1alpha1.WindowRun) {
	for i := range runs {
		run := &runs[i]
		report, known := rs[run.Execution]
		if rs.absent(run) && run.State == v1alpha1.WindowRunning {
			report.Phase, report.Error = v1alpha1.PhaseAborted, failure(fault.InstanceLost.Errorf("the run had started, but neither its Execution nor the record has it now"))
		}
		if !known || !run.Active() || report.Phase == "" {
			continue
		}
		if report.apply(run, now); !run.Active() {
			run.FinishedAt = new(metav1.NewTime(now))
			ended = append(ended, *run)
		}
	}
	return ended
}

func (r Report) apply(run *v1alpha1.WindowRun, now time.Time) {
	run.State, run.Pipeline.Version, run.RetryAt = v1alpha1.WindowState(r.Phase), cmp.Or(r.Version, run.Pipeline.Version), nil
	if !r.Phase.Finished() {
		return
	}
	if run.Error = r.Error.DeepCopy(); run.Error != nil {
		run.Error.Message = fault.Cut(run.Error.Message, maxMessage)
	}
	switch {
	case r.Lost() && !r.Idempotent:
		run.State = v1alpha1.WindowUnknown
	case !r.Lost() && !r.turnedAway():
	case run.Attempt >= maxAttempts:
		run.State = v1alpha1.WindowFailed
	default:
		run.State, run.RetryAt = v1alpha1.WindowPending, new(metav1.NewTime(now.Add(firstRetry<<(run.Attempt-1))))
		run.Attempt++
		run.Execution = attemptName(run.Execution, run.Attempt)
	}
}

func failure(err error) *v1alpha1.Failure {
	return &v1alpha1.Failure{Code: string(fault.CodeOf(err)), Message: fault.Cut(err.Error(), maxMessage)}
}

func countActive(runs []v1alpha1.WindowRun) (n int) {
	for _, run := range runs {
		if run.Active() {
			n++
		}
	}
	return n
}

// trim bounds a list of runs, of which the newest come first.
func trim(runs []v1alpha1.WindowRun, stays func(v1alpha1.WindowRun) bool) []v1alpha1.WindowRun {
	others := 0
	return slices.DeleteFunc(runs, func(run v1alpha1.WindowRun) bool {
		if stays(run) {
			return false
		}
		others++
		return others > keptRuns
	})
}

// retries are the times at which windows are tried again.
func retries(runs []v1alpha1.WindowRun) (times []metav1.Time) {
	for _, run := range runs {
		if run.RetryAt != nil {
			times = append(times, *run.RetryAt)
		}
	}
	return times
}

// maxPause bounds the harm of a timer that disagrees with the clock, as one does after a machine has slept.
const maxPause = time.Minute

// pause is how long it is until the first of the times that is still to come.
func pause(now time.Time, times []metav1.Time) time.Duration {
	shortest := maxPause
	for _, at := range times {
		if at.After(now) {
			shortest = min(shortest, at.Sub(now))
		}
	}
	return shortest
}
