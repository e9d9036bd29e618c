package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// TemplateSpec is the working copy of a template.
type TemplateSpec struct {
	// Release asks for this body to be released. It needs the right to create TemplateVersions.
	Release *Release `json:"release,omitempty"`

	TemplateDefinition `json:",inline"`
}

// Template is the working copy of a template. Editing its spec is writing the draft.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=dp
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name="Version",type=integer,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Current",type=integer,JSONPath=`.status.current`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Template struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec TemplateSpec `json:"spec,omitzero"`
	// +kubebuilder:default={observedGeneration:-1}
	Status WorkingCopyStatus `json:"status,omitzero"`
}

// TemplateList is a list of Templates.
// +kubebuilder:object:root=true
type TemplateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Template `json:"items"`
}

// TemplateVersionSpec is a request to release one body under one number.
type TemplateVersionSpec struct {
	VersionRequest `json:",inline"`
	// Definition is the frozen body.
	Definition TemplateDefinition `json:"definition,omitzero"`
}

// TemplateVersion is a frozen template that a person asked to release.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=dp
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name="Current",type=boolean,JSONPath=`.status.current`
// +kubebuilder:printcolumn:name="By",type=string,JSONPath=`.status.released.user`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type TemplateVersion struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec TemplateVersionSpec `json:"spec,omitzero"`
	// +kubebuilder:default={observedGeneration:-1}
	Status VersionStatus `json:"status,omitzero"`
}

// TemplateVersionList is a list of TemplateVersions.
// +kubebuilder:object:root=true
type TemplateVersionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []TemplateVersion `json:"items"`
}

// Family implements Member.
func (*Template) Family() string { return KindTemplate }

// Definition implements Member.
func (c *Template) Definition() Definition { return &c.Spec.TemplateDefinition }

// Release implements WorkingCopy.
func (c *Template) Release() *Release { return c.Spec.Release }

// SetRelease implements WorkingCopy.
func (c *Template) SetRelease(release *Release) { c.Spec.Release = release }

// Observed implements WorkingCopy.
func (c *Template) Observed() *WorkingCopyStatus { return &c.Status }

// Family implements Member.
func (*TemplateVersion) Family() string { return KindTemplate }

// Definition implements Member.
func (v *TemplateVersion) Definition() Definition { return &v.Spec.Definition }

// Request implements Version.
func (v *TemplateVersion) Request() *VersionRequest { return &v.Spec.VersionRequest }

// Observed implements Version.
func (v *TemplateVersion) Observed() *VersionStatus { return &v.Status }
