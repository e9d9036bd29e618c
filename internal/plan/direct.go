package plan

import (
	"cmp"
	"fmt"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// heldResult is where the rows of a caller node wait while it may still be tried again.
const heldResult = "__result__"

// direct says what a step does with its statement, and sees that it may.
func (b *builder) direct(step *Step, node *v1alpha1.Node) error {
	changed := Changes(node)
	switch target := node.Target(); {
	case node.Type == v1alpha1.NodeCalculator, node.ContextKey != "":
		step.Action = cmp.Or(step.Action, Calculate)
	case target == v1alpha1.TargetCaller && step.Attempts > 1:
		step.Action, step.Table.Name = Return, heldResult
	case target == v1alpha1.TargetCaller:
		step.Action = Return
	case target == v1alpha1.TargetContext:
		step.Action = Provide
	case target == v1alpha1.TargetScratch:
		step.Action, step.Table.Name = Stage, node.Output.Table
	case target == v1alpha1.TargetDatasource && b.Rehearse:
		step.Action, step.Table.Name = Stage, RehearsedTable(node.ID)
	case target == v1alpha1.TargetDatasource:
		step.Action, step.Datasource, step.WriteTimeout = Write, changed, b.statementTimeout(node, changed)
		output := node.Output
		step.Table = source.Table{
			Name: output.Table, Mode: output.Mode, Keys: output.Keys, Window: step.Table.Window, Create: output.Create, OnNewColumn: output.OnNewColumn,
		}
	case changed != "" && b.Rehearse:
		step.Action = Withhold
	default:
		step.Action = Execute
	}
	if node.Type == v1alpha1.NodePipeline {
		if err := b.addChild(node); err != nil {
			return err
		}
	}
	if changed == "" || b.Rehearse {
		return nil
	}
	b.plan.Writes = append(b.plan.Writes, changed)
	switch spec, found := b.templates.catalog.Datasource(changed); {
	case !found:
		return errNoDatasource(changed)
	case spec.Writes == v1alpha1.WritesNever:
		return fault.DatasourceReadOnly.Errorf("it would change %s, which has writes: never", changed)
	case spec.Writes != v1alpha1.WritesAlways && !b.Released:
		return fault.DraftWriteRefused.Errorf("it would change %s, which only released pipelines may do; rehearse the draft, or have it released", changed)
	default:
		return nil
	}
}

// Changes names the datasource that a node itself changes, or is "" when it changes none.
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

func errNoDatasource(name string) error {
	return fault.UnknownDatasource.Errorf("there is no Datasource named %q", name)
}

// Window is the condition of a node's replace, seen as a statement on its datasource. It is nil if there is none.
func Window(node *v1alpha1.Node) *v1alpha1.Node {
	if node.Target() != v1alpha1.TargetDatasource || node.Output.Where == "" {
		return nil
	}
	return &v1alpha1.Node{Source: node.Output.Datasource, SQL: node.Output.Where}
}

// renderWindow gives a step that condition, if its node has one.
func (t *Templates) renderWindow(step *Step, node *v1alpha1.Node, values map[string]datatype.Value) error {
	window := Window(node)
	if window == nil {
		return nil
	}
	var rendered Step
	if _, err := t.render(&rendered, window, values); err != nil {
		return fmt.Errorf("output.where: %w", err)
	}
	step.Table.Window = rendered.Statement
	return nil
}
