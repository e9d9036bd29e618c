package query

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
)

// Schema is what is known of a table.
type Schema struct {
	// Node is what the table stands for, in the caller's terms.
	Node    string
	Columns []string
	// Complete says that Columns are all that it has, in order.
	Complete bool
}

// Catalog tells what is known of a table, given the parts of its name.
type Catalog func(name []string) Schema

// Resolve gives a query that Parse made, and each within it, its Columns, and each Ref its Column. A
// name that could mean several columns gets none. It fails only for a query that is too large.
func Resolve(q *Query, catalog Catalog) (err error) {
	defer contain(&err)
	r := &resolver{statement: q.statement, catalog: catalog, names: map[string]bool{}}
	var renames []string
	if q.Into != nil {
		renames, r.unsure = q.Into.Columns, q.Into.After != ""
	}
	switch r.query(q, nil, renames); {
	case r.columns > MaxColumns:
		return fmt.Errorf("its queries have more than %d columns in all", MaxColumns)
	case r.exhausted():
		return errors.New("it has too many names for the number of sources that each may come from")
	default:
		return nil
	}
}

type resolver struct {
	*statement
	catalog Catalog
	// These measure the work so far: the sources searched, and the names that each Rest may have been asked for.
	searched, rests int
	names           map[string]bool
}

// maxSteps keeps the product of names and sources to about a second.
const maxSteps = 2_000_000

func (r *resolver) exhausted() bool {
	return r.columns > MaxColumns || r.searched > maxSteps || len(r.names)*r.rests > maxSteps
}

func (r *resolver) decides(exprs ...Expr) { r.deciding = append(r.deciding, present(exprs...)...) }

func (r *resolver) query(q *Query, outer *scope, renames []string) {
	for _, cte := range q.With {
		r.query(cte.Query, outer, cte.Renames)
	}
	s := &scope{outer: outer}
	switch {
	case q.Select != nil:
		r.selection(q, s)
	case q.Set != nil:
		r.set(q, outer, renames)
	default:
		r.values(q, s)
	}
	s.results, s.resultsFirst, r.rests = q.heading, true, r.rests+len(q.heading.rests)
	for i := range q.OrderBy {
		if all, is := q.OrderBy[i].Expr.(*Star); is && len(q.OrderBy) == 1 && reflect.DeepEqual(all.Pattern, &Star{}) {
			all.covers = each(q.Columns, func(column *Column) *Ref { return refTo(nil, column) }) // ORDER BY ALL
		} else {
			q.OrderBy[i].Expr = r.key(q.OrderBy[i].Expr, s)
		}
		if q.Limit != nil || q.Offset != nil || q.Select != nil && q.Select.DistinctOn != nil {
			r.decides(q.OrderBy[i].Expr)
		}
	}
	r.expr(q.Limit, s)
	r.expr(q.Offset, s)
	r.decides(q.Limit, q.Offset)
	if renames != nil && q.Set == nil {
		q.setColumns(renamed(q.Columns, renames))
	}
}

func (q *Query) setColumns(columns []*Column) {
	for _, column := range columns {
		column.Query = q
	}
	q.Columns, q.heading = columns, newHeading(columns)
}

// renamed gives the first columns other names. Past a Rest, which column is which is not known.
func renamed(columns []*Column, names []string) []*Column {
	if names == nil {
		return columns
	}
	result := make([]*Column, 0, max(len(columns), len(names)))
	placed := newHeading(columns).placed
	for i, name := range names {
		if i < placed {
			result = append(result, &Column{Name: name, Expr: columns[i].Expr, Branches: columns[i].Branches})
		} else {
			result = append(result, unknown(name))
		}
	}
	if placed < len(columns) && placed <= len(names) {
		return append(result, rest(*unknown(Rest)))
	}
	return append(result, columns[min(len(names), len(columns)):]...)
}

