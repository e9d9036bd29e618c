package local

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/internal/dispatch"
)

// AnnotationPID says which process a pod is.
const AnnotationPID = "datapipelines.dev/pid"

// container is the process of one executor pod.
type container struct {
	*process
	pod *corev1.Pod
	// dir holds its volumes.
	dir  string
	port int
	// drain signals the process once, since a second signal would end it at once.
	drain func()
}

func startContainer(ctx context.Context, cluster client.Reader, f *folder, pod *corev1.Pod) (*container, error) {
	c := &container{pod: pod, dir: f.path("pods", string(pod.UID))}
	mounts, mountsErr := c.mount(ctx, cluster, f)
	self, selfErr := os.Executable()
	port, portErr := freePort(0)
	if err := errors.Join(mountsErr, selfErr, portErr, os.MkdirAll(f.path("logs", "pods"), 0o700)); err != nil {
		return nil, err
	}
	c.port = port
	spec := &pod.Spec.Containers[0]
	cmd := exec.Command(self)
	for _, arg := range spec.Args {
		cmd.Args = append(cmd.Args, mounts.Replace(arg))
	}
	cmd.Args = append(cmd.Args, "--address="+onLoopback(port), "--probe-address="+onLoopback(0))
	// As in a pod, it sees nothing of the user's environment.
	cmd.Dir, cmd.Env = c.dir, []string{}
	for _, variable := range spec.Env {
		cmd.Env = append(cmd.Env, variable.Name+"="+variable.Value)
	}
	var err error
	c.process, err = f.spawn(filepath.Join("pods", pod.Namespace+"."+pod.Name), cmd, syscall.SIGKILL)
	c.drain = sync.OnceFunc(func() { _ = cmd.Process.Signal(syscall.SIGTERM) })
	return c, err
}

// mount makes a folder for each volume, and returns what turns the pod's paths into those folders.
func (c *container) mount(ctx context.Context, cluster client.Reader, f *folder) (*strings.Replacer, error) {
	dirs := map[string]string{}
	for _, volume := range c.pod.Spec.Volumes {
		dir := filepath.Join(c.dir, volume.Name)
		if volume.PersistentVolumeClaim != nil {
			dir = f.path("files", c.pod.Namespace)
		}
		dirs[volume.Name] = dir
		var secret corev1.Secret
		err := os.MkdirAll(dir, 0o700)
		if err == nil && volume.Secret != nil {
			err = cluster.Get(ctx, client.ObjectKey{Namespace: c.pod.Namespace, Name: volume.Secret.SecretName}, &secret)
		}
		for name, content := range secret.Data {
			err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), content, 0o600))
		}
		if err != nil {
			return nil, err
		}
	}
	var paths []string
	for _, mount := range c.pod.Spec.Containers[0].VolumeMounts {
		paths = append(paths, mount.MountPath, dirs[mount.Name])
	}
	return strings.NewReplacer(paths...), nil
}

// tend keeps the pod's status true to its process, until that has ended.
func (c *container) tend(ctx context.Context, cluster client.Client) {
	defer os.RemoveAll(c.dir)
	c.report(ctx, cluster, corev1.PodRunning, corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Now()}})
	<-c.ended
	status := c.cmd.ProcessState.Sys().(syscall.WaitStatus)
	phase, ended := corev1.PodFailed, &corev1.ContainerStateTerminated{ExitCode: int32(status.ExitStatus()), Reason: "Error", FinishedAt: metav1.Now()}
	if status.Signaled() {
		ended.ExitCode = 128 + int32(status.Signal())
	} else if ended.ExitCode == 0 {
		phase, ended.Reason = corev1.PodSucceeded, "Completed"
		_ = os.Remove(c.log)
	}
	c.report(ctx, cluster, phase, corev1.ContainerState{Terminated: ended})
}

func (c *container) report(ctx context.Context, cluster client.Client, phase corev1.PodPhase, state corev1.ContainerState) {
	running, ready := state.Running != nil, corev1.ConditionFalse
	if running {
		ready = corev1.ConditionTrue
	}
	spec := &c.pod.Spec.Containers[0]
	patch, _ := json.Marshal(map[string]any{ // It holds only text and numbers.
		"metadata": map[string]any{"uid": c.pod.UID, "annotations": map[string]string{
			dispatch.AnnotationPort: strconv.Itoa(c.port), AnnotationPID: strconv.Itoa(c.cmd.Process.Pid),
		}},
		"status": corev1.PodStatus{
			Phase: phase, PodIP: loopback, PodIPs: []corev1.PodIP{{IP: loopback}},
			Conditions:        []corev1.PodCondition{{Type: corev1.PodReady, Status: ready}},
			ContainerStatuses: []corev1.ContainerStatus{{Name: spec.Name, Image: spec.Image, Ready: running, State: state}},
		},
	})
	_ = await(ctx, func(ctx context.Context) error { // It fails only when the pod or the plane is gone.
		err := cluster.Status().Patch(ctx, c.pod.DeepCopy(), client.RawPatch(types.MergePatchType, patch))
		if apierrors.IsNotFound(err) || apierrors.IsInvalid(err) || apierrors.IsConflict(err) {
			return permanent{err}
		}
		return err
	})
}
