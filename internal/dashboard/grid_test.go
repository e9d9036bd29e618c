package dashboard_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/dashboard"
)

func TestTilesFlowAroundOneThatHasItsPlaceAndShareNoCell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var definition v1alpha1.DashboardDefinition
		for range rapid.IntRange(1, 20).Draw(t, "tiles") {
			size := v1alpha1.Area{Width: rapid.Int32Range(0, 12).Draw(t, "width"), Height: rapid.Int32Range(0, 4).Draw(t, "height")}
			definition.Tiles = append(definition.Tiles, v1alpha1.Tile{Area: size})
		}
		fixed := rapid.IntRange(0, len(definition.Tiles)-1).Draw(t, "fixed")
		place := v1alpha1.Area{Width: 4, Height: 2, Column: rapid.Int32Range(1, 9).Draw(t, "column"), Row: rapid.Int32Range(1, 9).Draw(t, "row")}
		definition.Tiles[fixed].Area = place

		tiles, taken := dashboard.Tiles(&definition, nil), map[[2]int32]bool{}
		if tiles[fixed].Area != place {
			t.Fatalf("the tile moved from %+v to %+v", place, tiles[fixed].Area)
		}
		for i, tile := range tiles {
			for cell := range tile.Width * tile.Height {
				at := [2]int32{tile.Row + cell/tile.Width, tile.Column + cell%tile.Width}
				if taken[at] || at[0] < 1 || at[1] < 1 || at[1] > 12 {
					t.Fatalf("tile %d, at %+v, has the cell %v", i, tile.Area, at)
				}
				taken[at] = true
			}
		}
	})
}
