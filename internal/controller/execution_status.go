package controller

import (
	"cmp"
	"fmt"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

// With these, the largest pipeline's status stays far below what etcd takes. The record has more.
const (
	maxRunMessage  = 2048
	maxNodeMessage = 256
	// maxPrunedNames is for all nodes together. The record has every one.
	maxPrunedNames = 500
)

// statusOf is the status that repeats a run's row. Waiting says what holds an unfinished run up.
func statusOf(execution *v1alpha1.Execution, run *record.Run, waiting string) *v1alpha1.ExecutionStatus {
	status := &v1alpha1.ExecutionStatus{
		ConditionedStatus: *execution.Status.ConditionedStatus.DeepCopy(), Outcome: bounded(&run.Outcome),
		Version: run.Pipeline.Version, Hash: run.Hash, Draft: run.Draft, Executor: run.Claim.Executor,
	}
	if status.StartedAt != nil && status.FinishedAt != nil {
		status.Duration = v1alpha1.Duration(status.FinishedAt.Sub(status.StartedAt.Time).Round(time.Millisecond).String())
	}
	status.Phase = cmp.Or(status.Phase, v1alpha1.PhasePending)
	mark(status, execution.Generation, waiting)
	return status
}

// heldUp is the present status, with what keeps it from going on.
func heldUp(execution *v1alpha1.Execution, waiting string) *v1alpha1.ExecutionStatus {
	status := execution.Status.DeepCopy()
	mark(status, execution.Generation, waiting)
	return status
}

// reobserved is a finished status for the present generation, which a late cancel has moved on.
func reobserved(execution *v1alpha1.Execution) *v1alpha1.ExecutionStatus {
	return heldUp(execution, "")
}

func mark(status *v1alpha1.ExecutionStatus, generation int64, waiting string) {
	waiting = fault.Cut(waiting, maxRunMessage)
	switch failure := status.Error; {
	case failure != nil && failure.Node != "":
		status.MarkStalled(generation, reasonOf(fault.Code(failure.Code)), fmt.Sprintf("node %s: %s", failure.Node, failure.Message))
	case failure != nil:
		status.MarkStalled(generation, reasonOf(fault.Code(failure.Code)), failure.Message)
	case status.Phase == v1alpha1.PhaseSucceeded:
		status.MarkReady(generation, "Succeeded", fmt.Sprintf("succeeded in %s", status.Duration))
	case status.Phase == v1alpha1.PhaseRunning:
		status.MarkReconciling(generation, "Running", cmp.Or(waiting, "running in pod "+status.Executor))
	default:
		status.MarkReconciling(generation, "Waiting", cmp.Or(waiting, "waiting for an executor"))
	}
}

func bounded(full *v1alpha1.Outcome) v1alpha1.Outcome {
	outcome := full.DeepCopy()
	cut := func(failure *v1alpha1.Failure, limit int) {
		if failure != nil {
			failure.Message = fault.Cut(failure.Message, limit)
		}
	}
	cut(outcome.Error, maxRunMessage)
	room := maxPrunedNames
	for i := range outcome.Nodes {
		node := &outcome.Nodes[i]
		cut(node.Error, maxNodeMessage)
		node.Pruned = node.Pruned[:min(len(node.Pruned), room)]
		room -= len(node.Pruned)
	}
	for i := range outcome.Checks {
		check := &outcome.Checks[i]
		cut(check.Error, maxNodeMessage)
		check.Observed = fault.Cut(check.Observed, maxNodeMessage)
	}
	return *outcome
}
