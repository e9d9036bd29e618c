package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// What a run gets when its author asks for nothing.
const (
	defaultTimeout  = 10 * time.Minute
	defaultParallel = 4
	defaultMemoryMb = 512
	defaultSpillMb  = 8192
)

// serverGrace puts the server's own timeout just after ours, so that ours says which limit was met.
const serverGrace = time.Second

// Request says what to plan. Its definition has passed validation.
type Request struct {
	Definition *v1alpha1.PipelineDefinition
	Parameters map[string]apiextensionsv1.JSON
	// Released lets the run write to datasources that have writes: released.
	Released bool
	// Rehearse keeps every change from its datasource.
	Rehearse bool
	// Limits lower the defaults that are above them. The zero value means DefaultLimits.
	Limits Limits
}

// Run plans a run. It fails with fault.Problems when parameters are missing or wrong, and with
// fault.DraftWriteRefused or fault.DatasourceReadOnly when the run may not write where it would.
func Run(request Request, catalog Catalog) (*Plan, error) {
	values, problems := Values(request.Definition.Parameters, request.Parameters, "parameters")
	if len(problems) > 0 {
		return nil, problems
	}
	b := newBuilder(request, catalog, values)
	if err := b.addNodes(); err != nil {
		return nil, err
	}
	if err := b.addGuards(); err != nil {
		return nil, err
	}
	return b.finish(), nil
}

type builder struct {
	Request
	catalog   Catalog
	templates *Templates
	values    map[string]datatype.Value
	graph     *Graph
	plan      Plan
}

func newBuilder(request Request, catalog Catalog, values map[string]datatype.Value) *builder {
	request.Limits = cmp.Or(request.Limits, DefaultLimits)
	definition := request.Definition
	// An author who allows one part more time than the default means the whole to have it too.
	longest := max(min(defaultTimeout, request.Limits.MaxTimeout), definition.Settings.NodeTimeout.Or(0), definition.Settings.StatementTimeout.Or(0))
	for i := range definition.Nodes {
		longest = max(longest, definition.Nodes[i].Timeout.Or(0), definition.Nodes[i].StatementTimeout.Or(0))
	}
	return &builder{
		Request: request, catalog: catalog, templates: NewTemplates(catalog), values: values, graph: NewGraph(definition.Nodes),
		plan: Plan{Timeout: definition.Settings.Timeout.Or(longest), Parallel: int(cmp.Or(definition.Settings.MaxParallelNodes, defaultParallel))},
	}
}

func (b *builder) addNodes() error {
	nodes := b.Definition.Nodes
	tables := make([]sqltext.Tables, len(nodes))
	for i := range nodes {
		node := &nodes[i]
		step, statement, err := b.step(node)
		if err == nil {
			err = b.direct(&step, node)
		}
		if err != nil {
			return fmt.Errorf("node %s: %w", node.ID, err)
		}
		step.After = slices.Clone(b.graph.after[i])
		b.plan.Steps = append(b.plan.Steps, step)
		if node.Source == v1alpha1.Scratch {
			tables[i] = statement.Tables()
		}
	}
	// Validation has done this with sample values. A table that a parameter names is known only now.
	if races := b.graph.Races(tables); len(races) > 0 {
		return fault.DependencyMissing.Errorf("%s", races[0].Message)
	}
	return nil
}

// step renders a node's statement, and settles its timeouts.
func (b *builder) step(node *v1alpha1.Node) (Step, sqltext.Statement, error) {
	dialect, known := DialectOf(b.catalog, node.Source)
	if !known {
		return Step{}, sqltext.Statement{}, fault.UnknownDatasource.Errorf("there is no Datasource named %q", node.Source)
	}
	template, err := b.templates.Of(node)
	if err != nil {
		return Step{}, sqltext.Statement{}, err
	}
	statement, err := template.Render(dialect, b.values)
	if err != nil {
		return Step{}, statement, fault.RenderFailed.Default(err)
	}
	step := Step{
		ID: node.ID, Source: node.Source,
		Timeout:          node.Timeout.Or(b.Definition.Settings.NodeTimeout.Or(0)),
		StatementTimeout: b.statementTimeout(node, node.Source),
	}
	step.Statement = source.Statement{SQL: statement.SQL, Args: statement.Args, Timeout: b.serverTimeout(step.Timeout, step.StatementTimeout)}
	return step, statement, nil
}

