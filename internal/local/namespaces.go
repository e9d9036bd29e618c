package local

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// namespaces stands in for Kubernetes' namespace controller, without which a deletion never ends.
type namespaces struct {
	client.Client
	kinds discovery.DiscoveryInterface
}

// Reconcile empties a namespace that is being deleted, and then lets it go.
func (r *namespaces) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var namespace corev1.Namespace
	if err := r.Get(ctx, request.NamespacedName, &namespace); err != nil || namespace.DeletionTimestamp == nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	groups, err := r.kinds.ServerPreferredNamespacedResources()
	if err != nil {
		return ctrl.Result{}, err
	}
	empty := true
	for _, group := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "deletecollection"}}, groups) {
		for _, resource := range group.APIResources {
			had, err := r.clear(ctx, namespace.Name, schema.FromAPIVersionAndKind(group.GroupVersion, resource.Kind))
			if err != nil {
				return ctrl.Result{}, err
			}
			empty = empty && !had
		}
	}
	if !empty {
		return ctrl.Result{RequeueAfter: 500 * time.Millisecond}, nil
	}
	namespace.Spec.Finalizers = nil
	return ctrl.Result{}, client.IgnoreNotFound(r.SubResource("finalize").Update(ctx, &namespace))
}

func (r *namespaces) clear(ctx context.Context, namespace string, kind schema.GroupVersionKind) (had bool, err error) {
	list, object := &metav1.PartialObjectMetadataList{}, &metav1.PartialObjectMetadata{}
	list.SetGroupVersionKind(kind)
	object.SetGroupVersionKind(kind)
	if err := r.List(ctx, list, client.InNamespace(namespace), client.Limit(1)); err != nil || len(list.Items) == 0 {
		return false, err
	}
	return true, r.DeleteAllOf(ctx, object, client.InNamespace(namespace))
}
