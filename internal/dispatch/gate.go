package dispatch

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// In one process, a workspace has so many reads under way, and so many that wait, for so long.
const (
	readsAtOnce, readsInLine = 32, 96
	gatePatience             = 5 * time.Second
)

var errOverloaded = fault.Overloaded.Errorf("the workspace has %d calls under way and more that wait: try again in a moment", readsAtOnce)

// gate turns away at once the reads that would only wait, so memory and latency stay bounded under any load.
type gate struct {
	places  chan struct{}
	waiting atomic.Int32
}

func (d *Dispatcher) gateOf(namespace string) *gate {
	known, found := d.gates.Load(namespace)
	if !found {
		known, _ = d.gates.LoadOrStore(namespace, &gate{places: make(chan struct{}, readsAtOnce)})
	}
	return known.(*gate)
}

// Overloaded fails as Read would now, so that a call which is to be turned away need not be planned.
func (d *Dispatcher) Overloaded(namespace string) error {
	if d.gateOf(namespace).waiting.Load() >= readsInLine {
		return errOverloaded
	}
	return nil
}

func (g *gate) enter(ctx context.Context) (leave func(), err error) {
	leave = func() { <-g.places }
	select {
	case g.places <- struct{}{}:
		return leave, nil
	default:
	}
	defer g.waiting.Add(-1)
	if g.waiting.Add(1) > readsInLine {
		return nil, errOverloaded
	}
	select {
	case g.places <- struct{}{}:
		return leave, nil
	case <-time.After(gatePatience):
		return nil, errOverloaded
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
