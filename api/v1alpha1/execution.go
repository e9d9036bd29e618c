package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ExecutionSpec asks for one run. Only cancel may change afterwards.
type ExecutionSpec struct {
	// Pipeline is what to run. Without a version, the draft runs if there is one, else the current release.
	Pipeline Pin `json:"pipeline,omitzero"`
	// Parameters are the run's values, by name.
	Parameters map[string]apiextensionsv1.JSON `json:"parameters,omitempty"`
	// Rehearse runs everything but changes no datasource.
	Rehearse bool `json:"rehearse,omitempty"`
	// Settings override where the pipeline asks to run.
	Settings Placement `json:"settings,omitzero"`
	// Cancel stops the run.
	Cancel bool `json:"cancel,omitempty"`
}

// ExecutionStatus is how far the run has come.
type ExecutionStatus struct {
	ConditionedStatus `json:",inline"`
	Outcome           `json:",inline"`
}

// Execution is one run of a pipeline.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=dp
// +kubebuilder:printcolumn:name="Pipeline",type=string,JSONPath=`.spec.pipeline.id`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Execution struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec ExecutionSpec `json:"spec,omitzero"`
	// +kubebuilder:default={observedGeneration:-1}
	Status ExecutionStatus `json:"status,omitzero"`
}

// ExecutionList is a list of Executions.
// +kubebuilder:object:root=true
type ExecutionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Execution `json:"items"`
}

func init() { register(&Execution{}, &ExecutionList{}) }
