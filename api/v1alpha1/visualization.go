package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// VisualizationSpec is the working copy of a visualization.
type VisualizationSpec struct {
	// Release asks for this body to be released. It needs the right to create VisualizationVersions.
	Release *Release `json:"release,omitempty"`

	VisualizationDefinition `json:",inline"`
}

// Visualization is the working copy of a visualization. Editing its spec is writing the draft.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=dp
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name="Version",type=integer,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Current",type=integer,JSONPath=`.status.current`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Visualization struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec VisualizationSpec `json:"spec,omitzero"`
	// +kubebuilder:default={observedGeneration:-1}
	Status WorkingCopyStatus `json:"status,omitzero"`
}

// VisualizationList is a list of Visualizations.
// +kubebuilder:object:root=true
type VisualizationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Visualization `json:"items"`
}

// VisualizationVersionSpec is a request to release one body under one number.
type VisualizationVersionSpec struct {
	VersionRequest `json:",inline"`
	// Definition is the frozen body.
	Definition VisualizationDefinition `json:"definition,omitzero"`
}

// VisualizationVersion is a frozen visualization that a person asked to release.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=dp
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name="Current",type=boolean,JSONPath=`.status.current`
// +kubebuilder:printcolumn:name="By",type=string,JSONPath=`.status.released.user`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type VisualizationVersion struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec VisualizationVersionSpec `json:"spec,omitzero"`
	// +kubebuilder:default={observedGeneration:-1}
	Status VersionStatus `json:"status,omitzero"`
}

// VisualizationVersionList is a list of VisualizationVersions.
// +kubebuilder:object:root=true
type VisualizationVersionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []VisualizationVersion `json:"items"`
}

// Family implements Member.
func (*Visualization) Family() string { return KindVisualization }

// Definition implements Member.
func (c *Visualization) Definition() Definition { return &c.Spec.VisualizationDefinition }

// Release implements WorkingCopy.
func (c *Visualization) Release() *Release { return c.Spec.Release }

// SetRelease implements WorkingCopy.
func (c *Visualization) SetRelease(release *Release) { c.Spec.Release = release }

// Observed implements WorkingCopy.
func (c *Visualization) Observed() *WorkingCopyStatus { return &c.Status }

// Family implements Member.
func (*VisualizationVersion) Family() string { return KindVisualization }

// Definition implements Member.
func (v *VisualizationVersion) Definition() Definition { return &v.Spec.Definition }

// Request implements Version.
func (v *VisualizationVersion) Request() *VersionRequest { return &v.Spec.VersionRequest }

// Observed implements Version.
func (v *VisualizationVersion) Observed() *VersionStatus { return &v.Status }
