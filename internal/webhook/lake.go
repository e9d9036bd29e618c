package webhook

import (
	"context"
	"reflect"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
)

// admitLakeTable lets anyone who writes LakeTables describe one. Any other change is one to the table
// that the object was, and to the one that it becomes.
func (a *Admission) admitLakeTable(ctx context.Context, w *write, table *v1alpha1.LakeTable) error {
	if old, updated := w.old.(*v1alpha1.LakeTable); updated {
		allowed := old.DeepCopy()
		allowed.Spec.Description, allowed.Spec.Table = table.Spec.Description, table.Spec.Table
		if old.Table() == table.Table() && reflect.DeepEqual(allowed.Spec, table.Spec) {
			return nil
		}
		if err := a.mayChangeLakeTable(ctx, w, old); err != nil {
			return err
		}
	}
	return a.mayChangeLakeTable(ctx, w, table)
}

// mayChangeLakeTable keeps authors from what releases read and write. A release does not freeze its
// tables, so whoever moves one decides which files the next run takes in, or overwrites.
func (a *Admission) mayChangeLakeTable(ctx context.Context, w *write, table *v1alpha1.LakeTable) error {
	refusal := a.require(ctx, w, access.RunWrites)
	if refusal == nil {
		return nil
	}
	release, err := a.Reader.ReleaseNaming(ctx, table)
	if err != nil || release == nil {
		return err
	}
	return because(refusal, "%s names the table %s", v1alpha1.RefOf(release), table.Table())
}
