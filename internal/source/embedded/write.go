// Package embedded is what the drivers share whose database is a file that our own process opens.
package embedded

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// Transaction is one that has the file to itself.
type Transaction interface {
	Exec(statement source.Statement) (changed int64, err error)
	// Ask gives a query's rows as text.
	Ask(statement source.Statement) ([][]string, error)
	// Describe looks a table up. One that does not exist has no columns.
	Describe(schema, table string) (Description, error)
	// Declare gives the type for a new column.
	Declare(column datatype.Column) string
	// Slot says what a column of a declared type takes from one of the rows.
	Slot(declared string, from datatype.Column) datatype.Slot
	// Load inserts rows, which have the layouts of their slots, into quoted columns of the declared types.
	Load(table string, columns, declared []string, rows datatype.Rows) (int64, error)
}

// Description is a table as it stands.
type Description struct {
	Names, Types []string
	View         bool
	// Cascades names a table to which a delete from this one is carried: itself only if there is no other.
	Cascades string
}

// Write is all of a write but its commit.
func Write(tx Transaction, table source.Table, rows datatype.Rows) (count int64, err error) {
	t := &target{Transaction: tx, Table: table}
	var valid bool
	if t.schema, t.table, valid = table.Parts(); !valid {
		return 0, table.Missing()
	}
	if t.quoted = Quote(t.table); t.schema != "" {
		t.quoted = Quote(t.schema) + "." + t.quoted
	}
	if table.Adapts() {
		if rows, err = table.Fit(t, rows); err != nil {
			return 0, err
		}
	}
	if rows, err = t.match(rows); err != nil {
		return 0, err
	}
	switch table.Mode {
	case v1alpha1.WriteMerge:
		return t.merge(rows)
	case v1alpha1.WriteReplace:
		return t.replace(rows)
	default:
		return t.Load(t.quoted, t.columns, t.declared, rows)
	}
}

// Quote makes any name an identifier, in either dialect.
func Quote(name string) string { return sqltext.Quote(v1alpha1.DuckDB, name) }

type target struct {
	Transaction
	source.Table
	Description
	schema, table, quoted string
	// columns are the quoted names of those that are written, in the rows' order, and declared their types.
	columns, declared []string
}

func (t *target) match(rows datatype.Rows) (_ datatype.Rows, err error) {
	if t.Description, err = t.Describe(t.schema, t.table); err != nil {
		return nil, err
	}
	if len(t.Description.Names) == 0 {
		return nil, t.Missing()
	}
	places, err := t.Match(rows.Columns(), t.Description.Names)
	if err != nil {
		return nil, err
	}
	slots := make([]datatype.Slot, len(places))
	for i, place := range places {
		t.columns, t.declared = append(t.columns, Quote(t.Description.Names[place])), append(t.declared, t.Types[place])
		slots[i] = t.Slot(t.Types[place], rows.Columns()[i])
	}
	return datatype.Convert(rows, slots)
}

func (t *target) run(sql string) error {
	_, err := t.Exec(source.Statement{SQL: sql})
	return err
}

func (t *target) replace(rows datatype.Rows) (int64, error) {
	if t.View {
		return 0, t.IsView()
	}
	if referrer := t.Description.Cascades; referrer != "" {
		if err := t.Table.Cascades(referrer, strings.EqualFold(referrer, t.table)); err != nil {
			return 0, err
		}
	}
	old := " FROM " + t.quoted
	if t.Window.SQL != "" {
		old += " WHERE (" + t.Window.SQL + "\n)"
	}
	if _, err := t.Exec(source.Statement{SQL: "DELETE" + old, Args: t.Window.Args}); err != nil {
		return 0, err
	}
	count, err := t.Load(t.quoted, t.columns, t.declared, rows)
	if err != nil || t.Window.SQL == "" {
		return count, err
	}
	counted, err := t.Ask(source.Statement{SQL: "SELECT count(*)" + old, Args: t.Window.Args})
	if err != nil {
		return 0, err
	}
	inside, _ := strconv.ParseInt(counted[0][0], 10, 64)
	return count, t.Strays(count, inside)
}

func (t *target) merge(rows datatype.Rows) (int64, error) {
	m, err := t.NewMerge(rows.Columns(), t.columns)
	if err != nil {
		return 0, err
	}
	const waiting = "temp." + source.MergeTable
	columns := strings.Join(m.Columns, ", ")
	if err := t.run("CREATE TEMPORARY TABLE " + source.MergeTable + " AS SELECT " + columns + " FROM " + t.quoted + " LIMIT 0"); err != nil {
		return 0, err
	}
	count, err := t.Load(waiting, t.columns, t.declared, rows)
	if err != nil {
		return 0, err
	}
	if ambiguous, err := t.Ask(source.Statement{SQL: m.AmbiguousKey(waiting)}); err != nil {
		return 0, err
	} else if len(ambiguous) > 0 {
		return 0, m.Ambiguous(ambiguous[0])
	}
	if len(m.Others) > 0 {
		if err := t.run(fmt.Sprintf("UPDATE %s AS t SET %s FROM %s AS m WHERE %s", t.quoted, source.Each(m.Others, "# = m.#", ", "), waiting, m.SameKey())); err != nil {
			return 0, err
		}
	}
	// As a join, SQLite makes an index for it where the keys have none. As NOT EXISTS, it scans for each row.
	return count, t.run(fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM %s AS m LEFT JOIN %[1]s AS t ON %[5]s WHERE t.%s IS NULL",
		t.quoted, columns, source.Each(m.Columns, "m.#", ", "), waiting, m.SameKey(), m.Keys[0]))
}
