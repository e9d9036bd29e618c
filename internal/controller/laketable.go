package controller

import (
	"context"
	"errors"
	"fmt"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
)

// lakeTables is the LakeTable controller. What it reconciles is a table of a lake, which more than one
// object may claim to be. It never looks at files: only executors touch datasources.
type lakeTables struct {
	client.Client
	*services
}

func setUpLakeTables(_ context.Context, mgr ctrl.Manager, s *services) error {
	r := &lakeTables{Client: mgr.GetClient(), services: s}
	return ctrl.NewControllerManagedBy(mgr).Named("laketables").
		Watches(&v1alpha1.LakeTable{}, handler.EnqueueRequestsFromMapFunc(r.tablesConcerned)).
		Watches(&v1alpha1.Datasource{}, handler.EnqueueRequestsFromMapFunc(r.tablesConcerned)).
		Complete(r)
}

func (r *lakeTables) tablesConcerned(ctx context.Context, changed client.Object) []ctrl.Request {
	return keysConcerned(ctx, r, &v1alpha1.LakeTableList{}, changed, lifecycle.TableKey)
}

// Reconcile says of each LakeTable that has a key whether a query can name it.
func (r *lakeTables) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	lakes, err := lifecycle.Reader{Directory: r.workspaces}.Namesakes(ctx, request.Namespace, request.Name)
	if err != nil {
		return ctrl.Result{}, err
	}
	var errs []error
	for i := range lakes.Tables {
		before, after := &lakes.Tables[i], lakes.Tables[i].DeepCopy()
		status, problems := &after.Status, lakes.Check(before)
		switch status.Table = after.Table(); fault.CodeOf(problems.Err()) {
		case "":
			status.MarkReady(after.Generation, "Registered", fmt.Sprintf("queries on %s can name %s", after.Spec.Datasource, status.Table))
		case fault.UnknownDatasource:
			status.MarkReconciling(after.Generation, reasonOf(fault.UnknownDatasource), fault.Cut(problems.Error(), maxRunMessage))
		default:
			status.MarkStalled(after.Generation, reasonOf(problems[0].Code), fault.Cut(problems.Error(), maxRunMessage))
		}
		_, err := writeStatus(ctx, r, before, after)
		errs = append(errs, err)
	}
	return ctrl.Result{}, errors.Join(errs...)
}
