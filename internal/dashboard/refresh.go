package dashboard

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const refreshTimeout = 10 * time.Minute

// Refresh is one showing of a dashboard. It keeps nothing for the next, so no caller can be given
// what another's values have fetched.
type Refresh struct {
	Of
	*Selection
	Tiles   []Tile
	sources map[string]source
	// showing is held from a source's end to its last tile, so a slow client keeps one figure waiting, not one for each run.
	showing sync.Mutex
}

// Refresh checks a request for some of a dashboard's tiles, or with none named for all.
func (v *Viewer) Refresh(d *Dashboard, given Values, only []string) (*Refresh, error) {
	selection, err := v.Select(d.Filters, given)
	if err != nil {
		return nil, err
	}
	for _, id := range only {
		if !slices.ContainsFunc(d.Tiles, func(tile Tile) bool { return tile.ID == id }) {
			return nil, fault.DashboardObjectUnknown.Errorf("tiles: the dashboard has no tile %q", fault.Cut(id, 100))
		}
	}
	tiles := slices.DeleteFunc(slices.Clone(d.Tiles), func(tile Tile) bool { return len(only) > 0 && !slices.Contains(only, tile.ID) })
	return &Refresh{Of: Of{uuid.NewUUID()}, Selection: selection, Tiles: tiles, sources: d.sources}, nil
}

// Events runs the refresh. Each tile is Shown once, and Completed is last, also when ctx ends early:
// its cause is then the error of the tiles that were still to come.
func (r *Refresh) Events(ctx context.Context) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		ctx, cancel := context.WithTimeoutCause(ctx, refreshTimeout, fault.RefreshTimeout.Errorf("the refresh took more than %s", refreshTimeout))
		defer cancel()
		events, began := make(chan Event), time.Now()
		go func() {
			defer close(events)
			r.run(ctx, events)
		}()
		wanted, failed := true, 0
		for event := range events {
			if shown, is := event.(Shown); is && shown.Error != nil {
				failed++
			}
			if wanted = wanted && yield(event); !wanted {
				cancel()
			}
		}
		if wanted {
			yield(Completed{r.Of, r.status(ctx, failed), time.Since(began).Milliseconds()})
		}
	}
}

func (r *Refresh) status(ctx context.Context, failed int) Status {
	switch {
	case failed == 0:
		return Succeeded
	case fault.CodeOf(context.Cause(ctx)) == fault.RefreshTimeout:
		return TimedOut
	case ctx.Err() != nil:
		return Aborted
	case failed < len(r.Tiles):
		return Partial
	default:
		return Failed
	}
}

func (r *Refresh) run(ctx context.Context, events chan<- Event) {
	started := Started{Of: r.Of}
	for _, tile := range r.Tiles {
		started.Tiles = append(started.Tiles, tile.ID)
	}
	events <- started
	all := r.resolve(ctx)
	events <- Resolved{r.Of, r.report(all)}
	var running sync.WaitGroup
	slots := make(chan struct{}, runsAtOnce)
	for _, j := range r.jobs(all) {
		slots <- struct{}{}
		running.Go(func() {
			r.do(ctx, j, events)
			<-slots
		})
	}
	running.Wait()
}

// job is one run, for all the sources that would make the same.
type job struct {
	source
	ids   []string
	tiles []Tile
	// err is why it cannot run.
	err error
}

func (r *Refresh) jobs(all filters) (jobs []*job) {
	bySource, byRun := map[string]*job{}, map[string]*job{}
	for _, tile := range r.Tiles {
		if bySource[tile.Source] == nil {
			j := &job{source: r.sources[tile.Source]}
			j.arguments, j.err = all.arguments(j.arguments)
			run := r.identity(j, tile.Source)
			if byRun[run] == nil {
				byRun[run], jobs = j, append(jobs, j)
			}
			bySource[tile.Source] = byRun[run]
			byRun[run].ids = append(byRun[run].ids, tile.Source)
		}
		bySource[tile.Source].tiles = append(bySource[tile.Source].tiles, tile)
	}
	return jobs
}

// identity is equal for jobs of one pipeline with the same values, however each came by them. One
// that is going to fail has its source's id.
func (r *Refresh) identity(j *job, id string) string {
	values, problems := r.viewer.Caller.Values(j.pipeline, j.arguments, "")
	if j.err != nil || len(problems) > 0 {
		return id
	}
	spelled, _ := json.Marshal(values) // They are only text.
	return fmt.Sprintf("%s %d %s", j.pin.ID, j.pin.Version, spelled)
}

func (r *Refresh) do(ctx context.Context, j *job, events chan<- Event) {
	ended := SourceEnded{SourceStarted: SourceStarted{Of: r.Of, Sources: j.ids}}
	rows, err := r.rowsOf(ctx, j, func(query *Query) {
		ended.ExecutionID = query.ID
		events <- ended.SourceStarted
	})
	switch {
	case err == nil:
		ended.RowCount = &rows.rows
	case ctx.Err() != nil:
		ended.Error = r.viewer.Explain(context.Cause(ctx))
	default:
		ended.Error = r.viewer.Explain(err)
	}
	r.showing.Lock()
	defer r.showing.Unlock()
	events <- ended
	for _, tile := range j.tiles {
		shown := Shown{Of: r.Of, Tile: tile.ID, Error: ended.Error}
		if err == nil {
			if err := shown.fill(tile, rows); err != nil {
				shown.Error = r.viewer.Explain(err)
			}
		}
		events <- shown
	}
}

func (r *Refresh) rowsOf(ctx context.Context, j *job, starting func(*Query)) (*table, error) {
	if j.err != nil {
		return nil, j.err
	}
	query, err := r.viewer.query(j.pipeline, j.arguments, maxRows)
	if err != nil {
		return nil, err
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	query.Pipeline = j.pin
	starting(query)
	return r.viewer.fetch(ctx, query)
}

func (s *Shown) fill(tile Tile, rows *table) error {
	part, err := rows.project(tile.View)
	if err == nil && tile.Plotly != nil {
		s.Figure, err = part.figure(tile.Plotly)
	}
	if err == nil {
		s.Schema, s.Rows = datatype.Schema(part.columns), part.byRow()
	}
	return err
}
