package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
)

const maxImportedTables = 200

func init() {
	const tables = "/datasources/{datasource}/lake-tables"
	define(Operation{
		Name: "lake_tables_list", Route: "GET " + tables, Permission: access.ReadLakeTables, Reach: Clients,
		Summary: "List the tables and feeds that are registered in a lake, with their formats and locations.",
	}, (*Call).listLakeTables)
	define(Operation{
		Name: "lake_tables_register", Route: "POST " + tables, Permission: access.ManageLakeTables, Reach: Clients, Writes: true,
		Summary: "Make a file or a folder of a lake a table. Its files are not looked at: call datasources_get_columns to see that it reads.",
	}, (*Call).registerLakeTable)
	define(Operation{
		Name: "lake_tables_import", Route: "PUT " + tables, Permission: access.ManageLakeTables, Reach: Clients, Writes: true,
		Summary: "Register several tables of a lake, or change those that are registered. Nothing is written unless all are valid, and a repeat changes nothing.",
	}, (*Call).importLakeTables)
	define(Operation{
		Name: "lake_tables_unregister", Route: "DELETE " + tables + "/{table}", Permission: access.ManageLakeTables, Reach: Clients, Writes: true,
		Summary: "Take a table out of a lake's SQL. Its files stay, and pipelines that name it fail.",
	}, (*Call).unregisterLakeTable)
}

// LakeTable is one that is registered.
type LakeTable struct {
	Name string `json:"name" doc:"The object's."`
	v1alpha1.LakeTableSpec
	NotReady string `json:"not_ready,omitempty"`
}

func lakeTableOf(object *v1alpha1.LakeTable, lakes *lifecycle.Lakes) LakeTable {
	table := LakeTable{Name: object.Name, LakeTableSpec: object.Spec}
	table.Table = object.Table()
	if problems := lakes.Check(object); len(problems) > 0 {
		table.NotReady = problems.Error()
	}
	return table
}

// lakes reads some tables of a lake, once the caller is known to have the use of it.
func (c *Call) lakes(ctx context.Context, datasource string, tables ...string) (*lifecycle.Lakes, error) {
	if _, err := c.datasource(ctx, datasource); err != nil {
		return nil, err
	}
	return c.reader().LakesNow(ctx, c.Namespace, datasource, tables...)
}

type lakeTableFilter struct {
	InDatasource
	Paging
}

func (c *Call) listLakeTables(ctx context.Context, in *lakeTableFilter) (list List[LakeTable], err error) {
	if _, err := c.datasource(ctx, in.Datasource); err != nil {
		return list, err
	}
	lakes, err := c.reader().Lakes(ctx, c.Namespace)
	if err != nil {
		return list, err
	}
	page, err := pageOf(slices.DeleteFunc(lakes.Tables, func(table v1alpha1.LakeTable) bool { return table.Spec.Datasource != in.Datasource }), &in.Paging)
	list = List[LakeTable]{Items: make([]LakeTable, len(page.Items)), HasMore: page.HasMore}
	for i := range page.Items {
		list.Items[i] = lakeTableOf(&page.Items[i], lakes)
	}
	return list, err
}

// lakeTableFor is the object that a spec is to be written to: the one that has its table, or a new one.
func (c *Call) lakeTableFor(spec v1alpha1.LakeTableSpec, lakes *lifecycle.Lakes) (object *v1alpha1.LakeTable, changed bool, problems fault.Problems) {
	object = &v1alpha1.LakeTable{Spec: spec}
	if stored := lakes.Find(spec.Datasource, object.Table()); stored != nil {
		object = stored.DeepCopy()
		object.Spec.Table = spec.Table
		changed, object.Spec = !equality.Semantic.DeepEqual(object.Spec, spec), spec
	} else {
		parts := strings.Split(strings.ReplaceAll(spec.Datasource+"."+object.Table(), "_", "-"), ".")
		for i := range parts {
			parts[i] = cmp.Or(strings.Trim(parts[i], "-"), "x")
		}
		object.ObjectMeta, changed = metav1.ObjectMeta{Namespace: c.Namespace, Name: strings.Join(parts, ".")}, true
	}
	if spec.Table == "" {
		problems.Add(fault.LakeTableInvalid, "spec.table", "give the table's name in SQL, such as orders or sales.orders")
		return object, changed, problems
	}
	// The name was made from the table's, whose problem says it all.
	return object, changed, slices.DeleteFunc(lakes.Check(object), func(problem fault.Problem) bool { return problem.Path == "metadata.name" })
}

