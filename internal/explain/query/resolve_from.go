package query

import (
	"slices"
	"strings"
)

// from adds a FROM's sources to a scope, each of which may use those before it.
func (r *resolver) from(sources []*Source, s *scope) {
	for _, source := range sources {
		right := &scope{outer: s}
		if source.Group == nil {
			right.relations = []*relation{{source: source, heading: r.source(source, s)}}
		} else {
			r.from(source.Group, right)
		}
		join := source.Join
		if join != nil && (join.Natural || join.Using != nil) {
			r.share(join, s, right)
		}
		s.relations, s.shared = append(s.relations, right.relations...), append(right.shared, s.shared...)
		if join == nil {
			continue
		}
		r.expr(join.On, s)
		r.decides(join.On)
		for _, rel := range right.relations {
			rel.hidden = rel.hidden || join.Kind == Semi || join.Kind == Anti
		}
	}
}

func (r *resolver) source(source *Source, s *scope) *heading {
	var h *heading
	if source.Table != nil {
		h = r.table(source, s)
	}
	switch {
	case h != nil:
	case source.CTE != nil && source.CTE.Query.heading == nil:
		h = newHeading([]*Column{rest(*unknown(Rest))}) // it reads itself in its first branch
	case source.CTE != nil:
		h = source.CTE.Query.heading
	case source.Query != nil:
		outer := s.outer
		if len(s.relations) > 0 {
			outer = &scope{outer: s.outer, beside: true, relations: s.relations, shared: s.shared}
		}
		r.query(source.Query, outer, nil)
		h = source.Query.heading
	case source.Call != nil:
		return r.function(source, s)
	default:
		h = r.pivot(source.Pivot, s)
	}
	if source.Renames == nil {
		return h
	}
	// New names go by place, so every column counts.
	if r.columns += len(h.columns); r.exhausted() {
		return h
	}
	return newHeading(renamed(each(h.columns, func(column *Column) *Column { return passOn(refTo(nil, column)) }), source.Renames))
}

// table gives a table's columns. For what is really a list in an earlier source, as in FROM
// orders o, o.items, it makes the source an unnest and gives nil.
func (r *resolver) table(source *Source, s *scope) *heading {
	table := source.Table
	schema := r.catalog(table.Name)
	for around := s; around != nil && len(table.Name) > 1 && (r.dialect == BigQuery || r.dialect == Redshift); around = around.outer {
		if around.relation(table.Name[:1]) != nil && schema.Node == "" {
			source.Alias, source.Table, source.Call = source.Name(), nil, &Call{Name: "unnest", Args: []Expr{&Ref{Name: table.Name}}}
			return nil
		}
	}
	table.Node, table.used, r.tables = schema.Node, map[*Column]bool{}, append(r.tables, table)
	var columns []*Column
	if table.complete = schema.Complete; !table.complete {
		columns = append(columns, rest(Column{Table: table}))
	}
	if r.columns += len(schema.Columns); !r.exhausted() {
		for _, name := range schema.Columns {
			columns = append(columns, &Column{Name: name, Table: table})
		}
	}
	return newHeading(columns)
}

// rowMakers are the table functions that read nothing but their arguments.
var rowMakers = set(`unnest range generate_series flatten explode explode_outer posexplode inline split_to_table string_to_table
	regexp_split_to_table json_each json_tree jsonb_each jsonb_each_text json_each_text json_array_elements jsonb_array_elements
	json_array_elements_text jsonb_array_elements_text`)

// function gives the columns of a function's rows, which are known only if the alias lists them.
func (r *resolver) function(source *Source, s *scope) *heading {
	call := source.Call
	if _, isMacro := call.Macro(); !isMacro {
		r.expr(call, s) // a macro's arguments here are tables
	}
	r.decides(call)
	r.unsure = r.unsure || !rowMakers[call.Name]
	columns := each(source.Renames, func(name string) *Column { return &Column{Name: name, Expr: call} })
	if call.Name == "unnest" && call.Names == nil && len(columns) == len(call.Args) {
		for i, column := range columns {
			column.Expr = &Call{Name: call.Name, Args: call.Args[i : i+1]}
		}
	}
	if columns == nil || r.dialect == BigQuery {
		others := rest(Column{Expr: call})
		others.open.aside = source.Alias != "" && rowMakers[call.Name]
		columns = append(columns, others)
	}
	return newHeading(columns)
}

// share merges the columns that a join names in USING, and writes out its condition.
func (r *resolver) share(join *Join, left, right *scope) {
	names := join.Using
	if join.Natural {
		names = r.commonNames(left, right)
	}
	var conditions []Expr
	for _, name := range names {
		if r.exhausted() {
			return
		}
		a, b := r.side(name, left), r.side(name, right)
		conditions = append(conditions, operation("=", a, b))
		switch join.Kind {
		case Right:
			a = b
		case Full:
			a = refTo(nil, &Column{Name: name, Expr: &Call{Name: "coalesce", Args: []Expr{a, b}}})
		default:
		}
		left.shared = append(left.shared, a)
	}
	if len(conditions) == 1 {
		join.On = conditions[0]
	} else if len(conditions) > 1 {
		join.On = operation("AND", conditions...)
	}
}

// side resolves a name of USING on one side of its join, where the merged column then stands in for it.
func (r *resolver) side(name string, s *scope) *Ref {
	source, column := r.lookUp(name, &scope{relations: s.relations, shared: s.shared})
	for _, rel := range s.relations {
		if rel.shared == nil {
			rel.shared = map[string]bool{}
		}
		rel.shared[fold(name)] = true
	}
	s.shared = slices.DeleteFunc(slices.Clone(s.shared), func(ref *Ref) bool { return strings.EqualFold(ref.last(), name) })
	if column == nil {
		return &Ref{Name: []string{name}}
	}
	return refTo(source, column)
}

func (r *resolver) commonNames(left, right *scope) (names []string) {
	seen := map[string]bool{}
	for _, rel := range slices.Concat(left.relations, right.relations) {
		r.unsure = r.unsure || len(rel.rests) > 0
		for _, column := range rel.columns {
			_, _, inLeft := left.known(column.Name)
			_, _, inRight := right.known(column.Name)
			if key := fold(column.Name); inLeft && inRight && !seen[key] {
				names, seen[key] = append(names, column.Name), true
			}
		}
	}
	return names
}
