package review

import (
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/flow"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/explain/words"
)

// version is a node in one of the two projects.
type version struct {
	*explain.Node
	graph *explain.Graph
	query *query.Query
	flows *flow.Reader
	say   *words.Speaker
}

func versionOf(g *explain.Graph, name string) *version {
	v := &version{Node: g.Node(name), graph: g, flows: flow.NewReader()}
	v.query, _ = g.Query(name) // The graph warns of SQL that cannot be read.
	v.say = words.New(g, name, v.flows, words.Mixed)
	return v
}

// comparison finds what changed in one node.
type comparison struct {
	old, new *version
	findings []Finding

	// joins pairs the sources of the old query's joins with those of the new one's. Keys tell joins apart
	// by their slots, so once a pair has shifted to another slot, equal keys no longer show a match.
	joins   map[*query.Source]*query.Source
	shifted bool
	// branches pairs those of set operations. lone has those that stand for all of the other version.
	branches map[*query.Query]branch
	lone     map[*query.Query]bool
	paired   map[[2]*flow.Flow]*flowPair
	pending  []*flowPair
	columns  map[[2]*query.Column]*columnPair
	waiting  []*columnPair
	// deciding are the pairs of columns that the rows depend on.
	deciding []*columnPair
	// filters are those that only one version has, until it is known which of them only moved.
	filters []loneFilter
	effort  int
	// lookedUp is set once two subqueries that differ have been paired.
	lookedUp bool
}

func newComparison(base, head *explain.Graph, name string) *comparison {
	return &comparison{
		old: versionOf(base, name), new: versionOf(head, name),
		joins: map[*query.Source]*query.Source{}, branches: map[*query.Query]branch{}, lone: map[*query.Query]bool{},
		paired: map[[2]*flow.Flow]*flowPair{}, columns: map[[2]*query.Column]*columnPair{},
	}
}

func (c *comparison) find(topic Topic, text string, columns ...string) {
	c.add(Finding{Topic: topic, Text: text, Columns: columns})
}

func (c *comparison) add(finding Finding) {
	if !slices.ContainsFunc(c.findings, func(other Finding) bool { return other.Text == finding.Text && other.Diff == finding.Diff }) {
		c.findings = append(c.findings, finding)
	}
}

// undescribed owns up to a change that there are no words for, and shows it.
func (c *comparison) undescribed(what, before, after string) {
	c.add(Finding{Topic: Undescribed, Text: what + " changed in a way that cannot be put in words.", Diff: lineDiff(before, after)})
}

// statement compares what the node runs.
func (c *comparison) statement() {
	old, updated := c.old, c.new
	switch {
	case old.SQL == updated.SQL && old.Dialect == updated.Dialect && slices.Equal(tablesOf(old.query), tablesOf(updated.query)):
	case old.query != nil && updated.query != nil:
		c.queries()
	case old.SQL != "" && updated.SQL != "" && slices.Equal(old.tokens(old.SQL), updated.tokens(updated.SQL)):
	case old.SQL != "" || updated.SQL != "":
		c.otherStatements()
		return
	}
	if old.SQL == "" && updated.SQL == "" {
		c.unrendered()
	} else {
		c.hiddenParts()
	}
}

func tablesOf(q *query.Query) (names []string) {
	if q != nil {
		for _, table := range q.Tables() {
			names = append(names, table.Node)
		}
	}
	return names
}

// otherStatements compares statements of which one at least is no query, or cannot be read.
func (c *comparison) otherStatements() {
	before, after := c.texts()
	verb, rest := c.new.say.Edit(c.new.Node)
	was, then := c.old.say.Edit(c.old.Node)
	_, err := c.new.graph.Query(c.new.Name)
	switch {
	case verb != "" && was != "" && verb+rest != was+then:
		c.add(Finding{Topic: Storage, Text: "Now " + words.Third(verb) + " " + rest + "; it used to " + was + " " + then + ".", Diff: lineDiff(before, after)})
	case err != nil:
		c.add(Finding{Topic: Undescribed, Text: "Its SQL changed, and what that means is unknown, because the SQL cannot be read.", Diff: lineDiff(before, after)})
	default:
		c.undescribed("Its SQL", before, after)
	}
}

