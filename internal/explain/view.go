package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// View is a graph, or a part of one, as it is drawn.
type View struct {
	// Nodes come after their parents, unless they form a cycle.
	Nodes    []Summary `json:"nodes"`
	Edges    []Edge    `json:"edges"`
	Warnings []Warning `json:"warnings"`
}

// Summary is what a drawing shows of a node.
type Summary struct {
	Name        string   `json:"name"`
	Kind        Kind     `json:"kind"`
	Short       string   `json:"short,omitempty"`
	Group       string   `json:"group,omitempty"`
	Label       string   `json:"label,omitempty"`
	Description string   `json:"description,omitempty"`
	Output      string   `json:"output,omitempty"`
	Owners      []string `json:"owners,omitempty"`
	// Unreadable says why its SQL cannot be read.
	Unreadable string `json:"unreadable,omitempty"`
}

// Edge says that one node needs another.
type Edge struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// View draws the whole graph, or else some nodes with all that is upstream and downstream of them.
// Templates and visualizations, through which no rows pass, are drawn only if they are named.
func (g *Graph) View(around ...string) View {
	related := map[string]bool{}
	for _, name := range around {
		for _, other := range slices.Concat([]string{name}, g.Upstream(name), g.Downstream(name)) {
			related[other] = true
		}
	}
	shown := func(name string) bool {
		if kind := g.Node(name).Kind; kind == Template || kind == Visualization {
			return slices.Contains(around, name)
		}
		return len(around) == 0 || related[name]
	}
	view := View{Nodes: []Summary{}, Edges: []Edge{}, Warnings: []Warning{}}
	for _, node := range g.order {
		if !shown(node.Name) {
			continue
		}
		view.Nodes = append(view.Nodes, g.Summary(node.Name))
		for _, parent := range g.Parents(node.Name) {
			if shown(parent) {
				view.Edges = append(view.Edges, Edge{parent, node.Name})
			}
		}
	}
	for _, warning := range g.Warnings {
		if len(around) == 0 || warning.Node == "" || related[warning.Node] {
			view.Warnings = append(view.Warnings, warning)
		}
	}
	return view
}

// Summary sums a node up.
func (g *Graph) Summary(name string) Summary {
	v := g.vertices[name]
	summary := Summary{
		Name: v.Name, Kind: v.Kind, Short: v.Short, Group: v.Group, Label: v.Label, Description: v.Description, Output: v.Output, Owners: v.Owners,
	}
	if v.err != nil {
		summary.Unreadable = v.err.Error()
	}
	return summary
}

// ViewOfSteps draws lineage, with a node for each column.
func ViewOfSteps(steps []Step) View {
	var view View
	drawn, joined := map[ColumnID]bool{}, map[Step]bool{}
	for _, step := range steps {
		for _, id := range []ColumnID{step.From, step.To} {
			if !drawn[id] {
				view.Nodes, drawn[id] = append(view.Nodes, Summary{Name: id.String()}), true
			}
		}
		if !joined[step] {
			view.Edges, joined[step] = append(view.Edges, Edge{step.From.String(), step.To.String()}), true
		}
	}
	return view
}

// mermaidText keeps a name text, whatever is in it.
var mermaidText = strings.NewReplacer("#", "#35;", `"`, "#quot;", "<", "#lt;", ">", "#gt;", "&", "#amp;", "`", "#96;", "%", "#37;", "\n", " ", "\r", " ")

// Mermaid writes the view as a flowchart, with each pipeline's nodes in a box.
func (v View) Mermaid() string {
	ids, members := map[string]string{}, map[string][]Summary{}
	for i, node := range v.Nodes {
		if ids[node.Name] = fmt.Sprint("n", i); node.Kind == Pipeline {
			members[node.Name] = []Summary{}
		}
	}
	var text strings.Builder
	draw := func(indent string, node Summary, label string) {
		shape := `["%s"]`
		if node.Kind == Source || node.Kind == Seed || node.Kind == Table {
			shape = `[("%s")]`
		} else if node.Kind.Consumes() || node.Kind == Pipeline {
			shape = `(["%s"])`
		}
		fmt.Fprintf(&text, "%s%s"+shape+"\n", indent, ids[node.Name], mermaidText.Replace(label))
	}
	text.WriteString("flowchart LR\n")
	for _, node := range v.Nodes {
		if members[node.Group] != nil {
			members[node.Group] = append(members[node.Group], node)
		} else if node.Kind != Pipeline {
			draw("  ", node, node.Name)
		}
	}
	for _, node := range v.Nodes {
		if node.Kind == Pipeline {
			fmt.Fprintf(&text, "  subgraph %s_nodes[\"%s\"]\n", ids[node.Name], mermaidText.Replace(node.Name))
			for _, member := range members[node.Name] {
				draw("    ", member, cmp.Or(member.Short, member.Name))
			}
			draw("    ", node, "result")
			text.WriteString("  end\n")
		}
	}
	for _, edge := range v.Edges {
		fmt.Fprintf(&text, "  %s --> %s\n", ids[edge.From], ids[edge.To])
	}
	return text.String()
}
