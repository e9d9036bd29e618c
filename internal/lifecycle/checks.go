package lifecycle

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

const (
	trialsAtOnce    = 4
	firstCheckRetry = time.Second
	lastCheckRetry  = time.Minute
)

// CheckRunner runs a plan that writes nothing, on one of a workspace's executors. An error means
// that it could not be run at all, and it is tried again.
type CheckRunner interface {
	RunChecks(ctx context.Context, namespace string, checks *plan.Plan) (v1alpha1.Outcome, error)
	// ReadForChecks also gives the rows of a run that has succeeded.
	ReadForChecks(ctx context.Context, namespace string, query *plan.Plan) (v1alpha1.Outcome, datatype.Rows, error)
}

// trial is how far a version's checks have come.
type trial struct {
	done    bool
	results []v1alpha1.CheckResult
	// err is why the checks cannot be planned, when done, and otherwise why they are being retried.
	err error
}

// attempt is one request for a release: asking again, even with only a reason added, runs the checks again.
type attempt struct {
	uid        types.UID
	generation int64
}

// trials runs one workspace's checks in the background, since they may take minutes.
type trials struct {
	runner    CheckRunner
	namespace string
	wake      func()
	slots     chan struct{}

	mu      sync.Mutex
	running map[attempt]*runningTrial
}

type runningTrial struct {
	trial
	stop   context.CancelFunc
	wanted bool
}

func newTrials(runner CheckRunner, namespace string, wake func()) *trials {
	return &trials{
		runner: runner, namespace: namespace, wake: wake,
		slots: make(chan struct{}, trialsAtOnce), running: map[attempt]*runningTrial{},
	}
}

// checksOf names a pipeline's checks, or a script's tests or a dashboard's tiles, which are run as checks.
func checksOf(definition v1alpha1.Definition) (ids []string) {
	switch definition := definition.(type) {
	case *v1alpha1.PipelineDefinition:
		for _, check := range definition.Checks {
			ids = append(ids, check.ID)
		}
	case *v1alpha1.TemplateDefinition:
		for _, test := range definition.Tests {
			ids = append(ids, test.Name)
		}
	case *v1alpha1.DashboardDefinition:
		for _, tile := range definition.Tiles {
			ids = append(ids, tile.ID)
		}
	}
	return ids
}

// examination runs a version's checks once. An error means that they gave no answer.
type examination func(context.Context) ([]v1alpha1.CheckResult, error)

func (t *trials) examinationOf(definition v1alpha1.Definition, catalog frozen) (examination, error) {
	switch definition := definition.(type) {
	case *v1alpha1.DashboardDefinition:
		return t.opening(definition, catalog), nil
	case *v1alpha1.TemplateDefinition:
		return t.checking(plan.Tests(definition)), nil
	default:
		plans, err := plan.Checks(definition.(*v1alpha1.PipelineDefinition), catalog)
		return t.checking(plans...), err
	}
}

// concluded gives the trial of a version that has no checks, or whose status holds their results.
func concluded(version v1alpha1.Version) (trial, bool) {
	if len(checksOf(version.Definition())) == 0 {
		return trial{done: true}, true
	}
	if status := version.Observed(); status.ObservedGeneration == version.GetGeneration() && len(status.Checks) > 0 {
		return trial{done: true, results: status.Checks}, true
	}
	return trial{}, false
}

// of says how far a version's checks have come, and starts them the first time that it is asked.
func (t *trials) of(ctx context.Context, version v1alpha1.Version, catalog frozen) trial {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := attempt{version.GetUID(), version.GetGeneration()}
	running, started := t.running[key]
	if !started {
		examine, err := t.examinationOf(version.Definition(), catalog)
		if err != nil {
			return trial{done: true, err: err}
		}
		ctx, stop := context.WithCancel(ctx)
		running = &runningTrial{stop: stop}
		t.running[key] = running
		go t.persist(ctx, running, checksOf(version.Definition()), examine)
	}
	running.wanted = true
	return running.trial
}

// sweep stops and forgets the trials that were not asked about since the last sweep.
func (t *trials) sweep() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for key, running := range t.running {
		if !running.wanted {
			running.stop()
			delete(t.running, key)
		}
		running.wanted = false
	}
}

func (t *trials) stopAll() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, running := range t.running {
		running.stop()
	}
}

// persist tries until the checks give an answer, or are no longer wanted.
func (t *trials) persist(ctx context.Context, running *runningTrial, checks []string, examine examination) {
	for pause := firstCheckRetry; ; pause = min(2*pause, lastCheckRetry) {
		results, err := t.try(ctx, examine)
		if ctx.Err() != nil {
			return
		}
		t.mu.Lock()
		running.trial = trial{err: err}
		if err == nil {
			running.trial = trial{done: true, results: inOrder(checks, results)}
		}
		t.mu.Unlock()
		t.wake()
		if err == nil {
			return
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
	}
}

func (t *trials) try(ctx context.Context, examine examination) ([]v1alpha1.CheckResult, error) {
	select {
	case t.slots <- struct{}{}:
		defer func() { <-t.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	return examine(ctx)
}

func (t *trials) checking(plans ...*plan.Plan) examination {
	return func(ctx context.Context) (results []v1alpha1.CheckResult, err error) {
		for _, checks := range plans {
			outcome, err := t.runner.RunChecks(ctx, t.namespace, checks)
			if err != nil {
				return nil, err
			}
			if err := inconclusive(outcome); err != nil {
				return nil, err
			}
			results = append(results, outcome.Checks...)
		}
		return results, nil
	}
}

// inconclusive is the failure of an outcome that says nothing about the data.
func inconclusive(outcome v1alpha1.Outcome) error {
	failures := []*v1alpha1.Failure{outcome.Error}
	for _, result := range outcome.Checks {
		failures = append(failures, result.Error)
	}
	for _, failure := range failures {
		if failure != nil && (fault.Code(failure.Code) == fault.ConnectionFailed || outcome.Phase == v1alpha1.PhaseAborted) {
			return errorOf(failure)
		}
	}
	return nil
}

// inOrder gives each check its result, cut to fit a status. One that has none has not passed.
func inOrder(checks []string, results []v1alpha1.CheckResult) []v1alpha1.CheckResult {
	ordered := make([]v1alpha1.CheckResult, len(checks))
	for i, id := range checks {
		result := v1alpha1.CheckResult{ID: id, Verdict: v1alpha1.VerdictError, Error: failureOf(fault.CheckFailed.Errorf("it did not run"))}
		if at := slices.IndexFunc(results, func(r v1alpha1.CheckResult) bool { return r.ID == id }); at >= 0 {
			result = results[at]
		}
		if result.Error != nil {
			result.Error = failureOf(errorOf(result.Error))
		}
		result.Observed = fault.Cut(result.Observed, maxMessage)
		ordered[i] = result
	}
	return ordered
}
