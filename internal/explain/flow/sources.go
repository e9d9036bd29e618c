package flow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
)

// start begins the flow with the rows of a source.
func (b builder) start(source *query.Source, path string) {
	b.paths[source] = path
	switch inner := Inner(source); {
	case inner != nil && slices.Contains(b.open, inner):
		b.loops[source] = true
		b.add(&Op{Kind: Read, Source: source}, "itself")
	case inner != nil:
		if source.CTE == nil && source.Alias != "" {
			b.Steps[inner] = source.Alias
		}
		b.flow.Ops = slices.Clone(b.Of(inner).Ops)
	case source.Table != nil:
		b.add(&Op{Kind: Read, Source: source, head: TableName(source.Table)}, "table", TableName(source.Table), source.Renames)
	case source.Call != nil:
		b.add(&Op{Kind: Read, Source: source}, "call", b.Key(source.Call))
	case source.Pivot != nil:
		b.start(source.Pivot.Source, path)
		b.pivot(source)
	default:
		b.sources(source.Group, nil, path)
	}
	b.sample(source.Sample)
}

func (b builder) pivot(source *query.Source) {
	bare := &query.Query{Select: &query.Select{From: []*query.Source{{Pivot: source.Pivot}}}}
	var columns []Key
	if inner := Inner(source.Pivot.Source); inner != nil {
		columns = b.columns(inner.Columns, true)
	}
	b.add(&Op{Kind: Pivot, Source: source}, query.Printer{}.Query(bare), columns)
}

// sources adds a FROM, with the terms of its WHERE.
func (b builder) sources(sources []*query.Source, where []query.Expr, path string) {
	joins, filters := plan(sources, where)
	for i, source := range sources {
		padded := slices.ContainsFunc(joins[i+1:], func(op *Op) bool { return keepsRight(op.Join) })
		for _, member := range members(source) {
			b.padded[member] = padded
		}
	}
	b.start(sources[0], path)
	for _, op := range joins[1:] {
		b.join(op, path)
	}
	for _, term := range filters {
		b.filter(term)
	}
}

func (b builder) join(op *Op, path string) {
	head := strings.ToLower(headOf(op.Source))
	op.Slot = fmt.Sprint(head, "#", b.count(func(other *Op) bool { return strings.HasPrefix(other.Slot, head+"#") }))
	side := builder{b.Reader, &Flow{Query: Inner(op.Source)}, b.query}
	side.start(op.Source, path+"/"+op.Slot)
	op.Side, b.joins[op.Source] = side.flow, op
	b.add(op, op.Slot, op.Join, op.Source.Join.AsOf, b.Rows(op.Side), b.set(op.Exprs), op.Source.Join.Natural)
}

// headOf is the name of the first table behind a source.
func headOf(source *query.Source) string {
	seen := map[*query.Query]bool{}
	for {
		inner := Inner(source)
		for inner != nil && inner.Set != nil {
			inner = inner.Set.Branches[0]
		}
		switch {
		case source.Table != nil:
			return TableName(source.Table)
		case inner == nil || seen[inner] || inner.Select == nil || len(inner.Select.From) == 0:
			return ""
		}
		seen[inner], source = true, inner.Select.From[0]
	}
}

// Inner is the query that a source reads, if it reads one.
func Inner(source *query.Source) *query.Query {
	if source.CTE != nil {
		return source.CTE.Query
	}
	return source.Query
}

// members lists a source, and those within its brackets.
func members(sources ...*query.Source) (all []*query.Source) {
	for _, source := range sources {
		all = append(append(all, source), members(source.Group...)...)
		if source.Pivot != nil {
			all = append(all, members(source.Pivot.Source)...)
		}
	}
	return all
}

// plan says what the joins of a FROM do in effect, however that is written. A term that matches an inner
// join's source with those before it belongs to that join, and any other term of it is a filter. A LEFT
// JOIN is an inner one if a filter needs a value from it. The first source has an op too, which is not a join.
func plan(sources []*query.Source, where []query.Expr) (joins []*Op, filters []query.Expr) {
	joins = []*Op{{}}
	for _, source := range sources[1:] {
		joins = append(joins, &Op{Kind: Join, Source: source, Join: source.Join.Kind, Exprs: slices.DeleteFunc(Terms(source.Join.On), alwaysTrue)})
	}
	if slices.ContainsFunc(joins[1:], func(op *Op) bool { return !op.rowByRow() }) {
		return joins, where
	}
	loose := slices.Clone(where)
	for _, op := range slices.Backward(joins[1:]) {
		if op.Join == query.Left && slices.ContainsFunc(loose, func(term query.Expr) bool { return needsValue(term, op.Source) }) {
			op.Join = query.Inner
		}
		if op.Join == query.Inner || op.Join == query.Cross {
			loose, op.Exprs, op.Join = append(op.Exprs, loose...), nil, query.Cross
		}
	}
	for _, term := range loose {
		places := placesOf(term, sources)
		if len(places) < 2 {
			filters = append(filters, term)
			continue
		}
		if op := joins[slices.Max(places)]; op.Join == query.Inner || op.Join == query.Cross {
			op.Join, op.Exprs = query.Inner, append(op.Exprs, term)
		} else {
			filters = append(filters, term)
		}
	}
	return joins, filters
}

// placesOf lists the places in a FROM of the sources that an expression reads.
func placesOf(e query.Expr, sources []*query.Source) (places []int) {
	for _, ref := range Refs(e) {
		place := slices.IndexFunc(sources, func(source *query.Source) bool { return Within(ref, source) })
		if place >= 0 && !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	return places
}

// Within reports whether a name is that of a column of a source.
func Within(ref *query.Ref, source *query.Source) bool {
	return ref.Source != nil && slices.Contains(members(source), ref.Source)
}

// needsValue reports whether a term is sure to fail for a row that has no values from a source.
func needsValue(term query.Expr, source *query.Source) bool {
	o, isOperation := term.(*query.Operation)
	if !isOperation {
		return false
	}
	from := func(e query.Expr) bool {
		ref, isRef := e.(*query.Ref)
		return isRef && Within(ref, source)
	}
	switch o.Op {
	case "=", "<>", "<", "<=", ">", ">=":
		return slices.ContainsFunc(o.Args, from)
	case "IS NOT NULL", "IN", "NOT IN", "BETWEEN", "NOT BETWEEN", "LIKE", "NOT LIKE", "ILIKE", "NOT ILIKE":
		return from(o.Args[0])
	default:
		return false
	}
}
