package app

import (
	"cmp"
	"context"
	"iter"
	"log/slog"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/dashboard"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

const (
	// On one replica a workspace has so many refreshes under way. One more waits so long for its turn.
	refreshesAtOnce, refreshPatience = 16, 10 * time.Second
	// abortPause is how often a refresh asks whether it was aborted, in case the notification was lost.
	abortPause = 2 * time.Second

	defaultPreviewRows = 10
)

func init() {
	dashboards := v1alpha1.FamilyOf(v1alpha1.KindDashboard)
	defineFor(dashboards, Operation{
		Name: "refresh", Route: "POST /{id}/runtime/visualizations", Permission: access.ViewDashboards, Reach: runtimeReach,
		Summary: "Evaluate a dashboard's filters, run its sources, and stream each tile's data. Closing the stream aborts it.",
	}, familyCall.refresh)
	defineFor(dashboards, Operation{
		Name: "abort", Route: "POST /{id}/runtime/refreshes/{refresh}/abort", Permission: access.ViewDashboards, Reach: runtimeReach, Writes: true,
		Summary: "Abort one of the caller's own refreshes, on whichever replica it is.",
	}, familyCall.abort)
	defineFor(dashboards, Operation{
		Name: "preview", Route: "POST /{id}/preview", Permission: access.ViewDashboards, Reach: Clients, Patient: true,
		Summary: "See a dashboard as a viewer would: its filters, and each tile's first rows or its error. Without a version it shows " +
			"the draft if there is one, else the current release. Do this before you ask for a release.",
	}, familyCall.preview)
}

// Part names some of a dashboard's tiles.
type Part struct {
	Tiles []string `json:"tiles,omitempty" doc:"The ids of the tiles to show. Without any, all."`
}

type refreshRequest struct {
	Showing
	Chosen
	Part
	ConfigurationID string `json:"configuration_id,omitempty" doc:"The one that the client has. If the dashboard has changed since, nothing runs."`
}

// RefreshStream is a refresh that has its turn. Its events must be read, which gives that up.
type RefreshStream struct {
	call    *Call
	refresh *dashboard.Refresh
	turns   chan struct{}
}

func (c familyCall) refresh(ctx context.Context, in *refreshRequest) (*RefreshStream, error) {
	s, err := c.show(ctx, &in.Showing)
	if err != nil {
		return nil, err
	}
	if in.ConfigurationID != "" && in.ConfigurationID != s.TreeHash() {
		return nil, fault.ConfigurationStale.Errorf("%s has changed: read runtime/config again", c.name(in.ID))
	}
	refresh, err := c.viewer(s.Body).Refresh(s.Dashboard, in.Values, in.Tiles)
	if err != nil {
		return nil, err
	}
	turns, err := c.awaitTurn(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.Record.BeginRefresh(ctx, c.refreshOf(in.ID, refresh.RefreshID)); err != nil {
		<-turns
		return nil, err
	}
	return &RefreshStream{c.Call, refresh, turns}, nil
}

func (c *Call) refreshOf(id string, refresh types.UID) record.Refresh {
	return record.Refresh{ID: refresh, Workspace: c.workspace.UID, Dashboard: v1alpha1.ID(id), RequestedBy: c.User}
}

// awaitTurn puts a value into the workspace's channel, which is to be taken out when the refresh has ended.
func (c *Call) awaitTurn(ctx context.Context) (chan struct{}, error) {
	known, _ := c.refreshTurns.LoadOrStore(c.Namespace, make(chan struct{}, refreshesAtOnce))
	turns := known.(chan struct{})
	select {
	case turns <- struct{}{}:
		return turns, nil
	case <-time.After(refreshPatience):
		return nil, fault.RefreshSaturated.Errorf("%s has %d refreshes under way: try again in a moment", c.Namespace, refreshesAtOnce)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Events yields the refresh's events until its last, or an error.
func (s *RefreshStream) Events(ctx context.Context) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		c, id := s.call, int64(0)
		running, stop := context.WithCancelCause(ctx)
		defer s.end(ctx)
		defer stop(nil)
		defer context.AfterFunc(c.Life, func() { stop(fault.ClusterUnavailable.Errorf("this API pod is stopping")) })()
		go s.watch(running, stop)
		for event := range s.refresh.Events(running) {
			switch event.(type) {
			case dashboard.Resolved, dashboard.SourceEnded:
				// What follows is data, which a key that was revoked meanwhile must not get.
				if err := c.stillHolds(ctx); err != nil {
					yield(Event{}, err)
					return
				}
			}
			if id++; !yield(Event{id, event.Name(), event}, nil) {
				return
			}
		}
	}
}

// watch stops the refresh once any replica has been asked to.
func (s *RefreshStream) watch(ctx context.Context, stop context.CancelCauseFunc) {
	news, unwatch := s.call.Record.WatchRun(s.refresh.RefreshID)
	defer unwatch()
	for {
		select {
		case <-news:
		case <-time.After(abortPause):
		case <-ctx.Done():
			return
		}
		// While the record is down, no one can have asked.
		if aborted, _ := s.call.Record.RefreshAborted(ctx, s.refresh.RefreshID); aborted {
			stop(fault.RefreshAborted.Errorf("the refresh was aborted"))
		}
	}
}

func (s *RefreshStream) end(ctx context.Context) {
	<-s.turns
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), auditTimeout)
	defer cancel()
	if err := s.call.Record.EndRefresh(ctx, s.refresh.RefreshID); err != nil {
		slog.WarnContext(ctx, "forgetting a refresh", "error", record.Cause(err))
	}
}

type refreshID struct {
	DocumentID
	Refresh types.UID `json:"refresh" doc:"The refresh_id of its events."`
}

func (c familyCall) abort(ctx context.Context, in *refreshID) (Done, error) {
	if err := c.RequireDashboard(in.ID); err != nil {
		return Done{}, err
	}
	return Done{}, c.Record.AbortRefresh(ctx, c.refreshOf(in.ID, in.Refresh))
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
