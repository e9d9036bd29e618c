package cluster

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
)

// RecordPod runs the chart's PostgreSQL.
const RecordPod = "datapipelines-postgresql-0"

const componentLabel = "app.kubernetes.io/component"

func list(tb testing.TB, options ...client.ListOption) []corev1.Pod {
	tb.Helper()
	var pods corev1.PodList
	if err := Client(tb).List(context.Background(), &pods, options...); err != nil {
		tb.Fatal(err)
	}
	return pods.Items
}

// Pods lists those of a component: manager, api, postgresql or executor.
func Pods(tb testing.TB, namespace, component string) []corev1.Pod {
	tb.Helper()
	return list(tb, client.InNamespace(namespace), client.MatchingLabels{componentLabel: component})
}

// FixturePods lists those of a database: postgres or mariadb.
func FixturePods(tb testing.TB, database string) []corev1.Pod {
	tb.Helper()
	return list(tb, client.InNamespace(Fixtures), client.MatchingLabels{"app": database})
}

// Leader names the manager's pod that holds the lease.
func Leader(tb testing.TB) string {
	tb.Helper()
	var lease coordinationv1.Lease
	if err := Client(tb).Get(context.Background(), client.ObjectKey{Namespace: System, Name: "datapipelines-manager"}, &lease); err != nil {
		tb.Fatal(err)
	}
	pod, _, _ := strings.Cut(*lease.Spec.HolderIdentity, "_")
	return pod
}

// Beside runs a Bash script on a pod's node, as the pod's user. The array pids has the processes of
// its container, which are known by their control group. It fails if there are none.
func Beside(tb testing.TB, pod *corev1.Pod, script string) (string, error) {
	tb.Helper()
	const prelude = `files=$(grep -ls "${1#*://}" /proc/[0-9]*/cgroup); pids=(${files//[^0-9]/ }); ((${#pids[@]})) || exit 1; `
	neighbours := list(tb, client.InNamespace(Fixtures), client.MatchingLabels{"app": "signals"}, client.MatchingFields{"spec.nodeName": pod.Spec.NodeName})
	started := slices.IndexFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.ContainerID != "" })
	if len(neighbours) == 0 || started < 0 {
		return "", fmt.Errorf("pod %s has not started, or its node has no signals pod", pod.Name)
	}
	user := "dp"
	if pod.Name == RecordPod || pod.Namespace == Fixtures {
		user = "postgres"
	}
	return Try("", "kubectl", "-n", Fixtures, "exec", neighbours[0].Name, "-c", user, "--",
		"bash", "-c", prelude+script, "-", pod.Status.ContainerStatuses[started].ContainerID)
}

// Signal sends a signal to every process of a pod's container.
func Signal(tb testing.TB, signal string, pod *corev1.Pod) error {
	tb.Helper()
	_, err := Beside(tb, pod, "kill -"+signal+` "${pids[@]}"`)
	return err
}

// Proxy returns a client of the Kubernetes API server, and the URL there of the namespaces. Below it
// the server passes requests on to pods and Services, on any cluster.
func Proxy(tb testing.TB) (_ *http.Client, namespaces string) {
	tb.Helper()
	cluster, err := config.GetConfig()
	if err != nil {
		tb.Fatal(err)
	}
	proxy, err := rest.HTTPClientFor(cluster)
	if err != nil {
		tb.Fatal(err)
	}
	return proxy, cluster.Host + "/api/v1/namespaces/"
}
