package lifecycle

import (
	"context"
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/validate"
)

// Lakes are a workspace's LakeTables, and the Datasources that they may name.
type Lakes struct {
	Tables  []v1alpha1.LakeTable
	catalog plan.Frozen
	// named has the tables by their datasource and their name in SQL.
	named map[[2]string][]v1alpha1.LakeTable
}

// ReadLakes reads a namespace's.
func ReadLakes(ctx context.Context, from client.Reader, namespace string) (*Lakes, error) {
	var tables v1alpha1.LakeTableList
	var datasources v1alpha1.DatasourceList
	if err := errors.Join(from.List(ctx, &tables, client.InNamespace(namespace)), from.List(ctx, &datasources, client.InNamespace(namespace))); err != nil {
		return nil, err
	}
	l := &Lakes{Tables: tables.Items, catalog: plan.Frozen{Datasources: map[string]*v1alpha1.DatasourceSpec{}}, named: map[[2]string][]v1alpha1.LakeTable{}}
	for i := range datasources.Items {
		l.catalog.Datasources[datasources.Items[i].Name] = &datasources.Items[i].Spec
	}
	for _, table := range l.Tables {
		key := [2]string{table.Spec.Datasource, table.Table()}
		l.named[key] = append(l.named[key], table)
	}
	return l, nil
}

// Find gives a lake's table of that name, or nil.
func (l *Lakes) Find(datasource, table string) *v1alpha1.LakeTable {
	if found := l.named[[2]string{datasource, table}]; len(found) > 0 {
		return &found[0]
	}
	return nil
}

// Check finds all the problems of a LakeTable, stored or not.
func (l *Lakes) Check(object *v1alpha1.LakeTable) fault.Problems {
	namesakes := l.named[[2]string{object.Spec.Datasource, object.Table()}]
	return append(validate.Object(object, &l.catalog, plan.DefaultLimits), validate.LakeTableConflict(object, namesakes)...)
}
