package explain

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/cores"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Graph is a project whose SQL has been read. It never changes, and is safe for concurrent use.
// It may have cycles: a pipeline can read the table that it fills.
type Graph struct {
	Project *Project
	// Warnings are the project's, and one for each node whose SQL cannot be read.
	Warnings []Warning

	vertices map[string]*vertex
	order    []*Node
	// readers lists the columns that are made from each column, whose name is in lowercase.
	readers map[ColumnID][]ColumnID
	// steps measures the work so far.
	steps int
}

// A few lines of SQL can pass thousands of columns through thousands of nodes, so the work is bounded.
const (
	maxNodeSteps  = 2_000_000
	maxGraphSteps = 40_000_000
	// columnSteps is what keeping a column counts for, beside visiting an expression.
	columnSteps = 10
)

var errTooLarge = errors.New("the project has too many columns to follow them all")

// vertex is a node with what the graph has found out about it.
type vertex struct {
	*Node
	query *query.Query
	// err says why its SQL cannot be read.
	err               error
	visited           bool
	parents, children []string
	columns           []ColumnInfo
	// places finds a column by its name in lowercase.
	places map[string]int
	// complete says that columns are all that it has.
	complete bool
}

// NewGraph reads a project's SQL. What cannot be read gives a warning, and columns of unknown origin.
func NewGraph(project *Project) *Graph { return newGraph(project, query.Parse) }

// NewGraphAgain is NewGraph for a project of which several versions are read.
func NewGraphAgain(project *Project, memory *query.Memory) *Graph {
	return newGraph(project, memory.Reading())
}

type parser func(query.Dialect, string) (*query.Query, error)

func newGraph(project *Project, parse parser) *Graph {
	g := &Graph{Project: project, Warnings: slices.Clone(project.Warnings), vertices: make(map[string]*vertex, len(project.Nodes))}
	parsed := cores.Map(project.Nodes, func(node *Node) *vertex {
		v := &vertex{Node: node, places: map[string]int{}}
		v.parse(parse)
		return v
	})
	for _, v := range parsed {
		g.vertices[v.Name] = v
	}
	for _, node := range project.Nodes {
		g.visit(g.vertices[node.Name])
	}
	g.link()
	for _, message := range project.Business.Check(g.knownColumns) {
		g.Warnings = append(g.Warnings, Warning{Message: message})
	}
	return g
}

// knownColumns gives a node's columns if all of them are known.
func (g *Graph) knownColumns(name string) (columns []string, found bool) {
	node, err := g.Find(name)
	if err == nil && g.vertices[node.Name].complete {
		columns = g.vertices[node.Name].schema().Columns
	}
	return columns, err == nil
}

func (v *vertex) parse(parse parser) {
	switch {
	case v.Unreadable != "":
		v.err = errors.New(v.Unreadable)
	case v.SQL != "":
		if v.query, v.err = parse(v.Dialect, v.SQL); errors.Is(v.err, query.ErrNotAQuery) {
			v.err = nil
		}
	}
}

// visit resolves a node's SQL once its parents' is, so that a * finds their columns.
func (g *Graph) visit(v *vertex) {
	if v.visited {
		return
	}
	v.visited = true
	for _, name := range slices.Concat(v.Parents, v.Copies) {
		g.needs(v, name)
	}
	if v.query != nil {
		if v.err = g.resolve(v); v.err != nil {
			v.query, v.columns, v.places = nil, nil, map[string]int{}
		}
	}
	if v.err != nil && v.Unreadable == "" {
		g.Warnings = append(g.Warnings, Warning{Node: v.Name, Path: v.Path, Message: fmt.Sprintf("its SQL cannot be read: %v", v.err)})
	}
	slices.Sort(v.parents)
	v.parents = slices.Compact(v.parents)
	g.findColumns(v)
	g.order = append(g.order, v.Node)
}