// texts are what the author wrote, unless that is the same and only what it renders to differs.
func (c *comparison) texts() (before, after string) {
	if c.old.Text != c.new.Text {
		return c.old.Text, c.new.Text
	}
	return c.old.SQL, c.new.SQL
}

func (c *comparison) queries() {
	// The manager reviews what authors write, and must outlive a query whose shape nobody foresaw.
	defer func() {
		if recover() != nil {
			was, is := c.texts()
			c.undescribed("Its SQL", was, is)
		}
	}()
	old, updated := c.old, c.new
	before := len(c.findings)
	same := old.flows.Statement(old.query) == updated.flows.Statement(updated.query)
	if !same {
		c.pairFlows(old.flows.Of(old.query), updated.flows.Of(updated.query), "")
		results := c.results()
		for len(c.pending)+len(c.waiting) > 0 && c.effort <= maxEffort {
			c.drain()
		}
		c.loneFilters()
		c.formulas(results)
		if c.effort > maxEffort {
			c.findings = c.findings[:before]
		}
		slices.SortStableFunc(c.findings[before:], func(a, b Finding) int { return weight(a.Topic) - weight(b.Topic) })
	}
	c.spellings()
	unseen := flow.Into(old.query) != flow.Into(updated.query) || old.flows.Unread() != updated.flows.Unread() || c.quotingChanged() ||
		!slices.Equal(old.head(), updated.head())
	if unseen || !same && len(c.findings) == before {
		was, is := c.texts()
		c.undescribed("Its SQL", was, is)
	}
}

// head is what an INSERT or a CREATE says before its query, such as the table that it fills.
func (v *version) head() []string {
	if v.query.Into == nil {
		return nil
	}
	tokens := v.tokens(v.SQL)
	tokens = tokens[max(slices.IndexFunc(tokens, func(token string) bool { return token == "insert" || token == "replace" || token == "create" }), 0):]
	end := slices.IndexFunc(tokens, func(token string) bool { return slices.Contains([]string{"select", "values", "from"}, token) })
	if end < 0 {
		return tokens
	}
	if with := slices.Index(tokens[:end], "with"); with >= 0 && tokens[with+1] != "(" {
		end = with
	}
	return tokens[:end]
}

// rekeyed reports whether the rows are now put together in a way that gives other keys to columns that are made as before.
func (c *comparison) rekeyed() bool {
	return c.shifted || c.lookedUp || len(c.branches)+len(c.lone) > 0 ||
		slices.ContainsFunc(c.findings, func(f Finding) bool { return slices.Contains([]Topic{Input, Union, Grain, Join, Order}, f.Topic) })
}

func (c *comparison) drain() {
	flows, columns := c.pending, c.waiting
	c.pending, c.waiting = nil, nil
	for _, pair := range flows {
		c.compareFlows(pair)
	}
	for _, pair := range columns {
		c.compareColumns(pair)
	}
}

// weight puts what changes the rows before what changes a column.
func weight(topic Topic) int {
	return slices.Index([]Topic{Input, Union, Grain, Filter, Join, Duplicates, Limit, Formula, Columns, Order, Undescribed}, topic)
}

// spellings reports the columns whose names differ only in letter case, which the callers of a pipeline see.
func (c *comparison) spellings() {
	if c.new.Spec == nil || c.new.Dialect == query.Postgres {
		return
	}
	for _, column := range c.new.query.Columns {
		if was := named(c.old.query.Columns, column.Name); was != nil && was.Name != column.Name {
			c.find(Columns, "The column "+was.Name+" is now spelled "+column.Name+".", column.Name)
		}
	}
}

func named(columns []*query.Column, name string) *query.Column {
	if i := slices.IndexFunc(columns, func(column *query.Column) bool { return strings.EqualFold(column.Name, name) }); i >= 0 {
		return columns[i]
	}
	return nil
}
