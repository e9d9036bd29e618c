package controller

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"os"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/dispatch"
	"github.com/datapipelines-dev/datapipelines/internal/executor"
	"github.com/datapipelines-dev/datapipelines/internal/record"
	"github.com/datapipelines-dev/datapipelines/internal/telemetry"
)

const (
	// labelRevision tells pool pods apart that were made from different settings, images or certificates.
	labelRevision = "datapipelines.dev/revision"
	tlsDir        = "/etc/datapipelines/tls"
	spillDir      = "/var/lib/datapipelines"
	filesDir      = "/files"
	// filesClaim has a fixed name, so that writing a Workspace gives no way into any other volume.
	filesClaim = "datapipelines-files"
	nonRoot    = int64(65532)
	// drainMargin is the time, past the longest run, in which its outcome is stored.
	drainMargin = 2 * time.Minute
)

// podBuilder makes one namespace's executor pods.
type podBuilder struct {
	settings  *Settings
	workspace *v1alpha1.WorkspaceSpec
	// certificate also owns the pods, so that kubectl drain sees them as managed.
	certificate *corev1.Secret
}

// pool makes a pool pod, with its revision and without a name.
func (b *podBuilder) pool() *corev1.Pod {
	size := b.workspace.Pool.Resources
	pod := b.pod(size, "--memory-mb="+strconv.Itoa(size.MemoryMb()))
	described, _ := json.Marshal([]any{pod, b.certificate.Data[executor.CertFile]}) // A pod is made to be JSON.
	sum := sha256.Sum256(described)
	pod.Labels[labelRevision] = hex.EncodeToString(sum[:4])
	return pod
}

func (b *podBuilder) dedicated(run *record.Run) *corev1.Pod {
	pod := b.pod(*run.Dedicated)
	pod.Name, pod.Labels[dispatch.LabelRun] = dispatch.DedicatedName(run.ID), string(run.ID)
	return pod
}

func (b *podBuilder) pod(size v1alpha1.Resources, args ...string) *corev1.Pod {
	chosen := &b.workspace.Pods
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: b.certificate.Namespace, Labels: maps.Clone(chosen.Labels), Annotations: maps.Clone(chosen.Annotations),
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "Secret", Name: b.certificate.Name, UID: b.certificate.UID, Controller: new(true)}},
		},
		Spec: corev1.PodSpec{
			// A pod is one process: what it was running is never run again.
			RestartPolicy:                 corev1.RestartPolicyNever,
			TerminationGracePeriodSeconds: new(int64((b.workspace.Limits.MaxTimeout.Or(0) + drainMargin).Seconds())),
			AutomountServiceAccountToken:  new(false),
			EnableServiceLinks:            new(false),
			SecurityContext: &corev1.PodSecurityContext{
				RunAsNonRoot: new(true), RunAsUser: new(nonRoot), RunAsGroup: new(nonRoot), FSGroup: new(nonRoot),
				SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
			},
			NodeSelector: chosen.NodeSelector, PriorityClassName: chosen.PriorityClassName,
			Containers: []corev1.Container{b.container(size, args)},
			Volumes: []corev1.Volume{
				{Name: "tls", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: b.certificate.Name, DefaultMode: new(int32(0o440))}}},
				{Name: "spill", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}},
			},
		},
	}
	maps.Copy(pod.Labels, dispatch.ExecutorLabels)
	if chosen.Files {
		mountFiles(&pod.Spec)
	}
	for _, name := range chosen.ImagePullSecrets {
		pod.Spec.ImagePullSecrets = append(pod.Spec.ImagePullSecrets, corev1.LocalObjectReference{Name: name})
	}
	for _, t := range chosen.Tolerations {
		toleration := corev1.Toleration{Key: t.Key, Value: t.Value, Effect: corev1.TaintEffect(t.Effect)}
		if t.Value == "" {
			toleration.Operator = corev1.TolerationOpExists
		}
		pod.Spec.Tolerations = append(pod.Spec.Tolerations, toleration)
	}
	return pod
}

func mountFiles(pod *corev1.PodSpec) {
	claim := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: filesClaim}
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: "files", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: claim}})
	// Otherwise every file would be given to the group anew each time that a pod starts.
	pod.SecurityContext.FSGroupChangePolicy = new(corev1.FSGroupChangeOnRootMismatch)
	container := &pod.Containers[0]
	container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: "files", MountPath: filesDir})
	container.Args = append(container.Args, "--files-dir="+filesDir)
}

func (b *podBuilder) container(size v1alpha1.Resources, args []string) corev1.Container {
	memory, heartbeat := *v1alpha1.Quantity(size.Memory), max(int32(b.settings.Heartbeat.Seconds()), 1)
	container := corev1.Container{
		Name: dispatch.ContainerName, Image: b.settings.ExecutorImage, ImagePullPolicy: corev1.PullPolicy(b.settings.ExecutorPullPolicy),
		Args:  append([]string{"executor", "--tls-dir=" + tlsDir, "--spill-dir=" + spillDir}, args...),
		Ports: []corev1.ContainerPort{{Name: "runs", ContainerPort: executor.Port}, {Name: "probes", ContainerPort: executor.ProbePort}},
		Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceCPU: *v1alpha1.Quantity(size.CPU), corev1.ResourceMemory: memory},
			Limits:   corev1.ResourceList{corev1.ResourceMemory: memory},
		},
		// A liveness probe would not do: a pod that never restarts is then given its whole time to drain.
		ReadinessProbe: &corev1.Probe{
			ProbeHandler:  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/healthz", Port: intstr.FromInt32(executor.ProbePort)}},
			PeriodSeconds: heartbeat, TimeoutSeconds: heartbeat, FailureThreshold: dispatch.MissedHeartbeats,
		},
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true),
			Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
		VolumeMounts: []corev1.VolumeMount{{Name: "tls", MountPath: tlsDir, ReadOnly: true}, {Name: "spill", MountPath: spillDir}},
	}
	for _, name := range telemetry.Inherited() {
		if value := os.Getenv(name); value != "" {
			container.Env = append(container.Env, corev1.EnvVar{Name: name, Value: value})
		}
	}
	return container
}
