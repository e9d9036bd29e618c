package story

import (
	"cmp"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain/flow"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/explain/words"
)

// asides is how many of the values that a column is made from are explained with it.
const asides = 3

func (t *teller) columns(q *query.Query) {
	results := map[*query.Column]bool{}
	for _, c := range q.Columns {
		results[flow.Trace(c).Column] = true
	}
	for _, c := range q.Columns {
		t.say.Inexact = false
		column := t.column(c.Name)
		origin := flow.Trace(c)
		inlined := map[*query.Column]bool{}
		t.say.Inline = t.inliner(results, inlined)
		column.How = t.how(c, true) + t.unmatched(origin) + "."
		t.say.Inline = nil
		if formula := origin.Formula(); formula != nil {
			column.FromStep = t.say.Step(cmp.Or(t.flows.Steps[origin.Column.Query], finalStep))
			column.How += t.asides(formula, results, inlined)
		}
		column.Inexact = t.say.Inexact
		t.Columns = append(t.Columns, column)
	}
}

// inliner says a short formula in the place of its name, where the result has no column of it.
func (t *teller) inliner(results, inlined map[*query.Column]bool) func(*query.Ref) string {
	const short = 90
	return func(ref *query.Ref) string {
		origin, _ := flow.OriginOf(ref)
		if results[origin.Column] || !words.WorksOut(origin.Formula()) || len(inlined) >= asides && !inlined[origin.Column] {
			return ""
		}
		inline := t.say.Inline
		t.say.Inline = nil
		text := t.formula(origin.Formula(), origin.Column)
		if t.say.Inline = inline; len(text) > short {
			return ""
		}
		inlined[origin.Column] = true
		return text
	}
}

// unmatched says which row a column is from where a table is attached more than once, and when it is missing.
func (t *teller) unmatched(origin flow.Origin) (text string) {
	for _, source := range origin.Joins {
		join, name := t.flows.JoinOf(source), t.say.Source(source)
		if join == nil || len(join.Exprs) == 0 {
			continue
		}
		if slices.ContainsFunc(join.Query.Select.From, func(other *query.Source) bool { return other != source && t.say.Source(other) == name }) {
			text += ", attached " + t.say.Match(join)
		}
		if keeps, _ := words.Keeps(join.Join); keeps && origin.Column.Table != nil {
			return text + "; missing where there is no match"
		} else if keeps {
			return text + "; missing where there is no match in " + name
		}
	}
	return text
}

func (t *teller) column(name string) Column {
	column := Column{Name: name, Label: t.label(name)}
	for _, key := range []string{name, t.Node + "." + name} {
		if term, found := t.graph.Project.Business.Term(key); found {
			column.Definition = cmp.Or(term.Definition, column.Definition)
		}
	}
	if name == query.Rest {
		column.Label = "other columns"
	}
	return column
}

// how is a phrase for a column. Only at the top does it go into each branch of a union.
func (t *teller) how(c *query.Column, top bool) string {
	origin := flow.Trace(c)
	stored := origin.Column
	switch formula := origin.Formula(); {
	case stored.Table != nil && stored.Name == query.Rest:
		return "every column of " + t.say.Table(flow.TableName(stored.Table)) + t.say.Excepted(c)
	case stored.Table != nil && strings.EqualFold(stored.Name, c.Name):
		return "taken from " + t.say.Table(flow.TableName(stored.Table))
	case stored.Table != nil:
		table := flow.TableName(stored.Table)
		return "taken from " + t.say.Table(table) + ", where it is called " + t.say.Column(table, stored.Name)
	case origin.MadeBy != nil && origin.MadeBy.Pivot != nil:
		return "made by turning " + t.say.Source(origin.MadeBy) + " around"
	case origin.MadeBy != nil:
		return "taken from " + t.say.Source(origin.MadeBy)
	case formula != nil:
		return t.formula(formula, stored)
	case stored.Expr != nil:
		return "part of " + t.say.Value(stored.Expr)
	case stored.Query != nil && stored.Query.Set == nil:
		return "one of a fixed list of values"
	case !top:
		return "taken from " + t.say.Rows(t.flows.Of(stored.Query))
	default:
		return t.branches(stored)
	}
}

