package lifecycle

import (
	"context"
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

// listedPerRead is how many objects the API server lists in the time that it takes to ask for one.
const listedPerRead = 10

// Lakes are some of a workspace's LakeTables, and the Datasources that they may name.
type Lakes struct {
	// Tables are in the order of their names. They may be a cache's own.
	Tables  []v1alpha1.LakeTable
	catalog plan.Frozen
	named   map[string][]v1alpha1.LakeTable
}

// TableKey is the same for the LakeTables that are one table of one lake.
func TableKey(table *v1alpha1.LakeTable) string {
	return tableKey(table.Spec.Datasource, table.Table())
}

func tableKey(datasource, table string) string { return datasource + " " + table }

// Lakes reads all of a namespace's tables, as List does.
func (r Reader) Lakes(ctx context.Context, namespace string) (*Lakes, error) {
	return readLakes(ctx, r.lister(ctx, namespace, &v1alpha1.LakeTableList{}), namespace)
}

// Namesakes reads, from the cache, the tables that have a TableKey.
func (r Reader) Namesakes(ctx context.Context, namespace, key string) (*Lakes, error) {
	return readLakes(ctx, r.Cache, namespace, client.MatchingFields{byName: key})
}

// LakesNow reads some tables of a lake, by their names in SQL, as they are now. A write must go by that.
func (r Reader) LakesNow(ctx context.Context, namespace, datasource string, names ...string) (*Lakes, error) {
	wanted := map[string]bool{}
	for _, name := range names {
		wanted[(&v1alpha1.LakeTable{Spec: v1alpha1.LakeTableSpec{Table: name}}).Table()] = true
	}
	matters := func(table *v1alpha1.LakeTable) bool {
		return table.Spec.Datasource == datasource && wanted[table.Table()]
	}
	tables, err := LakeTablesNow(ctx, r.Cache, r.Live, namespace, matters)
	if err != nil {
		return nil, err
	}
	return lakesOf(ctx, r.Live, namespace, slices.DeleteFunc(tables, func(table v1alpha1.LakeTable) bool { return !matters(&table) }))
}

// LakeTablesNow gives all of a namespace's as they are now. Of many, the cache gives those that do not matter.
func LakeTablesNow(ctx context.Context, cache, live client.Reader, namespace string, matters func(*v1alpha1.LakeTable) bool) ([]v1alpha1.LakeTable, error) {
	var cached, all v1alpha1.LakeTableList
	if err := cache.List(ctx, &cached, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	if tables := cached.Items; len(tables) > maxLiveList && count(ctx, live, namespace, &v1alpha1.LakeTableList{}) == len(tables) && refresh(ctx, live, tables, matters) {
		return tables, nil
	}
	err := live.List(ctx, &all, client.InNamespace(namespace))
	return all.Items, err
}

// refresh reads each table again that matters, and reports whether that was done.
func refresh(ctx context.Context, live client.Reader, tables []v1alpha1.LakeTable, matters func(*v1alpha1.LakeTable) bool) bool {
	var stale []*v1alpha1.LakeTable
	for i := range tables {
		if matters(&tables[i]) {
			stale = append(stale, &tables[i])
		}
	}
	return len(stale) <= len(tables)/listedPerRead && !slices.ContainsFunc(stale, func(table *v1alpha1.LakeTable) bool {
		key := client.ObjectKeyFromObject(table)
		*table = v1alpha1.LakeTable{} // Its maps and slices are the cache's.
		return live.Get(ctx, key, table) != nil
	})
}

func readLakes(ctx context.Context, from client.Reader, namespace string, narrowing ...client.ListOption) (*Lakes, error) {
	var tables v1alpha1.LakeTableList
	if err := list(ctx, from, namespace, &tables, func(v1alpha1.Object) {}, narrowing...); err != nil {
		return nil, err
	}
	return lakesOf(ctx, from, namespace, tables.Items)
}

func lakesOf(ctx context.Context, from client.Reader, namespace string, tables []v1alpha1.LakeTable) (*Lakes, error) {
	slices.SortFunc(tables, func(a, b v1alpha1.LakeTable) int { return strings.Compare(a.Name, b.Name) })
	l := &Lakes{Tables: tables, catalog: plan.Frozen{Datasources: map[string]*v1alpha1.DatasourceSpec{}}, named: map[string][]v1alpha1.LakeTable{}}
	for _, table := range tables {
		l.named[TableKey(&table)] = append(l.named[TableKey(&table)], table)
	}
	return l, list(ctx, from, namespace, &v1alpha1.DatasourceList{}, func(object v1alpha1.Object) {
		l.catalog.Datasources[object.GetName()] = &object.(*v1alpha1.Datasource).Spec
	})
}

// Find gives a lake's table of that name, or nil.
func (l *Lakes) Find(datasource, table string) *v1alpha1.LakeTable {
	if found := l.named[tableKey(datasource, table)]; len(found) > 0 {
		return &found[0]
	}
	return nil
}

// Check finds all the problems of a LakeTable, stored or not.
func (l *Lakes) Check(object *v1alpha1.LakeTable) fault.Problems {
	return append(validate.Object(object, &l.catalog, plan.DefaultLimits), validate.LakeTableConflict(object, l.named[TableKey(object)])...)
}

// ReleaseNaming finds a version that may use a table: it uses the lake, and it or something that it pins
// has the table's name as a word. That errs only towards finding one. A sandbox's tables have none.
func (r Reader) ReleaseNaming(ctx context.Context, table *v1alpha1.LakeTable) (v1alpha1.Version, error) {
	s, err := r.open(ctx, table.Namespace)
	if err != nil {
		return nil, err
	}
	cached := r.Cached()
	err = cached.readDatasources(ctx, s)
	if lake, found := s.Datasource(table.Spec.Datasource); err != nil || found && lake.Writes == v1alpha1.WritesAlways {
		return nil, err
	}
	users, err := cached.Users(ctx, table.Namespace, Name{kindDatasource, table.Spec.Datasource})
	name, seen := table.Table()[strings.LastIndex(table.Table(), ".")+1:], map[v1alpha1.Ref]bool{}
	for _, user := range users {
		if version, frozen := user.(v1alpha1.Version); frozen {
			s.put(version)
			if _, err := cached.gatherPins(ctx, s, version.Definition()); err != nil || s.hasWord(v1alpha1.RefOf(version), name, seen) {
				return version, err
			}
		}
	}
	return nil, err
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
