package controller

import (
	"context"
	"errors"
	"fmt"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
)

// lakeTables is the LakeTable controller. What it reconciles is a namespace, since a table's name may
// clash with any other's. It never looks at files: only executors touch datasources.
type lakeTables struct {
	client.Client
	*services
}

func setUpLakeTables(_ context.Context, mgr ctrl.Manager, s *services) error {
	return ctrl.NewControllerManagedBy(mgr).Named("laketables").
		Watches(&v1alpha1.LakeTable{}, itsNamespace).
		Watches(&v1alpha1.Datasource{}, itsNamespace).
		Complete(&lakeTables{Client: mgr.GetClient(), services: s})
}

// Reconcile says of each of a namespace's LakeTables whether a query can name it.
func (r *lakeTables) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	lakes, err := lifecycle.ReadLakes(ctx, r, request.Name)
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
