package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ParameterSetSpec is the working copy of a parameter set.
type ParameterSetSpec struct {
	// Release asks for this body to be released. It needs the right to create ParameterSetVersions.
	Release *Release `json:"release,omitempty"`

	ParameterSetDefinition `json:",inline"`
}

// ParameterSet is the working copy of a parameter set. Editing its spec is writing the draft.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=dp
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name="Version",type=integer,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Current",type=integer,JSONPath=`.status.current`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ParameterSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec ParameterSetSpec `json:"spec,omitzero"`
	// +kubebuilder:default={observedGeneration:-1}
	Status WorkingCopyStatus `json:"status,omitzero"`
}

// ParameterSetList is a list of ParameterSets.
// +kubebuilder:object:root=true
type ParameterSetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []ParameterSet `json:"items"`
}

// ParameterSetVersionSpec is a request to release one body under one number.
type ParameterSetVersionSpec struct {
	VersionRequest `json:",inline"`
	// Definition is the frozen body.
	Definition ParameterSetDefinition `json:"definition,omitzero"`
}

// ParameterSetVersion is a frozen parameter set that a person asked to release.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=dp
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name="Current",type=boolean,JSONPath=`.status.current`
// +kubebuilder:printcolumn:name="By",type=string,JSONPath=`.status.released.user`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ParameterSetVersion struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec ParameterSetVersionSpec `json:"spec,omitzero"`
	// +kubebuilder:default={observedGeneration:-1}
	Status VersionStatus `json:"status,omitzero"`
}

// ParameterSetVersionList is a list of ParameterSetVersions.
// +kubebuilder:object:root=true
type ParameterSetVersionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []ParameterSetVersion `json:"items"`
}

// Family implements Member.
func (*ParameterSet) Family() string { return KindParameterSet }

// Definition implements Member.
func (c *ParameterSet) Definition() Definition { return &c.Spec.ParameterSetDefinition }

// Release implements WorkingCopy.
func (c *ParameterSet) Release() *Release { return c.Spec.Release }

// SetRelease implements WorkingCopy.
func (c *ParameterSet) SetRelease(release *Release) { c.Spec.Release = release }

// Observed implements WorkingCopy.
func (c *ParameterSet) Observed() *WorkingCopyStatus { return &c.Status }

// Family implements Member.
func (*ParameterSetVersion) Family() string { return KindParameterSet }

// Definition implements Member.
func (v *ParameterSetVersion) Definition() Definition { return &v.Spec.Definition }

// Request implements Version.
func (v *ParameterSetVersion) Request() *VersionRequest { return &v.Spec.VersionRequest }

// Observed implements Version.
func (v *ParameterSetVersion) Observed() *VersionStatus { return &v.Status }
