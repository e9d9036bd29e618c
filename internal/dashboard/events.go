package dashboard

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/types"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// Event is one step of a refresh.
type Event interface {
	// Name is the event's in a stream.
	Name() string
}

// Of ties an event to its refresh.
type Of struct {
	RefreshID types.UID `json:"refresh_id,omitempty"`
}

// Started is the first event.
type Started struct {
	Of
	Tiles []string `json:"tiles"`
}

// Resolved gives the values that the sources will run with.
type Resolved struct {
	Of
	Evaluation
}

// SourceStarted names one run, and the sources that share it.
type SourceStarted struct {
	Of
	Sources     []string  `json:"sources"`
	ExecutionID types.UID `json:"execution_id,omitempty"`
}

// SourceEnded comes before the events of those sources' tiles. What could not be planned has no run.
type SourceEnded struct {
	SourceStarted
	RowCount *int              `json:"row_count,omitempty"`
	Error    *v1alpha1.Failure `json:"error,omitempty"`
}

// Shown is what one tile shows, or why it shows nothing.
type Shown struct {
	Of
	Tile   string            `json:"tile"`
	Schema []datatype.Field  `json:"schema,omitempty" doc:"Only the columns that the tile reads."`
	Rows   []json.RawMessage `json:"rows"`
	Figure json.RawMessage   `json:"figure,omitempty"`
	Error  *v1alpha1.Failure `json:"error,omitempty"`
}

// Completed is the last event.
type Completed struct {
	Of
	Status     Status `json:"status"`
	DurationMs int64  `json:"duration_ms"`
}

// Status is what became of a refresh.
type Status string

// The statuses.
const (
	Succeeded Status = "SUCCEEDED"
	Partial   Status = "PARTIAL"
	Failed    Status = "FAILED"
	Aborted   Status = "ABORTED"
	TimedOut  Status = "TIMED_OUT"
)

// Name implements Event.
func (Started) Name() string { return "refresh_started" }

// Name implements Event.
func (Resolved) Name() string { return "parameters_resolved" }

// Name implements Event.
func (SourceStarted) Name() string { return "source_started" }

// Name implements Event.
func (e SourceEnded) Name() string {
	if e.Error != nil {
		return "source_failed"
	}
	return "source_completed"
}

// Name implements Event.
func (e Shown) Name() string {
	if e.Error != nil {
		return "visualization_failed"
	}
	return "visualization_data"
}

// Name implements Event.
func (Completed) Name() string { return "refresh_completed" }
