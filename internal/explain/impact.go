package explain

import (
	"maps"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
)

// Impact is what a change may reach.
type Impact struct {
	// Nodes are all that it reaches, each after its parents.
	Nodes []string `json:"nodes"`
	// Columns are those that are made from the changed ones, where the change is to some columns.
	Columns []ColumnID `json:"columns"`
	// Wholly are the nodes of which it reaches the rows as a whole, and so any column.
	Wholly []string `json:"-"`
	// Consumers are the endpoints, schedules, dashboards and exposures among the nodes.
	Consumers []string `json:"consumers"`
	Pipelines []string `json:"pipelines"`
	// Owners are those of the nodes and of the changed one, and of their business rules.
	Owners []string `json:"owners"`
}

// Impact says what a change to a node reaches, or a change to some of its columns only. Those
// reach the columns made from them, and all that follows a node whose rows they decide or which
// cannot be shown to leave them alone.
func (g *Graph) Impact(name string, columns ...string) Impact {
	impact := Impact{Nodes: []string{}, Columns: []ColumnID{}, Consumers: []string{}, Pipelines: []string{}}
	reached := map[string]bool{}
	for _, id := range g.spread(name, columns) {
		if reached[id.Node] = true; id.Column != "" && id.Column != touched && id.Node != name {
			impact.Columns = append(impact.Columns, id)
		} else if id.Column == "" {
			impact.Wholly = append(impact.Wholly, id.Node)
		}
	}
	owners := map[string]bool{}
	for _, node := range g.order {
		if !reached[node.Name] && node.Name != name {
			continue
		}
		for _, owner := range append(slices.Clip(node.Owners), g.Project.Business.Owner(node.Name)) {
			owners[owner] = true
		}
		if node.Name != name {
			impact.add(node)
		}
	}
	for _, rule := range g.Project.Business.RulesOf(append(slices.Clip(impact.Nodes), name)...) {
		owners[rule.Owner] = true
	}
	delete(owners, "")
	impact.Owners = append([]string{}, slices.Sorted(maps.Keys(owners))...)
	return impact
}

// ImpactOf is Impact for a node as a person names it, and for one of its columns unless that is "".
func (g *Graph) ImpactOf(name, column string) (Impact, error) {
	node, err := g.Find(name)
	if err != nil {
		return Impact{}, err
	}
	if column == "" {
		return g.Impact(node.Name), nil
	}
	// A table may have columns that nothing names, and that a * passes on.
	if _, err := g.findColumn(node.Name, column); err != nil && g.vertices[node.Name].complete {
		return Impact{}, err
	}
	return g.Impact(node.Name, column), nil
}

func (i *Impact) add(node *Node) {
	i.Nodes = append(i.Nodes, node.Name)
	if node.Kind.Consumes() {
		i.Consumers = append(i.Consumers, node.Name)
	} else if node.Kind == Pipeline {
		i.Pipelines = append(i.Pipelines, node.Name)
	}
}

// spread lists what a change reaches. An id without a column stands for a node's rows as a whole.
func (g *Graph) spread(name string, columns []string) []ColumnID {
	start := []ColumnID{{Node: name}}
	for _, column := range columns {
		start = append(start, g.spelled(ColumnID{name, column}))
	}
	s := spreader{Graph: g, deciding: map[string]*decided{}}
	return reach(ColumnID{}, func(id ColumnID) []ColumnID {
		if id.Node == "" {
			return start[min(len(columns), 1):]
		}
		return s.from(id)
	})
}

// touched stands in for a column of a node that is reached although its result may stay the same: a
// pipeline in which something changes, or a query that only sorts by the column.
const touched = "\x00"

// spreader takes a change one step further.
type spreader struct {
	*Graph
	deciding map[string]*decided
}

// decided is what decides a node's rows.
type decided struct {
	by map[ColumnID]bool
	// unknown says that any column might.
	unknown bool
}

func (s spreader) from(id ColumnID) (next []ColumnID) {
	if id.Column != "" && id.Column != touched {
		next = s.madeFrom(id)
	}
	if v := s.vertex(id.Node); v.Node != nil && s.vertex(v.Group).isPipeline() {
		next = append(next, ColumnID{v.Group, touched})
	}
	if id.Column == touched && !s.vertex(id.Node).isPipeline() {
		return next
	}
	for _, name := range s.Children(id.Node) {
		child := s.vertices[name]
		if id.Column == "" || s.decides(id, child) {
			next = append(next, ColumnID{Node: name})
			continue
		}
		if child.names(id) {
			next = append(next, ColumnID{name, touched})
		}
		for _, column := range child.columns {
			if column.Unknown && child.query != nil {
				next = append(next, ColumnID{name, column.Name})
			}
		}
	}
	return next
}

// decides reports whether a parent's column may change a node's rows as a whole.
func (s spreader) decides(id ColumnID, child *vertex) bool {
	if read, listed := child.Reads[id.Node]; listed {
		return slices.ContainsFunc(read, func(name string) bool { return strings.EqualFold(name, id.Column) })
	}
	if child.query == nil {
		parent := s.vertices[id.Node]
		if slices.Contains(child.Copies, id.Node) {
			return parent.fillsByPlace() && len(s.readers[id.key()]) == 0
		}
		return !child.isPipeline()
	}
	if child.Varies && child.mentions(id.Column) {
		return true
	}
	d := s.deciding[child.Name]
	if d == nil {
		trail := child.query.Deciding()
		d = &decided{by: map[ColumnID]bool{}, unknown: trail.Unknown}
		for _, column := range idsOf(trail) {
			d.by[column.key()] = true
		}
		s.deciding[child.Name] = d
	}
	readsTable := slices.ContainsFunc(child.query.Tables(), func(table *query.Table) bool { return table.Node == id.Node })
	return d.unknown || d.by[id.key()] || d.by[ColumnID{id.Node, query.Rest}] || !readsTable
}

func (v *vertex) isPipeline() bool { return v.Node != nil && v.Kind == Pipeline }

// names reports whether a node's query names a parent's column, and so would fail without it.
func (v *vertex) names(id ColumnID) bool {
	return v.query != nil && slices.ContainsFunc(v.query.Tables(), func(table *query.Table) bool {
		isIt := func(name string) bool { return strings.EqualFold(name, id.Column) }
		return table.Node == id.Node && slices.ContainsFunc(table.Used(), isIt)
	}) && v.mentions(id.Column) // a * uses every column
}

// mentions reports whether a name is anywhere in the node's text, its SQL or its macros.
func (n *Node) mentions(name string) bool {
	has := func(text string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(name)) }
	return has(n.Text) || has(n.SQL) || slices.ContainsFunc(slices.Collect(maps.Values(n.Macros)), has)
}
