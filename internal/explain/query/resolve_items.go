package query

import (
	"cmp"
	"slices"
	"strings"
)

// item gives the columns that an entry of a select list makes.
func (r *resolver) item(item Item, s *scope) []*Column {
	if star, isStar := item.Expr.(*Star); isStar && star.Pattern == nil {
		return r.expand(star, s)
	}
	r.expr(item.Expr, s)
	if r.columns++; r.makesSeveral(item) {
		return []*Column{rest(Column{Expr: item.Expr})}
	}
	if item.Alias != "" {
		return []*Column{{Name: item.Alias, Expr: item.Expr}}
	}
	return []*Column{{Name: r.nameOf(item.Expr), Expr: item.Expr}}
}

// makesSeveral reports whether an item may make any number of columns, whose names are not known.
func (r *resolver) makesSeveral(item Item) bool {
	switch e := item.Expr.(type) {
	case *Call:
		_, isMacro := e.Macro()
		if item.Alias == "" && (isMacro || e.Name == fieldsOf || e.Name == "unnest" && r.dialect == DuckDB) {
			return true
		}
	case *Ref:
		return strings.Contains(cmp.Or(item.Alias, e.last()), LoopMark)
	case *Operation:
		if _, isStar := e.Args[0].(*Star); isStar { // * LIKE 'price%'
			return true
		}
	}
	return strings.Contains(item.Alias, LoopMark) ||
		contains(item.Expr, func(e Expr) bool { star, isStar := e.(*Star); return isStar && star.Pattern != nil })
}

// nameOf is what a database calls a column without an alias.
func (r *resolver) nameOf(e Expr) string {
	postgres := r.dialect == Postgres || r.dialect == Redshift
	switch e := e.(type) {
	case *Ref:
		return e.last()
	case *Operation:
		if e.Op == "." {
			return strings.Trim(SQL(e.Args[1]), "'")
		}
	case *Cast:
		if _, isLiteral := e.Expr.(*Literal); postgres && !isLiteral {
			return r.nameOf(e.Expr)
		}
	case *Call:
		if postgres {
			return e.Name
		}
	}
	return Printer{Instead: func(e Expr) (string, bool) {
		_, isSubquery := e.(*Subquery)
		return "(SELECT ...)", isSubquery
	}}.Expr(e)
}

func passOn(ref *Ref) *Column {
	if ref.Column != nil && ref.Column.open != nil {
		return rest(Column{Expr: ref})
	}
	return &Column{Name: ref.last(), Expr: ref}
}

// expand gives the columns of a * in a select list.
func (r *resolver) expand(star *Star, s *scope) []*Column {
	refs := r.covered(star, s)
	if refs == nil && star.Table != "" {
		fields := &Call{Name: fieldsOf, Args: []Expr{&Ref{Name: strings.Split(star.Table, ".")}}}
		r.expr(fields, s)
		return []*Column{rest(Column{Expr: fields})}
	}
	columns := each(refs, passOn)
	h := newHeading(columns)
	// change puts another column in the place of a known one, or else beside the Rest that holds it.
	change := func(name string, to Column) {
		if known := h.known[fold(name)]; known != nil {
			*known = to
		} else {
			columns = append(columns, &to)
		}
	}
	for _, item := range star.Replace {
		r.expr(item.Expr, s)
		change(item.Alias, Column{Name: item.Alias, Expr: item.Expr})
	}
	gone := slices.Clone(star.Exclude)
	for _, item := range star.Rename {
		ref := item.Expr.(*Ref)
		if column := h.find(ref.Name[0]); column != nil {
			item.Expr = column.Expr
		}
		change(ref.Name[0], Column{Name: item.Alias, Expr: item.Expr})
		gone = append(gone, ref.Name[0])
	}
	for _, column := range h.rests {
		for _, name := range gone {
			column.open.members[fold(name)] = nil
		}
	}
	return columns
}

// covered lists the columns that a * stands for. It is nil if the * follows a name that is no source's.
func (r *resolver) covered(star *Star, s *scope) []*Ref {
	relations, shared := s.relations, s.shared
	if star.Table != "" {
		relations, shared = nil, nil
		for around := s; around != nil && relations == nil; around = around.outer {
			if rel := around.relation(strings.Split(star.Table, ".")); rel != nil {
				relations = []*relation{{source: rel.source, heading: rel.heading}}
			}
		}
		if relations == nil {
			return nil
		}
	}
	excluded := map[string]bool{}
	for _, name := range star.Exclude {
		excluded[fold(name)] = true
	}
	// A merged column comes first, except that DuckDB and SQLite leave it where the left side has it.
	refs, placed := []*Ref{}, map[*Ref]bool{}
	for _, rel := range relations {
		if r.columns += len(rel.columns); rel.hidden || r.exhausted() {
			continue
		}
		for _, column := range rel.columns {
			ref, key := refTo(rel.source, column), fold(column.Name)
			if len(excluded) > 0 && (excluded[key] || excluded[fold(rel.source.Name())+"."+key]) {
				continue
			}
			if !rel.shared[key] {
				refs = append(refs, ref)
			} else if merged := sharedAs(shared, key); merged != nil && !placed[merged] && (r.dialect == DuckDB || r.dialect == SQLite) {
				refs, placed[merged] = append(refs, merged), true
			}
		}
	}
	first := slices.DeleteFunc(slices.Clone(shared), func(ref *Ref) bool { return placed[ref] || excluded[fold(ref.last())] })
	return append(slices.Grow(first, 1), refs...)
}

func sharedAs(shared []*Ref, name string) *Ref {
	for _, ref := range slices.Backward(shared) {
		if strings.EqualFold(ref.last(), name) {
			return ref
		}
	}
	return nil
}
