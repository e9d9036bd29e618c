package engine

import (
	"context"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

const progressInterval = time.Second

// task is a step, and what has become of it.
type task struct {
	// Step is a copy of planned, which the task's goroutine completes if it has a Node.
	plan.Step
	planned *plan.Step
	// place is that of the step in the plan.
	place int
	// waiting counts the tasks that must still succeed before this one is ready.
	waiting    int
	dependents []*task

	started time.Time
	// rows is counted while the task runs; reported is what the last event said of it.
	rows     atomic.Int64
	reported int64
	// known are the keys that had been provided when the task started, and lacking what never will be.
	known   map[string]datatype.Value
	lacking plan.Lacking

	// The rest belongs to the task's goroutine until it has ended.
	took     time.Duration
	attempts int
	skipped  bool
	provided map[string]datatype.Value
	children []ChildRun
	// given is true once the caller has been handed rows, which cannot be taken back.
	given    bool
	columns  int
	pruned   []string
	observed string
	err      error
	// stopped is true when err is only the echo of the run's being stopped.
	stopped bool
}

// scheduler runs tasks in order. A task takes one of the slots only once it is ready, so those
// that wait can never keep out those that they wait for.
type scheduler struct {
	tasks    []*task
	slots    int
	report   *reporter
	work     func(context.Context, *task) error
	finished chan *task

	// mutex is held by run except while it waits for a task, which is when progress may be sampled.
	mutex    sync.Mutex
	progress *time.Timer
	ready    []*task
	running  map[*task]bool
	provided map[string]datatype.Value
	// failed is the task whose failure ended the run. cause is why the run ended early, if it did.
	failed *task
	cause  error
}

func newScheduler(p *plan.Plan, report *reporter, work func(context.Context, *task) error) *scheduler {
	s := &scheduler{slots: p.Parallel, report: report, work: work, running: map[*task]bool{}, finished: make(chan *task), provided: map[string]datatype.Value{}}
	for i := range p.Steps {
		s.tasks = append(s.tasks, &task{Step: p.Steps[i], planned: &p.Steps[i], place: i, waiting: len(p.Steps[i].After)})
	}
	for _, t := range s.tasks {
		for _, earlier := range t.After {
			s.tasks[earlier].dependents = append(s.tasks[earlier].dependents, t)
		}
		if t.waiting == 0 {
			s.ready = append(s.ready, t)
		}
	}
	return s
}

// run returns when no task is running and none may start.
func (s *scheduler) run(ctx context.Context) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.progress = time.AfterFunc(progressInterval, s.sample)
	defer s.progress.Stop()
	for t := s.next(ctx); t != nil; t = s.next(ctx) {
		s.finish(t, stop)
	}
	if ctx.Err() != nil {
		s.cause = source.Cause(ctx)
	}
}

// next starts what may start, and gives the first task to end. It is nil if none is running.
func (s *scheduler) next(ctx context.Context) *task {
	var alone *task
	for ; len(s.ready) > 0 && len(s.running) < s.slots && ctx.Err() == nil; s.ready = s.ready[1:] {
		t := s.ready[0]
		if s.start(t); len(s.running) == 1 && len(s.ready) == 1 {
			alone = t
		} else {
			go func() { s.finished <- s.perform(ctx, t) }()
		}
	}
	if len(s.running) == 0 {
		return nil
	}
	s.mutex.Unlock()
	defer s.mutex.Lock()
	// Nothing can happen before such a task ends, so it needs no goroutine.
	if alone != nil {
		return s.perform(ctx, alone)
	}
	return <-s.finished
}

func (s *scheduler) start(t *task) {
	t.started, s.running[t] = time.Now(), true
	s.announce(NodeStarted, t)
	t.lacking = slices.DeleteFunc(slices.Clone(t.Needs), s.met)
	// A statement that is already rendered needs all that it names.
	t.skipped = t.Node == nil && len(t.lacking) > 0
	if t.Node != nil {
		t.known = maps.Clone(s.provided)
	}
}

// perform returns the task once it has ended.
func (s *scheduler) perform(ctx context.Context, t *task) (ended *task) {
	ctx, endSpan := traceNode(ctx, t)
	defer func() {
		// One run's bug must not end the others that share its process.
		if broken := recover(); broken != nil {
			ended, t.err = t, fmt.Errorf("panic: %v\n%s", broken, debug.Stack())
		}
		t.took = time.Since(t.started)
		t.stopped = t.err != nil && ctx.Err() != nil && fault.CodeOf(t.err) == fault.CodeOf(source.Cause(ctx))
		endSpan()
	}()
	if !t.skipped {
		t.err = s.work(ctx, t)
	}
	return t
}

func (s *scheduler) met(need plan.Need) bool {
	return slices.ContainsFunc(need.Makers, func(place int) bool { return !s.tasks[place].skipped })
}

func (s *scheduler) finish(t *task, stop context.CancelCauseFunc) {
	delete(s.running, t)
	if t.err == nil {
		s.announce(NodeCompleted, t)
		maps.Copy(s.provided, t.provided)
		for _, dependent := range t.dependents {
			if dependent.waiting--; dependent.waiting == 0 {
				s.ready = append(s.ready, dependent)
			}
		}
		return
	}
	s.announce(NodeFailed, t)
	// A check that only records its verdict leaves the others to give theirs.
	if s.failed == nil && !t.stopped && t.Action != plan.Check {
		s.failed = t
		stop(fault.RunAborted.Errorf("stopped because %s failed", t.ID))
	}
}

// sample reports the rows of the running tasks, and comes again while there are any.
func (s *scheduler) sample() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.running) > 0 {
		s.progress.Reset(progressInterval)
	}
	for _, t := range s.tasks {
		if rows := t.rows.Load(); s.running[t] && rows != t.reported {
			t.reported = rows
			s.announce(NodeProgress, t)
		}
	}
}

func (s *scheduler) announce(event EventType, t *task) {
	switch {
	case t.IsCheck():
	case s.running[t]:
		s.report.emit(Event{Type: event, Node: new(s.status(t))})
	default:
		s.report.emit(Event{Type: event, Node: new(s.status(t)), Children: t.children})
	}
}
