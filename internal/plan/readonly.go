package plan

import (
	"fmt"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// ReadOnly fails, naming the node, if any branch of a pipeline or of its children changes a
// datasource. The error has no code: that is for whoever needs the pipeline to be read-only.
func ReadOnly(definition *v1alpha1.PipelineDefinition, catalog Catalog) error {
	if node := firstWriter(definition); node != nil {
		return fmt.Errorf("its node %s changes the datasource %s", node.ID, Changes(node))
	}
	for _, ref := range Closure(definition, catalog) {
		if child, isPipeline := pipelineAt(catalog, ref); isPipeline {
			if node := firstWriter(child); node != nil {
				return fmt.Errorf("it runs %s v%d, whose node %s changes the datasource %s", ref.ID, ref.Version, node.ID, Changes(node))
			}
		}
	}
	return nil
}

func firstWriter(definition *v1alpha1.PipelineDefinition) *v1alpha1.Node {
	for i := range definition.Nodes {
		if node := &definition.Nodes[i]; Changes(node) != "" {
			return node
		}
	}
	return nil
}

// WithChildren lists a pipeline, and each that it runs, directly or not.
func WithChildren(definition *v1alpha1.PipelineDefinition, catalog Catalog) []*v1alpha1.PipelineDefinition {
	all := []*v1alpha1.PipelineDefinition{definition}
	for _, ref := range Closure(definition, catalog) {
		if child, isPipeline := pipelineAt(catalog, ref); isPipeline {
			all = append(all, child)
		}
	}
	return all
}

// Datasources lists all that a pipeline and its children name, each once.
func Datasources(definition *v1alpha1.PipelineDefinition, catalog Catalog) (names []string) {
	for _, pipeline := range WithChildren(definition, catalog) {
		names = slices.Concat(names, pipeline.Datasources())
	}
	return distinctDatasources(names)
}

func pipelineAt(catalog Catalog, ref v1alpha1.Ref) (*v1alpha1.PipelineDefinition, bool) {
	definition, _ := catalog.Definition(ref)
	pipeline, is := definition.(*v1alpha1.PipelineDefinition)
	return pipeline, is
}
