package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Proposal is a release, exactly as it was reviewed.
type Proposal struct {
	// Draft is the body to release, and the number that it takes.
	Draft Digest `json:"draft,omitzero"`
	// Dependencies hold the hash of all that the draft pins, directly or not.
	Dependencies []Digest `json:"dependencies,omitempty"`
	// Members are the dependencies that are still drafts. They are released with it, all or none.
	Members []Ref `json:"members,omitempty"`
}

// Hash stands for the whole proposal.
func (p *Proposal) Hash() string { return hash(p) }

// Decision is a releaser's answer to a ReleaseRequest. It holds either approve or reject.
type Decision struct {
	// Approve is the request's status.hash. Naming it ties the approval to what was reviewed, even
	// if the request is deleted and filed again under the same name.
	Approve string `json:"approve,omitempty"`
	// Reject turns the request down. It goes with a comment.
	Reject bool `json:"reject,omitempty"`
	// Comment is for the author to read.
	Comment string `json:"comment,omitempty"`
	// Reason overrides failed checks. It has ten characters or more, and is audited.
	Reason string `json:"reason,omitempty"`
}

// ReleaseRequestSpec asks a releaser for a release. Only the decision may be added afterwards.
type ReleaseRequestSpec struct {
	// Note tells the releaser what changed, and why.
	Note     string `json:"note,omitempty"`
	Proposal `json:",inline"`
	// Decision is written once, by someone who may release.
	Decision *Decision `json:"decision,omitempty"`
}

// RequestPhase is how far a ReleaseRequest has come.
type RequestPhase string

// The phases of a ReleaseRequest.
const (
	RequestOpen     RequestPhase = "OPEN"
	RequestOutdated RequestPhase = "OUTDATED"
	RequestRejected RequestPhase = "REJECTED"
	RequestApproved RequestPhase = "APPROVED"
	RequestReleased RequestPhase = "RELEASED"
)

// ReleaseRequestStatus says what became of the request.
type ReleaseRequestStatus struct {
	ConditionedStatus `json:",inline"`
	// Phase is OPEN, OUTDATED (a body has changed since), REJECTED, APPROVED or RELEASED.
	Phase RequestPhase `json:"phase,omitempty"`
	// Hash stands for the draft and all of its dependencies. An approval names it.
	Hash string `json:"hash,omitempty"`
	// RequestedBy is who filed the request.
	RequestedBy string `json:"requestedBy,omitempty"`
	// DecidedBy is who approved or rejected it.
	DecidedBy string `json:"decidedBy,omitempty"`
	// Review says in plain words what the release changes in meaning, and what that reaches: 40 lines at most.
	Review []string `json:"review,omitempty"`
	// Replaces are the releases that the review compares the drafts with.
	Replaces []Ref `json:"replaces,omitempty"`
}

// ReleaseRequest is how an author or an agent asks a person for a release.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=dp
// +kubebuilder:printcolumn:name="Draft",type=string,JSONPath=`.spec.draft.id`
// +kubebuilder:printcolumn:name="Version",type=integer,JSONPath=`.spec.draft.version`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="By",type=string,JSONPath=`.status.requestedBy`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ReleaseRequest struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec ReleaseRequestSpec `json:"spec,omitzero"`
	// +kubebuilder:default={observedGeneration:-1}
	Status ReleaseRequestStatus `json:"status,omitzero"`
}

// ReleaseRequestList is a list of ReleaseRequests.
// +kubebuilder:object:root=true
type ReleaseRequestList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`
	Items           []ReleaseRequest `json:"items"`
}

func init() { register(&ReleaseRequest{}, &ReleaseRequestList{}) }