// resolve finds the tables that a node's query reads, and traces its columns to theirs.
func (g *Graph) resolve(v *vertex) error {
	if g.steps > maxGraphSteps {
		return errTooLarge
	}
	err := query.Resolve(v.query, func(table []string) query.Schema { return g.needs(v, v.nodeOf(table)).schema() })
	if g.steps += columnSteps * v.query.Size(); err != nil {
		return err
	}
	limit := min(g.steps+maxNodeSteps, maxGraphSteps)
	for _, column := range v.query.Columns {
		if v.add(g.traced(v, column)); g.steps > limit {
			return errTooLarge
		}
	}
	return nil
}

// needs makes one node another's parent, and returns it. It gives nil for a name that is no node's.
func (g *Graph) needs(v *vertex, name string) *vertex {
	parent := g.vertices[name]
	if parent != nil && parent != v {
		g.visit(parent)
		v.parents = append(v.parents, name)
	}
	return parent
}

// nodeOf is the name of the node that a table in the node's SQL stands for, or "".
func (n *Node) nodeOf(table []string) string {
	for ; len(table) > 0; table = table[1:] {
		if name, mapped := n.Tables[strings.ToLower(strings.Join(table, "."))]; mapped {
			return name
		}
	}
	return ""
}

// Nodes lists the nodes, each after its parents unless they form a cycle.
func (g *Graph) Nodes() []*Node { return g.order }

// Node is the node with exactly that name, or nil.
func (g *Graph) Node(name string) *Node { return g.vertex(name).Node }

// vertex gives an empty one for a name that is no node's.
func (g *Graph) vertex(name string) *vertex {
	if v := g.vertices[name]; v != nil {
		return v
	}
	return &vertex{}
}

var separators = strings.NewReplacer("/", ".", "-", "_")

// Spelling is the same for all the ways in which a person may write a name.
func Spelling(name string) string { return separators.Replace(strings.ToLower(name)) }

// Find finds a node as a person names it: in any case, with an id in either spelling, or by a short
// name that no other has.
func (g *Graph) Find(name string) (*Node, error) {
	if node := g.Node(name); node != nil {
		return node, nil
	}
	var byName, byShort []string
	wanted := Spelling(name)
	for _, node := range g.order {
		if Spelling(node.Name) == wanted {
			byName = append(byName, node.Name)
		} else if node.Short != "" && Spelling(node.Short) == wanted {
			byShort = append(byShort, node.Name)
		}
	}
	if byName == nil {
		byName = byShort
	}
	switch len(byName) {
	case 0:
		return nil, NotFound(name, maps.Keys(g.vertices))
	case 1:
		return g.Node(byName[0]), nil
	default:
		const shown = 8
		return nil, fault.GraphNodeNotFound.Errorf("%q may mean %s; give the whole name", name, strings.Join(byName[:min(len(byName), shown)], " or "))
	}
}

// NotFound is the failure to find a name among those of a graph's nodes.
func NotFound(name string, known iter.Seq[string]) error {
	return fault.GraphNodeNotFound.Errorf("nothing is named %q%s", name, fault.Suggest(name, known))
}

// Query is a node's SQL, resolved, or else why it cannot be read. Both are nil for a node that has no query.
func (g *Graph) Query(name string) (*query.Query, error) {
	v := g.vertex(name)
	return v.query, v.err
}

// Parents lists, sorted, the nodes that a node reads or waits for.
func (g *Graph) Parents(name string) []string { return g.vertex(name).parents }

// Children lists the nodes whose parent it is.
func (g *Graph) Children(name string) []string { return g.vertex(name).children }

// Upstream lists all that a node needs, the nearest first.
func (g *Graph) Upstream(name string) []string { return reach(name, g.Parents) }

// Downstream lists all that needs a node, the nearest first.
func (g *Graph) Downstream(name string) []string { return reach(name, g.Children) }

// reach lists what some steps lead to from start, without start itself.
func reach[T comparable](start T, step func(T) []T) []T {
	found, seen := []T{start}, map[T]bool{start: true}
	for i := 0; i < len(found); i++ {
		for _, next := range step(found[i]) {
			if !seen[next] {
				found, seen[next] = append(found, next), true
			}
		}
	}
	return found[1:]
}
