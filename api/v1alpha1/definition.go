package v1alpha1

import (
	"cmp"
	"slices"
)

// Definition is the body that a family versions: all of a working copy's spec but its release request.
// +kubebuilder:object:generate=false
type Definition interface {
	// Pins lists the versions that the body refers to directly, sorted and each once.
	Pins() []Ref
}

// The kinds of the families' working copies.
const (
	KindPipeline      = "Pipeline"
	KindTemplate      = "Template"
	KindParameterSet  = "ParameterSet"
	KindVisualization = "Visualization"
	KindDashboard     = "Dashboard"
)

// Pins implements Definition.
func (d *TemplateDefinition) Pins() []Ref { return distinct(importRefs(d.Imports)) }

// Pins implements Definition.
func (d *PipelineDefinition) Pins() []Ref {
	var refs []Ref
	for i := range d.Nodes {
		node := &d.Nodes[i]
		if node.Template != nil {
			refs = append(refs, node.Template.Ref(KindTemplate))
		}
		if node.Pipeline != nil {
			refs = append(refs, node.Pipeline.Ref(KindPipeline))
		}
		refs = append(refs, importRefs(node.Imports)...)
	}
	return distinct(refs)
}

// Datasources lists the datasources that the nodes and checks name, sorted and each once.
func (d *PipelineDefinition) Datasources() []string {
	var names []string
	for i := range d.Nodes {
		names = append(names, d.Nodes[i].Source)
		if output := d.Nodes[i].Output; output != nil {
			names = append(names, output.Datasource)
		}
	}
	for i := range d.Checks {
		names = append(names, d.Checks[i].Source)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" || name == Scratch })
	slices.Sort(names)
	return slices.Compact(names)
}

// DatasourcesOf lists those that a body of any family names itself.
func DatasourcesOf(definition Definition) []string {
	if user, ok := definition.(interface{ Datasources() []string }); ok {
		return user.Datasources()
	}
	return nil
}

func importRefs(imports []Import) []Ref {
	refs := make([]Ref, len(imports))
	for i, library := range imports {
		refs[i] = library.Ref(KindTemplate)
	}
	return refs
}

func distinct(refs []Ref) []Ref {
	slices.SortFunc(refs, func(a, b Ref) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Version, b.Version))
	})
	return slices.Compact(refs)
}

// ReturnsRows reports whether a node's rows go to the caller.
func (d *PipelineDefinition) ReturnsRows() bool {
	return slices.ContainsFunc(d.Nodes, func(node Node) bool { return node.Target() == TargetCaller })
}
