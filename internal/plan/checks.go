package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// Checks plans a definition's release checks. None of the plans writes. There is one for each set
// of values that the checks use, and it rehearses the pipeline if one of its checks is on tempdb.
// Each check is in exactly one Outcome.Checks.
func Checks(definition *v1alpha1.PipelineDefinition, catalog Catalog) ([]*Plan, error) {
	type group struct {
		*builder
		values    map[string]datatype.Value
		rehearsed bool
	}
	var groups []group
	for i := range definition.Checks {
		check := &definition.Checks[i]
		// A required parameter that has no value here is one that the check does not use.
		values, _ := Values(definition, check.Parameters, "parameters")
		rehearsed := check.Source == v1alpha1.Scratch
		at := slices.IndexFunc(groups, func(g group) bool { return g.rehearsed == rehearsed && maps.Equal(g.values, values) })
		if at < 0 {
			at = len(groups)
			request := Request{Definition: definition, Caller: standIn(definition, check.Parameters), Rehearse: true}
			groups = append(groups, group{newBuilder(request, NewTemplates(catalog), values), values, rehearsed})
			if rehearsed {
				if err := groups[at].addNodes(); err != nil {
					return nil, fmt.Errorf("check %s: %w", check.ID, err)
				}
			}
		}
		var after []int
		for node := 0; rehearsed && node < len(definition.Nodes); node++ {
			after = append(after, node)
		}
		if err := groups[at].addCheck(check, Check, after); err != nil {
			return nil, err
		}
	}
	plans := make([]*Plan, len(groups))
	for i, g := range groups {
		g.withoutCaller()
		plans[i] = g.finish()
	}
	return plans, nil
}

// addGuards adds the checks that guard every run, and holds each write back until they have passed.
func (b *builder) addGuards() error {
	for i := range b.definition.Checks {
		check := &b.definition.Checks[i]
		if !check.EveryRun {
			continue
		}
		var after []int
		for node := range b.definition.Nodes {
			if b.graph.Writes(node) {
				b.plan.Steps[node].After = append(b.plan.Steps[node].After, len(b.plan.Steps))
			} else if check.Source == v1alpha1.Scratch && b.graph.PrecedesWrites(node) {
				after = append(after, node)
			}
		}
		if err := b.addCheck(check, Guard, after); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) addCheck(check *v1alpha1.Check, action Action, after []int) error {
	node := AsNode(check)
	flow, err := b.templates.Flow(node)
	var step Step
	if err == nil {
		step, err = b.step(node, &flow, nil)
	}
	if err != nil {
		return fmt.Errorf("check %s: %w", check.ID, err)
	}
	step.Action, step.After, step.Expected = action, after, check.Expected
	if slices.Contains(flow.Tables.Reads, v1alpha1.ResultTable) {
		if caller := b.caller(); caller != nil {
			caller.Table.Name = v1alpha1.ResultTable
		}
	}
	b.plan.Steps, b.flows = append(b.plan.Steps, step), append(b.flows, flow)
	return nil
}

// withoutCaller keeps the caller's rows in scratch if a check reads them, and else has them dropped.
func (b *builder) withoutCaller() {
	if caller := b.caller(); caller != nil && caller.Table.Name != "" {
		caller.Action = Stage
	} else if caller != nil {
		caller.Action = Discard
	}
}

func (b *builder) caller() *Step {
	if at := slices.IndexFunc(b.plan.Steps, func(step Step) bool { return step.Action == Return }); at >= 0 {
		return &b.plan.Steps[at]
	}
	return nil
}

// AsNode is a check's query, seen as the node that would run it.
func AsNode(check *v1alpha1.Check) *v1alpha1.Node {
	return &v1alpha1.Node{ID: check.ID, Type: v1alpha1.NodeDQL, Source: check.Source, SQL: check.SQL}
}
