package pipelines

import (
	"path"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/dashboard"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
)

func (l *loader) endpoint(node *explain.Node, endpoint *v1alpha1.Endpoint) {
	spec := &endpoint.Spec
	node.Kind, node.Short, node.Label, node.Description, node.Spec = explain.Endpoint, endpoint.Name, spec.Path, spec.Description, spec
	if pipeline := l.pinned(node, spec.Pipeline); pipeline != "" {
		node.Copies = []string{pipeline}
	}
}

func (l *loader) schedule(node *explain.Node, schedule *v1alpha1.Schedule) {
	spec := &schedule.Spec
	node.Kind, node.Short, node.Description, node.Spec = explain.Schedule, schedule.Name, spec.Description, spec
	node.Parents = []string{l.pinned(node, spec.Pipeline)}
}

// parameterSet links a set to the tables that its choices come from.
func (l *loader) parameterSet(node *explain.Node, definition *v1alpha1.ParameterSetDefinition) {
	node.Kind, node.Short, node.Label, node.Description = explain.ParameterSet, path.Base(node.Name), definition.DisplayName, definition.Description
	declared := map[string]v1alpha1.Parameter{}
	for _, control := range definition.Parameters {
		declared[control.Name] = control.Parameter
	}
	for _, control := range definition.Parameters {
		if spec := control.Query(); spec != nil && spec.Source != v1alpha1.Scratch {
			tables, _ := l.statement(&explain.Node{}, spec, l.dialectOf(node, spec.Source), declared)
			l.linkStored(&step{Node: node, spec: spec, Tables: tables})
		}
	}
	l.needsPinned(node, definition)
}

// dashboard links a dashboard to its sources, with the columns that its tiles show.
func (l *loader) dashboard(node *explain.Node, definition *v1alpha1.DashboardDefinition) {
	node.Kind, node.Short, node.Label, node.Description = explain.Dashboard, path.Base(node.Name), definition.DisplayName, definition.Description
	node.Reads = map[string][]string{}
	var showsAll []string
	for _, source := range definition.Sources {
		pipeline := l.pinned(node, source.Pipeline)
		node.Parents = append(node.Parents, pipeline)
		for _, tile := range definition.Tiles {
			if tile.Source != source.ID {
				continue
			}
			bindings := dashboard.Bindings(dashboard.ViewOf(tile, l.Catalog).View)
			if len(bindings) == 0 {
				showsAll = append(showsAll, pipeline)
			}
			for _, binding := range bindings {
				if !slices.Contains(node.Reads[pipeline], binding.Column) {
					node.Reads[pipeline] = append(node.Reads[pipeline], binding.Column)
				}
			}
		}
	}
	for _, pipeline := range showsAll {
		delete(node.Reads, pipeline)
	}
	l.needsPinned(node, definition)
}