func (t *teller) formula(formula query.Expr, c *query.Column) string {
	text := t.say.Value(formula)
	switch {
	case len(flow.Refs(formula)) == 0 && !words.WorksOut(formula):
		return "always " + text
	case isUnresolved(formula):
		return "taken from one of its sources; which one is unknown, since their columns are not all known"
	}
	if keys := t.groupOf(formula, c); len(keys) == 1 || len(keys) == 2 {
		inline := t.say.Inline
		t.say.Inline = nil
		if _, whole := formula.(*query.Call); !whole || strings.Contains(text, " where ") || strings.Contains(text, ", ") {
			text += ","
		}
		text += " for each " + t.say.Values(keys)
		t.say.Inline = inline
	}
	return text
}

func isUnresolved(e query.Expr) bool {
	ref, isRef := e.(*query.Ref)
	return isRef && ref.Column == nil && !ref.Local
}

// groupOf gives the keys of the groups that a formula sums up, if it sums any up.
func (t *teller) groupOf(formula query.Expr, c *query.Column) []query.Expr {
	if c.Query == nil || c.Query.Select == nil || c.Query.Select.GroupingSets != nil || !flow.Aggregates(formula) {
		return nil
	}
	return c.Query.Select.GroupBy
}

func (t *teller) branches(c *query.Column) string {
	var ways, tables []string
	for _, branch := range c.Branches {
		how := t.how(branch, false)
		if table, taken := strings.CutPrefix(how, "taken from "); taken && !strings.Contains(table, ", where ") {
			tables = append(tables, table)
		} else if !slices.Contains(ways, how) {
			ways = append(ways, how)
		}
	}
	if len(tables) > 0 {
		ways = slices.Insert(ways, 0, "taken from "+words.AnyOf(tables, few))
	}
	switch {
	case len(ways) == 0:
		return "unknown"
	case len(ways) == 1:
		return ways[0]
	}
	const brief = 400
	told, length := 0, 0
	for ; told < len(ways) && (told == 0 || length+len(ways[told]) < brief); told++ {
		ways[told], length = strings.TrimPrefix(ways[told], "always "), length+len(ways[told])
	}
	if told < len(ways) {
		ways = append(ways[:told], "made in "+words.Count(len(ways)-told, "other way"))
	}
	return "depending on where the row comes from, " + strings.Join(ways, "; or ")
}

// asides explains the values that a formula is made from, where the result has no column that does.
func (t *teller) asides(formula query.Expr, results, inlined map[*query.Column]bool) string {
	var said []string
	seen := map[*query.Column]bool{}
	for pending := flow.Refs(formula); len(pending) > 0 && len(said) < asides; pending = pending[1:] {
		origin, traced := flow.OriginOf(pending[0])
		if !traced || seen[origin.Column] || results[origin.Column] || !words.WorksOut(origin.Formula()) {
			continue
		}
		seen[origin.Column] = true
		if !inlined[origin.Column] {
			said = append(said, t.say.Value(pending[0])+" is "+t.formula(origin.Formula(), origin.Column))
		}
		pending = append(pending, flow.Refs(origin.Formula())...)
	}
	if len(said) == 0 {
		return ""
	}
	return " Here " + strings.Join(said, "; and ") + "."
}

// declaredColumns are those of a node that has no query.
func (t *teller) declaredColumns() {
	for _, declared := range t.node.Columns {
		column := t.column(declared.Name)
		if column.How = strings.TrimSpace(declared.Description); t.Unknown {
			column.How = "unknown."
		}
		t.Columns = append(t.Columns, column)
	}
}
