package dispatch

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

// A run in line looks again after turnPause for each run that must finish first.
const turnPause, lastTurnPause = 50 * time.Millisecond, 3 * time.Second

// awaitTurn holds a run to its datasources' maxConcurrency. It goes once each of them has fewer
// unfinished runs ahead of it than that. All stand in one line and the first can always go, so none
// deadlocks or starves. A row is returned only if it is claimed or finished already.
func (p *placement) awaitTurn(ctx context.Context) (*record.Run, error) {
	datasources := p.request.Datasources
	limited := slices.DeleteFunc(slices.Sorted(maps.Keys(datasources)), func(name string) bool { return datasources[name].MaxRuns == 0 })
	if len(limited) == 0 {
		return nil, nil
	}
	// It asks for no memory yet, so that no pod is made for it.
	inLine := p.run
	inLine.MemoryMb = 0
	if run, err := p.admit(ctx, p.request.Workspace, &inLine); err != nil || !run.Waiting() {
		return run, err
	}
	if err := p.Record.JoinLine(ctx, &p.run, limited); err != nil {
		return nil, err
	}
	var deadline <-chan time.Time
	if p.assignment.Interactive {
		deadline = time.After(p.StartTimeout)
	}
	for {
		ahead, err := p.Record.Ahead(ctx, &p.run)
		full := slices.IndexFunc(limited, func(name string) bool { return ahead[name] >= datasources[name].MaxRuns })
		if err != nil || full < 0 {
			return nil, err
		}
		name, limit := limited[full], datasources[limited[full]].MaxRuns
		busy := fault.DatasourceBusy.Errorf("datasource %s has a maxConcurrency of %d, and earlier runs are using it", name, limit)
		p.waitFor(busy.Error())
		select {
		case <-time.After(min(turnPause*time.Duration(ahead[name]-limit+1), lastTurnPause)):
		case <-deadline:
			return nil, busy
		case <-p.cancelled.Done():
			return nil, context.Cause(p.cancelled)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
