package controller

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// maxEventNote is the most that the API server takes.
const maxEventNote = 1024

// reasonOf spells the last part of a code as a condition's reason: query_timeout is QueryTimeout.
func reasonOf(code fault.Code) string {
	var reason strings.Builder
	for word := range strings.SplitSeq(string(code[strings.LastIndex(string(code), ".")+1:]), "_") {
		if word != "" {
			reason.WriteString(strings.ToUpper(word[:1]) + word[1:])
		}
	}
	return reason.String()
}

// readyCondition is that of a status that has been marked.
func readyCondition(status *v1alpha1.ConditionedStatus) *metav1.Condition {
	return meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
}

// writeStatus stores the status of after, if it differs from before, and reports whether it did.
// The write holds only for the version that was read, so a stale cache never undoes a newer status.
func writeStatus(ctx context.Context, c client.StatusClient, before, after client.Object) (written bool, err error) {
	if equality.Semantic.DeepEqual(before, after) {
		return false, nil
	}
	err = c.Status().Update(ctx, after)
	return err == nil, ignoreStale(err)
}

// ignoreStale drops the error of a write to an object that has changed or gone. The event that says
// so is on its way, and brings the next reconcile.
func ignoreStale(err error) error {
	if apierrors.IsConflict(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}
