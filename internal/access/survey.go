package access

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// reviewsAtOnce bounds what one caller's survey asks of Kubernetes.
const reviewsAtOnce = 8

// Granted lists the permissions that the identity has in the namespace.
func (a *Authorizer) Granted(ctx context.Context, who Identity, namespace string) ([]Permission, error) {
	return allowedOf(ctx, Catalog(), func(ctx context.Context, permission Permission) (bool, error) {
		return a.has(ctx, who, namespace, permission)
	})
}

// Where lists those of the namespaces in which the identity has the permission.
func (a *Authorizer) Where(ctx context.Context, who Identity, namespaces []string, permission Permission) ([]string, error) {
	return allowedOf(ctx, namespaces, func(ctx context.Context, namespace string) (bool, error) {
		return a.has(ctx, who, namespace, permission)
	})
}

func allowedOf[T any](ctx context.Context, all []T, ask func(context.Context, T) (bool, error)) (kept []T, err error) {
	allowed := make([]bool, len(all))
	reviews, ctx := errgroup.WithContext(ctx)
	reviews.SetLimit(reviewsAtOnce)
	for i, item := range all {
		reviews.Go(func() (err error) {
			allowed[i], err = ask(ctx, item)
			return err
		})
	}
	if err := reviews.Wait(); err != nil {
		return nil, err
	}
	for i, item := range all {
		if allowed[i] {
			kept = append(kept, item)
		}
	}
	return kept, nil
}
