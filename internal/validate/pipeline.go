package validate

import (
	"maps"
	"strconv"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// The sizes of the largest pipeline.
const (
	MaxNodes      = 1000
	maxParameters = 200
	maxChecks     = 20
)

// maxSuggestions is how many dangling dependencies get a search for the name that was meant.
const maxSuggestions = 50

// pipelineValidator holds what the rules for one pipeline share.
type pipelineValidator struct {
	*validator
	*v1alpha1.PipelineDefinition
	path     string
	graph    *plan.Graph
	samples  map[string]sample
	rendered map[use]rendered
	// flows holds what each node may take and give, and dependent whether another object has a part in that.
	flows     []plan.Flow
	dependent []bool
	// keysUnknown is true when a node gives keys and its statement is not at hand.
	keysUnknown bool
	// objects are the keys that only scripts can use, and scripts holds the problems of each that is pinned.
	objects map[string]bool
	scripts map[*v1alpha1.TemplateDefinition]fault.Problems
	lineage
}

func (v *validator) pipeline(path string, definition *v1alpha1.PipelineDefinition) lineage {
	p := &pipelineValidator{validator: v, PipelineDefinition: definition, path: path, graph: plan.NewGraph(definition.Nodes, v.catalog)}
	v.prose(path, p.DisplayName, p.Description)
	v.settings(path+".settings", &p.Settings)
	p.cycles()
	// Finding cycles takes linear time, so even a pipeline that is too large hears of them.
	if !p.sizes() {
		return p.lineage
	}
	p.samples, p.rendered = v.context(path+".parameters", definition), map[use]rendered{}
	forChecks := maps.Clone(p.samples)
	p.nodes()
	p.dependencies()
	p.callers()
	p.tables()
	p.rejectsTables()
	p.lakeWrites()
	p.delivery()
	p.samples, p.keysUnknown = forChecks, false
	for i := range p.Checks {
		p.check(i)
	}
	return p.lineage
}

func (p *pipelineValidator) nodePath(node int) string { return item(p.path+".nodes", node) }

func (p *pipelineValidator) sizes() bool {
	if len(p.Nodes) == 0 {
		p.refuse(fault.EmptyPipeline, p.path+".nodes", "a pipeline needs at least one node")
	}
	fits := func(field string, count, most int) bool {
		if count > most {
			p.refuse(fault.PipelineTooLarge, p.path+"."+field, "there are %d %s; the most is %d", count, field, most)
		}
		return count <= most
	}
	nodes, parameters := fits("nodes", len(p.Nodes), MaxNodes), fits("parameters", len(p.Parameters), maxParameters)
	// A few checks too many still leave the rest worth reading.
	checks := fits("checks", len(p.Checks), maxChecks) || len(p.Checks) <= MaxNodes
	return nodes && parameters && checks
}

func (p *pipelineValidator) cycles() {
	const shownAtEachEnd = 6
	for _, cycle := range p.graph.Cycles() {
		var ids []string
		for i, node := range cycle {
			if hidden := len(cycle) - 2*shownAtEachEnd; hidden <= shownAtEachEnd || i < shownAtEachEnd || i >= len(cycle)-shownAtEachEnd {
				ids = append(ids, p.Nodes[node].ID)
			} else if i == shownAtEachEnd {
				ids = append(ids, "("+strconv.Itoa(hidden)+" more)")
			}
		}
		p.refuse(fault.CycleDetected, p.nodePath(cycle[0])+".dependsOn",
			"these nodes wait for each other: %s -> %s", strings.Join(ids, " -> "), ids[0])
	}
}

func (p *pipelineValidator) dependencies() {
	dangling := 0
	for i := range p.Nodes {
		for j, id := range p.Nodes[i].DependsOn {
			if _, exists := p.graph.Place[id]; exists {
				continue
			}
			hint := ""
			if dangling++; dangling <= maxSuggestions {
				hint = fault.Suggest(id, maps.Keys(p.graph.Place))
			}
			p.refuse(fault.DanglingDependency, item(p.nodePath(i)+".dependsOn", j), "there is no node %q%s", id, hint)
		}
	}
	for _, race := range p.graph.Races(p.flows) {
		dependent := p.dependent[race.Node] || p.dependent[race.Writer] && p.Nodes[race.Writer].Target() != v1alpha1.TargetScratch
		p.report(dependent, fault.DependencyMissing, p.nodePath(race.Node)+".dependsOn", "%s", race.Message)
	}
}

func (p *pipelineValidator) callerNodes() []int {
	var callers []int
	for i := range p.Nodes {
		if p.Nodes[i].Target() == v1alpha1.TargetCaller {
			callers = append(callers, i)
		}
	}
	return callers
}

func (p *pipelineValidator) callers() {
	callers := p.callerNodes()
	if len(callers) < 2 {
		return
	}
	ids := make([]string, len(callers))
	for i, node := range callers {
		ids[i] = p.Nodes[node].ID
	}
	p.refuse(fault.MultipleCallerNodes, p.nodePath(callers[1])+".output",
		"only one node may return rows to the caller, as a DQL node with no output does, and these do: %s", strings.Join(ids, ", "))
}

// tables refuses two nodes that make one scratch table, and a replace that races another write.
func (p *pipelineValidator) tables() {
	type table struct{ datasource, name string }
	earlier := map[table][]int{}
	for i := range p.Nodes {
		node := &p.Nodes[i]
		target := node.Target()
		if target != v1alpha1.TargetScratch && target != v1alpha1.TargetDatasource || node.Output.Table == "" {
			continue
		}
		key := table{plan.Changes(node), node.Output.Table}
		for _, other := range earlier[key] {
			replaces := replacesAll(node.Output) || replacesAll(p.Nodes[other].Output)
			if target == v1alpha1.TargetScratch {
				p.refuse(fault.DuplicateOutputTable, p.nodePath(i)+".output.table", "%s already makes the scratch table %s", p.Nodes[other].ID, key.name)
				break
			} else if replaces && !p.graph.Ordered(i, other) {
				p.refuse(fault.DuplicateOutputTable, p.nodePath(i)+".output.table",
					"%s writes %s too, and one of the two replaces it; make one depend on the other", p.Nodes[other].ID, key.name)
				break
			}
		}
		earlier[key] = append(earlier[key], i)
	}
}

func replacesAll(output *v1alpha1.Output) bool {
	return output.Mode == v1alpha1.WriteReplace && output.Where == ""
}
