package review

import (
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/flow"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/explain/words"
)

// columnPair is a column of the old version, and the one that took its place.
type columnPair struct {
	link
	// change is what differs in the pair itself, and uses are the pairs that it is made from.
	change *Finding
	uses   []*columnPair
	// differs says of a column of the result that its key is another.
	differs bool
}

func (c *comparison) pairColumns(l link) *columnPair {
	key := [2]*query.Column{l.old.Column, l.new.Column}
	pair := c.columns[key]
	if pair == nil || !c.sameJoins(l.old, l.new) || !c.sameJoins(pair.old, pair.new) {
		pair = &columnPair{link: l}
		c.columns[key], c.waiting = pair, append(c.waiting, pair)
	}
	return pair
}

// results reports the columns that came, went, were renamed or moved, and pairs the others.
func (c *comparison) results() (pairs []*columnPair) {
	var order []*query.Column
	sameName := func(a, b *query.Column) bool { return strings.EqualFold(a.Name, b.Name) }
	sameOrigin := func(a, b *query.Column) bool { return c.alignColumns(c.trace(a), c.trace(b), "", "other", new(links)) }
	gone, added := match(c.old.query.Columns, c.new.query.Columns, func(a, b *query.Column) {
		pair := &columnPair{link: link{name: b.Name}, differs: a.Name != query.Rest && c.old.flows.Column(a) != c.new.flows.Column(b)}
		pair.uses = []*columnPair{c.pairColumns(link{old: c.trace(a), new: c.trace(b), name: b.Name})}
		if pairs = append(pairs, pair); !sameName(a, b) {
			c.find(Columns, "The column "+a.Name+" is now called "+b.Name+"."+c.readers(a.Name), a.Name, b.Name)
		}
		if a.Name == query.Rest {
			c.exclusions(a, b)
		}
		order = append(order, a, b)
	}, both(sameName, sameOrigin), sameName, sameOrigin)

	for _, column := range gone {
		if column.Name == query.Rest {
			c.find(Columns, "No longer passes on "+c.old.made(flow.Trace(column))+".")
		} else if !coveredByRest(column, c.new.query) {
			c.find(Columns, "Loses the column "+column.Name+"."+c.readers(column.Name), column.Name)
		}
	}
	for _, column := range added {
		if column.Name == query.Rest {
			c.find(Columns, "Now passes on "+c.new.made(flow.Trace(column))+".")
		} else if !coveredByRest(column, c.old.query) {
			c.find(Columns, "Gains the column "+column.Name+", which is "+c.new.made(flow.Trace(column))+".", column.Name)
		}
	}
	if c.reordered(order) {
		c.find(Columns, "Its columns come in another order.")
	}
	return pairs
}

// exclusions reports the columns that a * has begun or ceased to leave out.
func (c *comparison) exclusions(old, updated *query.Column) {
	back, out := match(flow.Excluded(old), flow.Excluded(updated), func(_, _ string) {}, strings.EqualFold)
	for _, name := range out {
		if named(c.old.query.Columns, name) == nil && named(c.new.query.Columns, name) == nil {
			c.find(Columns, "Loses the column "+name+"."+c.readers(name), name)
		}
	}
	for _, name := range back {
		if named(c.old.query.Columns, name) == nil && named(c.new.query.Columns, name) == nil {
			c.find(Columns, "Gains the column "+name+", which it used to leave out.", name)
		}
	}
}

// reordered takes old and new columns by turns.
func (c *comparison) reordered(pairs []*query.Column) bool {
	places := make([]int, len(c.old.query.Columns))
	for pair := range slices.Chunk(pairs, 2) {
		places[slices.Index(c.old.query.Columns, pair[0])] = slices.Index(c.new.query.Columns, pair[1]) + 1
	}
	return !slices.IsSorted(slices.DeleteFunc(places, func(place int) bool { return place == 0 }))
}

// coveredByRest reports whether a table's column is among those that a * of the other version passes on.
func coveredByRest(column *query.Column, other *query.Query) bool {
	stored := flow.Trace(column).Column
	return stored.Table != nil && strings.EqualFold(stored.Name, column.Name) && slices.ContainsFunc(other.Columns, func(rest *query.Column) bool {
		table := flow.Trace(rest).Column.Table
		return rest.Name == query.Rest && table != nil && table.Node == stored.Table.Node && len(flow.Excluded(rest)) == 0
	})
}

