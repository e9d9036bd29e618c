package app

import (
	"context"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/story"
	"github.com/datapipelines-dev/datapipelines/internal/explain/words"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

func init() {
	defineOnGraph(Operation{
		Name: "graph_get", Route: "GET /graph",
		Summary: "List the nodes (sources, models, tables, pipelines and what reads them) and the edges between them. Give around to get only what one node needs and feeds.",
	}, getGraph)
	defineOnGraph(Operation{
		Name: "graph_explain", Route: "GET /graph/nodes/{node}",
		Summary: "Explain a node in plain words, with its SQL, its parents and children, and where each of its columns comes from.",
	}, aboutNode(explainNode))
	defineOnGraph(Operation{
		Name: "graph_lineage", Route: "GET /graph/nodes/{node}/lineage",
		Summary: "Follow one column back to its sources, and on to every column that is made from it.",
	}, aboutNode(getLineage))
	defineOnGraph(Operation{
		Name: "graph_impact", Route: "GET /graph/nodes/{node}/impact",
		Summary: "Find what a change to a node, or to one of its columns, would reach, and who owns that. Ask before you rename, drop or redefine something.",
	}, aboutNode(getImpact))
	defineOnGraph(Operation{
		Name: "graph_search", Route: "GET /graph/search",
		Summary: "Find nodes and columns by name, label or description, the best match first.",
	}, searchGraph)
	define(Operation{
		Name: "pipelines_explain", Route: "GET /pipelines/{id}/explanation", Permission: readPipelines, Reach: Clients,
		Summary: "Explain a pipeline's working copy, or one of its versions, in plain words: the whole, each node, and where each column comes from.",
	}, (*Call).explainPipeline)
}

type graphPart struct {
	GraphChoice
	Around string `json:"around,omitempty" doc:"A node's name."`
}

// maxViewNodes is several times the graph of 5,000 pipelines.
const maxViewNodes = 100_000

func getGraph(of graphs, in *graphPart) (explain.View, error) {
	view, err := viewOf(of, in.Around)
	if len(view.Nodes) > maxViewNodes {
		return explain.View{}, fault.GraphTooLarge.Errorf(
			"that is %d nodes, and an answer has %d at most: find a node with graph_search and give it as around, or use dp graph", len(view.Nodes), maxViewNodes)
	}
	return view, err
}

func viewOf(of graphs, around string) (explain.View, error) {
	if around == "" {
		return of.outlines().View(), nil
	}
	g, err := of.around(around)
	if err != nil {
		return explain.View{}, err
	}
	node, err := g.Find(around)
	if err != nil {
		return explain.View{}, err
	}
	return g.View(node.Name), nil
}

// GraphNode names a node of the graph.
type GraphNode struct {
	GraphChoice
	Node string `json:"node" doc:"As graph_get and graph_search name it: stg_orders, finance/revenue, finance/revenue:orders, pg-prod.orders. In a URL, write . for /." audit:"name"`
}

func (n GraphNode) node() string { return n.Node }

// Wording chooses the words of a story.
type Wording struct {
	Business bool `json:"business,omitempty" doc:"Use the glossary's words in place of the names in the SQL."`
}

// NodeExplanation is all that is known of a node.
type NodeExplanation struct {
	Node     *explain.Node        `json:"node"`
	Story    *story.Story         `json:"story"`
	Columns  []explain.ColumnInfo `json:"columns" doc:"One named * stands for those that are not known."`
	Parents  []string             `json:"parents"`
	Children []string             `json:"children"`
}

// Explanation is a node's, and if it is a pipeline, those of its own nodes.
type Explanation struct {
	NodeExplanation
	Steps []NodeExplanation `json:"steps,omitempty"`
}

// Explain explains the node that a person means by a name.
func Explain(g *explain.Graph, name string, wording Wording) (*Explanation, error) {
	node, err := g.Find(name)
	if err != nil {
		return nil, err
	}
	voice := words.Technical
	if wording.Business {
		voice = words.Business
	}
	of := func(node *explain.Node) NodeExplanation {
		return NodeExplanation{node, story.Tell(g, node.Name, voice), g.Columns(node.Name), g.Parents(node.Name), g.Children(node.Name)}
	}
	explanation := &Explanation{NodeExplanation: of(node)}
	for _, step := range g.Nodes() {
		if node.Kind == explain.Pipeline && step.Group == node.Name {
			explanation.Steps = append(explanation.Steps, of(step))
		}
	}
	return explanation, nil
}

type nodeWording struct {
	GraphNode
	Wording
}

func explainNode(g *explain.Graph, in *nodeWording) (*Explanation, error) {
	return Explain(g, in.Node, in.Wording)
}

type pipelineWording struct {
	DocumentID
	Version int32 `json:"version,omitempty" doc:"The default is the working copy."`
	Wording
}

func (c *Call) explainPipeline(ctx context.Context, in *pipelineWording) (*Explanation, error) {
	holdings, err := c.holdings(ctx)
	if err != nil {
		return nil, err
	}
	ref := v1alpha1.Pin{ID: in.ID, Version: in.Version}.Ref(v1alpha1.KindPipeline)
	member, err := holdings.Member(ref)
	if err != nil {
		return nil, err
	}
	g, err := workspaceGraphs{Contents: holdings.Contents(false).With(member)}.around(ref.ID)
	if err != nil {
		return nil, err
	}
	return Explain(g, ref.ID, in.Wording)
}

type nodeColumn struct {
	GraphNode
	Column string `json:"column"`
}

func getLineage(g *explain.Graph, in *nodeColumn) (*explain.Lineage, error) {
	return g.Lineage(in.Node, in.Column)
}

type nodeChange struct {
	GraphNode
	Column string `json:"column,omitempty" doc:"The column that would change. Without it, the whole node would."`
}

func getImpact(g *explain.Graph, in *nodeChange) (explain.Impact, error) {
	return g.ImpactOf(in.Node, in.Column)
}

type searchText struct {
	GraphChoice
	Query string `json:"q" doc:"The words to find."`
	Paging
}

func searchGraph(of graphs, in *searchText) (List[explain.Hit], error) {
	offset, limit, err := in.bounds()
	if err != nil {
		return List[explain.Hit]{}, err
	}
	page, err := pageOf(of.outlines().Search(in.Query, offset+limit+1), &in.Paging)
	for i, hit := range page.Items {
		page.Items[i].Description = fault.Cut(hit.Description, maxListedText)
	}
	return page, err
}
