package plan

import (
	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// Frozen is the part of a workspace that a run can come to need once it is under way. It is a
// Catalog, and holds no credential nor the name of one.
type Frozen struct {
	// The definitions are keyed by the names of their version objects.
	Templates   map[string]*v1alpha1.TemplateDefinition `json:"templates"`
	Pipelines   map[string]*v1alpha1.PipelineDefinition `json:"pipelines"`
	Datasources map[string]*v1alpha1.DatasourceSpec     `json:"datasources"`
	Days        v1alpha1.Calendar                       `json:"calendar"`
}

func freeze(definition *v1alpha1.PipelineDefinition, catalog Catalog) *Frozen {
	if frozen, already := catalog.(*Frozen); already {
		return frozen
	}
	f := &Frozen{
		Templates: map[string]*v1alpha1.TemplateDefinition{}, Pipelines: map[string]*v1alpha1.PipelineDefinition{},
		Datasources: map[string]*v1alpha1.DatasourceSpec{}, Days: catalog.Calendar(),
	}
	f.addDatasources(definition, catalog)
	for _, ref := range Closure(definition, catalog) {
		pinned, _ := catalog.Definition(ref)
		switch pinned := pinned.(type) {
		case *v1alpha1.TemplateDefinition:
			f.Templates[v1alpha1.VersionName(ref.ID, ref.Version)] = pinned
		case *v1alpha1.PipelineDefinition:
			f.Pipelines[v1alpha1.VersionName(ref.ID, ref.Version)] = pinned
			f.addDatasources(pinned, catalog)
		}
	}
	return f
}

func (f *Frozen) addDatasources(definition *v1alpha1.PipelineDefinition, catalog Catalog) {
	for _, name := range definition.Datasources() {
		if spec, found := catalog.Datasource(name); found {
			f.Datasources[name] = &v1alpha1.DatasourceSpec{Dialect: spec.Dialect, Writes: spec.Writes, StatementTimeout: spec.StatementTimeout}
		}
	}
}

// Definition implements Catalog.
func (f *Frozen) Definition(ref v1alpha1.Ref) (v1alpha1.Definition, bool) {
	name := v1alpha1.VersionName(ref.ID, ref.Version)
	if template, found := f.Templates[name]; found && ref.Kind == v1alpha1.KindTemplate {
		return template, true
	}
	if pipeline, found := f.Pipelines[name]; found && ref.Kind == v1alpha1.KindPipeline {
		return pipeline, true
	}
	return nil, false
}

// Versions implements Catalog. They only word the message about a pin that misses, and none does.
func (f *Frozen) Versions(string, string) []int32 { return nil }

// Datasource implements Catalog.
func (f *Frozen) Datasource(name string) (*v1alpha1.DatasourceSpec, bool) {
	spec, found := f.Datasources[name]
	return spec, found
}

// Calendar implements Catalog.
func (f *Frozen) Calendar() v1alpha1.Calendar { return f.Days }
