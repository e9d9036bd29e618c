package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The conditions that every kind has, as kstatus reads them.
const (
	ConditionReady       = "Ready"
	ConditionReconciling = "Reconciling"
	ConditionStalled     = "Stalled"
)

// ConditionedStatus is the part of a status that every kind shares.
type ConditionedStatus struct {
	// ObservedGeneration is the generation that the status describes, or -1 before the first look.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions are Ready, and Reconciling or Stalled while they hold.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Failure says why something did not succeed.
type Failure struct {
	// Code is from the error catalog, such as pipeline.node.query_timeout.
	Code string `json:"code"`
	// Message gives the place and the cause.
	Message string `json:"message"`
	// Node is the node that failed, if one did.
	Node string `json:"node,omitempty"`
}

// Describe gives the message, after the node if there is one.
func (f *Failure) Describe() string {
	if f.Node == "" {
		return f.Message
	}
	return "node " + f.Node + ": " + f.Message
}
