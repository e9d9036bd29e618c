package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Phase is how far a run or a node has come.
type Phase string

// The phases. Only a node is ever SKIPPED.
const (
	PhasePending   Phase = "PENDING"
	PhaseRunning   Phase = "RUNNING"
	PhaseSucceeded Phase = "SUCCEEDED"
	PhaseFailed    Phase = "FAILED"
	PhaseAborted   Phase = "ABORTED"
	PhaseSkipped   Phase = "SKIPPED"
)

// Finished reports whether the phase is a last one.
func (p Phase) Finished() bool { return p != "" && p != PhasePending && p != PhaseRunning }

// NodeStatus is what became of one node.
type NodeStatus struct {
	// ID is the node's id.
	ID string `json:"id"`
	// Phase is SUCCEEDED, FAILED, ABORTED (stopped, or never started) or SKIPPED.
	Phase Phase `json:"phase"`
	// StartedAt is when the node took its slot.
	StartedAt *metav1.MicroTime `json:"startedAt,omitempty"`
	// DurationMs is how long it then ran, in milliseconds.
	DurationMs int64 `json:"durationMs,omitempty"`
	// Rows is how many rows it moved or changed.
	Rows int64 `json:"rows,omitempty"`
	// Attempts is how often it was tried, if more than once.
	Attempts int32 `json:"attempts,omitempty"`
	// Pruned names the columns of its query that were not staged, since no later node uses them.
	Pruned []string `json:"pruned,omitempty"`
	// Child is the id, in the history, of the run that a PIPELINE node made.
	Child string `json:"child,omitempty"`
	// Withheld is true when a rehearsal kept the node's change from its datasource.
	Withheld bool `json:"withheld,omitempty"`
	// Error says why it did not succeed.
	Error *Failure `json:"error,omitempty"`
}

// ResultSummary describes the rows that a run returned. The rows themselves are in the record.
type ResultSummary struct {
	// Rows is how many there are.
	Rows int64 `json:"rows"`
	// Columns is how many columns they have.
	Columns int32 `json:"columns"`
}

// Outcome is what became of a run.
type Outcome struct {
	// Phase is PENDING, RUNNING, SUCCEEDED, FAILED or ABORTED.
	Phase Phase `json:"phase,omitempty"`
	// StartedAt is when an executor began the run.
	StartedAt *metav1.MicroTime `json:"startedAt,omitempty"`
	// FinishedAt is when the run ended.
	FinishedAt *metav1.MicroTime `json:"finishedAt,omitempty"`
	// Error says why it did not succeed.
	Error *Failure `json:"error,omitempty"`
	// Nodes are in the order of the definition.
	Nodes []NodeStatus `json:"nodes,omitempty"`
	// Checks are those that ran.
	Checks []CheckResult `json:"checks,omitempty"`
	// Result is set when a caller node's rows were kept.
	Result *ResultSummary `json:"result,omitempty"`
}
