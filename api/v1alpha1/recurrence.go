package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Recurrence is a released pipeline that runs once for each window of time between two ticks.
type Recurrence struct {
	// Pipeline is what to run. Without a version it is the current release. A draft never runs.
	Pipeline Pin `json:"pipeline,omitzero"`
	// Parameters are each run's values, by name. Its window gives it interval_start and interval_end.
	Parameters map[string]apiextensionsv1.JSON `json:"parameters,omitempty"`
	// Cron gives the ticks: five fields, such as 30 2 * * *, or @hourly, @daily, @weekly, @monthly or @yearly.
	Cron string `json:"cron,omitempty"`
	// TimeZone is the IANA zone, such as Europe/Berlin, whose clocks cron reads. The default is UTC.
	TimeZone string `json:"timeZone,omitempty"`
}

// Recurring is a Schedule or a Backfill.
// +kubebuilder:object:generate=false
type Recurring interface {
	Object
	Recurrence() *Recurrence
}

// Window is the time from one tick up to a later one.
type Window struct {
	// Start is the first instant in the window.
	Start metav1.Time `json:"intervalStart"`
	// End is the first instant after it.
	End metav1.Time `json:"intervalEnd"`
}

// WindowState is what has become of a window.
type WindowState string

// The states of a window. It has its Execution's phase, unless it is one of the last two.
const (
	WindowPending   = WindowState(PhasePending)
	WindowRunning   = WindowState(PhaseRunning)
	WindowSucceeded = WindowState(PhaseSucceeded)
	WindowFailed    = WindowState(PhaseFailed)
	WindowAborted   = WindowState(PhaseAborted)
	// WindowUnknown is a run that may or may not have written, of a pipeline that is not idempotent.
	WindowUnknown WindowState = "UNKNOWN"
	// WindowMissed is one tick, or several in a row, for which nothing ran.
	WindowMissed WindowState = "MISSED"
)

// WindowRun is a window, and its latest Execution.
type WindowRun struct {
	Window `json:",inline"`
	// State is PENDING, RUNNING, SUCCEEDED, FAILED, ABORTED (cancelled), UNKNOWN (lost) or MISSED.
	State WindowState `json:"state"`
	// Execution is the Execution's name.
	Execution string `json:"execution,omitempty"`
	// Attempt counts the window's Executions, from 1.
	Attempt int32 `json:"attempt,omitempty"`
	// Pipeline is what runs, whatever the spec has said since. Its version is known once an attempt has started.
	Pipeline Pin `json:"pipeline,omitzero"`
	// RetryAt is when a further attempt is made.
	RetryAt *metav1.Time `json:"retryAt,omitempty"`
	// FinishedAt is when the window was given its last state.
	FinishedAt *metav1.Time `json:"finishedAt,omitempty"`
	// Error says why it did not succeed, or why it is tried again.
	Error *Failure `json:"error,omitempty"`
}

// Active reports whether the window waits or runs.
func (r WindowRun) Active() bool { return r.State == WindowPending || r.State == WindowRunning }
