package query

import (
	"slices"
)

// Query writes a whole query, and what follows it in an INSERT.
func (p Printer) Query(q *Query) string {
	if q.Into != nil {
		return p.query(q) + clause(" ", q.Into.After)
	}
	return p.query(q)
}

func (p Printer) query(q *Query) string {
	var text string
	if len(q.With) > 0 {
		recursive := slices.ContainsFunc(q.With, func(cte *CTE) bool { return cte.Recursive })
		text = "WITH " + only(recursive, "RECURSIVE ") + joined(q.With, ", ", func(cte *CTE) string {
			return quoted(cte.Name) + renames(cte.Renames) + " AS (" + p.Query(cte.Query) + ")"
		}) + " "
	}
	switch {
	case q.Select != nil:
		text += p.selection(q.Select)
	case q.Set != nil:
		op := " " + q.Set.Op + only(q.Set.All, " ALL") + only(q.Set.ByName, " BY NAME") + " "
		text += joined(q.Set.Branches, op, func(branch *Query) string { return "(" + p.Query(branch) + ")" })
	default:
		text += "VALUES " + joined(q.Values, ", ", func(row []Expr) string { return "(" + p.list(row) + ")" })
	}
	return text + clause(" ORDER BY ", p.orders(q.OrderBy)) + clause(" LIMIT ", p.Expr(q.Limit)) + clause(" OFFSET ", p.Expr(q.Offset))
}

func (p Printer) selection(s *Select) string {
	return "SELECT " + only(s.Distinct, "DISTINCT"+bracketed(" ON ", joined(s.DistinctOn, ", ", p.key))+" ") + p.items(s.Items) +
		clause(" FROM ", p.sources(s.From)) + clause(" WHERE ", p.Expr(s.Where)) + clause(" GROUP BY ", p.grouping(s)) +
		clause(" HAVING ", p.Expr(s.Having)) + clause(" QUALIFY ", p.Expr(s.Qualify)) + clause(" USING SAMPLE ", s.Sample)
}

func (p Printer) grouping(s *Select) string {
	switch {
	case s.GroupAll:
		return "ALL"
	case s.GroupingSets == nil:
		return joined(s.GroupBy, ", ", p.key)
	}
	key := func(place int) string { return p.key(s.GroupBy[place]) }
	return "GROUPING SETS (" + joined(s.GroupingSets, ", ", func(set []int) string { return "(" + joined(set, ", ", key) + ")" }) + ")"
}

func (p Printer) sources(sources []*Source) string {
	return joined(sources, " ", func(s *Source) string {
		j := s.Join
		if j == nil {
			return p.source(s)
		}
		text := only(j.Natural, "NATURAL ") + only(j.AsOf, "ASOF ") + string(j.Kind) + " JOIN " + p.source(s)
		if j.Using != nil || j.Natural {
			return text + only(!j.Natural, " USING "+renames(j.Using))
		}
		return text + clause(" ON ", p.Expr(j.On))
	})
}

func (p Printer) source(s *Source) string {
	var text string
	switch {
	case s.Table != nil:
		text = joined(s.Table.Name, ".", quoted)
	case s.CTE != nil:
		text = quoted(s.CTE.Name)
	case s.Query != nil:
		text = "(" + p.Query(s.Query) + ")"
	case s.Call != nil:
		text = p.call(s.Call)
	case s.Pivot != nil:
		text = p.pivot(s.Pivot)
	default:
		text = "(" + p.sources(s.Group) + ")"
	}
	return text + alias(s.Alias) + renames(s.Renames) + clause(" TABLESAMPLE ", s.Sample)
}

func (p Printer) pivot(v *Pivot) string {
	// Several values, or several columns to tell entries apart, stand in brackets.
	row := func(text string, members int) string { return only(members > 1, "(") + text + only(members > 1, ")") }
	entries := joined(v.In, ", ", func(e Entry) string { return row(p.list(e.Exprs), len(e.Exprs)) + alias(e.Alias) })
	values := p.items(v.Values)
	if v.Unpivot {
		values = row(values, len(v.Values))
	}
	return p.source(v.Source) + " " + only(v.Unpivot, "UN") + "PIVOT " + only(v.KeepsNulls, "INCLUDE NULLS ") + "(" + values +
		" FOR " + row(p.items(v.For), len(v.For)) + " IN (" + entries + ")" + clause(" GROUP BY ", joined(v.GroupBy, ", ", quoted)) + ")"
}

func renames(names []string) string { return bracketed("", joined(names, ", ", quoted)) }
