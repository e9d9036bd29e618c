package lake

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/scratch"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/internal/source/lake/scan"
)

// query is a statement on its way to its rows, and then those rows.
type query struct {
	source.Rows
	*work
	statement source.Statement
	// tables are those that it may use, and broken the ones among them that cannot be read, by name.
	tables   []*table
	broken   map[string]error
	delivery *delivery
	// The transaction makes now() the same for the plan as for the rows.
	transaction *scratch.Transaction
}

// Query implements source.Database.
func (l *Lake) Query(ctx context.Context, statement source.Statement) (source.Rows, error) {
	q := &query{work: &work{Lake: l, ctx: ctx, mentions: mentionsOf(statement)}, statement: statement, broken: map[string]error{}}
	var err error
	for _, step := range []func() error{q.locate, q.openDatabase, q.standIn, q.provide} {
		if err = step(); err != nil {
			break
		}
	}
	if q.delivery != nil {
		// All of its files have been copied by now. A change to them explains any other failure.
		err = cmp.Or(q.delivery.recheck(ctx, l.store), err)
	}
	if err == nil {
		q.Rows, err = q.transaction.Query(statement)
	}
	if err != nil {
		q.Close()
		return nil, source.Failure(ctx, fault.QueryFailed, err)
	}
	return q, nil
}

// Read implements datatype.Rows.
func (q *query) Read(batch *datatype.Batch) error {
	err := q.Rows.Read(batch)
	if err != nil && q.ctx.Err() == nil {
		return cmp.Or(q.unreplaced(), err)
	}
	return err
}

// Receipt implements source.Delivered.
func (q *query) Receipt() *source.Receipt { return &q.delivery.Receipt }

func (q *query) Close() {
	if q.Rows != nil {
		q.Rows.Close()
	}
	if q.transaction != nil {
		q.transaction.Close()
	}
	if q.db != nil {
		q.db.Close()
	}
}

// locate finds the files of the tables that the statement mentions. A mention may be a column's name,
// so a table that is broken fails nothing yet.
func (q *query) locate() (err error) {
	if q.statement.Delivery != nil {
		if q.delivery, err = q.receive(q.ctx, *q.statement.Delivery); err != nil {
			return err
		}
		q.tables = append(q.tables, q.delivery.table)
	}
	for _, name := range q.mentions.among(slices.Sorted(maps.Keys(q.Lake.tables))) {
		if t, err := q.locateTable(q.ctx, name); err != nil {
			q.broken[name] = inTable(name, err)
		} else {
			q.tables = append(q.tables, t)
		}
	}
	if len(q.tables)+len(q.broken) == 0 {
		return q.store.Ping(q.ctx)
	}
	return nil
}

func (q *query) openDatabase() (err error) {
	if !q.mentions.mayWrite() {
		if q.inPlace, err = pathsInPlace(q.store, q.tables); err != nil {
			return err
		}
	}
	q.db, err = scratch.Open(q.spillDir, q.limits, slices.Collect(maps.Values(q.inPlace))...)
	return err
}

// standIn makes each table a view with its columns and no rows.
func (q *query) standIn() error {
	q.tables = slices.DeleteFunc(q.tables, func(t *table) bool {
		var err error
		if t.columns, err = t.describe(q.work); err != nil {
			q.broken[t.name] = inTable(t.name, err)
		}
		return err != nil
	})
	for name, err := range q.broken {
		if q.mentions.asksAbout(name) {
			return err
		}
	}
	statements := q.ownTables()
	for place, t := range q.tables {
		mark, filter := scan.Mark(place)
		renamed := []column{{name: mark, sqlType: "INTEGER"}}
		for i, c := range t.columns {
			renamed = append(renamed, column{name: scan.Column(place, i), sqlType: c.sqlType})
		}
		file, own := q.newPath(), selectList(t.columns, func(i int) string { return scan.Column(place, i) })
		// Of a single file, DuckDB would go by the statistics, and see that there is nothing to scan.
		statements = append(statements, "COPY ("+noRows(renamed)+") TO "+scratch.Literal(file),
			t.define(own+" FROM "+readParquet([]string{file, file})+" WHERE "+filter))
	}
	return q.exec(strings.Join(statements, ";\n"))
}

// provide plans the statement, and makes each table a view of what the plan needs of it.
func (q *query) provide() (err error) {
	if q.transaction, err = q.db.Begin(q.ctx); err != nil {
		return err
	}
	plan, err := q.transaction.Plan(q.statement)
	if err != nil {
		return q.explain(err)
	}
	needs, err := scan.Read(plan)
	if err != nil {
		return err
	}
	for place, t := range q.tables {
		view := nulls(t.columns) + " FROM range(1) WHERE " + failing(column{name: t.columns[0].name, sqlType: "BOOLEAN"}, "the query's plan did not need its table")
		if need := needs[place]; need != nil {
			if view, err = t.provide(q, need); err != nil {
				return inTable(t.name, err)
			}
		}
		if err := q.transaction.Script(t.define(view)); err != nil {
			return inTable(t.name, err)
		}
	}
	return nil
}

var missingTable = regexp.MustCompile(`^Catalog Error: Table with name "?([\w.]+)"? does not exist`)

// explain says why a table is missing, or why a file is out of reach.
func (q *query) explain(err error) error {
	if strings.HasPrefix(err.Error(), "Permission Error") {
		return fmt.Errorf("a node sees only the lake's registered tables, and no paths: %w", err)
	}
	named := missingTable.FindStringSubmatch(err.Error())
	if named == nil {
		return err
	}
	for name, cause := range q.broken {
		if strings.HasSuffix("."+name, "."+strings.ToLower(named[1])) {
			return cause
		}
	}
	_, unknown := q.find(named[1])
	return cmp.Or(unknown, err)
}
