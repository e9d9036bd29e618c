package validate

import (
	"maps"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

const (
	maxChildDepth = 5
	// maxNodesInAll counts a child's nodes for each time that it is run.
	maxNodesInAll = 10_000
)

// lineage is what is known of a pipeline and all below it.
type lineage struct {
	// height is how many levels of children it has, and size how many nodes with theirs.
	height, size int
	faults       fault.Problems
}

// child checks a PIPELINE node, and returns its flow.
func (p *pipelineValidator) child(i int) plan.Flow {
	node, path := &p.Nodes[i], p.nodePath(i)
	var flow plan.Flow
	for _, name := range slices.Sorted(maps.Keys(node.Parameters)) {
		if key, refers := plan.Reference(node.Parameters[name]); refers && p.used(false, path+".parameters."+name, key) {
			flow.Uses = append(flow.Uses, key)
		}
	}
	if node.Pipeline == nil {
		p.refuse(fault.FieldInvalid, path+".pipeline", "pin the pipeline to run, as in {id: sales/by_region, version: 1}")
	} else if p.pin(path+".pipeline", *node.Pipeline) {
		if child, err := plan.ChildOf(p.catalog, *node.Pipeline); err != nil {
			p.report(true, fault.CodeOf(err), path+".pipeline", "%v", err)
		} else if p.descend(path+".pipeline", node.Pipeline.Ref(v1alpha1.KindPipeline), child) {
			p.childFits(i, child)
		}
	}
	return flow
}

// descend validates a child, once however often it is pinned.
func (p *pipelineValidator) descend(path string, ref v1alpha1.Ref, definition *v1alpha1.PipelineDefinition) bool {
	below, begun := p.children[ref]
	if !begun && p.depth < maxChildDepth {
		inner := &validator{catalog: p.catalog, limits: p.limits, templates: p.templates, children: p.children, depth: p.depth + 1}
		p.children[ref] = nil
		below = new(inner.pipeline("spec", definition))
		below.faults, p.children[ref] = inner.problems, below
	}
	nested := func(problem fault.Problem) bool {
		return problem.Code == fault.ChildSelfReference || problem.Code == fault.CompositionTooDeep
	}
	switch {
	case begun && below == nil:
		p.report(true, fault.ChildSelfReference, path, "%s runs itself, directly or through others", ref.ID)
	case below == nil || below.height >= maxChildDepth:
		p.report(true, fault.CompositionTooDeep, path, "pipelines are nested more than %d deep", maxChildDepth)
	case len(below.faults) > 0 && nested(below.faults[0]):
		p.report(true, below.faults[0].Code, path, "%s", below.faults[0].Message)
	case len(below.faults) > 0:
		p.report(true, fault.ChildInvalid, path, "%s v%d is not valid: %s", ref.ID, ref.Version, below.faults[0])
	case p.size <= maxNodesInAll && p.size+below.size > maxNodesInAll:
		p.size += below.size
		p.report(true, fault.CompositionTooDeep, path, "with its children, the pipeline has more than %d nodes", maxNodesInAll)
	default:
		p.height, p.size = max(p.height, below.height+1), p.size+below.size
		return true
	}
	return false
}

// childFits checks what the node gives a valid child, and asks of it.
func (p *pipelineValidator) childFits(i int, child *v1alpha1.PipelineDefinition) {
	node, path := &p.Nodes[i], p.nodePath(i)
	if node.Output != nil && !child.ReturnsRows() {
		p.report(true, fault.ChildHasNoRows, path+".output", "%s returns no rows; remove output", node.Pipeline.ID)
	}
	if node.Retry.Attempts > 1 && plan.NewGraph([]v1alpha1.Node{{Pipeline: node.Pipeline}}, p.catalog).Writes(0) {
		p.report(true, fault.RetryInvalid, path+".retry", "%s writes, and some of that may be done when it fails; retry its own nodes", node.Pipeline.ID)
	}
	takes := plan.Undeclared(child)
	maps.Copy(takes, child.Parameters)
	for _, name := range slices.Sorted(maps.Keys(takes)) {
		if _, given := node.Parameters[name]; takes[name].Required && takes[name].FromCaller == nil && !given {
			p.report(true, fault.ChildParameterUnmapped, path+".parameters", "%s requires a value for %s", node.Pipeline.ID, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(node.Parameters)) {
		at := path + ".parameters." + name
		parameter, known := takes[name]
		key, refers := plan.Reference(node.Parameters[name])
		switch ours := p.samples[key].full; {
		case !known:
			p.report(true, fault.ChildParameterUnknown, at, "%s has no such parameter%s", node.Pipeline.ID, fault.Suggest(name, maps.Keys(takes)))
		case parameter.FromCaller != nil:
			p.report(true, fault.FromCallerInvalid, at, "%s takes it from %s, as a child too; remove it here", node.Pipeline.ID, parameter.FromCaller)
		case refers && ours.Type != "" && (ours.Type != datatype.Type(parameter.Type) || ours.List && !parameter.List):
			p.report(true, fault.ChildParameterMismatch, at, "%s is %s, and %s takes %s", key, typeName(ours.Type, ours.List),
				node.Pipeline.ID, typeName(datatype.Type(parameter.Type), parameter.List))
		case !refers:
			if value, err := plan.Value(parameter, node.Parameters[name].Raw); err != nil {
				p.report(true, fault.ChildParameterMismatch, at, "%v", err)
			} else {
				p.portableValue(at, value)
			}
		}
	}
}

func typeName(t datatype.Type, list bool) string {
	if list {
		return "a list of " + string(t)
	}
	return "one " + string(t)
}
