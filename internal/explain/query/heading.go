package query

import (
	"slices"
	"strings"
)

func fold(name string) string { return strings.ToLower(name) }

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// heading is a list of columns, in which names are looked up. Letter case makes no difference.
type heading struct {
	columns []*Column
	known   map[string]*Column
	rests   []*Column
	// placed counts the columns before the first Rest, whose places are known. A table's documented
	// columns stand after its Rest, since their order says nothing.
	placed int
}

func newHeading(columns []*Column) *heading {
	h := &heading{columns: columns, known: make(map[string]*Column, len(columns)), placed: len(columns)}
	for i, column := range slices.Backward(columns) {
		if column.open == nil {
			h.known[fold(column.Name)] = column
		} else {
			h.rests, h.placed = append(h.rests, column), i
		}
	}
	return h
}

// find looks among the known columns, and then among the rest.
func (h *heading) find(name string) *Column {
	if column := h.known[fold(name)]; column != nil {
		return column
	}
	if holder, _ := holderOf(name, h.rests); holder >= 0 {
		return h.rests[holder].member(name)
	}
	return nil
}

// Column finds a column of a resolved query's result, which may be one of those that a * covers.
// It notes what it finds, and so is not safe for concurrent use.
func (q *Query) Column(name string) *Column { return q.heading.find(name) }

// open is what is known of the columns that a Rest stands for.
type open struct {
	// members are those that have been named, and nil for those that it is known to lack.
	members map[string]*Column
	// aside marks the rows of a function with an alias, whose columns are seldom named without it.
	aside bool
}

func rest(column Column) *Column {
	column.Name, column.open = Rest, &open{members: map[string]*Column{}}
	if inner := column.passes(); inner != nil {
		column.open.aside = inner.open.aside
	}
	return &column
}

// passes is the Rest that a Rest passes on, if it is made by a * over one.
func (c *Column) passes() *Column {
	if ref, isRef := c.Expr.(*Ref); isRef && ref.Column != nil && ref.Column.open != nil {
		return ref.Column
	}
	return nil
}

// has says whether a Rest has a column, as far as the statement has shown so far.
func (c *Column) has(name string) (has, known bool) {
	for ; c != nil; c = c.passes() {
		if member, known := c.open.members[fold(name)]; known {
			return member != nil, true
		}
	}
	return false, false
}

// holderOf is the place of the one Rest that can hold a column, or -1. possible counts those that might.
func holderOf(name string, rests []*Column) (place, possible int) {
	// A Rest that is known to have it comes before a table's, and that before a function's.
	var shown, tables, functions []int
	for i, column := range rests {
		switch has, known := column.has(name); {
		case has:
			shown = append(shown, i)
		case known:
		case column.open.aside:
			functions = append(functions, i)
		default:
			tables = append(tables, i)
		}
	}
	possible = len(shown) + len(tables) + len(functions)
	for _, places := range [][]int{shown, tables, functions} {
		if len(places) == 1 {
			return places[0], possible
		} else if len(places) > 1 {
			break
		}
	}
	return -1, possible
}

// member is the column of that name among those that a Rest stands for, or nil if it has none.
func (c *Column) member(name string) *Column {
	if member, known := c.open.members[fold(name)]; known {
		return member
	}
	member := &Column{Name: name, Table: c.Table, Expr: c.Expr, Query: c.Query}
	c.open.members[fold(name)] = member
	switch inner := c.passes(); {
	case inner != nil:
		if column := inner.member(name); column != nil {
			member.Expr = refTo(c.Expr.(*Ref).Source, column)
		} else {
			member, c.open.members[fold(name)] = nil, nil
		}
	case c.Expr == nil && c.Table == nil:
		for _, branch := range c.Query.Set.Branches {
			member.Branches = append(member.Branches, branchColumn(c.Query.Set, branch, name))
		}
	}
	return member
}

// refTo is a reference that the statement makes without writing it, as * and USING do.
func refTo(source *Source, column *Column) *Ref {
	ref := &Ref{Name: []string{column.Name}}
	if source != nil && source.Name() != "" {
		ref.Name = []string{source.Name(), column.Name}
	}
	ref.bind(source, column)
	return ref
}

func (ref *Ref) bind(source *Source, column *Column) {
	if ref.Source, ref.Column = source, column; column != nil && column.Table != nil {
		column.Table.used[column] = true
	}
}

// unknown is a column whose origin cannot be told.
func unknown(name string) *Column { return &Column{Name: name, Expr: &Ref{Name: []string{name}}} }
