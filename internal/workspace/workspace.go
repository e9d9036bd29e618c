// Package workspace says which settings hold in a namespace: those of its Workspace object, over
// the installation's defaults and under its ceilings.
package workspace

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// Workspace is a namespace with its settings, none of which is left out.
type Workspace struct {
	Name string
	// UID tells the namespace from an earlier one of the same name. The record is keyed by it.
	UID types.UID
	// Terminating is true once the namespace is being deleted.
	Terminating bool
	Spec        v1alpha1.WorkspaceSpec
}

// Authoring reports whether the namespace may have drafts.
func (w *Workspace) Authoring() bool { return *w.Spec.Authoring }

// SecondPerson reports whether a body's author is kept from releasing it.
func (w *Workspace) SecondPerson() bool { return *w.Spec.SecondPerson }

// Limits are the ceilings that pipelines are validated against.
func (w *Workspace) Limits() plan.Limits {
	limits := w.Spec.Limits
	return plan.Limits{MaxTimeout: limits.MaxTimeout.Or(0), MaxMemoryMb: limits.MaxMemoryMb, MaxSpillMb: limits.MaxSpillMb}
}

// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get;list;watch
// +kubebuilder:rbac:groups=datapipelines.dev,resources=workspaces,verbs=get;list;watch

// Directory finds workspaces.
type Directory struct {
	// Cache answers first. Live is asked about a namespace that the cache may be behind on.
	Cache, Live client.Reader
	Policy      Policy
	// Namespaces, if there are any, are the only workspaces.
	Namespaces []string
}

// Serves fails for a namespace that may not be a workspace.
func (d *Directory) Serves(name string) error {
	if len(d.Namespaces) == 0 || slices.Contains(d.Namespaces, name) {
		return nil
	}
	return fault.WorkspaceNotServed.Errorf("this installation does not serve the namespace %s; add it to the chart's namespaces", name)
}

// Names lists the namespaces that may be workspaces, in order.
func (d *Directory) Names(ctx context.Context) (names []string, err error) {
	var namespaces corev1.NamespaceList
	if err := d.Cache.List(ctx, &namespaces); err != nil {
		return nil, err
	}
	for _, namespace := range namespaces.Items {
		if namespace.DeletionTimestamp == nil && d.Serves(namespace.Name) == nil {
			names = append(names, namespace.Name)
		}
	}
	slices.Sort(names)
	return names, nil
}

// Get returns a namespace's workspace. Its error is NotFound if there is no such namespace.
func (d *Directory) Get(ctx context.Context, name string) (*Workspace, error) {
	if err := d.Serves(name); err != nil {
		return nil, err
	}
	var namespace corev1.Namespace
	key := client.ObjectKey{Name: name}
	if err := d.Cache.Get(ctx, key, &namespace); err != nil || namespace.DeletionTimestamp != nil {
		namespace = corev1.Namespace{}
		if err := d.Live.Get(ctx, key, &namespace); err != nil {
			return nil, err
		}
	}
	spec, err := d.Settings(ctx, name)
	if err != nil {
		return nil, err
	}
	return &Workspace{Name: name, UID: namespace.UID, Terminating: namespace.DeletionTimestamp != nil, Spec: spec}, nil
}

// Settings reads a workspace's alone, which takes no right to its namespace.
func (d *Directory) Settings(ctx context.Context, name string) (v1alpha1.WorkspaceSpec, error) {
	var object v1alpha1.Workspace
	err := d.Cache.Get(ctx, client.ObjectKey{Namespace: name, Name: v1alpha1.WorkspaceName}, &object)
	spec, _ := d.Policy.Apply(&object.Spec) // The Workspace's status reports the problems.
	return spec, client.IgnoreNotFound(err)
}