func (r *resolver) selection(q *Query, s *scope) {
	sel := q.Select
	r.from(sel.From, s)
	s.results, s.selecting = newHeading(nil), true
	var columns []*Column
	for _, item := range sel.Items {
		made := r.item(item, s)
		if columns = append(columns, made...); item.Alias != "" && r.aliasesAnywhere() && len(made) == 1 {
			s.results.known[fold(item.Alias)] = made[0]
		}
	}
	q.setColumns(columns)
	s.selecting = false
	r.expr(sel.Where, s)

	s.results, s.resultsFirst = q.heading, r.dialect == BigQuery
	for i, key := range sel.GroupBy {
		sel.GroupBy[i] = r.key(key, s)
	}
	if sel.GroupAll {
		sel.GroupBy = groupKeys(columns)
	}
	r.expr(sel.Having, s)
	r.expr(sel.Qualify, s)
	s.resultsFirst = true
	for i, key := range sel.DistinctOn {
		sel.DistinctOn[i] = r.key(key, s)
	}
	r.decides(slices.Concat([]Expr{sel.Where, sel.Having, sel.Qualify}, sel.GroupBy, sel.DistinctOn)...)
	if sel.Distinct && sel.DistinctOn == nil {
		r.decides(each(columns, resultRef)...)
	}
}

// aliasesAnywhere reports whether an alias may be used later in its own select list, and in WHERE.
func (r *resolver) aliasesAnywhere() bool {
	return slices.Contains([]Dialect{DuckDB, SQLite, Snowflake, Redshift, Spark}, r.dialect)
}

func resultRef(column *Column) Expr { return refTo(nil, column) }

// key resolves a key of GROUP BY or ORDER BY, where a number is a place in the select list.
func (r *resolver) key(e Expr, s *scope) Expr {
	if l, isLiteral := e.(*Literal); isLiteral && l.Kind == Number {
		ref := &Ref{Name: []string{"#" + l.Text}}
		if place, err := strconv.Atoi(l.Text); err == nil && place > 0 && place <= s.results.placed {
			ref = refTo(nil, s.results.columns[place-1])
		}
		ref.place = l.Text
		return ref
	}
	r.expr(e, s)
	return e
}

// groupKeys are what GROUP BY ALL stands for: the columns that vary, and have no aggregate in them.
func groupKeys(columns []*Column) (keys []Expr) {
	aggregated := map[*Column]bool{}
	for _, column := range columns {
		aggregated[column] = contains(column.Expr, func(e Expr) bool {
			call, isCall := e.(*Call)
			ref, isRef := e.(*Ref)
			return isCall && (call.Aggregates() || call.Over != nil) || isRef && aggregated[ref.Column]
		})
		varies := contains(column.Expr, func(e Expr) bool { ref, isRef := e.(*Ref); return isRef && !ref.Local })
		if varies && !aggregated[column] {
			keys = append(keys, resultRef(column))
		}
	}
	return keys
}

func (r *resolver) values(q *Query, s *scope) {
	columns := make([]*Column, len(q.Values[0]))
	for i := range columns {
		if columns[i] = (&Column{Name: "column" + strconv.Itoa(i+1)}); r.dialect == DuckDB {
			columns[i].Name = "col" + strconv.Itoa(i)
		}
	}
	for _, row := range q.Values {
		for i, value := range row[:min(len(row), len(columns))] {
			r.expr(value, s)
			columns[i].Branches = append(columns[i].Branches, &Column{Name: columns[i].Name, Expr: value})
		}
	}
	q.setColumns(columns)
}

func (r *resolver) expr(e Expr, s *scope) {
	Walk(e, func(e Expr) bool {
		switch e := e.(type) {
		case *Ref:
			r.ref(e, s)
		case *Star:
			e.covers, r.unsure = r.covered(e, s), r.unsure || e.Pattern != nil
		case *Call:
			if _, isMacro := e.Macro(); isMacro {
				r.unsure = true
			}
			if e.countsRows() {
				bare := *e
				bare.Name, bare.Args = "", nil
				r.expr(&bare, s)
				return false
			}
		case *Subquery:
			r.query(e.Query, s, nil)
		case *Lambda:
			s.locals = append(s.locals, e.Params...)
			r.expr(e.Body, s)
			s.locals = s.locals[:len(s.locals)-len(e.Params)]
			return false
		}
		return true
	})
}

// countsRows reports whether the call is count(*), which reads no column.
func (c *Call) countsRows() bool {
	if c.Name != "count" || len(c.Args) != 1 || c.Distinct {
		return false
	}
	star, isStar := c.Args[0].(*Star)
	return isStar && star.Table == "" && star.Pattern == nil
}
