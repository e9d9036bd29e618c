package app

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

const catalogSeconds = 60

func init() {
	const table = "/datasources/{datasource}/tables/{table}"
	define(Operation{
		Name: "datasources_test", Route: "POST /datasources/{datasource}/test", Permission: access.Introspect, Reach: Clients, Patient: true,
		Summary: "Connect to a datasource from an executor, and give its server's version.",
	}, (*Call).testDatasource)
	define(Operation{
		Name: "datasources_get_schemas", Route: "GET /datasources/{datasource}/schemas", Permission: access.Introspect, Reach: Clients, Patient: true,
		Summary: "List a datasource's schemas.",
	}, (*Call).getSchemas)
	define(Operation{
		Name: "datasources_get_tables", Route: "GET /datasources/{datasource}/tables", Permission: access.Introspect, Reach: Clients, Patient: true,
		Summary: "List or search a datasource's tables and views, with the facts that were learned about each as a whole.",
	}, (*Call).getTables)
	define(Operation{
		Name: "datasources_get_columns", Route: "GET " + table + "/columns", Permission: access.Introspect, Reach: Clients, Patient: true,
		Summary: "List a table's columns, with all the facts that were learned about it. Call this before writing SQL on a table.",
	}, (*Call).getColumns)
	define(Operation{
		Name: "datasources_get_table_stats", Route: "GET " + table + "/stats", Permission: access.Introspect, Reach: Clients, Patient: true,
		Summary: "Give the database's own estimate of a table's size, and its indexes. The table is not read.",
	}, (*Call).getTableStats)
	define(Operation{
		Name: "datasources_preview_rows", Route: "GET " + table + "/rows", Permission: access.Probe, Reach: Clients, Patient: true,
		Summary: "Give some rows of a table, in no fixed order.",
	}, (*Call).previewRows)
}

// InDatasource names a datasource.
type InDatasource struct {
	Datasource string `json:"datasource" audit:"name"`
}

// TableName is a table as the datasource's catalog spells it, without quotes.
type TableName struct {
	InDatasource
	Schema string `json:"schema,omitempty" doc:"Without it, the one that an unqualified name would find."`
	Table  string `json:"table"`
}

func (t *TableName) parameters() map[string]v1alpha1.Parameter {
	text := func(value string) v1alpha1.Parameter {
		quoted, _ := json.Marshal(value)
		return v1alpha1.Parameter{Type: string(datatype.String), Default: &apiextensionsv1.JSON{Raw: quoted}}
	}
	return map[string]v1alpha1.Parameter{"schema": text(t.Schema), "table": text(t.Table)}
}

func (t *TableName) missing() error {
	return fault.TableNotFound.Errorf("%s has no table %q: list its tables, and mind the schema and the letter case",
		t.Datasource, fault.Cut(strings.TrimPrefix(t.Schema+"."+t.Table, "."), maxTarget))
}

// ask runs one of a datasource's catalog queries, and gives the rows as text. NULL is empty.
func (c *Call) ask(ctx context.Context, about *TableName, choose func(catalogSQL) string) ([][]string, error) {
	datasource, err := c.datasource(ctx, about.Datasource)
	if err != nil {
		return nil, err
	}
	catalog, known := catalogs[datasource.Spec.Dialect]
	if !known {
		return nil, fault.DialectInvalid.Errorf("a %s datasource has no introspection: query its catalog with sql_probe", datasource.Spec.Dialect)
	}
	run, err := c.query(ctx, &Query{Datasource: about.Datasource, SQL: choose(catalog), Parameters: about.parameters(), Timeout: catalogSeconds}, 0)
	if err != nil {
		return nil, err
	}
	rows, err := c.Record.Result(ctx, run, 0, 0)
	if err != nil {
		return nil, err
	}
	return datatype.Lines(rows)
}

func numberIn(text string) *int64 {
	if number, err := strconv.ParseInt(text, 10, 64); err == nil {
		return &number
	}
	return nil
}

// Reached is a datasource that answers.
type Reached struct {
	Version string `json:"server_version"`
}

func (c *Call) testDatasource(ctx context.Context, in *InDatasource) (Reached, error) {
	lines, err := c.ask(ctx, &TableName{InDatasource: *in}, func(sql catalogSQL) string { return sql.version })
	return Reached{strings.Join(slices.Concat(lines...), "")}, err
}

type schemaFilter struct {
	InDatasource
	Paging
}

func (c *Call) getSchemas(ctx context.Context, in *schemaFilter) (list List[string], err error) {
	lines, err := c.ask(ctx, &TableName{InDatasource: in.InDatasource}, func(sql catalogSQL) string { return sql.schemas })
	if err != nil {
		return list, err
	}
	return pageOf(slices.Concat(lines...), &in.Paging)
}

