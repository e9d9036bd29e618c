package plan

import (
	"errors"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// Need is a scratch table or a key that a step uses in some branch.
type Need struct {
	Table string `json:"table,omitempty"`
	Key   string `json:"key,omitempty"`
	// Makers are the places of the steps that make it.
	Makers []int `json:"makers"`
}

// Lacking are the needs whose makers were all skipped. A step is skipped too if it comes to one.
type Lacking []Need

// stopped reports whether a rendering failed because it came to one of the keys.
func (l Lacking) stopped(err error) bool {
	unknown, found := errors.AsType[sqltext.UnknownName](err)
	return found && l.among(Flow{Uses: []string{unknown.Name}})
}

func (l Lacking) among(flow Flow) bool {
	return slices.ContainsFunc(l, func(need Need) bool {
		return slices.Contains(flow.Uses, need.Key) || slices.Contains(flow.Tables.Reads, need.Table) || slices.Contains(flow.Tables.Changes, need.Table)
	})
}

// inInputs reports whether a node that has no statement, and so no branches, takes one of them.
func (l Lacking) inInputs(node v1alpha1.Node, catalog Catalog) bool {
	if len(l) == 0 || node.HasStatement() {
		return false
	}
	node.When = ""
	flow, _ := NewTemplates(catalog).Flow(&node) // It was found when the run was planned.
	return l.among(flow)
}

// noteNeeds tells each step whose tables and keys it may use, if any may be skipped.
func (b *builder) noteNeeds() {
	nodes := b.definition.Nodes
	if !slices.ContainsFunc(b.plan.Steps, func(step Step) bool { return step.Node != nil && step.Node.When != "" }) {
		return
	}
	writers, providers := b.graph.Writers(b.flows), b.graph.Providers(b.flows)
	if caller := slices.IndexFunc(b.plan.Steps, func(step Step) bool { return step.Table.Name == v1alpha1.ResultTable }); caller >= 0 {
		writers[v1alpha1.ResultTable] = Writers{Makers: []int{caller}}
	}
	for at, flow := range b.flows {
		step := &b.plan.Steps[at]
		// A release's check that has nothing to read must say so, not pass.
		if step.Action == Check {
			continue
		}
		for _, table := range slices.Concat(flow.Tables.Reads, flow.Tables.Changes) {
			later := func(maker int) bool { return at < len(nodes) && !b.graph.DependsOn(at, maker) }
			if makers := slices.DeleteFunc(slices.Clone(writers[table].Makers), later); len(makers) > 0 {
				step.Needs = append(step.Needs, Need{Table: table, Makers: makers})
			}
		}
		for _, key := range flow.Uses {
			if provider, provided := providers[key]; provided {
				step.Needs = append(step.Needs, Need{Key: key, Makers: []int{provider}})
			}
		}
	}
}
