package validate

import (
	"maps"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/dashboard"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

const (
	maxSources    = 32
	maxTiles      = 64
	maxTileHeight = 12
	maxTileRow    = maxTiles * maxTileHeight
)

// dashboardValidator holds what the rules for one dashboard share.
type dashboardValidator struct {
	*validator
	*v1alpha1.DashboardDefinition
	path string
	// filters is nil when a set is pinned and cannot be used.
	filters *v1alpha1.ParameterSetDefinition
	// faults has the problems of each pinned body that was looked into.
	faults map[v1alpha1.Ref]fault.Problems
}

func (v *validator) dashboard(path string, definition *v1alpha1.DashboardDefinition) {
	d := &dashboardValidator{v, definition, path, &v1alpha1.ParameterSetDefinition{}, map[v1alpha1.Ref]fault.Problems{}}
	v.prose(path, d.DisplayName, d.Description)
	sources := v.counted(fault.DashboardInvalid, path, "sources", len(d.Sources), 1, maxSources)
	if !v.counted(fault.DashboardInvalid, path, "tiles", len(d.Tiles), 1, maxTiles) || !sources {
		return
	}
	if d.ParameterSet != nil {
		d.filters, _ = d.body(path+".parameterSet", v1alpha1.KindParameterSet, *d.ParameterSet).(*v1alpha1.ParameterSetDefinition)
	}
	ids := map[string]bool{}
	for i, source := range d.Sources {
		d.unique(item(path+".sources", i), source.ID, ids)
		d.source(item(path+".sources", i), source)
	}
	d.tiles(ids)
	d.checkWith(path + ".checkWith")
}

func (d *dashboardValidator) unique(path, id string, taken map[string]bool) {
	if d.identifier(path+".id", id) && taken[id] {
		d.refuse(fault.DashboardDuplicate, path+".id", "an earlier one is already called %s", id)
	}
	taken[id] = true
}

// body finds what a pin means, if that is there and valid.
func (d *dashboardValidator) body(path, kind string, pin v1alpha1.Pin) v1alpha1.Definition {
	if !d.pin(path, pin) {
		return nil
	}
	ref := pin.Ref(kind)
	definition, found := d.catalog.Definition(ref)
	if !found {
		d.report(true, fault.DashboardPinNotFound, path, "%v", plan.Missing(d.catalog, ref, fault.DashboardPinNotFound, fault.DashboardPinNotFound))
		return nil
	}
	if _, checked := d.faults[ref]; !checked {
		inner := &validator{catalog: d.catalog, limits: d.limits, templates: d.templates, children: d.children}
		inner.definition("spec", definition)
		d.faults[ref] = inner.problems
	}
	if faults := d.faults[ref]; len(faults) > 0 {
		d.report(true, fault.DashboardPinInvalid, path, "%s is not valid: %s", ref, faults[0])
		return nil
	}
	return definition
}

func (d *dashboardValidator) tiles(sources map[string]bool) {
	ids, unused, placeable := map[string]bool{}, maps.Clone(sources), true
	for i, tile := range d.Tiles {
		path := item(d.path+".tiles", i)
		d.unique(path, tile.ID, ids)
		if delete(unused, tile.Source); !sources[tile.Source] {
			d.refuse(fault.DashboardObjectUnknown, path+".source", "there is no source %q%s", tile.Source, fault.Suggest(tile.Source, maps.Keys(sources)))
			unused = nil // It may have been meant for one of them.
		}
		shown := d.tileView(path, tile)
		placeable = d.area(path, tile.Area) && shown && placeable
	}
	for i, source := range d.Sources {
		if unused[source.ID] && len(d.Tiles) > 0 {
			d.refuse(fault.DashboardInvalid, item(d.path+".sources", i), "no tile shows %s; add one, or remove the source", source.ID)
		}
	}
	if placeable {
		d.layout()
	}
}

// tileView reports whether it is known how the tile is shown.
func (d *dashboardValidator) tileView(path string, tile v1alpha1.Tile) bool {
	switch own := kindsIn(tile.View); {
	case tile.Visualization != nil && own == 0:
		return d.body(path+".visualization", v1alpha1.KindVisualization, *tile.Visualization) != nil
	case tile.Visualization == nil && own == 1:
		d.view(path, tile.View)
		return true
	default:
		d.refuse(fault.DashboardInvalid, path, "give exactly one of visualization, plotly, table and kpi")
		return false
	}
}

func (d *dashboardValidator) area(path string, area v1alpha1.Area) bool {
	before := len(d.problems)
	d.within(fault.LayoutInvalid, path+".width", area.Width, 1, v1alpha1.GridColumns)
	d.within(fault.LayoutInvalid, path+".height", area.Height, 1, maxTileHeight)
	d.within(fault.LayoutInvalid, path+".column", area.Column, 1, v1alpha1.GridColumns)
	d.within(fault.LayoutInvalid, path+".row", area.Row, 1, maxTileRow)
	if (area.Column == 0) != (area.Row == 0) {
		d.refuse(fault.LayoutInvalid, path, "column and row go together, and count from 1")
	}
	return len(d.problems) == before
}

// layout checks the tiles that name their places. A pinned visualization has a part in a size that is left out.
func (d *dashboardValidator) layout() {
	dependent := slices.ContainsFunc(d.Tiles, func(tile v1alpha1.Tile) bool {
		return tile.Visualization != nil && tile.Row != 0 && (tile.Width == 0 || tile.Height == 0)
	})
	tiles := dashboard.Tiles(d.DashboardDefinition, d.catalog)
	for i, tile := range tiles {
		path := item(d.path+".tiles", i)
		if !dashboard.Fits(tile.Area) {
			d.report(dependent, fault.LayoutInvalid, path, "from column %d, a width of %d goes past column %d", tile.Column, tile.Width, v1alpha1.GridColumns)
		} else if at := slices.IndexFunc(tiles[:i], func(other dashboard.Tile) bool { return dashboard.Overlap(tile.Area, other.Area) }); at >= 0 {
			d.report(dependent, fault.LayoutInvalid, path, "it overlaps the tile %s", tiles[at].ID)
		}
	}
}
