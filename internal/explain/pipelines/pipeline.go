package pipelines

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/script"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// step is a node of a pipeline, with the tables that it names in its source.
type step struct {
	*explain.Node
	spec *v1alpha1.Node
	sqltext.Tables
	// fills says that its statement puts values into the tables that it makes or changes.
	fills bool
	// uses and provides are keys of the run's values.
	uses, provides []string
}

// pipeline adds a pipeline's nodes. The node for the whole follows them, and has the result's columns.
func (l *loader) pipeline(whole *explain.Node, definition *v1alpha1.PipelineDefinition) {
	whole.Kind, whole.Short, whole.Label, whole.Description = explain.Pipeline, path.Base(whole.Name), definition.DisplayName, definition.Description
	var steps []*step
	awaited := map[string]bool{}
	for i := range definition.Nodes {
		spec := &definition.Nodes[i]
		node := &explain.Node{Name: whole.Name + ":" + spec.ID, Short: spec.ID, Group: whole.Name, Description: spec.Description, Path: whole.Path, Spec: spec}
		if l.nodes[node.Name] != nil {
			l.warn(whole, "two of its nodes are named %q; only the first is shown", spec.ID)
			continue
		}
		l.add(node)
		for _, id := range spec.DependsOn {
			node.Parents, awaited[id] = append(node.Parents, whole.Name+":"+id), true
		}
		steps = append(steps, l.step(node, spec, definition))
	}
	linkValues(steps)
	scratch := l.scratchTables(whole, steps)
	for _, s := range steps {
		if s.spec.Source == v1alpha1.Scratch || s.spec.Type == v1alpha1.NodeScript {
			s.readScratch(scratch)
		} else {
			l.linkStored(s)
		}
		if l.linkOutput(s); s.spec.Target() == v1alpha1.TargetCaller {
			whole.Copies = append(whole.Copies, s.Name)
		} else if !awaited[s.spec.ID] {
			whole.Parents = append(whole.Parents, s.Name)
		}
	}
}

func (l *loader) step(node *explain.Node, spec *v1alpha1.Node, definition *v1alpha1.PipelineDefinition) *step {
	s := &step{Node: node, spec: spec}
	node.Output = outputOf(spec)
	if spec.Type != v1alpha1.NodeScript || spec.Template != nil {
		flow, _ := l.templates.Flow(spec) // What is wrong with the node is found below.
		s.uses, s.provides = flow.Uses, flow.Provides
	}
	switch spec.Type {
	case v1alpha1.NodeCalculator:
		node.Kind = explain.Calculator
		for _, key := range s.provides {
			node.Columns = append(node.Columns, explain.Column{Name: key})
		}
	case v1alpha1.NodePipeline:
		node.Kind = explain.Child
		if spec.Pipeline == nil {
			break
		}
		if child := l.pinned(node, *spec.Pipeline); child != "" && spec.Output != nil {
			node.Copies = []string{child}
		} else {
			node.Parents = append(node.Parents, child)
		}
	case v1alpha1.NodeScript:
		l.script(s)
	default:
		node.Kind = explain.Model
		dialect := l.dialectOf(node, spec.Source)
		if spec.Template != nil {
			l.settings[NodeName(v1alpha1.KindTemplate, spec.Template.ID)] = setting{dialect, definition.Parameters}
		}
		if s.Tables, s.fills = l.statement(node, spec, dialect, definition.Parameters); node.Unreadable != "" {
			l.warn(node, "%s", node.Unreadable)
		}
	}
	l.needsPinned(node, &v1alpha1.PipelineDefinition{Nodes: []v1alpha1.Node{{Template: spec.Template, Imports: spec.Imports}}})
	return s
}

func (l *loader) script(s *step) {
	s.Kind = explain.Script
	if s.spec.Template == nil {
		return
	}
	template, err := plan.ScriptOf(l.Catalog, *s.spec.Template)
	if err != nil {
		l.warn(s.Node, "%v", err)
		return
	}
	var flow plan.Flow
	flow.AddScript(s.spec, &template.Contract)
	s.Tables, s.Template, s.Text = flow.Tables, template, template.Body
	if describeScript(s.Node, template); s.spec.ContextKey != "" {
		s.Columns = []explain.Column{{Name: s.spec.ContextKey}}
	}
}

// linkValues links each value that a step takes to the column of the step that provides it.
func linkValues(steps []*step) {
	providers := map[string]explain.ColumnID{}
	for _, s := range steps {
		for _, key := range s.provides {
			providers[key] = explain.ColumnID{Node: s.Name, Column: key}
		}
	}
	for _, s := range steps {
		s.Binds = map[string]explain.ColumnID{}
		for _, key := range s.uses {
			if from, provided := providers[key]; provided {
				s.Binds[key] = from
			}
		}
	}
}

func describeScript(node *explain.Node, template *v1alpha1.TemplateDefinition) {
	node.Complete = true
	for _, column := range template.Contract.Output.Columns {
		node.Columns = append(node.Columns, explain.Column{Name: column.Name, Type: column.Type})
	}
}

// readScratch links a step to the scratch tables that it reads.
func (s *step) readScratch(scratch map[string]string) {
	s.Node.Tables = scratch
	for _, table := range s.Tables.Reads {
		if !slices.Contains(s.Changes, table) {
			s.Parents = append(s.Parents, scratch[table])
		}
	}
	if s.Kind != explain.Script || s.Template == nil {
		return
	}
	s.Node.Reads = map[string][]string{}
	for _, input := range script.Tables(&s.Template.Contract) {
		parent := scratch[plan.ScriptTable(s.spec, input)]
		for _, column := range s.Template.Contract.Inputs[input].Columns {
			s.Node.Reads[parent] = append(s.Node.Reads[parent], column.Name)
		}
	}
}

// outputOf says where a node's rows go.
func outputOf(spec *v1alpha1.Node) string {
	switch output := spec.Output; spec.Target() {
	case v1alpha1.TargetCaller:
		return "returned to the caller"
	case v1alpha1.TargetContext:
		return "kept as values for later nodes"
	case v1alpha1.TargetScratch:
		return "staged as " + output.Table
	case v1alpha1.TargetDatasource:
		table := output.Datasource + "." + output.Table
		switch output.Mode {
		case v1alpha1.WriteAppend:
			return "appended to " + table
		case v1alpha1.WriteMerge:
			return fmt.Sprintf("merged into %s by %s", table, strings.Join(output.Keys, ", "))
		default:
			return "written over " + table
		}
	default:
		return ""
	}
}
