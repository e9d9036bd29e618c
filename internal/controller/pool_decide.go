package controller

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/datapipelines-dev/datapipelines/internal/dispatch"
	"github.com/datapipelines-dev/datapipelines/internal/executor"
	"github.com/datapipelines-dev/datapipelines/internal/record"
	"github.com/datapipelines-dev/datapipelines/internal/workspace"
)

const (
	// A burst that the pool clears within growAfter starts no pod.
	growAfter = 500 * time.Millisecond
	// shrinkAfter is how long a pod above the minimum stays without a run.
	shrinkAfter = time.Minute
	// A pool pod that has failed stays for keepFailed, so that its runs can say why. No pod is made while
	// maxFailed are there, which is the back-off of a crash loop.
	keepFailed = 30 * time.Second
	maxFailed  = 3
	poolResync = 15 * time.Second
)

// poolFacts is one namespace's executors, and what is asked of them.
type poolFacts struct {
	workspace *workspace.Workspace
	// pods are oldest first.
	pods []*corev1.Pod
	load record.Load
	// lastUsed also counts the making of a Pipeline, a Datasource, an Endpoint or the Workspace, as runs soon follow.
	lastUsed time.Time
	// revision is that of a pool pod made now.
	revision string
	now      time.Time
}

// poolChanges are the pods to make and to delete. A deleted pod drains first, so no run is harmed.
type poolChanges struct {
	grow     int
	dedicate []*record.Run
	remove   []*corev1.Pod
	// kill are silent pods with no run. They would not drain, and need not.
	kill  []*corev1.Pod
	again time.Duration
}

func (f *poolFacts) inUse() bool {
	return len(f.load.Unfinished) > 0 || f.now.Sub(f.lastUsed) < f.workspace.Spec.Pool.IdleTimeout.Or(0)
}

func (f *poolFacts) busy(pod *corev1.Pod) bool {
	return slices.ContainsFunc(f.load.Unfinished, func(run *record.Run) bool { return run.Claim.Executor == pod.Name })
}

func decidePool(f *poolFacts) poolChanges {
	var changes poolChanges
	var current, outdated []*corev1.Pod
	failed := 0
	for _, pod := range f.pods {
		switch {
		case dispatch.Silent(pod):
			if !f.busy(pod) {
				changes.kill = append(changes.kill, pod)
			}
		case pod.DeletionTimestamp != nil:
		case !dispatch.InPool(pod):
			if !slices.ContainsFunc(f.load.Unfinished, func(run *record.Run) bool { return dispatch.DedicatedName(run.ID) == pod.Name }) {
				changes.remove = append(changes.remove, pod)
			}
		case dispatch.Ended(pod):
			if f.busy(pod) || f.now.Sub(dispatch.EndOf(pod)) < keepFailed {
				failed++
			} else {
				changes.remove = append(changes.remove, pod)
			}
		case pod.Labels[labelRevision] == f.revision:
			current = append(current, pod)
		default:
			outdated = append(outdated, pod)
		}
	}

	wanted, again := f.wanted(current)
	if failed < maxFailed {
		changes.grow = max(wanted-len(current), 0)
	}
	changes.remove = append(changes.remove, f.surplus(current, wanted)...)
	// Outdated pods take runs until a new one does, so a bad image does not stop a workspace.
	replaced := wanted == 0 || slices.ContainsFunc(current, dispatch.Serving)
	for _, pod := range outdated {
		if replaced || !dispatch.Serving(pod) {
			changes.remove = append(changes.remove, pod)
		}
	}
	changes.dedicate = f.podless()
	if changes.again = again; again == 0 && (len(f.pods) > 0 || wanted > 0) {
		changes.again = min(poolResync, f.workspace.Spec.Pool.IdleTimeout.Or(0))
	}
	return changes
}

// wanted is how many pool pods there should be at least, and when that may rise by itself, if it may.
func (f *poolFacts) wanted(current []*corev1.Pod) (pods int, again time.Duration) {
	if !f.inUse() {
		return 0, 0
	}
	pool := &f.workspace.Spec.Pool
	waitingMb := 0
	for _, run := range f.load.Unfinished {
		if !run.Waiting() || run.Dedicated != nil {
			continue
		}
		if again = growAfter; f.now.Sub(run.CreatedAt) >= growAfter {
			waitingMb += run.MemoryMb
		}
	}
	if waitingMb > 0 {
		room := max(executor.RoomMb(pool.Resources.MemoryMb(), false), 1)
		pods = (waitingMb + room - 1) / room
		// A pod that is starting, or has yet to take a run, is room on its way.
		for _, pod := range current {
			if f.busy(pod) {
				pods++
			}
		}
	}
	return min(max(pods, int(pool.MinPods)), int(pool.MaxPods)), again
}

// surplus are the pods past those wanted that have had nothing to do, or that are past the maximum.
func (f *poolFacts) surplus(current []*corev1.Pod, wanted int) (pods []*corev1.Pod) {
	for i := wanted; i < len(current); i++ {
		pod := current[i]
		used := f.busy(pod) || slices.Contains(f.load.Recent, pod.Name) || f.now.Sub(pod.CreationTimestamp.Time) < shrinkAfter
		if !used || wanted == 0 || i >= int(f.workspace.Spec.Pool.MaxPods) {
			pods = append(pods, pod)
		}
	}
	return pods
}

// podless are the runs that wait for a pod of their own that is not there.
func (f *poolFacts) podless() (runs []*record.Run) {
	for _, run := range f.load.Unfinished {
		name := dispatch.DedicatedName(run.ID)
		if run.Waiting() && run.Dedicated != nil && !slices.ContainsFunc(f.pods, func(pod *corev1.Pod) bool { return pod.Name == name }) {
			runs = append(runs, run)
		}
	}
	return runs
}

// waitingForPool are the runs that cannot start unless a pool pod is made.
func (f *poolFacts) waitingForPool() []*record.Run {
	if slices.ContainsFunc(f.pods, func(pod *corev1.Pod) bool { return dispatch.InPool(pod) && dispatch.Serving(pod) }) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(f.load.Unfinished), func(run *record.Run) bool { return !run.Waiting() || run.Dedicated != nil })
}
