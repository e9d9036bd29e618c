package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The annotations with which whoever makes an Execution can tie it to their own logs and traces.
const (
	// AnnotationCorrelationID is repeated in every log line of the run. The default is the run's id.
	AnnotationCorrelationID = "datapipelines.dev/correlation-id"
	// AnnotationTraceParent names the parent of the run's spans, as the W3C's traceparent header does.
	AnnotationTraceParent = "datapipelines.dev/traceparent"
)

// AnnotationResultTTL holds a duration: how long this run's result is kept, in place of the Workspace's retention.
const AnnotationResultTTL = "datapipelines.dev/result-ttl"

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
	// Version is the number of the pipeline that the run was frozen with.
	Version int32 `json:"version,omitempty"`
	// Hash is the SHA-256 of that pipeline's body.
	Hash string `json:"hash,omitempty"`
	// Draft is true when the pipeline, or something that it pins, was not released.
	Draft bool `json:"draft,omitempty"`
	// Executor is the pod that has or had the run.
	Executor string `json:"executor,omitempty"`
	// Duration is how long the run took there.
	Duration Duration `json:"duration,omitempty"`
}

// Execution is one run of a pipeline.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=dp
// +kubebuilder:printcolumn:name="Pipeline",type=string,JSONPath=`.spec.pipeline.id`
// +kubebuilder:printcolumn:name="Version",type=integer,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Rows",type=integer,JSONPath=`.status.result.rows`
// +kubebuilder:printcolumn:name="Duration",type=string,JSONPath=`.status.duration`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Executor",type=string,JSONPath=`.status.executor`,priority=1
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Execution struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec ExecutionSpec `json:"spec,omitzero"`
	// +kubebuilder:default={observedGeneration:-1,phase:PENDING}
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