// Table is a table or a view.
type Table struct {
	Schema   string        `json:"schema"`
	Name     string        `json:"name"`
	Kind     string        `json:"kind" doc:"table or view."`
	Comment  string        `json:"comment,omitempty"`
	Estimate *int64        `json:"estimated_rows,omitempty"`
	Facts    []record.Fact `json:"facts,omitempty"`
}

type tableFilter struct {
	InDatasource
	Schema string `json:"schema,omitempty" doc:"Without it, all schemas on PostgreSQL, and the connection's database on MySQL."`
	Query  string `json:"q,omitempty" doc:"Text to find in the name."`
	Paging
}

func (c *Call) getTables(ctx context.Context, in *tableFilter) (list List[Table], err error) {
	lines, err := c.ask(ctx, &TableName{InDatasource: in.InDatasource, Schema: in.Schema}, func(sql catalogSQL) string { return sql.tables })
	if err != nil {
		return list, err
	}
	var tables []Table
	for _, line := range lines {
		if strings.Contains(strings.ToLower(line[1]), strings.ToLower(in.Query)) {
			tables = append(tables, Table{Schema: line[0], Name: line[1], Kind: line[2], Comment: fault.Cut(line[3], maxListedText), Estimate: numberIn(line[4])})
		}
	}
	if list, err = pageOf(tables, &in.Paging); err != nil {
		return list, err
	}
	facts, err := c.facts(ctx, in.Datasource, false)
	if err == nil {
		err = c.noteDropped(ctx, in.Datasource, facts, in.Schema, lines)
	}
	for i := range list.Items {
		table := &list.Items[i]
		for _, fact := range facts {
			if slices.ContainsFunc(fact.Refs, func(ref record.FactRef) bool { return ref.In(table.Schema, table.Name) && ref.Column == "" }) {
				table.Facts = append(table.Facts, fact)
			}
		}
	}
	return list, err
}

// Column is one of a table's.
type Column struct {
	Name       string `json:"name"`
	Type       string `json:"type" doc:"As the database spells it."`
	Nullable   bool   `json:"nullable"`
	PrimaryKey bool   `json:"primary_key,omitempty"`
	Comment    string `json:"comment,omitempty"`
}

// Columns are a table's, as they are now.
type Columns struct {
	Schema  string        `json:"schema"`
	Table   string        `json:"table"`
	Columns []Column      `json:"columns"`
	Facts   []record.Fact `json:"facts,omitempty"`
}

// columns has none for a table that does not exist.
func (c *Call) columns(ctx context.Context, name *TableName) (Columns, error) {
	lines, err := c.ask(ctx, name, func(sql catalogSQL) string { return sql.columns })
	table := Columns{Schema: name.Schema, Table: name.Table}
	for _, line := range lines {
		table.Schema = line[0]
		table.Columns = append(table.Columns, Column{line[1], line[2], line[3] == "1", line[4] == "1", fault.Cut(line[5], maxListedText)})
	}
	return table, err
}

func (c *Call) getColumns(ctx context.Context, in *TableName) (Columns, error) {
	table, err := c.columns(ctx, in)
	if err == nil {
		table.Facts, err = c.factsAbout(ctx, in.Datasource, &table)
	}
	if err == nil && len(table.Columns) == 0 {
		err = in.missing()
	}
	return table, err
}

// Stats are what a database knows of a table without reading it.
type Stats struct {
	Estimate *int64            `json:"estimated_rows,omitempty" doc:"Absent if the table was never analysed."`
	Bytes    *int64            `json:"bytes,omitempty"`
	Indexes  map[string]string `json:"indexes" doc:"Each one's definition, by name."`
}

func (c *Call) getTableStats(ctx context.Context, in *TableName) (Stats, error) {
	lines, err := c.ask(ctx, in, func(sql catalogSQL) string { return sql.stats })
	if err == nil && len(lines) == 0 {
		err = in.missing()
	}
	stats := Stats{Indexes: map[string]string{}}
	for _, line := range lines {
		if stats.Estimate, stats.Bytes = numberIn(line[0]), numberIn(line[1]); line[2] != "" {
			stats.Indexes[line[2]] = line[3]
		}
	}
	return stats, err
}

type previewRequest struct {
	TableName
	Sample
}

func (c *Call) previewRows(ctx context.Context, in *previewRequest) (Probed, error) {
	sql := `SELECT * FROM {{ if .schema }}{{ ident .schema .table }}{{ else }}{{ ident .table }}{{ end }} LIMIT ` + strconv.Itoa(maxProbeRows+1)
	return c.probe(ctx, &Query{Datasource: in.Datasource, SQL: sql, Parameters: in.parameters(), Sample: in.Sample})
}