// readers says what relied on a column of the old version.
func (c *comparison) readers(column string) string {
	const shown = 8
	impact := c.old.graph.Impact(c.old.Name, column)
	var names []string
	fed := map[string]bool{}
	for _, id := range impact.Columns {
		names, fed[id.Node] = append(names, id.Column+" in "+id.Node), true
	}
	for _, name := range impact.Nodes {
		kind := c.old.graph.Node(name).Kind
		reads := kind == explain.Dashboard || slices.Contains(c.old.graph.Children(c.old.Name), name) && kind != explain.Pipeline
		if reads && !fed[name] {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return " It fed " + words.Some(names, shown) + "."
}

// made is a noun phrase for a column.
func (v *version) made(origin flow.Origin) string {
	switch column := origin.Column; {
	case origin.Formula() != nil:
		return v.say.Value(origin.Formula())
	case column.Table != nil && column.Name == query.Rest:
		return "every column of " + v.say.Table(flow.TableName(column.Table))
	case column.Table != nil:
		return v.say.Column(column.Table.Node, column.Name) + " from " + v.from(origin)
	case origin.MadeBy != nil:
		return v.say.Column("", column.Name) + " from " + v.say.Source(origin.MadeBy)
	case column.Expr != nil:
		return v.say.Column("", column.Name) + " from " + v.say.Value(column.Expr)
	case column.Query != nil:
		return v.say.Column("", column.Name) + " from " + v.say.Rows(v.flows.Of(column.Query))
	default:
		return column.Name
	}
}

// from names a stored column's table, and how it was matched if the query reads that table more than once.
func (v *version) from(origin flow.Origin) string {
	table := origin.Column.Table
	name := v.say.Table(flow.TableName(table))
	twice := slices.ContainsFunc(v.query.Tables(), func(other *query.Table) bool { return other != table && other.Node == table.Node })
	if last := len(origin.Joins) - 1; twice && last >= 0 && origin.Joins[last].Alias != "" {
		return name + " (as " + origin.Joins[last].Alias + ")"
	}
	return name
}

func (c *comparison) compareColumns(pair *columnPair) {
	old, updated := pair.old, pair.new
	var found links
	sameJoins := c.sameJoins(old, updated)
	switch {
	case sameJoins && isStored(old) && isStored(updated) && strings.EqualFold(old.Column.Name, updated.Column.Name):
	case sameJoins && old.Column.Branches != nil && updated.Column.Branches != nil:
		c.linkBranches(pair, &found)
	case sameJoins && old.Formula() != nil && c.align(old.Formula(), updated.Formula(), &found):
	default:
		pair.change = c.changedFormula(pair, &found)
	}
	pair.uses = c.follow(found)
}

func (c *comparison) linkBranches(pair *columnPair, found *links) {
	updated := partsOf(pair.new.Column)
	for _, a := range partsOf(pair.old.Column) {
		for _, b := range updated {
			if paired, is := c.branches[a.Query]; is && paired.query == b.Query {
				found.columns = append(found.columns, link{old: c.trace(a), new: c.trace(b), name: pair.name, place: paired.place})
			}
		}
	}
}

// formulas reports each changed formula once, with the columns of the result that it changes.
func (c *comparison) formulas(results []*columnPair) {
	var changed []*columnPair
	reaches, decides := map[*columnPair][]string{}, map[*columnPair]bool{}
	visit := func(roots []*columnPair, note func(*columnPair)) {
		seen := map[*columnPair]bool{}
		for pending := slices.Clone(roots); len(pending) > 0; pending = pending[1:] {
			if pair := pending[0]; !seen[pair] {
				seen[pair], pending = true, append(pending, pair.uses...)
				if pair.change != nil {
					if reaches[pair] == nil && !decides[pair] {
						changed = append(changed, pair)
					}
					note(pair)
				}
			}
		}
	}
	var untold []string
	for _, result := range results {
		told := false
		visit(result.uses, func(pair *columnPair) { told, reaches[pair] = true, append(reaches[pair], result.name) })
		if result.differs && !told {
			untold = append(untold, result.name)
		}
	}
	if len(untold) > 0 && !c.rekeyed() {
		before, after := c.texts()
		c.undescribed("The making of "+words.Some(untold, few), before, after)
	}
	visit(c.deciding, func(pair *columnPair) { decides[pair] = true })
	for _, pair := range changed {
		c.add(c.carried(pair, reaches[pair], decides[pair]))
	}
}

// carried is the finding on a changed formula, with what it does to the result.
func (c *comparison) carried(pair *columnPair, reaches []string, decides bool) Finding {
	finding := *pair.change
	var others []string
	for _, name := range reaches {
		if !strings.EqualFold(name, pair.name) {
			others = append(others, c.new.say.Column(c.new.Name, name))
		}
	}
	if len(others) > 0 {
		finding.Text += " That carries into " + words.Some(others, few) + "."
	}
	if decides {
		finding.Text += " It also has a say in which rows there are, or in their order."
	} else {
		finding.Columns = reaches
	}
	return finding
}