func (c *Call) createLakeTable(ctx context.Context, object *v1alpha1.LakeTable) error {
	err := c.Cluster.Create(ctx, object)
	if apierrors.IsAlreadyExists(err) {
		return fault.LakeTableConflict.Errorf("%s already has a LakeTable named %s: choose another name for the table", c.Namespace, object.Name)
	}
	return err
}

func (c *Call) registerLakeTable(ctx context.Context, in *v1alpha1.LakeTableSpec) (LakeTable, error) {
	lakes, err := c.lakes(ctx, in.Datasource, in.Table)
	if err != nil {
		return LakeTable{}, err
	}
	object, changed, problems := c.lakeTableFor(*in, lakes)
	switch {
	case len(problems) > 0:
		err = problems
	case object.UID == "":
		err = c.createLakeTable(ctx, object)
	case changed:
		err = fault.LakeTableConflict.Errorf("%s already has a table %s, defined otherwise: change it with lake_tables_import, or choose another name", in.Datasource, object.Table())
	}
	return lakeTableOf(object, lakes), err
}

type lakeManifest struct {
	InDatasource
	Tables []v1alpha1.LakeTableSpec `json:"tables" doc:"200 at most. They need no datasource of their own."`
}

// Imported says what became of each table, by its name in SQL.
type Imported struct {
	Registered []string `json:"registered"`
	Changed    []string `json:"changed"`
	Unchanged  []string `json:"unchanged"`
}

func (c *Call) importLakeTables(ctx context.Context, in *lakeManifest) (Imported, error) {
	imported := Imported{Registered: []string{}, Changed: []string{}, Unchanged: []string{}}
	if len(in.Tables) > maxImportedTables {
		return imported, fault.LakeTableInvalid.Errorf("there are %d tables; import %d at a time", len(in.Tables), maxImportedTables)
	}
	var names []string
	for _, spec := range in.Tables {
		names = append(names, spec.Table)
	}
	lakes, err := c.lakes(ctx, in.Datasource, names...)
	if err != nil {
		return imported, err
	}
	var all fault.Problems
	var writes []*v1alpha1.LakeTable
	seen := map[string]bool{}
	for i, spec := range in.Tables {
		spec.Datasource = cmp.Or(spec.Datasource, in.Datasource)
		object, changed, problems := c.lakeTableFor(spec, lakes)
		if seen[object.Name] || spec.Datasource != in.Datasource {
			problems = fault.Problems{{Code: fault.LakeTableInvalid, Path: "spec", Message: "give each table once, and only those of " + in.Datasource}}
		}
		seen[object.Name] = true
		for _, problem := range problems {
			problem.Path = fmt.Sprintf("tables[%d]%s", i, strings.TrimPrefix(problem.Path, "spec"))
			all = append(all, problem)
		}
		if changed {
			writes = append(writes, object)
		} else {
			imported.Unchanged = append(imported.Unchanged, object.Table())
		}
	}
	if len(all) > 0 {
		return imported, all
	}
	for _, object := range writes {
		if object.UID == "" {
			imported.Registered, err = append(imported.Registered, object.Table()), c.createLakeTable(ctx, object)
		} else {
			imported.Changed, err = append(imported.Changed, object.Table()), c.Cluster.Update(ctx, object)
		}
		if err != nil {
			return imported, err
		}
	}
	return imported, nil
}

type lakeTableName struct {
	InDatasource
	Table string `json:"table" doc:"Its name in SQL, such as orders or sales.orders."`
}

func (c *Call) unregisterLakeTable(ctx context.Context, in *lakeTableName) (Done, error) {
	lakes, err := c.lakes(ctx, in.Datasource, in.Table)
	if err != nil {
		return Done{}, err
	}
	object := lakes.Find(in.Datasource, in.Table)
	if object == nil {
		return Done{}, fault.LakeTableNotFound.Errorf("%s has no table %q", in.Datasource, fault.Cut(in.Table, maxTarget))
	}
	return Done{}, client.IgnoreNotFound(c.Cluster.Delete(ctx, object))
}
