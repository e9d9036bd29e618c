package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/dispatch"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

const (
	defaultProbeRows, maxProbeRows       = 50, 1000
	defaultProbeSeconds, maxProbeSeconds = 10, 120
	// A probe's rows are read at once, so they need be kept no longer than this.
	probeTTL = time.Minute
)

func init() {
	define(Operation{
		Name: "sql_probe", Route: "POST /datasources/{datasource}/probe", Permission: access.Probe, Reach: Clients, Patient: true,
		Summary: "Run one read-only query on a datasource, or on an empty tempdb, and give its first rows. Write a value as :name, and declare it.",
	}, (*Call).probe)
}

// Sample says how much of a query's answer is wanted.
type Sample struct {
	Limit int32 `json:"limit,omitempty" doc:"How many rows: 50 by default, 1,000 at most."`
}

// Query is one statement, to be run for its rows alone.
type Query struct {
	Datasource string                        `json:"datasource" audit:"name"`
	SQL        string                        `json:"sql" audit:"sql"`
	Parameters map[string]v1alpha1.Parameter `json:"parameters,omitempty" doc:"Declared as a pipeline's are. Each one's default is its value."`
	Timeout    int32                         `json:"timeout_seconds,omitempty" doc:"10 by default, 120 at most."`
	Sample
}

// Probed is the start of a query's answer.
type Probed struct {
	Rows
	WallMs int64 `json:"wall_ms"`
}

func (c *Call) probe(ctx context.Context, in *Query) (Probed, error) {
	var problems fault.Problems
	within(&problems, "timeout_seconds", int64(in.Timeout), maxProbeSeconds)
	if within(&problems, "limit", int64(in.Limit), maxProbeRows); len(problems) > 0 {
		return Probed{}, problems
	}
	limit := int64(cmp.Or(in.Limit, defaultProbeRows))
	run, err := c.query(ctx, in, limit+1)
	if err != nil {
		return Probed{}, err
	}
	return c.sample(ctx, run, limit)
}

// sample reads a run that was let go one row past the limit, to learn whether there are more.
func (c *Call) sample(ctx context.Context, run *record.Run, limit int64) (probed Probed, err error) {
	stored, err := c.Record.Result(ctx, run, 0, limit)
	if err != nil {
		return probed, err
	}
	probed.WallMs = run.Outcome.FinishedAt.Sub(run.Outcome.StartedAt.Time).Milliseconds()
	probed.Rows, err = c.gather(stored)
	probed.HasMore = probed.RowCount < stored.Total
	return probed, err
}

// query runs a statement as the one node of a pipeline, and so by all of a node's rules.
func (c *Call) query(ctx context.Context, query *Query, maxRows int64) (*record.Run, error) {
	if query.Datasource != v1alpha1.Scratch {
		if _, err := c.datasource(ctx, query.Datasource); err != nil {
			return nil, err
		}
	}
	timeout := min(time.Duration(cmp.Or(query.Timeout, defaultProbeSeconds))*time.Second, c.workspace.Limits().MaxTimeout)
	definition := &v1alpha1.PipelineDefinition{
		Parameters: query.Parameters, Settings: v1alpha1.Settings{Timeout: v1alpha1.Duration(timeout.String())},
		Nodes: []v1alpha1.Node{{ID: "probe", Type: v1alpha1.NodeDQL, Source: query.Datasource, SQL: query.SQL}},
	}
	_, catalog, err := c.draftOf(ctx, lifecycle.Name{Kind: v1alpha1.KindPipeline, ID: "sql/probe"}, definition)
	if problems, invalid := errors.AsType[fault.Problems](err); invalid {
		for i := range problems {
			problems[i].Path = strings.Replace(problems[i].Path, "nodes[0].", "", 1)
		}
	}
	if err != nil {
		return nil, err
	}
	return c.rehearse(ctx, c.newRun(record.KindProbe), plan.Request{Definition: definition}, catalog, maxRows)
}

// rehearse runs a definition so that it changes nothing, and keeps the first rows of its last node.
func (c *Call) rehearse(ctx context.Context, run *record.Run, request plan.Request, catalog plan.Catalog, maxRows int64) (*record.Run, error) {
	request.Caller, request.Rehearse, request.Limits = c.Caller(), true, c.workspace.Limits()
	planned, err := plan.Run(request, catalog)
	if err != nil {
		return nil, err
	}
	last := request.Definition.Nodes[len(request.Definition.Nodes)-1].ID
	for i := range planned.Steps {
		if step := &planned.Steps[i]; step.ID == last {
			step.MaxRows = maxRows
		} else if step.Action == plan.Return {
			step.Action = plan.Discard
		}
	}
	if run, err = c.dispatch(ctx, run, planned, catalog); err == nil && run.Outcome.Error != nil {
		err = errorOf(run.Outcome.Error)
	}
	return run, err
}

func (c *Call) newRun(kind record.RunKind) *record.Run {
	run := dispatch.NewRun(c.workspace, kind, uuid.NewUUID())
	run.RequestedBy, run.CorrelationID, run.Rehearsal, run.ResultTTL = c.User, c.CorrelationID, true, probeTTL
	return run
}

// dispatch has an executor run a plan that writes nothing. This pod never connects to a datasource.
func (c *Call) dispatch(ctx context.Context, run *record.Run, planned *plan.Plan, catalog plan.Catalog) (*record.Run, error) {
	request, err := c.readOnly(ctx, run, planned, catalog)
	if err != nil {
		return nil, err
	}
	return c.Dispatcher.Await(ctx, request)
}

// readOnly is the request for a run that has no object, with the credentials that its caller may use.
func (c *Call) readOnly(ctx context.Context, run *record.Run, planned *plan.Plan, catalog plan.Catalog) (*dispatch.Request, error) {
	if len(planned.Writes) > 0 || slices.ContainsFunc(planned.Steps, func(step plan.Step) bool { return step.Action == plan.Write }) {
		return nil, errors.New("a plan that writes must have an Execution")
	}
	if err := c.RequireDatasources(planned.Datasources...); err != nil {
		return nil, err
	}
	datasources, err := c.Dispatcher.Credentials.For(ctx, c.workspace.Name, planned, catalog)
	return &dispatch.Request{Workspace: c.workspace, Run: run, Plan: planned, Datasources: datasources, TraceParent: c.TraceParent}, err
}
