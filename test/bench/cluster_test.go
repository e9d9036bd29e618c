//go:build e2e

package bench_test

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/test/cluster"
)

const (
	idlePods, singleRuns = 5, 51
	// A burst is of so many runs, of which so many are under way at a time.
	burstRuns, burstWidth = 300, 8
	// wantedRate is in runs a second.
	wantedRate = 30
)

// BenchmarkCluster runs the example on the chart's default installation and a warm pool. Each time
// ends when a watch shows an object's final phase.
func BenchmarkCluster(b *testing.B) {
	cluster.StartFixtures(b)
	cluster.Install(b, cluster.Package(b, cluster.Path("charts/datapipelines")))
	w, c := cluster.NewWorkspace(b), cluster.Client(b)
	w.ApplyExample()

	var run v1alpha1.Execution
	must(b, yaml.Unmarshal([]byte(cluster.Read(b, cluster.ExampleRun)), &run))
	run.Namespace = w.Name
	create := func(object client.Object) creation {
		return func() (time.Time, error) {
			return time.Now(), c.Create(b.Context(), object.DeepCopyObject().(client.Object))
		}
	}
	pods, runs := follow(b, c, w.Name, &corev1.PodList{}), follow(b, c, w.Name, &v1alpha1.ExecutionList{})
	runs.median(burstWidth, create(&run)) // This warms the pool.

	const against, goal = "a pod that does nothing", 1.0 / 20
	var pod float64
	for _, way := range []struct {
		name   string
		create func(client.Object) creation
	}{
		{"a program's request", create},
		{"kubectl create's request", func(object client.Object) creation { return kubectlRequest(b, object) }},
		{"starting kubectl --validate=false", func(object client.Object) creation { return kubectlStart(b, object, "--validate=false") }},
		{"starting kubectl", func(object client.Object) creation { return kubectlStart(b, object, "--validate=true") }},
	} {
		pod = pods.median(idlePods, way.create(idlePod(w.Name)))
		record(row{name: "example, from " + way.name, ours: runs.median(singleRuns, way.create(&run)), baseline: pod, unit: "s", against: against, goal: goal})
	}
	alone := median(b, singleRuns, func() (time.Duration, error) {
		started, err := kubectlStart(b, &run, "--dry-run=client")()
		return time.Since(started), err
	})
	record(row{name: "kubectl alone, which creates nothing", ours: alone, baseline: pod, unit: "s", against: against})

	each := runs.burst(create(&run)).Seconds() / burstRuns
	record(row{name: "example, time per run in a burst", ours: each, baseline: 1.0 / wantedRate, unit: "s", against: "30 runs a second", goal: 1})
	b.ReportMetric(1/each, "runs/s")
}

// creation creates an object, and returns the moment from which that is timed.
type creation func() (time.Time, error)

// kubectlStart is timed from the start of the process. To validate, that first parses the group's OpenAPI.
func kubectlStart(b *testing.B, object client.Object, flag string) creation {
	return func() (time.Time, error) {
		command := kubectlCreate(b, object, flag)
		return time.Now(), command.Run()
	}
}

// answered is kubectl's line about its request: when the answer came, and after how many whole milliseconds.
var answered = regexp.MustCompile(`I(\d{4} [\d:.]+) .* verb="POST" .* milliseconds=(\d+)`)

// kubectlRequest is timed from when kubectl says that it sent its request.
func kubectlRequest(b *testing.B, object client.Object) creation {
	return func() (time.Time, error) {
		log, err := kubectlCreate(b, object, "--v=6").CombinedOutput()
		line := answered.FindStringSubmatch(string(log))
		if err != nil || line == nil {
			return time.Time{}, fmt.Errorf("kubectl created nothing: %s", log)
		}
		at, err := time.ParseInLocation("2006 0102 15:04:05", time.Now().Format("2006 ")+line[1], time.Local)
		took, _ := time.ParseDuration(line[2] + "ms")
		return at.Add(-took - time.Millisecond), err
	}
}

func kubectlCreate(b *testing.B, object client.Object, flag string) *exec.Cmd {
	b.Helper()
	manifest, err := yaml.Marshal(object)
	must(b, err)
	command := exec.CommandContext(b.Context(), "kubectl", "create", flag, "-f", "-")
	command.Stdin = bytes.NewReader(manifest)
	return command
}

func idlePod(namespace string) *corev1.Pod {
	return &corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "idle-"},
		Spec: corev1.PodSpec{RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{
			Name: "idle", Image: cluster.PostgresImage, Command: []string{"true"},
			SecurityContext: &corev1.SecurityContext{
				RunAsUser: new(int64(999)), RunAsNonRoot: new(true), AllowPrivilegeEscalation: new(false),
				Capabilities:   &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
				SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
			},
		}}},
	}
}

// endings watches the objects of one kind, and has the time at which each was seen to succeed.
type endings struct {
	b    *testing.B
	seen chan time.Time
}

func follow(b *testing.B, c client.WithWatch, namespace string, list client.ObjectList) *endings {
	b.Helper()
	watcher, err := c.Watch(b.Context(), list, client.InNamespace(namespace))
	must(b, err)
	e := &endings{b: b, seen: make(chan time.Time, burstRuns)}
	go func() {
		ended := map[string]bool{}
		for event := range watcher.ResultChan() {
			if name, ok := succeeded(event); ok && !ended[name] {
				ended[name] = true
				e.seen <- time.Now()
			}
		}
	}()
	return e
}

func succeeded(event watch.Event) (name string, ok bool) {
	switch object := event.Object.(type) {
	case *corev1.Pod:
		return object.Name, object.Status.Phase == corev1.PodSucceeded && strings.HasPrefix(object.Name, "idle-")
	case *v1alpha1.Execution:
		return object.Name, object.Status.Phase == v1alpha1.PhaseSucceeded
	}
	return "", false
}

// once creates an object, and returns how long it is until one succeeds.
func (e *endings) once(create creation) (time.Duration, error) {
	started, err := create()
	if err != nil {
		return 0, err
	}
	select {
	case ended := <-e.seen:
		return ended.Sub(started), nil
	case <-time.After(cluster.Patience):
		return 0, context.DeadlineExceeded
	}
}

// median is of objects that are made one after another.
func (e *endings) median(n int, create creation) float64 {
	return median(e.b, n, func() (time.Duration, error) { return e.once(create) })
}

// median is in seconds.
func median(b *testing.B, n int, measure func() (time.Duration, error)) float64 {
	b.Helper()
	times := make([]time.Duration, n)
	for i := range times {
		var err error
		times[i], err = measure()
		must(b, err)
	}
	slices.Sort(times)
	return times[n/2].Seconds()
}

func (e *endings) burst(create creation) time.Duration {
	var callers errgroup.Group
	callers.SetLimit(burstWidth)
	started := time.Now()
	for range burstRuns {
		callers.Go(func() error { _, err := e.once(create); return err })
	}
	must(e.b, callers.Wait())
	return time.Since(started)
}
