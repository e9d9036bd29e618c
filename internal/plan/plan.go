// Package plan freezes a pipeline, all that it pins and one run's values into a Plan, which an
// engine can run with no other object at hand. A plan holds no credentials, and survives JSON.
package plan

import (
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// Request says what to plan. Its definition has passed validation.
type Request struct {
	Definition *v1alpha1.PipelineDefinition
	Parameters map[string]apiextensionsv1.JSON
	// Released lets the run write to datasources that have writes: released.
	Released bool
	// Rehearse keeps every change from its datasource.
	Rehearse bool
}

// Plan is one run, ready to start.
type Plan struct {
	Steps     []Step        `json:"steps"`
	Timeout   time.Duration `json:"timeout"`
	Parallel  int           `json:"parallel"`
	Rehearsal bool          `json:"rehearsal,omitempty"`
	// Scratch is nil when no step uses the scratch database.
	Scratch *Scratch `json:"scratch,omitempty"`
	// Datasources are the names that the run needs a source.Config for.
	Datasources []string `json:"datasources,omitempty"`
	// Writes are the datasources that the run changes.
	Writes []string `json:"writes,omitempty"`
}

// Scratch holds the limits of a run's scratch database.
type Scratch struct {
	MemoryMb int `json:"memoryMb"`
	SpillMb  int `json:"spillMb"`
	// Threads is 0 to leave the choice to the executor.
	Threads int `json:"threads,omitempty"`
}

// Step is a node or a check, with its statement rendered.
type Step struct {
	ID        string           `json:"id"`
	Statement source.Statement `json:"statement"`
}

// Run plans a run. It fails with fault.Problems when parameters are missing or wrong, and with
// fault.DraftWriteRefused or fault.DatasourceReadOnly when the run may not write where it would.
func Run(request Request, catalog Catalog) (*Plan, error) { panic("lands next") }

// Checks plans a definition's release checks. None of the plans writes. There is one for each set
// of parameters that the checks use; each check is in exactly one Outcome.Checks.
func Checks(definition *v1alpha1.PipelineDefinition, catalog Catalog) ([]*Plan, error) {
	panic("lands next")
}

var _ datatype.Value
