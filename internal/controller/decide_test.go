package controller

import (
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/dispatch"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
	"github.com/datapipelines-dev/datapipelines/internal/workspace"
)

var now = time.Date(2026, 1, 31, 8, 0, 0, 0, time.UTC)

func runIn(phase v1alpha1.Phase) *record.Run {
	return &record.Run{Outcome: v1alpha1.Outcome{Phase: phase}}
}

func TestWhatIsDoneAboutAnExecution(t *testing.T) {
	running, pending := runIn(v1alpha1.PhaseRunning), runIn(v1alpha1.PhasePending)
	for name, test := range map[string]struct {
		facts  runFacts
		cancel bool
		action action
		// shown is the phase that is written, if one is.
		shown v1alpha1.Phase
	}{
		"a new one is launched":                {action: launch},
		"one that still waited is too":         {facts: runFacts{stored: pending}, action: launch},
		"a claimed one is only adopted":        {facts: runFacts{stored: running}, action: adopt},
		"even to be cancelled":                 {facts: runFacts{stored: running}, cancel: true, action: adopt},
		"a finished row is repeated":           {facts: runFacts{stored: runIn(v1alpha1.PhaseSucceeded)}, action: show, shown: v1alpha1.PhaseSucceeded},
		"a refusal goes through the record":    {facts: runFacts{refusal: errors.New("no")}, action: refuse},
		"nothing starts past an obstacle":      {facts: runFacts{obstacle: errors.New("later")}, action: show, shown: v1alpha1.PhasePending},
		"a young run is not worth a write":     {facts: runFacts{state: &dispatch.State{Run: running, Started: now}}, action: watch},
		"an older one is":                      {facts: runFacts{state: &dispatch.State{Run: running, Started: now.Add(-time.Second)}}, action: watch, shown: v1alpha1.PhaseRunning},
		"a short wait is not worth one either": {facts: runFacts{state: &dispatch.State{Run: pending, Since: now}}, cancel: true, action: watch},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			test.facts.now, test.facts.execution = now, &v1alpha1.Execution{Spec: v1alpha1.ExecutionSpec{Cancel: test.cancel}}
			test.facts.execution.Status.Phase = v1alpha1.PhasePending
			next := decide(&test.facts)
			g.Expect(next.action).To(Equal(test.action))
			g.Expect(next.stop != "").To(Equal(test.cancel))
			if test.shown == "" {
				g.Expect(next.status).To(BeNil())
			} else {
				g.Expect(next.status.Phase).To(Equal(test.shown))
			}
		})
	}
}

func TestARunningExecutionThatTheRecordHasLostDoesNotStartAgain(t *testing.T) {
	execution := &v1alpha1.Execution{}
	execution.Status.Phase = v1alpha1.PhaseRunning
	NewWithT(t).Expect(fault.CodeOf(neverRuns(execution))).To(Equal(fault.InstanceLost))
}

func poolPod(name, revision string, phase corev1.PodPhase, age time.Duration) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{labelRevision: revision}, CreationTimestamp: metav1.NewTime(now.Add(-age))},
		Status:     corev1.PodStatus{Phase: phase},
	}
	if phase == corev1.PodRunning {
		pod.Status.PodIP, pod.Status.Conditions = "192.0.2.1", []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	}
	return pod
}

func TestWhichPodsAPoolShouldHave(t *testing.T) {
	serving := func(name string) *corev1.Pod { return poolPod(name, "new", corev1.PodRunning, time.Hour) }
	starting, old := poolPod("starting", "new", corev1.PodPending, 0), poolPod("old", "old", corev1.PodRunning, time.Hour)
	crashed := poolPod("crashed", "new", corev1.PodFailed, time.Second)
	inA := &record.Run{Claim: record.Claim{Executor: "a"}}
	waiting := func(since time.Duration, memoryMb int) *record.Run {
		return &record.Run{CreatedAt: now.Add(-since), MemoryMb: memoryMb, Outcome: v1alpha1.Outcome{Phase: v1alpha1.PhasePending}}
	}
	type pods = []*corev1.Pod
	type runs = []*record.Run
	for name, test := range map[string]struct {
		pods   pods
		load   record.Load
		idle   time.Duration
		grow   int
		remove []string
	}{
		"one in use has its minimum":          {grow: 1},
		"one long idle has none":              {pods: pods{serving("a"), old}, idle: time.Hour, remove: []string{"a", "old"}},
		"a long run keeps it in use":          {pods: pods{serving("a")}, idle: time.Hour, load: record.Load{Unfinished: runs{inA}}},
		"a brief queue starts nothing":        {pods: pods{serving("a")}, load: record.Load{Unfinished: runs{inA, waiting(0, 1000)}}},
		"a lasting one starts what it needs":  {pods: pods{serving("a")}, load: record.Load{Unfinished: runs{inA, waiting(time.Second, 1000), waiting(time.Second, 1000)}}, grow: 2},
		"but counts the pod that is starting": {pods: pods{serving("a"), starting}, load: record.Load{Unfinished: runs{inA, waiting(time.Second, 1000)}}},
		"and stops at the maximum":            {pods: pods{serving("a")}, load: record.Load{Unfinished: runs{inA, waiting(time.Second, 100000)}}, grow: 3},
		"a spare pod goes once it is unused":  {pods: pods{serving("a"), serving("b"), serving("c")}, load: record.Load{Recent: []string{"b"}}, remove: []string{"c"}},
		"an old pod stays until a new serves": {pods: pods{old, starting}},
		"and then goes":                       {pods: pods{old, serving("a")}, remove: []string{"old"}},
		"a crashed pod is replaced, and kept": {pods: pods{crashed}, grow: 1},
		"but not for long":                    {pods: pods{poolPod("crashed", "new", corev1.PodFailed, time.Hour), serving("a")}, remove: []string{"crashed"}},
		"a crash loop backs off":              {pods: pods{crashed, crashed, crashed}},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			spec, _ := new(workspace.Policy).Apply(&v1alpha1.WorkspaceSpec{})
			changes := decidePool(&poolFacts{
				workspace: &workspace.Workspace{Spec: spec}, pods: test.pods, load: test.load,
				lastUsed: now.Add(-test.idle), revision: "new", now: now,
			})
			var removed []string
			for _, pod := range changes.remove {
				removed = append(removed, pod.Name)
			}
			g.Expect(removed).To(Equal(test.remove))
			g.Expect(changes.grow).To(Equal(test.grow))
		})
	}
}
