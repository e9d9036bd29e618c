package schedule

import (
	"crypto/sha256"
	"encoding/json"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// History knows with which values a pipeline's latest run did not succeed, however they were spelled.
type History struct {
	definition *v1alpha1.PipelineDefinition
	failures   map[[sha256.Size]byte]bool
}

// NewHistory reads values as this definition does.
func NewHistory(definition *v1alpha1.PipelineDefinition) *History {
	return &History{definition: definition, failures: map[[sha256.Size]byte]bool{}}
}

// Add takes the next run, oldest first. Anyone can make one that is refused, so a run that never
// started does not undo the success of an earlier one.
func (h *History) Add(parameters map[string]apiextensionsv1.JSON, phase v1alpha1.Phase, started bool) {
	key, valid := h.key(parameters)
	if _, seen := h.failures[key]; valid && (started || !seen) {
		h.failures[key] = phase == v1alpha1.PhaseFailed || phase == v1alpha1.PhaseAborted
	}
}

func (h *History) failed(parameters map[string]apiextensionsv1.JSON) bool {
	key, valid := h.key(parameters)
	return valid && h.failures[key]
}

func (h *History) key(parameters map[string]apiextensionsv1.JSON) (key [sha256.Size]byte, valid bool) {
	values, problems := plan.Values(h.definition, parameters, "")
	text, err := json.Marshal(values)
	return sha256.Sum256(text), len(problems) == 0 && err == nil
}
