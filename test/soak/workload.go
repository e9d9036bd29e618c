package soak

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/test/cluster"
)

// lane is one kind of work, which so many clients do again and again, with a pause after each step.
type lane struct {
	name    string
	clients int
	pause   time.Duration
	// step has a label that no other has, and reports whether it succeeded.
	step func(ctx context.Context, label string) bool
}

func (s *soak) inserts() lane {
	return lane{"insert", 3, 200 * time.Millisecond, s.throughKubernetes("soak/insert", v1alpha1.ExecutorPool)}
}

func (s *soak) calls() lane { return lane{"call", 3, 100 * time.Millisecond, s.call} }

func (s *soak) lanes() []lane {
	return []lane{
		s.inserts(),
		s.calls(),
		{"replace", 1, 500 * time.Millisecond, s.throughKubernetes("soak/replace", v1alpha1.ExecutorPool)},
		{"spill", 1, 2 * time.Second, s.throughKubernetes("soak/spill", v1alpha1.ExecutorPool)},
		{"maria-insert", 1, 300 * time.Millisecond, s.throughREST("soak.maria-insert")},
		{"maria-replace", 1, time.Second, s.throughKubernetes("soak/maria_replace", v1alpha1.ExecutorPool)},
		{"maria-merge", 1, time.Second, s.throughREST("soak.maria-merge")},
		{"dedicated", 1, 4 * time.Second, s.throughKubernetes("soak/insert", v1alpha1.ExecutorDedicated)},
		{"rest-insert", 2, 300 * time.Millisecond, s.throughREST("soak.insert")},
		{"rest-replace", 1, 500 * time.Millisecond, s.throughREST("soak.replace")},
		{"rest-release", 1, 3 * time.Second, s.releaseThroughREST},
		{"git-release", 1, 3 * time.Second, s.releaseFromGit},
		{"unblock", 1, time.Second, s.unblock},
	}
}

// journal is what clients were told.
type journal struct {
	sync.Mutex
	// steps and successes are counted by lane.
	steps, successes map[string]int
	// latest is, by lane, when the newest step that has succeeded was begun.
	latest   map[string]time.Time
	runs     []run
	releases []release
	calls    []call
}

func (j *journal) write(entry func()) {
	j.Lock()
	defer j.Unlock()
	entry()
}

func (j *journal) latestOf(l lane) time.Time {
	j.Lock()
	defer j.Unlock()
	return j.latest[l.name]
}

// work starts the lanes. Stop lets each step end.
func (s *soak) work() (stop func()) {
	s.journal.steps, s.journal.successes, s.journal.latest = map[string]int{}, map[string]int{}, map[string]time.Time{}
	working, cancel := context.WithCancel(s.t.Context())
	var clients sync.WaitGroup
	for _, l := range s.lanes() {
		var serial atomic.Int64
		for range l.clients {
			clients.Go(func() {
				wait.Until(func() { s.take(l, fmt.Sprintf("%s-%d", l.name, serial.Add(1))) }, l.pause, working.Done())
			})
		}
	}
	stop = func() { cancel(); clients.Wait() }
	s.t.Cleanup(stop)
	return stop
}

func (s *soak) take(l lane, label string) {
	ctx, cancel := context.WithTimeout(s.t.Context(), cluster.Patience)
	defer cancel()
	begun := time.Now()
	succeeded := l.step(ctx, label)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		s.t.Errorf("%s has not ended in %s", label, cluster.Patience)
	}
	s.journal.write(func() {
		if s.journal.steps[l.name]++; succeeded {
			s.journal.successes[l.name]++
		}
		if succeeded && begun.After(s.journal.latest[l.name]) {
			s.journal.latest[l.name] = begun
		}
	})
}

// awaitProgress returns once each lane has begun a step, and succeeded at it.
func (s *soak) awaitProgress(lanes ...lane) {
	now := time.Now()
	for _, l := range lanes {
		s.Eventually(s.journal.latestOf).WithArguments(l).Should(gomega.BeTemporally(">", now), "no %s succeeds", l.name)
	}
}

// until tries again and again, and reports whether that came to an end before ctx did.
func until(ctx context.Context, done func() bool) bool {
	return wait.PollUntilContextCancel(ctx, 250*time.Millisecond, true, func(context.Context) (bool, error) { return done(), nil }) == nil
}
