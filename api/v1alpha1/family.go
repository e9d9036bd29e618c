package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Object is any document of this API.
// +kubebuilder:object:generate=false
type Object interface {
	metav1.Object
	runtime.Object
}

// Member is an object of a versioned family: a working copy or a version.
// +kubebuilder:object:generate=false
type Member interface {
	Object
	// Family is the kind of the family's working copy, such as Pipeline.
	Family() string
	// Definition is the body, in place.
	Definition() Definition
}

// WorkingCopy is the editable object of a family.
// +kubebuilder:object:generate=false
type WorkingCopy interface {
	Member
	// Release is the request to release the body, or nil.
	Release() *Release
}

// Version is a frozen body that a person asked to release.
// +kubebuilder:object:generate=false
type Version interface {
	Member
	// Request says which version this is, in place.
	Request() *VersionRequest
}

// Release asks for a working copy's body to be released.
type Release struct {
	// Version is the number to release it under. A released number never takes another body.
	Version int32 `json:"version,omitempty"`
	// Reason overrides failed checks. It has ten characters or more, and is audited.
	Reason string `json:"reason,omitempty"`
}

// VersionRequest is the part of a version's spec that all families share.
type VersionRequest struct {
	Pin `json:",inline"`
	// Reason overrides failed checks. It has ten characters or more, and is audited.
	Reason string `json:"reason,omitempty"`
}
