package runs

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/controller"
	"github.com/datapipelines-dev/datapipelines/internal/dispatch"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/test/harness"
)

// heavy waits at the gate with so much reserved that a default pool pod holds only one.
const heavy = `{settings: {tempdb: {config: {maxMemoryMb: 1200}}}, nodes: [
  {id: wait, type: DQL, source: db, sql: SELECT pass() AS passed, output: {target: tempdb, table: passed}}]}`

func named(pipeline string) func(*v1alpha1.Execution) {
	return func(e *v1alpha1.Execution) { e.Spec.Pipeline.ID = pipeline }
}

// The harness's namespaces enforce the restricted Pod Security level.
func TestAPoolIsWarmBeforeTheFirstRunAndItsPodsHaveNoRights(t *testing.T) {
	t.Parallel()
	s := newSite(t, `{pool: {minPods: 2}, pods: {labels: {team: finance}, tolerations: [{key: batch}]}}`)
	s.Eventually(s.pods).Should(HaveLen(2))
	pods, _ := s.pods()
	s.Expect(pods).To(HaveEach(And(
		HaveField("Labels", HaveKeyWithValue("team", "finance")),
		HaveField("Spec.AutomountServiceAccountToken", HaveValue(BeFalse())),
		HaveField("Spec.Tolerations", ContainElement(corev1.Toleration{Key: "batch", Operator: corev1.TolerationOpExists})))))
	s.Eventually(s.Kubectl).WithArguments("", "get", "workspace").Should(MatchRegexp(`default +2 +True`))
}

func TestAnIdlePoolGoesToZeroAndComesBack(t *testing.T) {
	t.Parallel()
	s := newSite(t, "{pool: {idleTimeout: 1s}}")
	s.succeeds(s.start("test/quick"))
	s.Eventually(s.pods).Should(BeEmpty())
	s.succeeds(s.start("test/quick"))
}

func TestAFullPoolGrowsAndThenRunsGetPodsOfTheirOwn(t *testing.T) {
	t.Parallel()
	s := newSite(t, "{pool: {maxPods: 2}}")
	s.MustApply(manifest("Pipeline", "test.heavy", heavy))
	first, second, third := s.startGated(named("test/heavy")), s.startGated(named("test/heavy")), s.startGated(named("test/heavy"))

	s.Expect([]bool{dispatch.InPool(s.podOf(first)), dispatch.InPool(s.podOf(second)), dispatch.InPool(s.podOf(third))}).To(Equal([]bool{true, true, false}))
	s.Expect(first.Status.Executor).NotTo(Equal(second.Status.Executor))
	s.openGate()
	for _, run := range []*v1alpha1.Execution{first, second, third} {
		s.succeeds(run)
	}
	s.Eventually(s.pods).Should(HaveLen(2))
}

func TestABurstQueuesForThePool(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.MustApply(manifest("Pipeline", "test.heavy", heavy))
	s.openGate()
	var runs []*v1alpha1.Execution
	for range 30 {
		runs = append(runs, s.start("test/heavy"))
	}
	for _, run := range runs {
		s.succeeds(run)
	}
	s.Expect(runs).To(ContainElement(HaveField("Status.Executor", HavePrefix("dp-executor-"))))
}

func TestADedicatedPodHasTheResourcesAskedForAndGoesWithItsRun(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	run := s.startGated(dedicated, func(e *v1alpha1.Execution) { e.Spec.Settings.Resources = v1alpha1.Resources{CPU: "2", Memory: "3Gi"} })
	pod := s.podOf(run)
	s.Expect(pod.Spec.Containers[0].Resources.Requests).To(Equal(corev1.ResourceList{"cpu": resource.MustParse("2"), "memory": resource.MustParse("3Gi")}))
	s.openGate()
	s.succeeds(run)
	s.Eventually(s.pods).ShouldNot(ContainElement(HaveField("Name", pod.Name)))
}

func TestARunThatFitsNoPoolPodGetsItsOwnUpToTheLimit(t *testing.T) {
	t.Parallel()
	s := newSite(t, "{pool: {resources: {memory: 1Gi}}, limits: {maxPodResources: {memory: 2Gi}}}")
	s.MustApply(manifest("Pipeline", "test.heavy", heavy))
	s.openGate()
	run := s.start("test/heavy")
	s.succeeds(run)
	s.Expect(run.Status.Executor).To(Equal(dispatch.DedicatedName(run.UID)))

	s.ends(s.start("test/heavy", func(e *v1alpha1.Execution) { e.Spec.Settings.Resources.Memory = "3Gi" }), v1alpha1.PhaseFailed, fault.ExecutorTooLarge)
}

func TestAnUpgradeDrainsTheOldPod(t *testing.T) {
	s := newSite(t)
	long := s.startGated()
	withSettings(t, func(settings *controller.Settings) { settings.ExecutorImage = "dp:next" })

	s.Eventually(func() *metav1.Time { return s.podOf(long).DeletionTimestamp }).ShouldNot(BeNil())
	next := s.start("test/quick")
	s.succeeds(next)
	s.Expect(s.podOf(next).Spec.Containers[0].Image).To(Equal("dp:next"))
	s.openGate()
	s.succeeds(long)
	s.Eventually(s.pods).Should(HaveExactElements(HaveField("Name", next.Status.Executor)))
}

func TestAPodThatTheAPIServerRefusesEndsItsRunWithTheReason(t *testing.T) {
	t.Parallel()
	s := newSite(t, "{pods: {priorityClassName: absent}}")
	s.Expect(s.ends(s.start("test/quick"), v1alpha1.PhaseFailed, fault.ExecutorUnavailable).Message).To(ContainSubstring("PriorityClass"))
}

func TestFinishedExecutionsArePrunedUnlessAUserNamedThem(t *testing.T) {
	withSettings(t, func(settings *controller.Settings) { settings.Heartbeat = time.Second })
	s := newSite(t, "{retention: {maxExecutions: 1, results: 1s}}")
	mine := s.start("test/quick", func(e *v1alpha1.Execution) { e.Name, e.GenerateName = "mine", "" })
	s.succeeds(mine)
	older := s.start("test/quick")
	s.succeeds(older)
	newer, unfinished := s.start("test/quick"), s.startGated()

	s.Eventually(func() ([]v1alpha1.Execution, error) {
		var list v1alpha1.ExecutionList
		err := s.List(t.Context(), &list)
		return list.Items, err
	}).Should(ConsistOf(HaveField("Name", mine.Name), HaveField("Name", newer.Name), HaveField("Name", unfinished.Name)))
	s.Expect(s.stored(older, "phase")).To(Equal("SUCCEEDED"))
	s.Eventually(func() string { return s.stored(older, "(SELECT count(*) FROM result_chunks WHERE run = id)") }).Should(Equal("0"))
}

func TestAWorkspaceIsRefusedWithAllItsProblems(t *testing.T) {
	withSettings(t, func(settings *controller.Settings) { settings.Workspaces.Ceilings.Pool.MaxPods = 8 })
	g := NewWithT(t)
	printed, err := harness.NewNamespace(t).Kubectl(manifest("Workspace", "other",
		`{pool: {maxPods: 9, idleTimeout: 2d, resources: {memory: 1Mi}}, pods: {labels: {datapipelines.dev/run: x}}, limits: {maxRuns: -1}}`), "apply", "-f", "-")
	g.Expect(err).To(HaveOccurred())
	for _, path := range []string{"metadata.name", "pool.maxPods", "pool.idleTimeout", "pool.resources.memory", "pods.labels", "limits.maxRuns"} {
		g.Expect(printed).To(ContainSubstring(path))
	}
}
