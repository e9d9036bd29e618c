package controller

import (
	"context"
	"slices"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/dispatch"
	"github.com/datapipelines-dev/datapipelines/internal/engine"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/validate"
)

// datasources is the Datasource controller. It never connects: only executors touch datasources.
type datasources struct {
	client.Client
	*services
}

func setUpDatasources(_ context.Context, mgr ctrl.Manager, s *services) error {
	r := &datasources{Client: mgr.GetClient(), services: s}
	return ctrl.NewControllerManagedBy(mgr).For(&v1alpha1.Datasource{}).
		Watches(dispatch.SecretMetadata(), handler.EnqueueRequestsFromMapFunc(r.affectedBy)).
		Watches(&v1alpha1.Workspace{}, handler.EnqueueRequestsFromMapFunc(r.affectedBy)).
		Complete(r)
}

// affectedBy finds the Datasources that name a Secret, or all of a Workspace's.
func (r *datasources) affectedBy(ctx context.Context, object client.Object) (requests []ctrl.Request) {
	_, all := object.(*v1alpha1.Workspace)
	var list v1alpha1.DatasourceList
	_ = r.List(ctx, &list, client.InNamespace(object.GetNamespace()), client.UnsafeDisableDeepCopy) // The cache has synced.
	for i := range list.Items {
		if all || slices.Contains(dispatch.SecretsOf(&list.Items[i].Spec), object.GetName()) {
			requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&list.Items[i])})
		}
	}
	return requests
}

// Reconcile says whether a run could be given the datasource.
func (r *datasources) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var before v1alpha1.Datasource
	if err := r.Get(ctx, request.NamespacedName, &before); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	after := before.DeepCopy()
	switch err := r.check(ctx, after); fault.CodeOf(err) {
	case "":
		after.Status.MarkReady(after.Generation, "Configured", "the connection settings can be used")
	case fault.Internal:
		return ctrl.Result{}, err
	case fault.SecretMissing:
		after.Status.MarkReconciling(after.Generation, "SecretMissing", err.Error())
	default:
		after.Status.MarkStalled(after.Generation, reasonOf(fault.CodeOf(err)), fault.Cut(err.Error(), maxRunMessage))
	}
	_, err := writeStatus(ctx, r, &before, after)
	return ctrl.Result{}, err
}

func (r *datasources) check(ctx context.Context, datasource *v1alpha1.Datasource) error {
	w, err := r.workspaces.Get(ctx, datasource.Namespace)
	if err != nil {
		return err
	}
	// A Datasource refers to none of a catalog's objects.
	if err := validate.Object(datasource, nil, w.Limits()).Err(); err != nil {
		return err
	}
	config, err := r.dispatcher.Credentials.Of(ctx, datasource.Namespace, &datasource.Spec)
	if err != nil {
		return err
	}
	return engine.CheckConfig(config)
}
