package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PipelineSpec is the working copy of a pipeline.
type PipelineSpec struct {
	// Release asks for this body to be released. It needs the right to create PipelineVersions.
	Release *Release `json:"release,omitempty"`

	PipelineDefinition `json:",inline"`
}

// Pipeline is the working copy of a pipeline. Editing its spec is writing the draft.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=dp
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name="Version",type=integer,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Current",type=integer,JSONPath=`.status.current`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Pipeline struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec PipelineSpec `json:"spec,omitzero"`
	// +kubebuilder:default={observedGeneration:-1}
	Status WorkingCopyStatus `json:"status,omitzero"`
}

// PipelineList is a list of Pipelines.
// +kubebuilder:object:root=true
type PipelineList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Pipeline `json:"items"`
}

// PipelineVersionSpec is a request to release one body under one number.
type PipelineVersionSpec struct {
	VersionRequest `json:",inline"`
	// Definition is the frozen body.
	Definition PipelineDefinition `json:"definition,omitzero"`
}

// PipelineVersion is a frozen pipeline that a person asked to release.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=dp
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name="Current",type=boolean,JSONPath=`.status.current`
// +kubebuilder:printcolumn:name="By",type=string,JSONPath=`.status.released.user`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type PipelineVersion struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec PipelineVersionSpec `json:"spec,omitzero"`
	// +kubebuilder:default={observedGeneration:-1}
	Status VersionStatus `json:"status,omitzero"`
}

// PipelineVersionList is a list of PipelineVersions.
// +kubebuilder:object:root=true
type PipelineVersionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []PipelineVersion `json:"items"`
}

// Family implements Member.
func (*Pipeline) Family() string { return KindPipeline }

// Definition implements Member.
func (c *Pipeline) Definition() Definition { return &c.Spec.PipelineDefinition }

// Release implements WorkingCopy.
func (c *Pipeline) Release() *Release { return c.Spec.Release }

// SetRelease implements WorkingCopy.
func (c *Pipeline) SetRelease(release *Release) { c.Spec.Release = release }

// Observed implements WorkingCopy.
func (c *Pipeline) Observed() *WorkingCopyStatus { return &c.Status }

// Family implements Member.
func (*PipelineVersion) Family() string { return KindPipeline }

// Definition implements Member.
func (v *PipelineVersion) Definition() Definition { return &v.Spec.Definition }

// Request implements Version.
func (v *PipelineVersion) Request() *VersionRequest { return &v.Spec.VersionRequest }

// Observed implements Version.
func (v *PipelineVersion) Observed() *VersionStatus { return &v.Status }
