package review

import (
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain/flow"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/explain/words"
)

// loneFilter is a filter that a flow has in one version only.
type loneFilter struct {
	*flowPair
	op *flow.Op
	of *version
}

// condition names each column's table, so that it reads the same wherever the filter stands.
func (f loneFilter) condition() string {
	f.of.say.Qualified = true
	defer func() { f.of.say.Qualified = false }()
	return f.of.say.Condition(f.op.Exprs[0])
}

func (c *comparison) loneFilters() {
	old := slices.DeleteFunc(slices.Clone(c.filters), func(f loneFilter) bool { return f.of != c.old })
	updated := slices.DeleteFunc(c.filters, func(f loneFilter) bool { return f.of != c.new })
	gone, added := match(old, updated, func(a, b loneFilter) {
		c.find(Filter, "The condition that "+b.condition()+" has moved: it now applies "+b.point()+", and used to apply "+a.point()+". That can change which rows it keeps.")
	}, func(a, b loneFilter) bool { return a.point() != b.point() && a.condition() == b.condition() })
	for _, f := range added {
		if join := f.amongTerms(c.old, f.old); join != nil {
			c.find(Filter, "The condition that "+c.new.say.Condition(f.op.Exprs[0])+" now leaves out the rows that fail it; it used to decide only what counts as a match in "+c.old.say.Source(join.Source)+".")
			continue
		}
		verb, rest := c.new.say.Does(f.op)
		c.find(topicOf(f.op), c.measured(f.flowPair, c.new, f.op, "now", verb, rest)+".")
	}
	for _, f := range gone {
		if join := f.amongTerms(c.new, f.new); join != nil {
			c.find(Filter, "The condition that "+c.old.say.Condition(f.op.Exprs[0])+" now decides only what counts as a match in "+c.new.say.Source(join.Source)+"; it used to leave out the rows that fail it.")
			continue
		}
		verb, rest := c.old.say.Does(f.op)
		c.find(topicOf(f.op), c.measured(f.flowPair, c.old, f.op, "no longer", verb, rest)+".")
	}
}

// amongTerms finds the outer join of the other version that has the filter's condition as a term.
func (f loneFilter) amongTerms(other *version, ops []*flow.Op) *flow.Op {
	for _, join := range ofKind(ops, flow.Join) {
		left, right := words.Keeps(join.Join)
		if (left || right) && slices.ContainsFunc(join.Exprs, func(term query.Expr) bool { return other.flows.Key(term) == f.of.flows.Key(f.op.Exprs[0]) }) {
			return join
		}
	}
	return nil
}

func (f loneFilter) point() string {
	if f.place == "" {
		return "to its main rows"
	}
	return strings.ToLower(f.place[:1]) + f.place[1:]
}

// measured starts a sentence about a filter with the figures that it feeds, if it feeds any: "revenue now
// leaves out".
func (c *comparison) measured(p *flowPair, v *version, op *flow.Op, adverb, verb, rest string) string {
	ops := p.new
	if v == c.old {
		ops = p.old
	}
	var figures []string
	if later := ofKind(ops[slices.Index(ops, op)+1:], flow.Group); op.Kind == flow.Filter && len(later) > 0 {
		figures = c.figures(v, later[0].Query)
	}
	if len(figures) == 0 {
		return p.start(adverb, verb, rest)
	}
	if verb == "keep" {
		verb = "count"
	}
	return words.Some(figures, few) + " " + adverb + " " + words.Plural(len(figures), words.Third(verb), verb) + " " + rest
}

// figures names the columns of both results that are made from what a query sums up.
func (c *comparison) figures(v *version, group *query.Query) (names []string) {
	known := map[*query.Column]bool{}
	var sums func(column *query.Column) bool
	sums = func(column *query.Column) bool {
		if result, visited := known[column]; visited || column == nil {
			return result
		}
		known[column] = false
		known[column] = column.Query == group && flow.Aggregates(column.Expr) ||
			slices.ContainsFunc(flow.Refs(column.Expr), func(ref *query.Ref) bool { return sums(ref.Column) })
		return known[column]
	}
	for _, column := range v.query.Columns {
		if sums(column) && named(c.old.query.Columns, column.Name) != nil && named(c.new.query.Columns, column.Name) != nil {
			names = append(names, v.say.Column(v.Name, column.Name))
		}
	}
	return names
}

// listOf recognises a term that holds a value against constants: IN, =, or their opposites.
func listOf(term query.Expr) (value query.Expr, list []query.Expr, excludes, is bool) {
	o, isOperation := term.(*query.Operation)
	if !isOperation || !slices.Contains([]string{"IN", "=", "NOT IN", "<>"}, o.Op) {
		return nil, nil, false, false
	}
	constant := func(e query.Expr) bool { l, is := e.(*query.Literal); return is && l.Kind != query.Null }
	return o.Args[0], o.Args[1:], o.Op == "NOT IN" || o.Op == "<>", !slices.ContainsFunc(o.Args[1:], func(e query.Expr) bool { return !constant(e) })
}

// changedList tells just the values that came and went, where a filter lists several.
func (c *comparison) changedList(p *flowPair, old, updated *flow.Op, found *links) bool {
	was, before, excluded, wasList := listOf(old.Exprs[0])
	value, after, excludes, isList := listOf(updated.Exprs[0])
	if !wasList || !isList || excluded != excludes || topicOf(updated) != Filter || len(before)+len(after) == 2 || !c.align(was, value, found) {
		return false
	}
	gone, added := c.alignSets(before, after, found)
	rows := func(values []query.Expr) string {
		return c.new.say.FilterSubject(updated) + " where " + c.new.say.Whole(&query.Operation{Op: "IN", Args: append([]query.Expr{value}, values...)})
	}
	verb, particle := "keep", ""
	if excludes {
		verb, particle = "leave", "out "
	}
	if len(added) > 0 {
		proviso := ""
		if !excludes && len(ofKind(p.new, flow.Filter)) > 1 {
			proviso = ", if they meet its other conditions"
		}
		c.find(Filter, c.measured(p, c.new, updated, "now also", verb, particle+rows(added))+proviso+".")
	}
	if len(gone) > 0 {
		c.find(Filter, c.measured(p, c.new, updated, "no longer", verb, particle+rows(gone))+"."+caseNote(sqlOf(gone), sqlOf(added)))
	}
	return true
}

// caseNote points out a difference that is easy to read past.
func caseNote(was, is string) string {
	if strings.EqualFold(was, is) {
		return " The letter case differs, and most databases tell the two apart."
	}
	return ""
}
