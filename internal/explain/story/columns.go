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
		column.How = words.Capital(t.how(c, true)) + "."
		if formula := origin.Formula(); formula != nil {
			column.FromStep = t.say.Step(cmp.Or(t.flows.Steps[origin.Column.Query], finalStep))
			column.How += t.asides(formula, results)
		}
		column.Inexact = t.say.Inexact
		t.Columns = append(t.Columns, column)
	}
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

// how is a phrase that starts with one of our own words. Only at the top does it go into each branch of a union.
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
	case !startsWithOurWord(text):
		text = "it is " + text
	}
	if keys := t.groupOf(formula, c); len(keys) == 1 || len(keys) == 2 {
		text += ", for each " + t.say.Values(keys)
	}
	return text
}

func isUnresolved(e query.Expr) bool {
	ref, isRef := e.(*query.Ref)
	return isRef && ref.Column == nil && !ref.Local
}

// startsWithOurWord reports whether a phrase may take a capital, which a name or a value may not.
func startsWithOurWord(text string) bool {
	first, _, _ := strings.Cut(text, " ")
	return slices.Contains([]string{"the", "whether", "what", "any", "each", "which"}, first) || strings.HasPrefix(text, "a list of ") || strings.HasPrefix(text, "a fingerprint of ")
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
		how := strings.TrimPrefix(t.how(branch, false), "it is ")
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
	case len(ways) == 1 && (len(tables) > 0 || startsWithOurWord(ways[0]) || strings.HasPrefix(ways[0], "always ")):
		return ways[0]
	case len(ways) == 1:
		return "it is " + ways[0]
	case len(ways) > few+1:
		ways = append(ways[:few], "made in one of "+words.Count(len(ways)-few, "other way"))
	}
	return "depending on where the row comes from, " + strings.ReplaceAll(strings.Join(ways, "; or "), "always ", "")
}

// asides explains the values that a formula is made from, where the result has no column that does.
func (t *teller) asides(formula query.Expr, results map[*query.Column]bool) string {
	var said []string
	seen := map[*query.Column]bool{}
	for pending := flow.Refs(formula); len(pending) > 0 && len(said) < asides; pending = pending[1:] {
		origin, traced := flow.OriginOf(pending[0])
		if !traced || seen[origin.Column] || results[origin.Column] || !words.WorksOut(origin.Formula()) {
			continue
		}
		seen[origin.Column] = true
		said = append(said, t.say.Value(pending[0])+" is "+strings.TrimPrefix(t.formula(origin.Formula(), origin.Column), "it is "))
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
			column.How = "Unknown."
		}
		t.Columns = append(t.Columns, column)
	}
}
