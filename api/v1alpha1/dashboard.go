package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// DashboardSpec is the working copy of a dashboard.
type DashboardSpec struct {
	// Release asks for this body to be released. It needs the right to create DashboardVersions.
	Release *Release `json:"release,omitempty"`

	DashboardDefinition `json:",inline"`
}

// Dashboard is the working copy of a dashboard. Editing its spec is writing the draft.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=dp
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name="Version",type=integer,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Current",type=integer,JSONPath=`.status.current`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Dashboard struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec DashboardSpec `json:"spec,omitzero"`
	// +kubebuilder:default={observedGeneration:-1}
	Status WorkingCopyStatus `json:"status,omitzero"`
}

// DashboardList is a list of Dashboards.
// +kubebuilder:object:root=true
type DashboardList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []Dashboard `json:"items"`
}

// DashboardVersionSpec is a request to release one body under one number.
type DashboardVersionSpec struct {
	VersionRequest `json:",inline"`
	// Definition is the frozen body.
	Definition DashboardDefinition `json:"definition,omitzero"`
}

// DashboardVersion is a frozen dashboard that a person asked to release.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=dp
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name="Current",type=boolean,JSONPath=`.status.current`
// +kubebuilder:printcolumn:name="By",type=string,JSONPath=`.status.released.user`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type DashboardVersion struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec DashboardVersionSpec `json:"spec,omitzero"`
	// +kubebuilder:default={observedGeneration:-1}
	Status VersionStatus `json:"status,omitzero"`
}

// DashboardVersionList is a list of DashboardVersions.
// +kubebuilder:object:root=true
type DashboardVersionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []DashboardVersion `json:"items"`
}

// Family implements Member.
func (*Dashboard) Family() string { return KindDashboard }

// Definition implements Member.
func (c *Dashboard) Definition() Definition { return &c.Spec.DashboardDefinition }

// Release implements WorkingCopy.
func (c *Dashboard) Release() *Release { return c.Spec.Release }

// SetRelease implements WorkingCopy.
func (c *Dashboard) SetRelease(release *Release) { c.Spec.Release = release }

// Observed implements WorkingCopy.
func (c *Dashboard) Observed() *WorkingCopyStatus { return &c.Status }

// Family implements Member.
func (*DashboardVersion) Family() string { return KindDashboard }

// Definition implements Member.
func (v *DashboardVersion) Definition() Definition { return &v.Spec.Definition }

// Request implements Version.
func (v *DashboardVersion) Request() *VersionRequest { return &v.Spec.VersionRequest }

// Observed implements Version.
func (v *DashboardVersion) Observed() *VersionStatus { return &v.Status }
