package app

import (
	"context"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/pipelines"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/project"
)

// GraphChoice chooses the bodies that a workspace's graph is made of.
type GraphChoice struct {
	Drafts bool `json:"drafts,omitempty" doc:"Take each working copy in place of its current release."`
}

func (c GraphChoice) withDrafts() bool { return c.Drafts }

// graphs gives an operation as much of a graph as it needs.
type graphs interface {
	// around has some nodes, as a person names them, with all that bears on them.
	around(nodes ...string) (*explain.Graph, error)
	outlines() explain.Outlines
}

// workspaceGraphs reads only the SQL that is asked about.
type workspaceGraphs struct {
	pipelines.Contents
	drafts bool
}

func (w workspaceGraphs) around(nodes ...string) (*explain.Graph, error) {
	near, err := w.Around(nodes...)
	if err != nil {
		return nil, err
	}
	return explain.NewGraph(pipelines.Load(near)), nil
}

func (w workspaceGraphs) outlines() explain.Outlines { return w.Outlines([2]any{w.Name, w.drafts}) }

// wholeGraph is a project's on disk, which is read already.
type wholeGraph struct{ *project.State }

func (g wholeGraph) around(...string) (*explain.Graph, error) { return g.Graph, nil }

func (g wholeGraph) outlines() explain.Outlines { return explain.Outlines{g.Outlined()} }

// readPipelines is what an operation on the graph needs first. The graph needs more.
var readPipelines = access.Read(v1alpha1.FamilyOf(v1alpha1.KindPipeline))

// defineOnGraph adds an operation that sees nothing but a graph: a workspace's, or that of a project
// on disk. Its input embeds GraphChoice.
func defineOnGraph[In interface{ withDrafts() bool }, Out any](op Operation, answer func(graphs, *In) (Out, error)) {
	op.Permission, op.Reach = readPipelines, Clients
	define(op, func(c *Call, ctx context.Context, in *In) (out Out, err error) {
		holdings, err := c.holdings(ctx)
		if err != nil {
			return out, err
		}
		drafts := (*in).withDrafts()
		return answer(workspaceGraphs{holdings.Contents(drafts), drafts}, in)
	})
	defineLocal(op, func(c *localCall, _ context.Context, in *In) (out Out, err error) {
		state, err := c.Live.State()
		if err != nil {
			return out, err
		}
		return answer(wholeGraph{state}, in)
	})
}

// aboutNode adapts an answer about one node. Its input embeds GraphNode.
func aboutNode[In interface{ node() string }, Out any](answer func(*explain.Graph, *In) (Out, error)) func(graphs, *In) (Out, error) {
	return func(of graphs, in *In) (out Out, err error) {
		g, err := of.around((*in).node())
		if err != nil {
			return out, err
		}
		return answer(g, in)
	}
}

// holdings reads all that the graph is made of, for a caller who may.
func (c *Call) holdings(ctx context.Context) (*lifecycle.Holdings, error) {
	if err := c.requireHoldings(ctx); err != nil {
		return nil, err
	}
	return c.reader().Holdings(ctx, c.Namespace)
}

func (c *Call) requireHoldings(ctx context.Context) error {
	needed := []access.Permission{access.ReadWorkspace, access.ReadDatasources, access.ReadEndpoints, access.ReadSchedules, access.ReadLakeTables}
	for _, family := range v1alpha1.Families {
		needed = append(needed, access.Read(family), access.ReadVersions(family))
	}
	return c.require(ctx, needed...)
}
