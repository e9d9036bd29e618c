package plan

import (
	"slices"
	"sync"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// Graph is the order among a pipeline's nodes, which it knows by their places in the definition.
// It can be made of any nodes: it passes over dependencies on none, and survives cycles. It follows
// dependencies without recursion, since a chain may be as long as a document.
type Graph struct {
	nodes []v1alpha1.Node
	// Place finds the first node with an id.
	Place map[string]int
	after [][]int
	// ancestors are found for a node when they are first asked for.
	ancestors [][]bool
	// writers lists the nodes that change a datasource, themselves or through a child.
	writers func() []int
}

// NewGraph links the nodes.
func NewGraph(nodes []v1alpha1.Node, catalog Catalog) *Graph {
	g := &Graph{nodes: nodes, Place: make(map[string]int, len(nodes)), after: make([][]int, len(nodes)), ancestors: make([][]bool, len(nodes))}
	g.writers = sync.OnceValue(func() []int { return writersAmong(nodes, catalog, map[v1alpha1.Ref]bool{}) })
	for i := range slices.Backward(nodes) {
		g.Place[nodes[i].ID] = i
	}
	for i := range nodes {
		for _, id := range nodes[i].DependsOn {
			if place, exists := g.Place[id]; exists {
				g.after[i] = append(g.after[i], place)
			}
		}
		slices.Sort(g.after[i])
		g.after[i] = slices.Compact(g.after[i])
	}
	return g
}

// Cycles returns cycles that share no node, and at least one if there is any. In each, every node
// depends on the next, and the last on the first.
func (g *Graph) Cycles() [][]int {
	const finished = -1
	var cycles [][]int
	// depth is 0 for a node not yet seen, and its position from 1 while it is on the path.
	depth, followed := make([]int, len(g.nodes)), make([]int, len(g.nodes))
	for start := range g.nodes {
		if depth[start] != 0 {
			continue
		}
		path, reported := []int{start}, 0
		depth[start] = 1
		for len(path) > 0 {
			node := path[len(path)-1]
			if followed[node] == len(g.after[node]) {
				depth[node], path = finished, path[:len(path)-1]
				reported = min(reported, len(path))
				continue
			}
			next := g.after[node][followed[node]]
			followed[node]++
			if depth[next] == 0 {
				path = append(path, next)
				depth[next] = len(path)
			} else if depth[next] > reported {
				cycles, reported = append(cycles, slices.Clone(path[depth[next]-1:])), len(path)
			}
		}
	}
	return cycles
}

// DependsOn reports whether a node waits for another, directly or not.
func (g *Graph) DependsOn(node, other int) bool {
	if _, direct := slices.BinarySearch(g.after[node], other); direct {
		return true
	}
	if g.ancestors[node] == nil {
		seen := make([]bool, len(g.nodes))
		for queue := []int{node}; len(queue) > 0; queue = queue[1:] {
			for _, next := range g.after[queue[0]] {
				if !seen[next] {
					seen[next], queue = true, append(queue, next)
				}
			}
		}
		g.ancestors[node] = seen
	}
	return g.ancestors[node][other]
}

// Ordered reports whether one of two nodes waits for the other.
func (g *Graph) Ordered(a, b int) bool { return g.DependsOn(a, b) || g.DependsOn(b, a) }

// Writes reports whether a node changes a datasource, itself or through a child.
func (g *Graph) Writes(node int) bool { return slices.Contains(g.writers(), node) }

// PrecedesWrites reports whether a node can finish before any datasource is changed.
func (g *Graph) PrecedesWrites(node int) bool {
	return !slices.ContainsFunc(g.writers(), func(writer int) bool { return writer == node || g.DependsOn(node, writer) })
}

// writersAmong looks into each child once, and notes in known whether it writes.
func writersAmong(nodes []v1alpha1.Node, catalog Catalog, known map[v1alpha1.Ref]bool) []int {
	var writers []int
	for i := range nodes {
		writes := Changes(&nodes[i]) != ""
		if pin := nodes[i].Pipeline; pin != nil {
			ref := pin.Ref(v1alpha1.KindPipeline)
			if _, seen := known[ref]; !seen {
				known[ref] = false
				child, err := ChildOf(catalog, *pin)
				known[ref] = err == nil && len(writersAmong(child.Nodes, catalog, known)) > 0
			}
			writes = writes || known[ref]
		}
		if writes {
			writers = append(writers, i)
		}
	}
	return writers
}
