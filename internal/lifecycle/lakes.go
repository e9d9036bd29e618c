package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
	"github.com/datapipelines-dev/datapipelines/internal/validate"
)

// Lakes are a workspace's LakeTables, and the Datasources that they may name.
type Lakes struct {
	Tables  []v1alpha1.LakeTable
	catalog plan.Frozen
	// named has the tables by their datasource and their name in SQL.
	named map[[2]string][]v1alpha1.LakeTable
}

// Lakes reads a namespace's as List does.
func (r Reader) Lakes(ctx context.Context, namespace string) (*Lakes, error) {
	return ReadLakes(ctx, r.lister(ctx, namespace, &v1alpha1.LakeTableList{}), namespace)
}

// ReadLakes reads a namespace's, with the tables by name. They may be a cache's own.
func ReadLakes(ctx context.Context, from client.Reader, namespace string) (*Lakes, error) {
	var tables v1alpha1.LakeTableList
	var datasources v1alpha1.DatasourceList
	options := []client.ListOption{client.InNamespace(namespace), client.UnsafeDisableDeepCopy}
	if err := errors.Join(from.List(ctx, &tables, options...), from.List(ctx, &datasources, options...)); err != nil {
		return nil, err
	}
	slices.SortFunc(tables.Items, func(a, b v1alpha1.LakeTable) int { return strings.Compare(a.Name, b.Name) })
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

// ReleaseNaming finds a version that may use a table: it uses the lake, and it or something that it pins
// has the table's name as a word. That errs only towards finding one. A sandbox's tables have none.
func (r Reader) ReleaseNaming(ctx context.Context, table *v1alpha1.LakeTable) (v1alpha1.Version, error) {
	settings, err := r.Get(ctx, table.Namespace)
	if err != nil {
		return nil, err
	}
	s, err := r.all(ctx, settings)
	if lake, found := s.Datasource(table.Spec.Datasource); err != nil || found && lake.Writes == v1alpha1.WritesAlways {
		return nil, err
	}
	name := table.Table()[strings.LastIndex(table.Table(), ".")+1:]
	for _, ref := range sortedRefs(s.versions) {
		if slices.Contains(v1alpha1.DatasourcesOf(s.versions[ref].Definition()), table.Spec.Datasource) && s.hasWord(ref, name, map[v1alpha1.Ref]bool{}) {
			return s.versions[ref], nil
		}
	}
	return nil, nil
}

// hasWord looks in all the texts of a body, and of those that it pins.
func (s *Snapshot) hasWord(ref v1alpha1.Ref, word string, seen map[v1alpha1.Ref]bool) bool {
	body, found := s.Definition(ref)
	if !found || seen[ref] {
		return false
	}
	seen[ref] = true
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(body)
	return err != nil || slices.Contains(sqltext.Words(fmt.Sprint(fields)), word) ||
		slices.ContainsFunc(body.Pins(), func(pin v1alpha1.Ref) bool { return s.hasWord(pin, word, seen) })
}
