package lifecycle

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// A cache is given so long to catch up with an object, and is asked so often.
const watchPatience, watchPause = time.Second, 2 * time.Millisecond

// Watched is a client whose calls return once a cache has what they read or wrote. So a long list,
// which comes from that cache, is never behind an earlier answer.
type Watched struct {
	client.Client
	Cache client.Reader
}

// Get implements client.Client.
func (w Watched) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	return w.await(ctx, object, caughtUp, w.Client.Get(ctx, key, object, options...))
}

// Create implements client.Client.
func (w Watched) Create(ctx context.Context, object client.Object, options ...client.CreateOption) error {
	return w.await(ctx, object, caughtUp, w.Client.Create(ctx, object, options...))
}

// Update implements client.Client.
func (w Watched) Update(ctx context.Context, object client.Object, options ...client.UpdateOption) error {
	return w.await(ctx, object, caughtUp, w.Client.Update(ctx, object, options...))
}

// Patch implements client.Client.
func (w Watched) Patch(ctx context.Context, object client.Object, patch client.Patch, options ...client.PatchOption) error {
	return w.await(ctx, object, caughtUp, w.Client.Patch(ctx, object, patch, options...))
}

// Delete implements client.Client.
func (w Watched) Delete(ctx context.Context, object client.Object, options ...client.DeleteOption) error {
	return w.await(ctx, object, gone, w.Client.Delete(ctx, object, options...))
}

func caughtUp(object, cached client.Object) bool {
	order, err := resourceversion.CompareResourceVersion(cached.GetResourceVersion(), object.GetResourceVersion())
	return err == nil && order >= 0
}

func gone(object, cached client.Object) bool {
	return cached.GetUID() != object.GetUID() || cached.GetDeletionTimestamp() != nil
}

// await passes a call's error on. An object that the cache lacks is an empty one to done.
func (w Watched) await(ctx context.Context, object client.Object, done func(object, cached client.Object) bool, err error) error {
	switch object.(type) {
	case v1alpha1.Member, *v1alpha1.Endpoint, *v1alpha1.Schedule, *v1alpha1.Backfill, *v1alpha1.LakeTable, *v1alpha1.Datasource:
	default:
		return err
	}
	if err != nil {
		return err
	}
	_ = wait.PollUntilContextTimeout(ctx, watchPause, watchPatience, true, func(ctx context.Context) (bool, error) { // The call has had its effect.
		cached := v1alpha1.Clone(object)
		err := w.Cache.Get(ctx, client.ObjectKeyFromObject(object), cached)
		if apierrors.IsNotFound(err) {
			cached.SetUID("")
			cached.SetResourceVersion("")
		}
		return done(object, cached), client.IgnoreNotFound(err)
	})
	return nil
}
