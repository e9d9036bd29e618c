package engine

import (
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// EventType says what happened.
type EventType string

// A run begins with ExecutionStarted and ends with exactly one of the last three. In between, each
// node that starts has one NodeStarted, any number of NodeProgress, and one NodeCompleted or NodeFailed.
const (
	ExecutionStarted  EventType = "execution_started"
	NodeStarted       EventType = "node_started"
	NodeProgress      EventType = "node_progress"
	NodeCompleted     EventType = "node_completed"
	NodeFailed        EventType = "node_failed"
	PipelineCompleted EventType = "pipeline_completed"
	PipelineFailed    EventType = "pipeline_failed"
	ExecutionAborted  EventType = "execution_aborted"
)

// LastEvent is the type of the event that ends a run in this phase.
func LastEvent(phase v1alpha1.Phase) EventType {
	return map[v1alpha1.Phase]EventType{
		v1alpha1.PhaseSucceeded: PipelineCompleted, v1alpha1.PhaseFailed: PipelineFailed, v1alpha1.PhaseAborted: ExecutionAborted,
	}[phase]
}

// Event is one fact about a run.
type Event struct {
	// Seq counts a run's events from 1.
	Seq  int64     `json:"seq"`
	Type EventType `json:"type"`
	Time time.Time `json:"time"`
	// Node is the node as it stands, on the four node events.
	Node *v1alpha1.NodeStatus `json:"node,omitempty"`
	// Children are the runs that a node has made, and those that they made, on the event that ends it.
	// The record keeps them as runs of their own.
	Children []ChildRun `json:"children,omitempty"`
	// Outcome is set on the last event.
	Outcome *v1alpha1.Outcome `json:"outcome,omitempty"`
}

// reporter numbers a run's events. It is for one goroutine at a time.
type reporter struct {
	observe func(Event)
	seq     int64
}

func (r *reporter) emit(event Event) {
	r.seq++
	event.Seq, event.Time = r.seq, time.Now()
	if r.observe != nil {
		r.observe(event)
	}
}

func (r *reporter) finish(outcome v1alpha1.Outcome) {
	r.emit(Event{Type: LastEvent(outcome.Phase), Outcome: &outcome})
}
