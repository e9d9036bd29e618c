package app

import (
	"context"
	"time"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const (
	// On one replica a workspace has so many refreshes under way. One more waits so long for its turn.
	refreshesAtOnce, refreshPatience = 16, 10 * time.Second
	// dashboardReadsAtOnce is half of what the dispatcher takes or lets wait. So a refresh that has its
	// turn loses no tile to that limit, and the workspace's endpoints keep room.
	dashboardReadsAtOnce = 64
)

// turns holds a value for each of a workspace's refreshes that is under way, and for each of its dashboards' runs.
type turns struct{ refreshes, reads chan struct{} }

func (c *Call) turns() *turns {
	known, found := c.dashboardTurns.Load(c.Namespace)
	if !found {
		known, _ = c.dashboardTurns.LoadOrStore(c.Namespace, &turns{make(chan struct{}, refreshesAtOnce), make(chan struct{}, dashboardReadsAtOnce)})
	}
	return known.(*turns)
}

var errSaturated = fault.RefreshSaturated.Errorf("the workspace has %d refreshes under way: try again in a moment", refreshesAtOnce)

func (t *turns) refresh(ctx context.Context) (leave func(), err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, refreshPatience, errSaturated)
	defer cancel()
	return takeTurn(ctx, t.refreshes)
}

func (t *turns) read(ctx context.Context) (leave func(), err error) { return takeTurn(ctx, t.reads) }

func takeTurn(ctx context.Context, taken chan struct{}) (leave func(), err error) {
	select {
	case taken <- struct{}{}:
		return func() { <-taken }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
