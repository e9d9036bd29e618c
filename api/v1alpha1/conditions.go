package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// MarkReady says that this generation is as it should be.
func (s *ConditionedStatus) MarkReady(generation int64, reason, message string) {
	s.mark(generation, ConditionReady, reason, message)
}

// MarkReconciling says that this generation is not ready, and may become so by itself.
func (s *ConditionedStatus) MarkReconciling(generation int64, reason, message string) {
	s.mark(generation, ConditionReconciling, reason, message)
}

// MarkStalled says that this generation is not ready, and waits for a person.
func (s *ConditionedStatus) MarkStalled(generation int64, reason, message string) {
	s.mark(generation, ConditionStalled, reason, message)
}

func (s *ConditionedStatus) mark(generation int64, holds, reason, message string) {
	s.ObservedGeneration = generation
	if holds != ConditionReady {
		s.SetCondition(ConditionReady, metav1.ConditionFalse, reason, message)
	}
	s.SetCondition(holds, metav1.ConditionTrue, reason, message)
	for _, abnormal := range []string{ConditionReconciling, ConditionStalled} {
		if abnormal != holds {
			meta.RemoveStatusCondition(&s.Conditions, abnormal)
		}
	}
}

// SetCondition sets one condition of the observed generation.
func (s *ConditionedStatus) SetCondition(condition string, status metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(&s.Conditions, metav1.Condition{
		Type: condition, Status: status, Reason: reason, Message: message, ObservedGeneration: s.ObservedGeneration,
	})
}

// Holds reports whether the status describes this generation, and has the condition True.
func (s *ConditionedStatus) Holds(generation int64, condition string) bool {
	return s.ObservedGeneration == generation && meta.IsStatusConditionTrue(s.Conditions, condition)
}
