package query

import "slices"

// Trail is the stored columns that lie behind something in a resolved query.
type Trail struct {
	// Columns are columns of tables. A Rest is among them where unknown ones are passed on.
	Columns []*Column
	// Binds are the names of the :name values on the way.
	Binds []string
	// Unknown says that there may be others: a name was not resolved, or a macro was met.
	Unknown bool
	// Steps counts the expressions on the way.
	Steps int

	seen map[*Column]bool
}

// Trail follows a column back to the tables. It takes in all that the column's expression names, a
// CASE's conditions and a window's keys too, but not what only decides which rows there are.
func (c *Column) Trail() Trail {
	t := Trail{seen: map[*Column]bool{}}
	t.column(c)
	return t
}

// Deciding follows back all that decides which rows a statement gives: its conditions, joins,
// groups, limits and DISTINCTs.
func (q *Query) Deciding() Trail {
	t := Trail{seen: map[*Column]bool{}}
	for _, e := range q.statement.deciding {
		t.expr(e)
	}
	return t
}

func (t *Trail) column(c *Column) {
	if t.seen[c] {
		return
	}
	if t.seen[c] = true; c.Table != nil {
		t.Columns = append(t.Columns, c)
	}
	t.expr(c.Expr)
	for _, branch := range c.Branches {
		t.column(branch)
	}
}

func (t *Trail) expr(e Expr) {
	Walk(e, func(e Expr) bool {
		t.Steps++
		switch e := e.(type) {
		case *Ref:
			if t.Unknown = t.Unknown || e.doubtful; e.Column != nil {
				t.column(e.Column)
			} else if !e.Local {
				t.Unknown = true
			}
		case *Param:
			t.Binds = append(t.Binds, e.Name)
		case *Star:
			t.Unknown = t.Unknown || e.Pattern != nil
			for _, ref := range e.covers {
				t.expr(ref)
			}
		case *Call:
			_, isMacro := e.Macro()
			t.Unknown = t.Unknown || isMacro
		case *Subquery:
			t.subquery(e)
		}
		return true
	})
}

func (t *Trail) subquery(s *Subquery) {
	if s.Test == "EXISTS" && s.Query.Select != nil {
		t.expr(s.Query.Select.Where)
		return
	}
	for _, column := range s.Query.Columns {
		t.column(column)
	}
}

// Size counts the columns of all the queries in a resolved statement.
func (q *Query) Size() int { return q.statement.columns }

// Tables lists the tables that a resolved statement reads, each as often as it is named.
func (q *Query) Tables() []*Table { return q.statement.tables }

// Used lists, sorted, the columns that a resolved statement takes from this entry of its FROM.
func (t *Table) Used() []string {
	var names []string
	for column := range t.used {
		names = append(names, column.Name)
	}
	slices.Sort(names)
	return names
}

// ByName reports whether a statement takes columns of a node's table by their names only, so that it
// gives the same rows when the table has none but those that it spells. Where in doubt, it does not. The
// statement was resolved with nothing known of that table's columns.
func (q *Query) ByName(node string) bool {
	return !q.statement.unsure && !slices.ContainsFunc(q.Tables(), func(table *Table) bool {
		return table.Node == node && (table.complete || slices.Contains(table.Used(), Rest))
	})
}
