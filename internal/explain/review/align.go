package review

import (
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain/flow"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
)

// maxEffort bounds the pairs of expressions that one comparison looks at. Past it, the lines are shown.
const maxEffort = 500_000

// links are the pairs that an alignment rests on. They are compared in their turn, so that a change is
// reported once, where it was made, and not by everything that uses it.
type links struct {
	columns []link
	flows   []*flowPair
}

// link is a column of each version, by the name that the new one uses for it.
type link struct {
	old, new flow.Origin
	name     string
	place    string
}

// align reports whether two expressions are the same, but for what it adds to found.
func (c *comparison) align(old, updated query.Expr, found *links) bool {
	trial := *found
	if !c.aligns(old, updated, &trial) {
		return false
	}
	*found = trial
	return true
}

func (c *comparison) alignAll(old, updated []query.Expr, found *links) bool {
	trial := *found
	if !slices.EqualFunc(old, updated, func(a, b query.Expr) bool { return c.aligns(a, b, &trial) }) {
		return false
	}
	*found = trial
	return true
}

// alignSets is alignAll in any order. It returns what is left over.
func (c *comparison) alignSets(old, updated []query.Expr, found *links) (gone, added []query.Expr) {
	return match(old, updated, func(_, _ query.Expr) {}, func(a, b query.Expr) bool { return c.align(a, b, found) })
}

func (c *comparison) aligns(old, updated query.Expr, found *links) bool {
	if old == nil || updated == nil {
		return old == updated
	}
	if c.effort++; c.effort > maxEffort {
		return false
	}
	if !c.shifted && c.old.flows.Key(old) == c.new.flows.Key(updated) {
		return true
	}
	from, wasColumn := c.origin(old)
	to, isColumn := c.origin(updated)
	switch {
	case wasColumn && isColumn:
		return c.old.flows.Reach(old) == c.new.flows.Reach(updated) && c.alignColumns(from, to, lastName(old), lastName(updated), found)
	case wasColumn:
		return len(from.Joins) == 0 && from.Formula() != nil && c.aligns(from.Formula(), updated, found)
	case isColumn:
		return len(to.Joins) == 0 && to.Formula() != nil && c.aligns(old, to.Formula(), found)
	}
	if a, is := old.(*query.Ref); is {
		b, is := updated.(*query.Ref)
		return is && c.alignFields(a, b, found)
	}
	if flow.Shape(old) != flow.Shape(updated) {
		return false
	}
	return c.alignOperands(old, updated, found)
}

func (c *comparison) alignOperands(old, updated query.Expr, found *links) bool {
	switch a := old.(type) {
	case *query.Subquery:
		b := updated.(*query.Subquery)
		return c.aligns(a.Operand, b.Operand, found) && c.alignSubqueries(a, b, found)
	case *query.Operation:
		b := updated.Operands()
		if a.Op == "=" && c.alignAll(a.Args, []query.Expr{b[1], b[0]}, found) {
			return true
		}
	}
	return c.alignAll(flow.Operands(old), flow.Operands(updated), found)
}

func (c *comparison) alignSubqueries(old, updated *query.Subquery, found *links) bool {
	a, b := c.old.flows.Of(old.Query), c.new.flows.Of(updated.Query)
	if a.Head() != b.Head() {
		return false
	}
	c.lookedUp = true
	found.flows = append(found.flows, c.pairSources(a, b, "In its look-up in "+c.new.say.Branch(b)))
	return old.Test == "EXISTS" || slices.EqualFunc(old.Query.Columns, updated.Query.Columns, func(x, y *query.Column) bool {
		return x.Expr != nil && c.aligns(x.Expr, y.Expr, found) || x.Expr == nil && c.alignColumns(c.trace(x), c.trace(y), x.Name, y.Name, found)
	})
}

// alignFields is for names that are not resolved, or that lead into a struct.
func (c *comparison) alignFields(old, updated *query.Ref, found *links) bool {
	if old.Column == nil || updated.Column == nil {
		return old.Column == updated.Column && strings.EqualFold(query.SQL(old), query.SQL(updated))
	}
	a, b := *old, *updated
	a.Name, a.Fields, b.Name, b.Fields = []string{a.Column.Name}, nil, []string{b.Column.Name}, nil
	from, _ := c.origin(&a)
	to, _ := c.origin(&b)
	return slices.Equal(old.Fields, updated.Fields) && c.alignColumns(from, to, a.Name[0], b.Name[0], found)
}

func (c *comparison) alignColumns(old, updated flow.Origin, was, is string, found *links) bool {
	switch {
	case !c.sameJoins(old, updated):
		return false
	case isStored(old) && isStored(updated) && strings.EqualFold(old.Column.Name, updated.Column.Name):
		return true
	case strings.EqualFold(was, is) || old.Column.Branches != nil && updated.Column.Branches != nil && strings.EqualFold(old.Column.Name, updated.Column.Name):
		found.columns = append(found.columns, link{old: old, new: updated, name: is})
		return true
	default:
		return old.Formula() != nil && c.aligns(old.Formula(), updated.Formula(), found)
	}
}

// isStored reports whether a column is known by nothing but its name.
func isStored(o flow.Origin) bool {
	return o.Formula() == nil && (o.Column.Branches == nil || o.MadeBy != nil)
}

func (c *comparison) sameJoins(old, updated flow.Origin) bool {
	return slices.EqualFunc(old.Joins, updated.Joins, func(a, b *query.Source) bool { return c.joins[a] == b })
}

func (c *comparison) origin(e query.Expr) (flow.Origin, bool) {
	origin, traced := flow.OriginOf(e)
	if !traced {
		return origin, false
	}
	return c.intoLone(origin), true
}

func (c *comparison) trace(column *query.Column) flow.Origin { return c.intoLone(flow.Trace(column)) }

// intoLone follows a column into the branch that the other version has on its own.
func (c *comparison) intoLone(origin flow.Origin) flow.Origin {
	for _, branch := range origin.Column.Branches {
		if c.lone[branch.Query] {
			inner := c.trace(branch)
			inner.Joins = slices.Concat(origin.Joins, inner.Joins)
			return inner
		}
	}
	return origin
}

func lastName(e query.Expr) string {
	name := e.(*query.Ref).Name
	return name[len(name)-1]
}

// follow queues what an alignment rests on, and returns the pairs of columns among it.
func (c *comparison) follow(found links) (pairs []*columnPair) {
	for _, p := range found.flows {
		c.queue(p)
	}
	for _, l := range found.columns {
		pairs = append(pairs, c.pairColumns(l))
	}
	return pairs
}