func (b *builder) statementTimeout(node *v1alpha1.Node, datasource string) time.Duration {
	timeout := cmp.Or(node.StatementTimeout, b.Definition.Settings.StatementTimeout)
	if spec, found := b.catalog.Datasource(datasource); found {
		timeout = cmp.Or(timeout, spec.StatementTimeout)
	}
	return timeout.Or(0)
}

func (b *builder) serverTimeout(node, statement time.Duration) time.Duration {
	return min(b.plan.Timeout, cmp.Or(node, b.plan.Timeout), cmp.Or(statement, b.plan.Timeout)) + serverGrace
}

// direct says what the step does, and sees that it may.
func (b *builder) direct(step *Step, node *v1alpha1.Node) error {
	changed := Changes(node)
	switch target := node.Target(); {
	case target == v1alpha1.TargetCaller:
		step.Action = Return
	case target == v1alpha1.TargetScratch:
		step.Action, step.Table.Name = Stage, node.Output.Table
	case target == v1alpha1.TargetDatasource && b.Rehearse:
		step.Action, step.Table.Name = Stage, RehearsedTable(node.ID)
	case target == v1alpha1.TargetDatasource:
		step.Action, step.Datasource, step.WriteTimeout = Write, changed, b.statementTimeout(node, changed)
		step.Table = source.Table{Name: node.Output.Table, Mode: node.Output.Mode, Timeout: b.serverTimeout(step.Timeout, step.WriteTimeout)}
	case changed != "" && b.Rehearse:
		step.Action = Withhold
	default:
		step.Action = Execute
	}
	if changed == "" || b.Rehearse {
		return nil
	}
	b.plan.Writes = append(b.plan.Writes, changed)
	switch spec, found := b.catalog.Datasource(changed); {
	case !found:
		return fault.UnknownDatasource.Errorf("there is no Datasource named %q", changed)
	case spec.Writes == v1alpha1.WritesNever:
		return fault.DatasourceReadOnly.Errorf("it would change %s, which has writes: never", changed)
	case spec.Writes != v1alpha1.WritesAlways && !b.Released:
		return fault.DraftWriteRefused.Errorf("it would change %s, which only released pipelines may do; rehearse the draft, or have it released", changed)
	default:
		return nil
	}
}

// finish lists what the steps need.
func (b *builder) finish() *Plan {
	used := map[string]bool{}
	for i := range b.plan.Steps {
		switch step := &b.plan.Steps[i]; {
		case step.Action == Withhold:
		case step.Action == Write:
			used[step.Source], used[step.Datasource] = true, true
		case step.Table.Name != "":
			used[step.Source], used[v1alpha1.Scratch] = true, true
		default:
			used[step.Source] = true
		}
	}
	if used[v1alpha1.Scratch] {
		delete(used, v1alpha1.Scratch)
		config := b.Definition.Settings.Tempdb.Config
		b.plan.Scratch = &Scratch{
			MemoryMb: int(cmp.Or(config.MaxMemoryMb, min(defaultMemoryMb, b.Limits.MaxMemoryMb))),
			SpillMb:  int(cmp.Or(config.MaxSpillMb, min(defaultSpillMb, b.Limits.MaxSpillMb))),
			Threads:  int(config.Threads),
		}
	}
	b.plan.Datasources = slices.Sorted(maps.Keys(used))
	slices.Sort(b.plan.Writes)
	b.plan.Writes = slices.Compact(b.plan.Writes)
	return &b.plan
}

// Changes names the datasource that a node changes, or is "" when it changes none.
func Changes(node *v1alpha1.Node) string {
	switch {
	case node.Target() == v1alpha1.TargetDatasource:
		return node.Output.Datasource
	case (node.Type == v1alpha1.NodeDML || node.Type == v1alpha1.NodeDDL) && node.Source != v1alpha1.Scratch:
		return node.Source
	default:
		return ""
	}
}

// DialectOf returns the dialect of a node's source.
func DialectOf(catalog Catalog, source string) (v1alpha1.Dialect, bool) {
	if source == v1alpha1.Scratch {
		return v1alpha1.DuckDB, true
	}
	if spec, found := catalog.Datasource(source); found {
		return spec.Dialect, true
	}
	return "", false
}
