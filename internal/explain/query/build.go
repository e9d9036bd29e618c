package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// builder makes our tree of DuckDB's. It refuses what it does not know, so nothing is passed over.
type builder struct {
	dialect Dialect
	// ctes are those in scope, by their names in lowercase.
	ctes map[string]*CTE
	err  error
}

func (b *builder) refuse(what string) {
	b.err = cmp.Or(b.err, fmt.Errorf("%s cannot be read", what))
}

func (b *builder) query(raw *rawQuery) *Query {
	q := &Query{}
	for _, named := range raw.With.Map {
		if named.Value.Keys != nil {
			b.refuse("a CTE with USING KEY")
		}
		cte, key := &CTE{Name: named.Name, Renames: named.Value.Renames}, strings.ToLower(named.Name)
		defer func(hidden *CTE) { b.ctes[key] = hidden }(b.ctes[key])
		// Snowflake does not insist on the word RECURSIVE.
		if body := named.Value.Query; body.Left != nil || b.dialect == Snowflake && body.SetOp == "UNION" {
			b.ctes[key] = cte
		}
		cte.Query = b.query(named.Value.Query)
		b.ctes[key], q.With = cte, append(q.With, cte)
	}
	switch raw.Type {
	case "SELECT_NODE":
		b.selection(q, raw)
	case "SET_OPERATION_NODE":
		op, byName := strings.CutSuffix(raw.SetOp, "_BY_NAME")
		q.Set = &Set{Op: op, ByName: byName, All: raw.SetAll == nil || *raw.SetAll, Branches: each(raw.Branches, b.query)}
	case "RECURSIVE_CTE_NODE":
		q.Set = &Set{Op: "UNION", All: raw.UnionAll, Branches: []*Query{b.query(raw.Left), b.query(raw.Right)}}
	default:
		b.refuse("a statement that changes rows inside WITH")
	}
	b.modifiers(q, raw)
	return q
}

func (b *builder) modifiers(q *Query, raw *rawQuery) {
	for _, modifier := range raw.Modifiers {
		switch {
		case modifier.Type == "DISTINCT_MODIFIER" && q.Select != nil:
			q.Select.Distinct, q.Select.DistinctOn = true, each(modifier.DistinctOn, b.expr)
		case modifier.Type == "ORDER_MODIFIER":
			q.OrderBy = each(modifier.Orders, b.order)
		case modifier.Type == "LIMIT_MODIFIER":
			q.Limit, q.Offset = unlessNull(b.expr(modifier.Limit)), b.expr(modifier.Offset)
			if modifier.LimitType == "PERCENTAGE" && q.Limit != nil {
				q.Limit = operation("PERCENT", q.Limit)
			}
		default:
			b.refuse(modifier.Type)
		}
	}
}

func (b *builder) selection(q *Query, raw *rawQuery) {
	if raw.From.Type == "EXPRESSION_LIST" {
		q.Values = each(raw.From.Values, func(row []*rawExpr) []Expr { return each(row, b.expr) })
		return
	}
	q.Select = &Select{
		Items: each(raw.Items, b.item), From: b.sources(raw.From), Where: b.expr(raw.Where),
		GroupBy: each(raw.GroupBy, b.expr), GroupAll: raw.Grouping == "FORCE_AGGREGATES",
		Having: b.expr(raw.Having), Qualify: b.expr(raw.Qualify), Sample: sample(raw.Sample),
	}
	if len(raw.GroupSets) > 1 || len(raw.GroupSets) == 1 && raw.GroupBy == nil {
		q.Select.GroupingSets = raw.GroupSets
	}
}

func (b *builder) item(raw *rawExpr) Item { return Item{Expr: b.expr(raw), Alias: raw.Alias} }

func (b *builder) order(raw rawOrder) Order {
	order := Order{Expr: b.expr(raw.Expr), Descending: raw.Direction == "DESCENDING"}
	if nulls, given := strings.CutPrefix(raw.Nulls, "NULLS "); given {
		order.Nulls = nulls
	}
	return order
}

func sample(raw *rawSample) string {
	switch {
	case raw == nil:
		return ""
	case raw.Percent:
		return strings.TrimSuffix(raw.Size.Value.String(), ".0") + " PERCENT"
	default:
		return raw.Size.Value.String() + " ROWS"
	}
}

