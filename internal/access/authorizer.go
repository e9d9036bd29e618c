package access

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// A grant is remembered this long, so a right that is taken away lasts no longer. A refusal is not
// remembered, so a right that is given works at once.
const (
	grantLifetime = 10 * time.Second
	grantsKept    = 4096
)

// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create

// Authorizer asks Kubernetes what an identity may do.
type Authorizer struct {
	cluster client.Writer
	grants  *cache.LRUExpireCache
}

// NewAuthorizer makes one that asks with SubjectAccessReviews.
func NewAuthorizer(cluster client.Writer) *Authorizer {
	return &Authorizer{cluster: cluster, grants: cache.NewLRUExpireCache(grantsKept)}
}

// Require fails with fault.Forbidden unless the identity has each permission in the namespace.
func (a *Authorizer) Require(ctx context.Context, who Identity, namespace string, permissions ...Permission) error {
	for _, permission := range permissions {
		allowed, err := a.has(ctx, who, namespace, permission)
		if err != nil {
			return err
		}
		if !allowed {
			return fault.Forbidden.Errorf("%q may not %s in %s: that takes %s, which the role %s has",
				who.User, permission.Meaning, namespace, permission.Name, permission.Role)
		}
	}
	return nil
}

func (a *Authorizer) has(ctx context.Context, who Identity, namespace string, permission Permission) (bool, error) {
	if who.Key != nil {
		return who.Key.has(namespace, permission), nil
	}
	resource, subresource, _ := strings.Cut(permission.Resource, "/")
	return a.review(ctx, who, authorizationv1.ResourceAttributes{
		Namespace: namespace, Group: v1alpha1.GroupVersion.Group,
		Resource: resource, Subresource: subresource, Verb: permission.Verbs[0],
	})
}

// RequireSecret fails with fault.Forbidden unless the identity may read the Secret.
func (a *Authorizer) RequireSecret(ctx context.Context, who Identity, namespace, name string) error {
	allowed, err := a.review(ctx, who, authorizationv1.ResourceAttributes{
		Namespace: namespace, Resource: "secrets", Name: name, Verb: "get",
	})
	if err == nil && !allowed {
		return fault.Forbidden.Errorf("%q may not read the Secret %s, and so may not have it used", who.User, name)
	}
	return err
}

func (a *Authorizer) review(ctx context.Context, who Identity, what authorizationv1.ResourceAttributes) (bool, error) {
	if who.User == "" || who.Key != nil {
		return false, nil
	}
	review := authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		ResourceAttributes: &what, User: who.User, UID: who.UID, Groups: who.Groups,
		Extra: map[string]authorizationv1.ExtraValue{},
	}}
	for key, values := range who.Extra {
		review.Spec.Extra[key] = values
	}
	question, _ := json.Marshal(review.Spec) // It holds only text.
	if _, granted := a.grants.Get(string(question)); granted {
		return true, nil
	}
	if err := a.cluster.Create(ctx, &review); err != nil {
		return false, fmt.Errorf("asking Kubernetes what %q may do: %w", who.User, err)
	}
	if review.Status.Allowed {
		a.grants.Add(string(question), struct{}{}, grantLifetime)
	}
	return review.Status.Allowed, nil
}
