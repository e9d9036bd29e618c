package query

import (
	"cmp"
	"slices"
	"strings"
)

// pivot gives the columns of a PIVOT or an UNPIVOT: those that it keeps, and then those that it makes.
func (r *resolver) pivot(pivot *Pivot, around *scope) *heading {
	s := &scope{outer: around.outer}
	r.from([]*Source{pivot.Source}, s)
	var made []*Column
	var taken []Expr
	if pivot.Unpivot {
		made, taken = r.unpivoted(pivot, s)
	} else {
		made, taken = r.pivoted(pivot, s)
	}
	kept := &Star{}
	for _, e := range taken {
		Walk(e, func(e Expr) bool {
			if ref, isRef := e.(*Ref); isRef {
				kept.Exclude = append(kept.Exclude, ref.last())
			}
			return true
		})
	}
	columns := r.expand(kept, s)
	if pivot.GroupBy != nil {
		columns = each(pivot.GroupBy, func(name string) *Column { return r.item(Item{Expr: &Ref{Name: []string{name}}}, s)[0] })
	}
	r.decides(append(each(columns, resultRef), taken...)...)
	r.unsure = true
	return newHeading(append(columns, made...))
}

func (r *resolver) pivoted(pivot *Pivot, s *scope) (made []*Column, taken []Expr) {
	taken = itemExprs(slices.Concat(pivot.Values, pivot.For))
	for _, e := range taken {
		r.expr(e, s)
	}
	if r.columns += len(pivot.In) * len(pivot.Values); r.exhausted() {
		return nil, nil
	}
	for _, entry := range pivot.In {
		name := cmp.Or(entry.Alias, joined(entry.Exprs, "_", func(e Expr) string { return strings.Trim(SQL(e), `'"`) }))
		matches := operation("AND")
		for i, e := range entry.Exprs[:min(len(entry.Exprs), len(pivot.For))] {
			if ref, isRef := e.(*Ref); isRef {
				e = text(ref.last())
			}
			matches.Args = append(matches.Args, operation("=", pivot.For[i].Expr, e))
		}
		for _, value := range pivot.Values {
			made = append(made, &Column{Name: r.pivotName(name, value.Alias), Expr: confined(value.Expr, matches)})
		}
	}
	if len(made) == 0 {
		made = []*Column{rest(*unknown(Rest))}
	}
	return made, taken
}

func (r *resolver) pivotName(entry, value string) string {
	switch {
	case value == "":
		return entry
	case r.dialect == BigQuery:
		return value + "_" + entry
	default:
		return entry + "_" + value
	}
}

// confined is an aggregate over the rows that meet all of some conditions.
func confined(value Expr, all *Operation) Expr {
	var condition Expr = all
	if len(all.Args) == 1 {
		condition = all.Args[0]
	}
	if call, isCall := value.(*Call); isCall && call.Filter == nil {
		filtered := *call
		filtered.Filter = condition
		return &filtered
	}
	return &Case{Whens: []When{{If: condition, Then: value}}}
}

func (r *resolver) unpivoted(pivot *Pivot, s *scope) (made []*Column, taken []Expr) {
	empty := func(item Item) *Column { return &Column{Name: r.nameOf(item.Expr)} }
	names, values := each(pivot.For, empty), each(pivot.Values, empty)
	for _, entry := range pivot.In {
		for i, e := range entry.Exprs {
			r.expr(e, s)
			exprs := []Expr{e}
			if star, isStar := e.(*Star); isStar {
				if inner, isPlain := star.Pattern.(*Star); isPlain {
					star = inner
				}
				exprs = each(star.covers, func(ref *Ref) Expr { return ref })
			}
			for _, e := range exprs {
				value := values[min(i, len(values)-1)]
				value.Branches = append(value.Branches, &Column{Name: value.Name, Expr: e})
				for _, name := range names {
					name.Branches = append(name.Branches, &Column{Name: name.Name, Expr: text(cmp.Or(entry.Alias, r.nameOf(e)))})
				}
			}
			taken = append(taken, exprs...)
		}
	}
	return append(names, values...), taken
}
