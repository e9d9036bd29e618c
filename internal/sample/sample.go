// Package sample gives a few rows of a dbt model, made from the project's seeds and sample files in
// a DuckDB that reaches no other file and no network.
package sample

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/dbt"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/scratch"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// The numbers of rows that may be asked for.
const (
	DefaultRows = 20
	MaxRows     = 200
)

const timeout = 20 * time.Second

var limits = scratch.Limits{MemoryMb: 1024, SpillMb: 1024}

// Sample is a node's table, built. Close it when done.
type Sample struct {
	// Count is how many rows it has.
	Count int64
	// Files are those that its rows come from.
	Files []string
	// Warnings say why the warehouse could give other rows from the same data.
	Warnings []string

	root    *os.Root
	project *dbt.Project
	// dialect is that in which the models are written.
	dialect query.Dialect
	nodes   map[string]*explain.Node
	// files has the file of each node that has one, and order the nodes to build, the sampled one last.
	files map[string]string
	order []*explain.Node
	db    *scratch.DB
	rows  source.Rows
}

// Build makes the table of a node of a project that was loaded from dir with these options.
func Build(ctx context.Context, dir string, options dbt.Options, loaded *dbt.Project, node *explain.Node) (_ *Sample, err error) {
	if node.Kind == explain.Exposure {
		return nil, fault.FieldInvalid.Errorf("%s is an exposure, which has no rows; sample one of %s", node.Name, strings.Join(node.Parents, ", "))
	}
	s := &Sample{project: loaded, dialect: loaded.Dialect}
	if s.root, err = os.OpenRoot(dir); err != nil {
		return nil, fault.ProjectInvalid.Default(err)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fault.SampleFailed.Errorf("the sample took more than %s; use smaller sample files", timeout))
	defer cancel()
	if loaded.Dialect != query.DuckDB {
		s.Warnings = append(s.Warnings, fmt.Sprintf("DuckDB made these rows, and may differ from %s, as in how it divides whole numbers and sorts NULLs", loaded.Dialect))
	}
	if err = s.prepare(dir, options, node.Name); err == nil {
		err = s.build(ctx)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// prepare reads the project again, as its macros write it for DuckDB and for the files' columns.
func (s *Sample) prepare(dir string, options dbt.Options, node string) (err error) {
	if err := s.findFiles(); err != nil {
		return err
	}
	// Among backticks, a name that a macro had quoted for DuckDB would be taken for a string.
	if !s.dialect.UsesBackticks() {
		options.Dialect = query.DuckDB
	}
	options.Uncompiled, options.Columns = true, s.headers()
	if s.project, err = dbt.Load(dir, options); err != nil {
		return err
	}
	s.nodes = map[string]*explain.Node{}
	for _, node := range s.project.Nodes {
		s.nodes[node.Name] = node
	}
	var missing []string
	s.plan(node, map[string]bool{}, &missing)
	if len(missing) > 0 {
		return fault.SampleDataMissing.Errorf("%s needs rows that the project does not have: add %s", node, fault.Cut(strings.Join(missing, ", "), 2000))
	}
	for _, warning := range s.project.Warnings {
		if slices.Contains(s.order, s.nodes[warning.Node]) && s.files[warning.Node] == "" && warning.Path == s.nodes[warning.Node].Path {
			s.Warnings = append(s.Warnings, warning.Node+": "+warning.Message)
		}
	}
	return nil
}

func (s *Sample) plan(name string, seen map[string]bool, missing *[]string) {
	if seen[name] {
		return
	}
	seen[name] = true
	node := s.nodes[name]
	switch {
	case node == nil, s.files[name] == "" && node.Kind != explain.Model:
		*missing = append(*missing, folder+"/"+name+".csv")
	case s.files[name] == "":
		_, tables, _ := s.sqlOf(node) // It fails again when it is run.
		for _, table := range tables {
			s.plan(node.Tables[table], seen, missing)
		}
	}
	s.order = append(s.order, node)
}

// sqlOf is a model's SQL for DuckDB, and the tables that it reads. Those leave out the ones that it
// refers to only to be built after them.
func (s *Sample) sqlOf(model *explain.Node) (sql string, tables []string, err error) {
	if model.Unreadable != "" {
		return "", nil, errors.New(model.Unreadable)
	}
	if sql, err = query.Translate(s.dialect, model.SQL); err != nil {
		return "", nil, err
	}
	if found := unevaluated.FindStringSubmatch(sql); found != nil {
		return "", nil, fmt.Errorf("it uses %s, which only dbt can evaluate", found[1])
	}
	names := bare.Replace(strings.ToLower(sql))
	unread := func(table string) bool { return !strings.Contains(names, bare.Replace(table)) }
	return sql, slices.DeleteFunc(slices.Sorted(maps.Keys(model.Tables)), unread), nil
}

var (
	bare        = strings.NewReplacer(`"`, "", " ", "")
	unevaluated = regexp.MustCompile(`(?:` + query.MacroPrefix + `|` + query.LoopMark + `)(\w+)`)
)

func (s *Sample) build(ctx context.Context) (err error) {
	var parquet []string
	for _, node := range s.order {
		if file := s.files[node.Name]; file != "" {
			if s.Files = append(s.Files, file); isParquet(file) {
				parquet = append(parquet, s.onDisk(file))
			}
		}
	}
	if s.db, err = scratch.Open("", limits, parquet...); err != nil {
		return err
	}
	for _, node := range s.order {
		if s.files[node.Name] != "" {
			err = s.load(ctx, node)
		} else if err = s.run(ctx, node); err != nil && ctx.Err() == nil {
			err = fault.SampleFailed.Errorf("%s cannot be run here; %s/%s.csv could stand in for it: %w", node.Name, folder, node.Name, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// table is where a node's rows are kept.
func (s *Sample) table(name string) string {
	return fmt.Sprint("node_", slices.Index(s.order, s.nodes[name]))
}

func (s *Sample) run(ctx context.Context, model *explain.Node) (err error) {
	sql, tables, err := s.sqlOf(model)
	if err != nil {
		return err
	}
	for _, table := range tables {
		if parent := model.Tables[table]; slices.Index(s.order, s.nodes[parent]) >= slices.Index(s.order, model) {
			return fmt.Errorf("it reads %s, which is made from it", parent)
		}
		if err := s.alias(ctx, table, s.table(model.Tables[table])); err != nil {
			return err
		}
	}
	s.Count, err = s.db.Materialize(ctx, s.table(model.Name), source.Statement{SQL: sql})
	return err
}

// alias gives a table the name by which a model's SQL knows it. Compiled SQL names a database too.
func (s *Sample) alias(ctx context.Context, name, table string) error {
	parts := strings.Split(name, ".")
	for i, part := range parts {
		parts[i] = sqltext.Quote(v1alpha1.DuckDB, part)
	}
	statements := []string{
		"ATTACH IF NOT EXISTS ':memory:' AS " + parts[0],
		"CREATE SCHEMA IF NOT EXISTS " + strings.Join(parts[:len(parts)-1], "."),
		"CREATE OR REPLACE VIEW " + strings.Join(parts, ".") + " AS FROM memory.main." + table,
	}
	for _, sql := range statements[max(len(statements)-len(parts), 0):] {
		if err := s.db.Script(ctx, sql); err != nil {
			return err
		}
	}
	return nil
}

// First gives the table's first rows, which can be read until the next call or Close.
func (s *Sample) First(ctx context.Context, count int) (datatype.Rows, error) {
	s.closeRows()
	rows, err := s.db.Query(ctx, source.Statement{SQL: fmt.Sprintf("FROM %s LIMIT %d", s.table(s.order[len(s.order)-1].Name), count)})
	s.rows = rows
	return rows, err
}

func (s *Sample) closeRows() {
	if s.rows != nil {
		s.rows.Close()
	}
}

// Close frees the database.
func (s *Sample) Close() {
	s.closeRows()
	if s.db != nil {
		s.db.Close()
	}
	s.root.Close()
}
