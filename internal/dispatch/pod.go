package dispatch

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// ExecutorLabels are on every executor pod.
var ExecutorLabels = map[string]string{"app.kubernetes.io/name": "datapipelines", "app.kubernetes.io/component": "executor"}

const (
	// LabelRun holds the id of the run that a dedicated pod is for.
	LabelRun = "datapipelines.dev/run"
	// AnnotationPort is set where pods share an address, as they do in dp dev.
	AnnotationPort = "datapipelines.dev/port"
)

// DedicatedName is the name of a run's own pod.
func DedicatedName(run types.UID) string { return "dp-run-" + string(run) }

// InPool tells a pod of the pool from a dedicated one.
func InPool(pod *corev1.Pod) bool { return pod.Labels[LabelRun] == "" }

// Serving reports whether a pod may be offered runs. It does not wait for the first readiness probe
// to pass, which would add seconds to each start: a dial says the same.
func Serving(pod *corev1.Pod) bool {
	started := stateOf(pod).Running != nil || conditionOf(pod, corev1.PodReady).Status == corev1.ConditionTrue
	return started && pod.DeletionTimestamp == nil && pod.Status.PodIP != "" && !Ended(pod) && !Silent(pod)
}

// Silent reports whether a pod was ready and is so no longer: its process hangs, or its node is cut off.
func Silent(pod *corev1.Pod) bool {
	running, ready := stateOf(pod).Running, conditionOf(pod, corev1.PodReady)
	return running != nil && ready.Status == corev1.ConditionFalse && ready.LastTransitionTime.After(running.StartedAt.Time)
}

// disrupted reports whether Kubernetes is taking a pod away, or has.
func disrupted(pod *corev1.Pod) bool {
	return pod.Status.Reason == "Evicted" || conditionOf(pod, corev1.DisruptionTarget).Status == corev1.ConditionTrue
}

// Ended reports whether a pod's executor is gone for good.
func Ended(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded || stateOf(pod).Terminated != nil
}

// EndOf is when a pod that has ended did so, as nearly as its status tells.
func EndOf(pod *corev1.Pod) time.Time {
	if ended := stateOf(pod).Terminated; ended != nil && !ended.FinishedAt.IsZero() {
		return ended.FinishedAt.Time
	}
	return pod.CreationTimestamp.Time
}

func conditionOf(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}

// ContainerName is that of the executor's container. A mesh may add others beside it.
const ContainerName = "executor"

func stateOf(pod *corev1.Pod) corev1.ContainerState {
	for _, container := range pod.Status.ContainerStatuses {
		if container.Name == ContainerName {
			return container.State
		}
	}
	return corev1.ContainerState{}
}

// obstacleOf says why a pod is not serving, and whether waiting is of no use.
func obstacleOf(pod *corev1.Pod) (final bool, obstacle error) {
	if Ended(pod) {
		loss := lossOf(pod.Name, pod)
		if fault.CodeOf(loss) == fault.InstanceLost {
			loss = fault.ExecutorUnavailable.Errorf("%w", loss)
		}
		return true, loss
	}
	if scheduled := conditionOf(pod, corev1.PodScheduled); scheduled.Reason == corev1.PodReasonUnschedulable {
		// An autoscaler may yet add a node.
		return false, fault.ExecutorUnschedulable.Errorf("pod %s cannot be scheduled: %s", pod.Name, scheduled.Message)
	}
	switch waiting := cmp.Or(stateOf(pod).Waiting, &corev1.ContainerStateWaiting{}); waiting.Reason {
	case "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull":
		return waiting.Reason != "ErrImagePull", fault.ExecutorImageUnavailable.Errorf("pod %s cannot pull its image: %s", pod.Name, waiting.Message)
	case "CreateContainerConfigError", "CreateContainerError", "RunContainerError":
		return false, fault.ExecutorUnavailable.Errorf("pod %s cannot start: %s", pod.Name, waiting.Message)
	default:
		return false, fault.ExecutorUnavailable.Errorf("pod %s is starting", pod.Name)
	}
}

// lossOf says why an executor is gone, from how its pod was last seen, if it was.
func lossOf(name string, pod *corev1.Pod) error {
	pod = cmp.Or(pod, &corev1.Pod{})
	ended, disruption := stateOf(pod).Terminated, conditionOf(pod, corev1.DisruptionTarget)
	switch {
	case ended != nil && ended.Reason == "OOMKilled":
		return fault.ExecutorOutOfMemory.Errorf("pod %s ran out of memory: lower settings.tempdb.config.maxMemoryMb so that the run spills sooner, or give it a dedicated pod with more", name)
	case disrupted(pod):
		return fault.ExecutorEvicted.Errorf("pod %s was evicted: %s", name, cmp.Or(pod.Status.Message, disruption.Message))
	case ended != nil:
		return fault.InstanceLost.Errorf("the executor in pod %s ended with status %d", name, ended.ExitCode)
	case pod.Status.Message != "":
		return fault.InstanceLost.Errorf("pod %s failed: %s", name, pod.Status.Message)
	default:
		return fault.InstanceLost.Errorf("pod %s is gone", name)
	}
}
