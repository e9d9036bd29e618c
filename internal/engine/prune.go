package engine

import (
	"context"
	"slices"
	"strings"

	"k8s.io/utils/lru"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// Statements of up to maxPrunedSQL bytes are looked into, and so many of the latest stay parsed.
const (
	maxPrunedSQL = 64 << 10
	parsedKept   = 256
)

var parsed = lru.New(parsedKept)

// lineageOf is a statement resolved against tables of which nothing is known, or nil if it cannot be read.
func lineageOf(dialect v1alpha1.Dialect, sql string) *query.Query {
	if len(sql) > maxPrunedSQL {
		return nil
	}
	key := string(dialect) + " " + sql
	if q, kept := parsed.Get(key); kept {
		return q.(*query.Query)
	}
	q, err := query.Parse(query.Dialect(dialect.Syntax()), sql)
	if err != nil || query.Resolve(q, func(name []string) query.Schema { return query.Schema{Node: strings.ToLower(name[len(name)-1])} }) != nil {
		q = nil
	}
	parsed.Add(key, q)
	return q
}

// wanted tells the columns of a staged table that later steps may use. It is nil if that may be any.
func (ts *tables) wanted(table string) func(column string) bool {
	users, names := ts.users()[table], map[string]bool{}
	for _, user := range users {
		sql, _ := user.OnScratch()
		q := lineageOf(v1alpha1.DuckDB, sql)
		if q == nil || q.Into != nil && sqltext.Fills(sql, table) || !q.ByName(table) {
			return nil
		}
		for _, name := range sqltext.Names(sql) {
			names[name] = true
		}
	}
	if len(users) == 0 {
		return nil
	}
	return func(column string) bool { return names[strings.ToLower(column)] }
}

// pruned runs the query of a task that stages a datasource's rows, less the columns that nothing uses.
func (w *worker) pruned(ctx context.Context, t *task, database source.Database, statement source.Statement) (source.Rows, error) {
	wanted, dialect := w.tables.wanted(t.Table.Name), w.job.Datasources[t.Source].Dialect
	if wanted == nil || allWanted(lineageOf(dialect, statement.SQL), wanted) {
		return database.Query(ctx, statement)
	}
	statement, t.pruned = source.Narrow(ctx, database, dialect, statement, wanted)
	rows, err := database.Query(ctx, statement)
	if err != nil {
		return nil, err
	}
	// What the server has sent all the same is still kept out of scratch.
	kept, dropped := source.Choose(rows.Columns(), wanted)
	if distinct := datatype.CheckNames(rows.Columns()) == nil; len(dropped) == 0 || !distinct {
		return rows, nil
	}
	t.pruned = append(t.pruned, dropped...)
	return someOf{datatype.Some(rows, kept), rows.Close}, nil
}

// allWanted spares the server any question about a query whose columns are plain to see, and all used.
func allWanted(q *query.Query, wanted func(string) bool) bool {
	return q != nil && !slices.ContainsFunc(q.Columns, func(column *query.Column) bool { return !wanted(column.Name) })
}

type someOf struct {
	datatype.Rows
	close func()
}

func (s someOf) Close() { s.close() }
