package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/executor"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
	"github.com/datapipelines-dev/datapipelines/internal/telemetry"
	"github.com/datapipelines-dev/datapipelines/internal/workspace"
)

const (
	// patience is about how long a pod takes to start. A full pool that has admitted nothing for so
	// long is not worth waiting for.
	patience = 2 * time.Second
	// A run is stored as waiting, which has the manager look at the pool, only if no room comes free within aMoment.
	aMoment = 200 * time.Millisecond
	// It then asks again this often, since room may come free in any pod.
	firstPause, lastPause = 5 * time.Millisecond, 200 * time.Millisecond
	// It says again this often that it waits, in case a notification was lost.
	remindEvery = 3 * time.Second
)

// queue lines up the runs that wait for one namespace's pool, so that only the first asks.
type queue struct {
	head chan struct{}
	// admitted is when a run last left the queue for the pool, in Unix nanoseconds.
	admitted atomic.Int64
}

// placement is one run's search for an executor.
type placement struct {
	*Flight
	request    *Request
	run        record.Run
	assignment *executor.Assignment
	queue      *queue
	// obstacle is the latest reason why the run cannot start.
	obstacle error
}

// place returns the run's row once that is claimed, by this flight or another, or finished.
func (f *Flight) place(ctx context.Context, request *Request) (*record.Run, error) {
	q, _ := f.queues.LoadOrStore(request.Run.Namespace, &queue{head: make(chan struct{}, 1)})
	p := &placement{Flight: f, request: request, run: *request.Run, queue: q.(*queue), assignment: request.assignment(telemetry.TraceParent(ctx))}
	p.run.MemoryMb = executor.NeedMb(request.Plan)

	ctx, span := tracer.Start(ctx, "place")
	defer span.End()
	run, err := p.search(ctx)
	if code := fault.CodeOf(err); err != nil && code != fault.RecordUnavailable && code != fault.Internal {
		return f.Refuse(ctx, &p.run, err)
	}
	if err == nil && !run.Outcome.Phase.Finished() {
		startDelay.WithLabelValues(run.Namespace).Observe(time.Since(f.State().Since).Seconds())
	}
	return run, err
}

func (p *placement) search(ctx context.Context) (*record.Run, error) {
	if run, err := p.awaitTurn(ctx); run != nil || err != nil {
		return run, err
	}
	if p.request.fitsPool(p.run.MemoryMb) {
		if run, err := p.inPool(ctx); !errors.Is(err, errPoolFull) {
			return run, err
		}
	}
	return p.inOwnPod(ctx)
}

var errPoolFull = errors.New("the pool is full")

func (p *placement) inPool(ctx context.Context) (*record.Run, error) {
	// On a warm pool with room this is all: one call to the executor, and one to the record.
	if len(p.queue.head) == 0 || p.assignment.Interactive {
		if run, err := p.tryPool(ctx, aMoment); run != nil || err != nil {
			return run, err
		}
	}
	first := false
	defer func() {
		if first {
			<-p.queue.head
		}
	}()
	p.obstacle = cmp.Or(p.obstacle, fault.ExecutorUnavailable.Errorf("the pool has no room yet"))
	return p.wait(ctx, p.queue.head, func(turn bool) (*record.Run, error) {
		if first = first || turn; !first && !p.assignment.Interactive {
			return nil, nil
		}
		return p.tryPool(ctx, 0)
	})
}

// tryPool lets the last pod take so long to make room.
func (p *placement) tryPool(ctx context.Context, atLast time.Duration) (*record.Run, error) {
	pods, err := p.Fleet.Pods(ctx, p.run.Namespace)
	if err != nil {
		return nil, err
	}
	pods = slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return !InPool(pod) || pod.DeletionTimestamp != nil })
	var serving, full int32
	var hopeless error
	p.obstacle = fault.ExecutorUnavailable.Errorf("no pod of the pool is ready yet")
	for i, pod := range pods {
		if !Serving(pod) {
			final, obstacle := obstacleOf(pod)
			if p.obstacle = obstacle; final && !Ended(pod) {
				hopeless = obstacle
			}
			continue
		}
		var within time.Duration
		if i == len(pods)-1 {
			within = atLast
		}
		if run, err := p.tryPod(ctx, pod, within); run != nil || err != nil {
			p.queue.admitted.Store(time.Now().UnixNano())
			return run, err
		}
		// A pod that has only just started may not be listening yet, and is not full.
		if serving++; errors.Is(p.obstacle, executor.ErrNoRoom) {
			full++
		}
	}
	stalled := min(time.Since(p.State().Since), time.Since(time.Unix(0, p.queue.admitted.Load())))
	switch {
	case serving == 0:
		return nil, hopeless
	case full >= p.request.Workspace.Spec.Pool.MaxPods && stalled > patience:
		return nil, errPoolFull
	default:
		return nil, nil
	}
}

