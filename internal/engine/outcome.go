package engine

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// These bound what a database can make us repeat.
const (
	maxMessage    = 4096
	maxPrunedName = 64
)

func failure(err error) *v1alpha1.Failure {
	return &v1alpha1.Failure{Code: string(fault.CodeOf(err)), Message: fault.Cut(err.Error(), maxMessage)}
}

// status is a node as it stands. One that has not started counts as aborted.
func (s *scheduler) status(t *task) v1alpha1.NodeStatus {
	status := v1alpha1.NodeStatus{ID: t.ID, Phase: v1alpha1.PhaseAborted}
	if t.started.IsZero() {
		return status
	}
	status.StartedAt, status.Rows = &metav1.MicroTime{Time: t.started}, t.rows.Load()
	if s.running[t] {
		status.Phase, status.DurationMs = v1alpha1.PhaseRunning, time.Since(t.started).Milliseconds()
		return status
	}
	status.DurationMs = t.took.Milliseconds()
	for _, name := range t.pruned {
		status.Pruned = append(status.Pruned, fault.Cut(name, maxPrunedName))
	}
	if t.attempts > 1 {
		status.Attempts = int32(t.attempts)
	}
	// A node's own child is the last to end, after all of that child's.
	if len(t.children) > 0 {
		child := t.children[len(t.children)-1]
		status.Child = child.ID
		status.Withheld = slices.ContainsFunc(child.Outcome().Nodes, func(node v1alpha1.NodeStatus) bool { return node.Withheld })
	}
	switch {
	case t.skipped, t.Action == plan.Supplied:
		status.Phase = v1alpha1.PhaseSkipped
	case t.stopped:
		status.Rows, status.Error = 0, failure(t.err)
	case t.err != nil:
		status.Phase, status.Rows, status.Error = v1alpha1.PhaseFailed, 0, failure(t.err)
	case t.Action == plan.Withhold:
		status.Phase, status.Withheld = v1alpha1.PhaseSkipped, true
	default:
		status.Phase = v1alpha1.PhaseSucceeded
		status.Withheld = status.Withheld || t.Action == plan.Stage && t.Table.Name == plan.RehearsedTable(t.ID)
	}
	return status
}

// outcome is the run once it has ended.
func (s *scheduler) outcome() v1alpha1.Outcome {
	var outcome v1alpha1.Outcome
	outcome.Phase, outcome.Error = s.ending()
	for _, t := range s.tasks {
		switch {
		case !t.IsCheck():
			outcome.Nodes = append(outcome.Nodes, s.status(t))
		case t.Action == plan.Check || !t.started.IsZero() && !t.skipped:
			outcome.Checks = append(outcome.Checks, verdict(t, outcome.Error))
		}
		if t.given && outcome.Phase == v1alpha1.PhaseSucceeded {
			outcome.Result = &v1alpha1.ResultSummary{Rows: t.rows.Load(), Columns: int32(t.columns)}
		}
	}
	return outcome
}

func (s *scheduler) ending() (v1alpha1.Phase, *v1alpha1.Failure) {
	switch unfinished := slices.ContainsFunc(s.tasks, func(t *task) bool { return t.started.IsZero() || t.stopped }); {
	case s.failed != nil:
		reason := failure(s.failed.err)
		if s.failed.IsCheck() {
			reason.Message = "check " + s.failed.ID + ": " + reason.Message
		} else {
			reason.Node = s.failed.ID
		}
		return v1alpha1.PhaseFailed, reason
	case !unfinished:
		// A cancel that comes when all is done has stopped nothing.
		return v1alpha1.PhaseSucceeded, nil
	case s.cause == nil:
		return v1alpha1.PhaseFailed, failure(fault.CycleDetected.Errorf("the plan has steps that wait for each other"))
	case fault.CodeOf(s.cause) == fault.RunTimeout:
		return v1alpha1.PhaseFailed, failure(s.cause)
	default:
		return v1alpha1.PhaseAborted, failure(s.cause)
	}
}

// verdict is how a check came out. One that never gave an answer takes the run's reason for that.
func verdict(t *task, runFailure *v1alpha1.Failure) v1alpha1.CheckResult {
	result := v1alpha1.CheckResult{ID: t.ID, Verdict: v1alpha1.VerdictError, Observed: t.observed}
	switch {
	case t.started.IsZero() || t.stopped:
		result.Error = runFailure
	case t.err == nil:
		result.Verdict = v1alpha1.VerdictPass
	case fault.CodeOf(t.err) == fault.CheckFailed, fault.CodeOf(t.err) == fault.ScriptTestFailed:
		result.Verdict, result.Error = v1alpha1.VerdictFail, failure(t.err)
	default:
		result.Error = failure(t.err)
	}
	return result
}
