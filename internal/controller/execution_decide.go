package controller

import (
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/dispatch"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

const (
	// A run that is over within these times has its status written once, at its end.
	showRunningAfter = 250 * time.Millisecond
	showWaitingAfter = time.Second
	obstacleRetry    = time.Second
)

// Why a run is stopped.
const (
	cancelled = "the Execution was cancelled"
	deleted   = "the Execution was deleted"
)

// runFacts is all that is known of an Execution.
type runFacts struct {
	execution *v1alpha1.Execution
	now       time.Time
	// flight and its state are set while this manager carries the run.
	flight *dispatch.Flight
	state  *dispatch.State
	// stored is the run's row, if it has one.
	stored *record.Run
	// request is set when the run has not started. It is complete unless one of the next two is set.
	request *dispatch.Request
	// obstacle may clear by itself. refusal ends the run.
	obstacle, refusal error
}

func (f *runFacts) age() time.Duration { return f.now.Sub(f.execution.CreationTimestamp.Time) }

// settled reports whether the record has the run started or finished.
func (f *runFacts) settled() bool { return f.stored != nil && !f.stored.Waiting() }

type action int

const (
	show   action = iota // only write the status
	watch                // leave it to the flight
	launch               // start a flight from the request
	adopt                // start one from the stored row
	refuse               // end the run unstarted
)

// step is what to do about an Execution now.
type step struct {
	action action
	// stop is why a flight is to be cancelled, or empty.
	stop string
	// status is nil to leave it as it is.
	status *v1alpha1.ExecutionStatus
	// again is when to look again though nothing has changed, or 0.
	again time.Duration
}

func decide(f *runFacts) step {
	switch execution := f.execution; {
	case execution.Status.Phase.Finished():
		return step{status: reobserved(execution)}
	case f.state != nil:
		return decideInFlight(f)
	case f.obstacle != nil:
		return step{status: heldUp(execution, f.obstacle.Error()), again: obstacleRetry}
	case f.settled() && f.stored.Outcome.Phase.Finished():
		return step{status: statusOf(execution, f.stored, "")}
	case f.settled():
		return step{action: adopt, stop: whyStop(execution)}
	case f.refusal != nil:
		return step{action: refuse}
	default:
		return step{action: launch}
	}
}

func decideInFlight(f *runFacts) step {
	next := step{action: watch, stop: whyStop(f.execution)}
	switch phase := f.state.Run.Outcome.Phase; {
	case phase.Finished():
	case phase == v1alpha1.PhaseRunning:
		next.again = f.state.Started.Add(showRunningAfter).Sub(f.now)
	default:
		next.again = f.state.Since.Add(showWaitingAfter).Sub(f.now)
	}
	if next.again <= 0 {
		next.again, next.status = 0, statusOf(f.execution, f.state.Run, f.state.Waiting)
	}
	return next
}

func whyStop(execution *v1alpha1.Execution) string {
	switch {
	case execution.DeletionTimestamp != nil:
		return deleted
	case execution.Spec.Cancel:
		return cancelled
	default:
		return ""
	}
}

// neverRuns is why an Execution that the record has not seen start must not start, or nil.
func neverRuns(execution *v1alpha1.Execution) error {
	switch {
	case v1alpha1.RequestedBy.Of(execution).Restored:
		return fault.RunRestored.Errorf("this Execution is a copy of an earlier one, as from a backup; to run it again, create it without the annotation %s", v1alpha1.RequestedBy)
	case execution.Status.Phase == v1alpha1.PhaseRunning:
		return fault.InstanceLost.Errorf("the run had started, but the record no longer has it; a node may or may not have written")
	case whyStop(execution) != "":
		return fault.RunAborted.Errorf("%s before it started", whyStop(execution))
	default:
		return nil
	}
}
