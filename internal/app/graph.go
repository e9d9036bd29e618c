package app

import (
	"context"
	"sync"

	"k8s.io/utils/lru"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/pipelines"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
)

// GraphChoice chooses the bodies that a workspace's graph is made of.
type GraphChoice struct {
	Drafts bool `json:"drafts,omitempty" doc:"Take each working copy in place of its current release."`
}

func (c GraphChoice) withDrafts() bool { return c.Drafts }

// readPipelines is what an operation on the graph needs first. The graph needs more.
var readPipelines = access.Read(v1alpha1.FamilyOf(v1alpha1.KindPipeline))

// defineOnGraph adds an operation that sees nothing but a graph: a workspace's, or that of a project
// on disk. Its input embeds GraphChoice.
func defineOnGraph[In interface{ withDrafts() bool }, Out any](op Operation, answer func(*explain.Graph, *In) (Out, error)) {
	op.Permission, op.Reach = readPipelines, Clients
	define(op, func(c *Call, ctx context.Context, in *In) (out Out, err error) {
		holdings, err := c.holdings(ctx)
		if err != nil {
			return out, err
		}
		return answer(graphOf(holdings, (*in).withDrafts()), in)
	})
	defineLocal(op, func(c *localCall, _ context.Context, in *In) (out Out, err error) {
		state, err := c.Live.State()
		if err != nil {
			return out, err
		}
		return answer(state.Graph, in)
	})
}

// holdings reads all that the graph is made of, for a caller who may.
func (c *Call) holdings(ctx context.Context) (*lifecycle.Holdings, error) {
	needed := []access.Permission{access.ReadWorkspace, access.ReadDatasources, access.ReadEndpoints, access.ReadSchedules, access.ReadLakeTables}
	for _, family := range v1alpha1.Families {
		needed = append(needed, access.Read(family), access.ReadVersions(family))
	}
	if err := c.require(ctx, needed...); err != nil {
		return nil, err
	}
	return c.reader().Holdings(ctx, c.Namespace)
}

// graphs keeps the last few, since a page asks several things of one. A graph never changes.
var graphs = lru.New(8)

// graphOf makes a workspace's graph, with some ids at a version of the caller's choice.
func graphOf(holdings *lifecycle.Holdings, drafts bool, chosen ...v1alpha1.Member) *explain.Graph {
	key := struct {
		revision [len(holdings.Revision)]byte
		drafts   bool
		chosen   string
	}{revision: holdings.Revision, drafts: drafts}
	for _, member := range chosen {
		key.chosen += string(member.GetUID())
	}
	graph, kept := graphs.Get(key)
	if !kept {
		graph = sync.OnceValue(func() *explain.Graph {
			return explain.NewGraph(pipelines.Load(holdings.Contents(drafts).With(chosen...)))
		})
		graphs.Add(key, graph)
	}
	return graph.(func() *explain.Graph)()
}
