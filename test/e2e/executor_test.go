//go:build e2e

package e2e

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/test/cluster"
)

func TestTheRunOfAKilledOrSilentExecutorIsLostAndTheNextWorks(t *testing.T) {
	t.Parallel()
	for _, signal := range []string{"KILL", "STOP"} {
		t.Run(signal, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			run := s.hold("after")
			pod := s.executorOf(run)
			s.signal(signal, pod)
			s.ends(run, v1alpha1.PhaseAborted, fault.InstanceLost)
			s.succeeds(s.start())
			s.Expect(s.marksOf(run)).To(Equal("1"))
			if signal == "STOP" {
				s.Eventually(s.executors).ShouldNot(ContainElement(HaveField("UID", pod.UID)))
			}
		})
	}
}

func TestARunThatFillsItsPodsMemorySaysSoAndTheNextWorks(t *testing.T) {
	t.Parallel()
	// A row is read whole, so no limit of the scratch database's can catch this one.
	s := newSite(t, workspace("{pool: {resources: {memory: 256Mi}}}"),
		manifest("Pipeline", "test.huge", `{nodes: [{id: huge, type: DQL, source: db, sql: "SELECT repeat('x', 300000000) AS huge"}]}`))
	run := s.start(of("test/huge"))
	s.ends(run, v1alpha1.PhaseAborted, fault.ExecutorOutOfMemory)
	s.succeeds(s.start())
}

func (s *site) evict(pod *corev1.Pod, graceSeconds *int64) {
	s.t.Helper()
	eviction := &policyv1.Eviction{DeleteOptions: &metav1.DeleteOptions{GracePeriodSeconds: graceSeconds}}
	s.Expect(s.SubResource("eviction").Create(s.t.Context(), pod, eviction)).To(Succeed())
}

func TestAnEvictedPodDrainsOrItsRunSaysThatItCouldNot(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	drained := s.hold("before")
	s.evict(s.executorOf(drained), nil)

	cut := s.hold("before")
	s.Expect(cut.Status.Executor).NotTo(Equal(drained.Status.Executor))
	s.evict(s.executorOf(cut), new(int64(1)))
	s.ends(cut, v1alpha1.PhaseAborted, fault.ExecutorEvicted)

	s.letGo(drained)
	s.succeeds(drained)
	s.succeeds(s.start())
}

func TestDeletingANamespaceDoesNotWaitForItsRuns(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	run := s.hold("before")
	s.Kubectl("delete", "namespace", s.Name, "--timeout", cluster.Patience.String())
	s.Expect(s.marksOf(run)).To(Equal("0"))
}

// nowhere keeps a workspace's pods from every node, until one gets the label.
func (s *site) nowhere() string { return workspace("{pods: {nodeSelector: {" + s.Name + ": here}}}") }

func TestARunWhosePodCannotBeScheduledSaysSo(t *testing.T) {
	t.Parallel()
	install(t)
	s := emptySite(t)
	s.furnish(s.nowhere())
	run := s.start()
	s.ends(run, v1alpha1.PhaseFailed, fault.ExecutorUnschedulable)
	s.Expect(run.Status.Error.Message).To(ContainSubstring("node affinity/selector"))
}

func TestARunWhosePodCannotPullItsImageSaysSo(t *testing.T) {
	t.Parallel()
	install(t)
	s := emptySite(t)
	s.furnish(s.nowhere())
	run := s.start(dedicated(v1alpha1.Resources{}))
	// The image is the installation's to choose, so it is swapped while the pod waits for a node.
	pod := "dp-run-" + string(run.UID)
	s.Eventually(s.executors).Should(ContainElement(HaveField("Name", pod)))
	s.Kubectl("set", "image", "pod/"+pod, "executor=localhost/absent:none")
	t.Cleanup(func() { s.Kubectl("label", "nodes", "--all", s.Name+"-") })
	s.Kubectl("label", "nodes", "--all", s.Name+"=here")
	s.ends(run, v1alpha1.PhaseFailed, fault.ExecutorImageUnavailable)
}

func TestADedicatedPodHasTheResourcesAskedForAndGoesWithItsRun(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	run := s.hold("before", dedicated(v1alpha1.Resources{CPU: "30m", Memory: "300Mi"}))
	resources := s.executorOf(run).Spec.Containers[0].Resources
	s.Expect([]string{resources.Requests.Cpu().String(), resources.Limits.Memory().String()}).To(Equal([]string{"30m", "300Mi"}))
	s.letGo(run)
	s.succeeds(run)
	s.Eventually(s.executors).ShouldNot(ContainElement(HaveField("Name", run.Status.Executor)))
}

func TestThePoolGrowsWithLoadAndGoesToZeroWhenIdle(t *testing.T) {
	t.Parallel()
	// A pod of this size has room for three runs.
	s := newSite(t, workspace("{pool: {maxPods: 2, idleTimeout: 5s, resources: {memory: 256Mi}}, limits: {maxRuns: 4}}"))
	runs := []*v1alpha1.Execution{s.hold("before"), s.hold("before"), s.hold("before"), s.hold("before")}
	s.Expect(runs).To(HaveEach(HaveField("Status.Executor", HavePrefix("dp-executor-"))))
	s.Expect(s.executors()).To(HaveLen(2))
	s.ends(s.start(), v1alpha1.PhaseFailed, fault.ConcurrencyLimit)

	s.letGo(runs...)
	s.Eventually(s.executors).Should(BeEmpty())
	s.succeeds(s.start())
}
