package plan

import (
	"maps"
	"slices"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// Context is what a run needs to finish planning a step once it is under way.
type Context struct {
	// Values are the parameters and the built-in keys.
	Values   map[string]datatype.Value `json:"values"`
	Caller   Caller                    `json:"caller,omitzero"`
	Frozen   *Frozen                   `json:"frozen"`
	Released bool                      `json:"released,omitempty"`
	Rehearse bool                      `json:"rehearse,omitempty"`
	Limits   Limits                    `json:"limits"`
	Now      time.Time                 `json:"now"`
}

// Complete finishes a step that has a Node, with the keys that earlier steps have provided. It
// reports false for one that is skipped: by its condition, or because the branches that it takes
// use something that is lacking.
func (c *Context) Complete(step *Step, provided map[string]datatype.Value, lacking Lacking) (runs bool, err error) {
	if lacking.inInputs(*step.Node, c.Frozen) {
		return false, nil
	}
	values := maps.Clone(c.Values)
	maps.Copy(values, provided)
	if step.Node.When != "" {
		condition, err := sqltext.ParseCondition(step.Node.When)
		if err == nil {
			runs, err = condition.Holds(values)
		}
		if err != nil && !lacking.stopped(err) {
			return false, fault.RenderFailed.Errorf("when: %w", err)
		}
		if !runs {
			return false, nil
		}
	}
	switch step.Node.Type {
	case v1alpha1.NodeCalculator:
		step.Call, err = calculation(step.Node, values)
	case v1alpha1.NodeScript:
		step.Script, err = c.scriptJob(step.Node, values)
	case v1alpha1.NodePipeline:
		step.Child, err = c.child(step.Node, values)
		step.Atomic = err == nil && len(step.Child.Plan.Writes) == 0
	default:
		var statement sqltext.Statement
		statement, err = NewTemplates(c.Frozen).render(step, step.Node, values)
		if lacking.stopped(err) || err == nil && step.Source == v1alpha1.Scratch && lacking.among(Flow{Tables: statement.Tables()}) {
			return false, nil
		}
	}
	if err == nil {
		err = NewTemplates(c.Frozen).renderWindow(step, step.Node, values)
	}
	return err == nil, err
}

// render gives a step its node's statement.
func (t *Templates) render(step *Step, node *v1alpha1.Node, values map[string]datatype.Value) (sqltext.Statement, error) {
	template, dialect, err := t.of(node)
	if err != nil {
		return sqltext.Statement{}, err
	}
	statement, err := template.Render(dialect, values)
	step.Statement.SQL, step.Statement.Args = statement.SQL, statement.Args
	if err == nil {
		step.Statement.Delivery, err = deliveryOf(node, values)
	}
	// DDL and procedures may commit as they go.
	step.Atomic = node.Type == v1alpha1.NodeDQL || node.Source == v1alpha1.Scratch ||
		slices.Contains([]string{"insert", "update", "delete", "merge", "replace", "with"}, statement.Verb())
	return statement, fault.RenderFailed.Default(err)
}
