package dashboard

import (
	"cmp"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

func sized(area v1alpha1.Area, view v1alpha1.View) v1alpha1.Area {
	usual := v1alpha1.Area{Width: 6, Height: 3}
	if view.KPI != nil {
		usual = v1alpha1.Area{Width: 3, Height: 1}
	}
	area.Width, area.Height = cmp.Or(area.Width, usual.Width), cmp.Or(area.Height, usual.Height)
	return area
}

// place gives each tile that has no place the first free one after the tile before it, in reading
// order. No tile is wider than the grid.
func place(tiles []Tile) {
	last := v1alpha1.Area{Column: 1, Row: 1}
	for i := range tiles {
		if tiles[i].Row == 0 {
			area := tiles[i].Area
			area.Column, area.Row = last.Column, last.Row
			for !Fits(area) || slices.ContainsFunc(tiles, func(other Tile) bool { return Overlap(area, other.Area) }) {
				if area.Column++; area.Column > v1alpha1.GridColumns {
					area.Column, area.Row = 1, area.Row+1
				}
			}
			tiles[i].Area = area
		}
		last = tiles[i].Area
	}
}

// Fits reports whether an area ends within the grid.
func Fits(area v1alpha1.Area) bool { return area.Column+area.Width-1 <= v1alpha1.GridColumns }

// Overlap reports whether two areas share a cell. One that has no place yet has no cells.
func Overlap(a, b v1alpha1.Area) bool {
	return a.Row > 0 && b.Row > 0 &&
		a.Column < b.Column+b.Width && b.Column < a.Column+a.Width && a.Row < b.Row+b.Height && b.Row < a.Row+a.Height
}
