package app

import (
	"cmp"
	"context"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

func init() {
	pipelines, templates := v1alpha1.FamilyOf(v1alpha1.KindPipeline), v1alpha1.FamilyOf(v1alpha1.KindTemplate)
	defineFor(pipelines, Operation{
		Name: "execute_node", Route: "POST /{id}/nodes/{node}/run", Permission: access.Probe, Reach: Clients, Patient: true,
		Summary: "Debug one DQL node: rehearse the nodes that it depends on, run it, and give its first rows. Nothing is written.",
	}, familyCall.executeNode)
	defineFor(pipelines, Operation{
		Name: "run_checks", Route: "POST /{id}/checks/run", Permission: access.Probe, Reach: Clients, Patient: true,
		Summary: "Run a pipeline's release checks, and give what the server observed. A release runs them again.",
	}, familyCall.runChecks)
	defineFor(templates, Operation{
		Name: "render", Route: "POST /{id}/render", Permission: access.Read(templates), Reach: Clients,
		Summary: "Show the SQL and the binds that a template gives for some values. Nothing is run.",
	}, familyCall.render)
}

// Working names a version, or else the working copy.
type Working struct {
	DocumentID
	Version int32 `json:"version,omitempty" doc:"Without it, the draft if there is one, else the current release."`
}

func (c *Call) trialOf(kind record.RunKind, pipeline *lifecycle.Resolved) *record.Run {
	run := c.newRun(kind)
	run.Pipeline, run.Hash, run.Draft = pipeline.Pin, pipeline.Hash, !pipeline.Released
	return run
}

type nodeRequest struct {
	Working
	Node       string                          `json:"node"`
	Parameters map[string]apiextensionsv1.JSON `json:"parameters,omitempty"`
	Sample
}

func (c familyCall) executeNode(ctx context.Context, in *nodeRequest) (Probed, error) {
	var problems fault.Problems
	if within(&problems, "limit", int64(in.Limit), maxProbeRows); len(problems) > 0 {
		return Probed{}, problems
	}
	pipeline, err := c.resolve(ctx, v1alpha1.Pin{ID: in.ID, Version: in.Version})
	if err != nil {
		return Probed{}, err
	}
	part, err := endingAt(pipeline.Definition, in.Node)
	if err != nil {
		return Probed{}, err
	}
	limit := int64(cmp.Or(in.Limit, defaultProbeRows))
	run, err := c.rehearse(ctx, c.trialOf(record.KindProbe, pipeline), plan.Request{Definition: part, Parameters: in.Parameters}, pipeline.Catalog, limit+1)
	if err != nil {
		return Probed{}, err
	}
	return c.sample(ctx, run, limit)
}

// endingAt is the part of a pipeline that a node needs, with that node last and giving its rows to the caller.
func endingAt(whole *v1alpha1.PipelineDefinition, id string) (*v1alpha1.PipelineDefinition, error) {
	part, nodes := whole.DeepCopy(), map[string]v1alpha1.Node{}
	for _, node := range part.Nodes {
		nodes[node.ID] = node
	}
	last, found := nodes[id]
	if !found || last.Type != v1alpha1.NodeDQL {
		return nil, fault.NodeNotRunnable.Errorf("the pipeline has no DQL node %q", fault.Cut(id, maxTarget))
	}
	needed := map[string]bool{}
	for queue := slices.Clone(last.DependsOn); len(queue) > 0; queue = queue[1:] {
		if !needed[queue[0]] {
			needed[queue[0]], queue = true, append(queue, nodes[queue[0]].DependsOn...)
		}
	}
	last.Output, last.Retry, last.When = nil, v1alpha1.Retry{}, ""
	part.Nodes = append(slices.DeleteFunc(part.Nodes, func(node v1alpha1.Node) bool { return !needed[node.ID] }), last)
	part.Checks = nil
	return part, nil
}

// Verdicts are what a pipeline's checks observed.
type Verdicts struct {
	Passed bool                   `json:"passed"`
	Checks []v1alpha1.CheckResult `json:"checks"`
}

func (c familyCall) runChecks(ctx context.Context, in *Working) (verdicts Verdicts, err error) {
	pipeline, err := c.resolve(ctx, v1alpha1.Pin{ID: in.ID, Version: in.Version})
	if err != nil {
		return verdicts, err
	}
	plans, err := plan.Checks(pipeline.Definition, pipeline.Catalog)
	if err != nil {
		return verdicts, err
	}
	return c.verdicts(ctx, func() *record.Run { return c.trialOf(record.KindChecks, pipeline) }, pipeline.Catalog, plans...)
}

func (c *Call) verdicts(ctx context.Context, newRun func() *record.Run, catalog plan.Catalog, plans ...*plan.Plan) (verdicts Verdicts, err error) {
	for _, checks := range plans {
		run, err := c.dispatch(ctx, newRun(), checks, catalog)
		if err == nil && run.Outcome.Error != nil {
			err = errorOf(run.Outcome.Error)
		}
		if err != nil {
			return verdicts, err
		}
		verdicts.Checks = append(verdicts.Checks, run.Outcome.Checks...)
	}
	verdicts.Passed = !slices.ContainsFunc(verdicts.Checks, func(check v1alpha1.CheckResult) bool { return check.Verdict != v1alpha1.VerdictPass })
	return verdicts, nil
}

type renderRequest struct {
	Working
	Dialect    v1alpha1.Dialect              `json:"dialect,omitempty" doc:"postgres, mysql, sqlite, duckdb or trino. The default is the template's own, else postgres."`
	Parameters map[string]v1alpha1.Parameter `json:"parameters,omitempty" doc:"Declared as a pipeline's are. Each one's default is its value."`
}

// Rendered is a statement as its database would get it.
type Rendered struct {
	SQL   string           `json:"sql"`
	Binds []datatype.Value `json:"binds"`
}

func (c familyCall) render(ctx context.Context, in *renderRequest) (Rendered, error) {
	if in.Dialect != "" && !slices.Contains(v1alpha1.Syntaxes, in.Dialect) {
		return Rendered{}, fault.DialectInvalid.Errorf("dialect: use postgres, mysql, sqlite, duckdb or trino")
	}
	values, problems := c.Caller().Values(&v1alpha1.PipelineDefinition{Parameters: in.Parameters}, nil, "parameters")
	if len(problems) > 0 {
		return Rendered{}, problems
	}
	pin, catalog, err := c.pinTemplate(ctx, &in.Working)
	if err != nil {
		return Rendered{}, err
	}
	pinned, err := plan.NewTemplates(catalog).Pinned(pin)
	if err != nil {
		return Rendered{}, fault.RenderFailed.Default(err)
	}
	statement, err := pinned.Render(cmp.Or(in.Dialect, pinned.Definition.Dialect, v1alpha1.Postgres), values)
	return Rendered{statement.SQL, statement.Args}, fault.RenderFailed.Default(err)
}

// pinTemplate gives the pin of a template, and the catalog that a pipeline with that pin would have.
func (c familyCall) pinTemplate(ctx context.Context, in *Working) (v1alpha1.Pin, plan.Catalog, error) {
	pin := v1alpha1.Pin{ID: in.ID, Version: in.Version}
	if pin.Version == 0 {
		workingCopy, err := c.workingCopy(ctx, in.ID)
		if err != nil {
			return pin, nil, err
		}
		pin.Version = lifecycle.StandingOf(workingCopy).Version
	}
	user := &v1alpha1.Pipeline{ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace}}
	user.Spec.Nodes = []v1alpha1.Node{{Template: &pin}}
	catalog, err := c.reader().For(ctx, user)
	return pin, catalog, err
}
