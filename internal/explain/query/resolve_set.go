package query

import "slices"

// set resolves a set operation. Its columns are there before the later branches are resolved, since
// those of a recursive CTE read them.
func (r *resolver) set(q *Query, outer *scope, renames []string) {
	set, first := q.Set, q.Set.Branches[0]
	r.query(first, outer, nil)
	q.setColumns(renamed(each(first.Columns, merged), renames))
	for _, branch := range set.Branches[1:] {
		r.query(branch, outer, nil)
		if r.columns += len(q.Columns); r.exhausted() {
			return
		}
		if set.ByName {
			addNewColumns(q, branch)
		}
		for i, column := range q.Columns {
			if column.Expr == nil {
				column.Branches = append(column.Branches, matching(q, branch, i)...)
			}
		}
	}
	if !set.All || set.Op != "UNION" {
		r.decides(each(q.Columns, resultRef)...)
	}
}

func merged(first *Column) *Column {
	if first.open != nil {
		return rest(Column{Branches: []*Column{first}})
	}
	return &Column{Name: first.Name, Branches: []*Column{first}}
}

// addNewColumns adds those that only a later branch of a UNION BY NAME has.
func addNewColumns(q, branch *Query) {
	columns := q.Columns
	for _, column := range branch.Columns {
		switch {
		case column.open != nil && len(q.heading.rests) == 0:
			columns = append(columns, rest(Column{}))
		case column.open == nil && q.heading.known[fold(column.Name)] == nil:
			added := &Column{Name: column.Name}
			for _, earlier := range q.Set.Branches[:slices.Index(q.Set.Branches, branch)] {
				if len(earlier.heading.rests) > 0 {
					added.Branches = append(added.Branches, unknown(column.Name))
				}
			}
			columns = append(columns, added)
		}
	}
	q.setColumns(columns)
}

// matching is what a later branch puts into the column at a place. Where a * leaves the places
// unknown, branches are taken to have the same names, as tables that are stacked with * have.
func matching(q, branch *Query, place int) []*Column {
	column, first := q.Columns[place], q.Set.Branches[0]
	switch {
	case column.open != nil && len(branch.heading.rests) > 0:
		return branch.heading.rests
	case column.open != nil && q.Set.ByName:
		return nil
	case column.open != nil:
		return branch.Columns[min(place, len(branch.Columns)):]
	case q.Set.ByName:
		return []*Column{branchColumn(q.Set, branch, column.Name)}
	case place < first.heading.placed && place < branch.heading.placed:
		return branch.Columns[place : place+1 : place+1]
	}
	name := column.Branches[0].Name
	if len(first.heading.rests) == 0 && branch.heading.known[fold(name)] == nil {
		return []*Column{unknown(name)}
	}
	return []*Column{branchColumn(q.Set, branch, name)}
}

// branchColumn is a branch's column of some name. BY NAME gives NULL for one that it lacks.
func branchColumn(set *Set, branch *Query, name string) *Column {
	if branch.heading == nil {
		return unknown(name) // it is being resolved, and reads itself
	}
	if column := branch.heading.find(name); column != nil {
		return column
	}
	if set.ByName && len(branch.heading.rests) == 0 {
		return &Column{Name: name, Expr: &Literal{Kind: Null, Text: "NULL"}}
	}
	return unknown(name)
}
