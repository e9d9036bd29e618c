package controller

import (
	"context"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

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
