package dispatch

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

func TestAPodsStatusIsPutAsAReason(t *testing.T) {
	container := func(state string) string { return "{containerStatuses: [{name: executor, state: " + state + "}]}" }
	for status, want := range map[string]struct {
		code  fault.Code
		final bool
	}{
		container("{terminated: {reason: OOMKilled, exitCode: 137}}"):                      {fault.ExecutorOutOfMemory, true},
		container("{terminated: {reason: Error, exitCode: 1}}"):                            {fault.ExecutorUnavailable, true},
		container("{waiting: {reason: ErrImagePull}}"):                                     {fault.ExecutorImageUnavailable, false},
		container("{waiting: {reason: ImagePullBackOff}}"):                                 {fault.ExecutorImageUnavailable, true},
		container("{waiting: {reason: ContainerCreating}}"):                                {fault.ExecutorUnavailable, false},
		"{phase: Failed, reason: Evicted}":                                                 {fault.ExecutorEvicted, true},
		"{phase: Failed, conditions: [{type: DisruptionTarget, status: 'True'}]}":          {fault.ExecutorEvicted, true},
		"{conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]}":     {fault.ExecutorUnschedulable, false},
		"{containerStatuses: [{name: sidecar, state: {terminated: {reason: OOMKilled}}}]}": {fault.ExecutorUnavailable, false},
	} {
		g := NewWithT(t)
		var pod corev1.Pod
		g.Expect(yaml.UnmarshalStrict([]byte(status), &pod.Status)).To(Succeed())
		final, obstacle := obstacleOf(&pod)
		g.Expect(fault.CodeOf(obstacle)).To(Equal(want.code), status)
		g.Expect(final).To(Equal(want.final), status)
	}
}
