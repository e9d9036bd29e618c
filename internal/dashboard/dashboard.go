// Package dashboard decides what a dashboard shows: which values its filters take, which runs those
// call for, and what each tile makes of the rows. It runs nothing itself, but asks its Viewer to.
package dashboard

import (
	"cmp"
	"maps"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// Values are those of some parameters, by name, as a document or a request spells them.
type Values = map[string]apiextensionsv1.JSON

// Dashboard is a valid definition, with what it pins at hand.
type Dashboard struct {
	Filters *v1alpha1.ParameterSetDefinition
	Tiles   []Tile
	sources map[string]source
}

// Tile is all that a client needs to make room for one, before its rows come.
type Tile struct {
	ID          string `json:"id"`
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	Source      string `json:"source"`
	Kind        string `json:"kind" doc:"plotly, table or kpi."`
	v1alpha1.View
	v1alpha1.Area
}

type source struct {
	pin       v1alpha1.Pin
	pipeline  *v1alpha1.PipelineDefinition
	arguments Values
}

// Open looks up what a valid definition pins.
func Open(definition *v1alpha1.DashboardDefinition, catalog plan.Catalog) *Dashboard {
	d := &Dashboard{Tiles: Tiles(definition, catalog), Filters: &v1alpha1.ParameterSetDefinition{}, sources: map[string]source{}}
	if pin := definition.ParameterSet; pin != nil {
		d.Filters = pinned[*v1alpha1.ParameterSetDefinition](catalog, pin.Ref(v1alpha1.KindParameterSet))
	}
	for _, given := range definition.Sources {
		ref := given.Pipeline.Ref(v1alpha1.KindPipeline)
		pipeline := pinned[*v1alpha1.PipelineDefinition](catalog, ref)
		d.sources[given.ID] = source{ref.Pin, pipeline, Arguments(given, pipeline, d.Filters)}
	}
	return d
}

// pinned is nil if the catalog lacks the body.
func pinned[D v1alpha1.Definition](catalog plan.Catalog, ref v1alpha1.Ref) D {
	found, _ := catalog.Definition(ref)
	definition, _ := found.(D)
	return definition
}

// Tiles gives each of a dashboard's tiles its view and its place.
func Tiles(definition *v1alpha1.DashboardDefinition, catalog plan.Catalog) []Tile {
	tiles := make([]Tile, len(definition.Tiles))
	for i, given := range definition.Tiles {
		shown := ViewOf(given, catalog)
		tiles[i] = Tile{
			ID: given.ID, Title: cmp.Or(given.Title, shown.DisplayName, given.ID), Description: shown.Description,
			Source: given.Source, Kind: kindOf(shown.View), View: shown.View, Area: sized(given.Area, shown.View),
		}
	}
	place(tiles)
	return tiles
}

// ViewOf is the visualization that a tile pins, or else its own. It is empty if the catalog lacks it.
func ViewOf(tile v1alpha1.Tile, catalog plan.Catalog) *v1alpha1.VisualizationDefinition {
	own := &v1alpha1.VisualizationDefinition{View: tile.View}
	if tile.Visualization == nil {
		return own
	}
	return cmp.Or(pinned[*v1alpha1.VisualizationDefinition](catalog, tile.Visualization.Ref(v1alpha1.KindVisualization)), own)
}

func kindOf(view v1alpha1.View) string {
	switch {
	case view.Plotly != nil:
		return "plotly"
	case view.KPI != nil:
		return "kpi"
	default:
		return "table"
	}
}

// Arguments are what a source gives its pipeline: its own values, and "${name}" for each other
// parameter that has a filter's name and is not the caller's.
func Arguments(given v1alpha1.Source, pipeline *v1alpha1.PipelineDefinition, filters *v1alpha1.ParameterSetDefinition) Values {
	arguments := Values{}
	for _, control := range filters.Parameters {
		if parameter, takes := pipeline.Parameters[control.Name]; takes && parameter.FromCaller == nil {
			arguments[control.Name] = apiextensionsv1.JSON{Raw: []byte(`"${` + control.Name + `}"`)}
		}
	}
	maps.Copy(arguments, given.Parameters)
	return arguments
}
