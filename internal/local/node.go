package local

import (
	"context"
	"errors"
	"os"
	"sync"
	"syscall"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/datapipelines-dev/datapipelines/internal/controller"
	"github.com/datapipelines-dev/datapipelines/internal/dispatch"
)

const nodeName = "dp-dev"

// node stands in for the scheduler and the kubelet: it runs each executor pod as a child process of
// this same program. So the manager does here exactly what it does in a cluster.
type node struct {
	client.Client
	folder *folder

	mu         sync.Mutex
	containers map[types.NamespacedName]*container
	tending    sync.WaitGroup
}

// runNode also empties the namespaces that are deleted. When ctx ends it kills the executors.
func runNode(ctx context.Context, admin *rest.Config, f *folder) error {
	mgr, err := ctrl.NewManager(admin, ctrl.Options{
		Scheme:     controller.Scheme,
		Cache:      cache.Options{ByObject: map[client.Object]cache.ByObject{&corev1.Pod{}: {Label: labels.SelectorFromSet(dispatch.ExecutorLabels)}}},
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
	})
	if err != nil {
		return err
	}
	// Sweeping a namespace touches every kind, the deprecated ones too.
	admin = rest.CopyConfig(admin)
	admin.WarningHandler = rest.NoWarnings{}
	live, liveErr := client.New(admin, client.Options{Scheme: controller.Scheme})
	kinds, kindsErr := discovery.NewDiscoveryClientForConfig(admin)
	n := &node{Client: live, folder: f, containers: map[types.NamespacedName]*container{}}
	err = errors.Join(liveErr, kindsErr, os.RemoveAll(f.path("pods")), os.RemoveAll(f.path("logs", "pods")),
		ctrl.NewControllerManagedBy(mgr).Named("local-node").For(&corev1.Pod{}).Complete(n),
		ctrl.NewControllerManagedBy(mgr).Named("local-namespaces").For(&corev1.Namespace{}).Complete(&namespaces{live, kinds}))
	if err != nil {
		return err
	}
	defer n.killAll()
	return mgr.Start(ctx)
}

// clearPods deletes the pods of an earlier start, whose processes are gone.
func clearPods(ctx context.Context, c client.Client) error {
	var pods corev1.PodList
	err := c.List(ctx, &pods, client.MatchingLabels(dispatch.ExecutorLabels))
	for i := range pods.Items {
		err = errors.Join(err, client.IgnoreNotFound(c.Delete(ctx, &pods.Items[i], client.GracePeriodSeconds(0))))
	}
	return err
}

// Reconcile starts, drains or kills a pod's process.
func (n *node) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	pod := &corev1.Pod{}
	if err := n.Get(ctx, request.NamespacedName, pod); client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	c := n.containers[request.NamespacedName]
	if c != nil && c.pod.UID != pod.UID {
		c.stop(syscall.SIGKILL)
		delete(n.containers, request.NamespacedName)
		c = nil
	}
	switch {
	case pod.UID == "":
	case pod.DeletionTimestamp != nil && (c == nil || dispatch.Ended(pod)):
		return ctrl.Result{}, client.IgnoreNotFound(n.Delete(ctx, pod, client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID}))
	case pod.DeletionTimestamp != nil:
		c.drain()
	case c == nil && pod.Status.Phase == corev1.PodPending:
		return ctrl.Result{}, client.IgnoreNotFound(n.start(ctx, pod))
	}
	return ctrl.Result{}, nil
}

func (n *node) start(ctx context.Context, pod *corev1.Pod) error {
	// Only a pod that has a node is given its grace period.
	if pod.Spec.NodeName == "" {
		binding := &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID}, Target: corev1.ObjectReference{Name: nodeName}}
		if err := n.SubResource("binding").Create(ctx, pod, binding); err != nil {
			return err
		}
	}
	c, err := startContainer(ctx, n, n.folder, pod)
	if err != nil {
		return err
	}
	n.containers[client.ObjectKeyFromObject(pod)] = c
	n.tending.Go(func() { c.tend(ctx, n) })
	return nil
}

func (n *node) killAll() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, c := range n.containers {
		c.stop(syscall.SIGKILL)
	}
	n.tending.Wait()
}
