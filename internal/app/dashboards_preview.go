package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/dashboard"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const defaultPreviewRows = 10

func init() {
	defineFor(v1alpha1.FamilyOf(v1alpha1.KindDashboard), Operation{
		Name: "preview", Route: "POST /{id}/preview", Permission: access.ViewDashboards, Reach: Clients, Patient: true,
		Summary: "See a dashboard as a viewer would: its filters, and each tile's first rows or its error. Without a version it shows " +
			"the draft if there is one, else the current release. Do this before you ask for a release.",
	}, familyCall.preview)
}

type dashboardTrial struct {
	Working
	Chosen
	Part
	Limit int32 `json:"limit,omitempty" doc:"How many rows of each tile: 10 by default, 1,000 at most."`
}

// DashboardPreview is a whole refresh, in brief.
type DashboardPreview struct {
	Status dashboard.Status `json:"status" doc:"SUCCEEDED if every tile has its data, else PARTIAL or FAILED."`
	dashboard.Evaluation
	Tiles []TilePreview `json:"tiles"`
}

// TilePreview is a tile's place, and the start of its data.
type TilePreview struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Kind  string `json:"kind"`
	v1alpha1.Area
	Rows
	TotalRows int               `json:"total_rows"`
	Error     *v1alpha1.Failure `json:"error,omitempty"`
}

func (c familyCall) preview(ctx context.Context, in *dashboardTrial) (*DashboardPreview, error) {
	var problems fault.Problems
	if within(&problems, "limit", int64(in.Limit), maxProbeRows); len(problems) > 0 {
		return nil, problems
	}
	stream, err := c.refresh(ctx, &refreshRequest{Showing: Showing{in.DocumentID, in.Version, in.Version == 0}, Chosen: in.Chosen, Part: in.Part})
	if err != nil {
		return nil, err
	}
	tiles := stream.refresh.Tiles
	preview := &DashboardPreview{Tiles: make([]TilePreview, len(tiles))}
	for event, err := range stream.Events(ctx) {
		if err != nil {
			return nil, err
		}
		switch event := event.Data.(type) {
		case dashboard.Resolved:
			preview.Evaluation = event.Evaluation
		case dashboard.Shown:
			at := slices.IndexFunc(tiles, func(tile dashboard.Tile) bool { return tile.ID == event.Tile })
			preview.Tiles[at] = tilePreview(tiles[at], event, int(cmp.Or(in.Limit, defaultPreviewRows)), c.pageBytes()/len(tiles))
		case dashboard.Completed:
			preview.Status = event.Status
		}
	}
	return preview, nil
}

// tilePreview keeps as many of the first rows as there is room for, in bytes.
func tilePreview(tile dashboard.Tile, shown dashboard.Shown, limit, room int) TilePreview {
	page := Rows{Schema: shown.Schema}
	for _, row := range shown.Rows[:min(limit, len(shown.Rows))] {
		if room -= len(row); room < 0 {
			break
		}
		page.Rows = append(page.Rows, row)
	}
	page.RowCount, page.HasMore = int64(len(page.Rows)), len(page.Rows) < len(shown.Rows)
	return TilePreview{tile.ID, tile.Title, tile.Kind, tile.Area, page, len(shown.Rows), shown.Error}
}