func (p *placement) inOwnPod(ctx context.Context) (*record.Run, error) {
	size, err := p.podSize()
	if err != nil {
		return nil, err
	}
	p.run.Dedicated = &size
	p.obstacle = fault.ExecutorUnavailable.Errorf("the run's pod is not there yet")
	return p.wait(ctx, nil, func(bool) (*record.Run, error) {
		pod, err := p.Fleet.cachedPod(ctx, p.run.Namespace, DedicatedName(p.run.ID))
		switch {
		case pod == nil || pod.DeletionTimestamp != nil:
			return nil, err
		case Serving(pod):
			return p.tryPod(ctx, pod, 0)
		}
		final, obstacle := obstacleOf(pod)
		if p.obstacle = obstacle; final {
			return nil, obstacle
		}
		return nil, nil
	})
}

func (p *placement) podSize() (v1alpha1.Resources, error) {
	asked, spec := p.request.Placement.Resources, &p.request.Workspace.Spec
	size := v1alpha1.Resources{
		CPU:    cmp.Or(asked.CPU, spec.Pool.Resources.CPU),
		Memory: cmp.Or(asked.Memory, fmt.Sprintf("%dMi", executor.PodMb(p.request.Plan))),
	}
	if limit := spec.Limits.MaxPodResources; size.Exceeds(limit) {
		return size, fault.ExecutorTooLarge.Errorf("the run needs a pod with %s CPU and %s of memory, and the Workspace's limits.maxPodResources allows %s and %s",
			size.CPU, size.Memory, limit.CPU, limit.Memory)
	}
	return size, nil
}

// tryPod reserves the run in a pod and claims it there. It returns nothing if the pod does not take it.
func (p *placement) tryPod(ctx context.Context, pod *corev1.Pod, within time.Duration) (*record.Run, error) {
	link := p.Fleet.link(pod, &p.run)
	ticket, err := link.reserve(ctx, p.assignment, within)
	if err != nil {
		p.obstacle = fault.ExecutorUnavailable.Errorf("pod %s does not take the run: %w", pod.Name, err)
		return nil, nil
	}
	claimed := p.run
	claimed.Claim = record.Claim{Executor: pod.Name, Ticket: ticket}
	run, err := p.admit(ctx, p.request.Workspace, &claimed)
	// After any other error the claim may have been stored, so the reservation must stay.
	if fault.CodeOf(err) == fault.ConcurrencyLimit || err == nil && run.Claim != claimed.Claim {
		_ = link.Release(ctx, ticket)
	}
	return run, err
}

func (d *Dispatcher) admit(ctx context.Context, w *workspace.Workspace, run *record.Run) (*record.Run, error) {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	limits := w.Spec.Limits
	return d.Record.Admit(ctx, run, record.RunLimits{Workspace: limits.MaxRuns, Identity: limits.MaxRunsPerIdentity})
}

func (p *placement) reread(ctx context.Context) (*record.Run, error) {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	return p.Record.RunByID(ctx, p.run.ID)
}

// wait stores the run as waiting, which is what makes the manager start pods, and tries until there
// is a row or an error. It tells try when it has put its token into line, which it does once.
func (p *placement) wait(ctx context.Context, line chan<- struct{}, try func(turn bool) (*record.Run, error)) (*record.Run, error) {
	news, stop := p.Record.WatchRun(p.run.ID)
	defer stop()
	run, err := p.admit(ctx, p.request.Workspace, &p.run)
	deadline, reminder := time.After(p.StartTimeout), time.Tick(remindEvery)
	for pause := firstPause; err == nil && (run == nil || run.Waiting()); pause = min(pause*5/4, lastPause) {
		p.waitFor(p.obstacle.Error())
		turn := false
		select {
		case line <- struct{}{}:
			turn, line, pause = true, nil, firstPause
		case <-time.After(pause):
		case <-news:
			run, err = p.reread(ctx)
			continue
		case <-reminder:
			run, err = p.admit(ctx, p.request.Workspace, &p.run)
			continue
		case <-deadline:
			return nil, fault.CodeOf(p.obstacle).Errorf("the run did not start within %s: %w", p.StartTimeout, p.obstacle)
		case <-p.cancelled.Done():
			return nil, context.Cause(p.cancelled)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		run, err = try(turn)
	}
	return run, err
}
