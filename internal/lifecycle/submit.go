package lifecycle

import (
	"context"
	"crypto/rand"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// submit files a request to release, in place of the pending one that has its number, if any. It
// returns the object as it is then stored.
func submit(ctx context.Context, cluster client.Writer, wanted, existing v1alpha1.Version) (v1alpha1.Version, error) {
	if existing != nil && hashOf(existing) == hashOf(wanted) {
		return resubmit(ctx, cluster, wanted, existing)
	}
	if existing != nil {
		if err := remove(ctx, cluster, existing); err != nil {
			return nil, err
		}
	}
	return wanted, cluster.Create(ctx, wanted)
}

// resubmit keeps the object, and with it the stamp of who wrote its body.
func resubmit(ctx context.Context, cluster client.Writer, wanted, existing v1alpha1.Version) (v1alpha1.Version, error) {
	again := v1alpha1.Clone(existing)
	pin := again.Request().Pin
	*again.Request() = *wanted.Request()
	again.Request().Pin, again.Request().Action = pin, newAction(v1alpha1.ActionRelease)
	for _, key := range []string{string(v1alpha1.RequestedBy), v1alpha1.AnnotationDerived} {
		v1alpha1.Annotate(again, key, wanted.GetAnnotations()[key])
	}
	return again, cluster.Update(ctx, again)
}

func newAction(action v1alpha1.ActionType) *v1alpha1.Action {
	return &v1alpha1.Action{Type: action, Token: rand.Text()[:10]}
}

// remove deletes an object, unless it has changed since it was read.
func remove(ctx context.Context, cluster client.Writer, object v1alpha1.Object) error {
	exactly := client.Preconditions{UID: new(object.GetUID()), ResourceVersion: new(object.GetResourceVersion())}
	return client.IgnoreNotFound(cluster.Delete(ctx, v1alpha1.Clone(object), exactly))
}