// sources lays a tree of joins out as a list.
func (b *builder) sources(raw *rawSource) []*Source {
	switch raw.Type {
	case "EMPTY":
		return nil
	case "JOIN":
		left, right, join := b.sources(raw.Left), b.sources(raw.Right), b.join(raw)
		// a, b JOIN c means a CROSS JOIN (b JOIN c), where the brackets matter only to some joins.
		bracketsMatter := slices.ContainsFunc(right[1:], func(s *Source) bool {
			return s.Join.Natural || s.Join.Using != nil || s.Join.Kind == Right || s.Join.Kind == Full || s.Join.Kind == Positional
		})
		if len(right) > 1 && (join.Kind != Cross || bracketsMatter) {
			right = []*Source{{Group: right}}
		}
		right[0].Join = join
		return append(left, right...)
	default:
		return []*Source{b.source(raw)}
	}
}

func (b *builder) join(raw *rawSource) *Join {
	join := &Join{Kind: JoinKind(raw.JoinType), On: b.expr(raw.On), Using: raw.Using, Natural: raw.Matching == "NATURAL", AsOf: raw.Matching == "ASOF"}
	switch {
	case raw.Matching == "CROSS" || raw.Matching == "POSITIONAL":
		join.Kind = JoinKind(raw.Matching)
	case raw.JoinType == "OUTER":
		join.Kind = Full
	case !slices.Contains([]JoinKind{Inner, Left, Right, Full, Semi, Anti}, join.Kind) || raw.Matching != "REGULAR" && !join.Natural && !join.AsOf:
		b.refuse("a " + raw.Matching + " " + raw.JoinType + " join")
	}
	return join
}

func (b *builder) source(raw *rawSource) *Source {
	s := &Source{Alias: raw.Alias, Renames: raw.Renames, Sample: sample(raw.Sample)}
	switch path := raw.Name.Path; {
	case raw.At != nil:
		b.refuse("a table as it was at another time")
	case raw.Type == "BASE_TABLE" && len(path) == 1 && b.ctes[strings.ToLower(path[0])] != nil:
		s.CTE = b.ctes[strings.ToLower(path[0])]
		s.CTE.Recursive = s.CTE.Recursive || s.CTE.Query == nil
	case raw.Type == "BASE_TABLE" && len(path) > 0:
		s.Table = &Table{Name: path}
	case raw.Type == "SUBQUERY":
		s.Query = b.query(raw.Subquery.Node)
	case raw.Type == "TABLE_FUNCTION":
		if s.Call = b.call(raw.Function); raw.Ordinality == "WITH_ORDINALITY" {
			s.Call.add("ordinality", &Literal{Kind: Boolean, Text: "true"})
		}
	case raw.Type == "PIVOT" && len(raw.Pivots) == 1:
		s.Pivot = b.pivot(raw)
	default:
		b.refuse("this kind of FROM (" + raw.Type + ")")
	}
	return s
}

func (b *builder) pivot(raw *rawSource) *Pivot {
	on, name := raw.Pivots[0], func(name string) Item { return Item{Expr: &Ref{Name: []string{name}, Local: true}} }
	pivot := &Pivot{
		Source: &Source{Group: b.sources(raw.Source)}, Unpivot: raw.ValueNames != nil, GroupBy: raw.Groups, KeepsNulls: raw.KeepsNulls,
		Values: append(each(raw.Aggregates, b.item), each(raw.ValueNames, name)...),
		For:    append(each(on.For, b.item), each(on.Names, name)...),
	}
	if group := pivot.Source.Group; len(group) == 1 {
		pivot.Source = group[0]
	}
	for _, entry := range on.Entries {
		exprs := present(b.expr(entry.Expr))
		if len(exprs) == 0 {
			b.refuse("this kind of PIVOT")
		} else if row, isCall := exprs[0].(*Call); isCall && row.Name == "row" {
			exprs = row.Args
		}
		pivot.In = append(pivot.In, Entry{Exprs: exprs, Alias: entry.Alias})
	}
	return pivot
}

// each converts the members of a list. It gives nil for an empty one.
func each[From, To any](list []From, convert func(From) To) []To {
	if len(list) == 0 {
		return nil
	}
	converted := make([]To, len(list))
	for i, member := range list {
		converted[i] = convert(member)
	}
	return converted
}
