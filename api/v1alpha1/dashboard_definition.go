package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// GridColumns is how wide a dashboard is.
const GridColumns = 12

// DashboardDefinition is a grid of tiles over pinned, read-only pipelines.
type DashboardDefinition struct {
	// DisplayName is the name that people see.
	DisplayName string `json:"displayName,omitempty"`
	// Description says what the dashboard is for.
	Description string `json:"description,omitempty"`
	// PreviewDrafts lets the dashboard's draft pin pipelines that are drafts too. A release never
	// shows a draft, whatever this says.
	PreviewDrafts bool `json:"previewDrafts,omitempty"`
	// ParameterSet pins the filters.
	ParameterSet *Pin `json:"parameterSet,omitempty"`
	// Sources give the rows, 32 at most.
	Sources []Source `json:"sources,omitempty"`
	// Tiles show them, 64 at most.
	Tiles []Tile `json:"tiles,omitempty"`
	// CheckWith is what a release opens the dashboard with, to see that each tile has its columns.
	CheckWith CheckWith `json:"checkWith,omitzero"`
}

// CheckWith stands in for a viewer. It is used for nothing but a release's check.
type CheckWith struct {
	// Values are the filters', over their defaults.
	Values map[string]apiextensionsv1.JSON `json:"values,omitempty"`
	// Caller has a value for each attribute or claim that a fromCaller names.
	Caller map[string]string `json:"caller,omitempty"`
}

// Source is a pipeline whose rows tiles show.
type Source struct {
	// ID names the source: lowercase letters, digits and underscores, 63 at most.
	ID string `json:"id,omitempty"`
	// Pipeline pins one that returns rows and writes nothing.
	Pipeline Pin `json:"pipeline,omitzero"`
	// Parameters are that pipeline's values. Each is a literal, or "${name}" for a filter's. One that
	// is left out takes the filter of its own name, if there is one.
	Parameters map[string]apiextensionsv1.JSON `json:"parameters,omitempty"`
}

// Tile shows one source's rows, by a pinned visualization or by a plotly, table or kpi of its own.
type Tile struct {
	// ID names the tile: lowercase letters, digits and underscores, 63 at most.
	ID string `json:"id,omitempty"`
	// Title is its heading. It defaults to the visualization's displayName.
	Title string `json:"title,omitempty"`
	// Source is the id of one of the dashboard's sources.
	Source string `json:"source,omitempty"`
	// Visualization pins how the rows are shown.
	Visualization *Pin `json:"visualization,omitempty"`
	View          `json:",inline"`
	Area          `json:",inline"`
}

// Area is a tile's place on the grid.
type Area struct {
	// Width is how many of the 12 columns it spans. The default is 3 for a KPI, and otherwise 6.
	Width int32 `json:"width,omitempty"`
	// Height is how many rows it spans, from 1 to 12. The default is 1 for a KPI, and otherwise 3.
	Height int32 `json:"height,omitempty"`
	// Column is its first, from 1, and goes with row. Without them it follows the tile before it.
	Column int32 `json:"column,omitempty"`
	// Row is its first, from 1.
	Row int32 `json:"row,omitempty"`
}

// Pins implements Definition.
func (d *DashboardDefinition) Pins() []Ref {
	var refs []Ref
	if d.ParameterSet != nil {
		refs = append(refs, d.ParameterSet.Ref(KindParameterSet))
	}
	for _, source := range d.Sources {
		refs = append(refs, source.Pipeline.Ref(KindPipeline))
	}
	for _, tile := range d.Tiles {
		if tile.Visualization != nil {
			refs = append(refs, tile.Visualization.Ref(KindVisualization))
		}
	}
	return distinct(refs)
}
