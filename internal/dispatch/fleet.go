package dispatch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/internal/executor"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

const (
	// linkLifetime is how long the connections to a pod that is not called are kept.
	linkLifetime = 10 * time.Minute
	// poolLifetime is how long reads share one list of a pool's pods.
	poolLifetime = 50 * time.Millisecond
)

// +kubebuilder:rbac:groups="",resources=pods,verbs=get;list;watch

// Fleet is the executor pods, and the connections to them.
type Fleet struct {
	// Cache holds the pods that have ExecutorLabels. Live is asked before one is taken for gone.
	Cache, Live client.Reader
	Dialer      *executor.Dialer

	pools *cache.Expiring
	mu    sync.Mutex
	links map[linkKey]*link
}

// linkKey has the workspace of the run, not of the pod: that is whose name the certificate must bear.
type linkKey struct {
	pod, workspace types.UID
	address        string
}

type link struct {
	*executor.Client
	used time.Time
	// shunned is set from when a call times out until the pod answers again. It is then offered no runs.
	shunned atomic.Bool
	// reading counts the quick reads under way.
	reading atomic.Int32
}

func (l *link) shun() {
	if l.shunned.Swap(true) {
		return
	}
	go func() {
		defer l.shunned.Store(false)
		for since := time.Now(); time.Since(since) < linkLifetime; {
			if !errors.Is(l.Release(context.Background(), "no-ticket"), context.DeadlineExceeded) {
				return
			}
		}
	}()
}

// Pods lists a namespace's executor pods, oldest first, so that runs pack and the newest fall idle.
// They are the cache's own.
func (f *Fleet) Pods(ctx context.Context, namespace string) ([]*corev1.Pod, error) {
	var list corev1.PodList
	err := f.Cache.List(ctx, &list, client.InNamespace(namespace), client.MatchingLabelsSelector{Selector: executorPods}, client.UnsafeDisableDeepCopy)
	pods := make([]*corev1.Pod, len(list.Items))
	for i := range list.Items {
		pods[i] = &list.Items[i]
	}
	slices.SortFunc(pods, func(a, b *corev1.Pod) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	return pods, err
}

// pool lists the pods of a namespace's pool that were serving a moment ago. A read may be offered to one that has gone since.
func (f *Fleet) pool(ctx context.Context, namespace string) ([]*corev1.Pod, error) {
	if pods, kept := f.pools.Get(namespace); kept {
		return pods.([]*corev1.Pod), nil
	}
	pods, err := f.Pods(ctx, namespace)
	if pods = slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return !InPool(pod) || !Serving(pod) }); len(pods) > 0 {
		f.pools.Set(namespace, pods, poolLifetime)
	}
	return pods, err
}

// pod is nil if the pod does not exist.
func (f *Fleet) pod(ctx context.Context, namespace, name string) (*corev1.Pod, error) {
	if pod, _ := f.cachedPod(ctx, namespace, name); pod != nil {
		return pod, nil
	}
	return getPod(ctx, f.Live, namespace, name)
}

func (f *Fleet) cachedPod(ctx context.Context, namespace, name string) (*corev1.Pod, error) {
	return getPod(ctx, f.Cache, namespace, name)
}

func getPod(ctx context.Context, from client.Reader, namespace, name string) (*corev1.Pod, error) {
	var pod corev1.Pod
	if err := from.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &pod, client.UnsafeDisableDeepCopy); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return &pod, nil
}

func (f *Fleet) link(pod *corev1.Pod, run *record.Run) *link {
	port := cmp.Or(pod.Annotations[AnnotationPort], strconv.Itoa(executor.Port))
	key := linkKey{pod.UID, run.Workspace, net.JoinHostPort(pod.Status.PodIP, port)}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.links == nil {
		f.links = map[linkKey]*link{}
	}
	if f.links[key] == nil {
		maps.DeleteFunc(f.links, func(_ linkKey, l *link) bool {
			stale := time.Since(l.used) > linkLifetime
			if stale {
				l.Close()
			}
			return stale
		})
		f.links[key] = &link{Client: f.Dialer.Client(key.address, executor.ServerName(run.Namespace, run.Workspace))}
	}
	f.links[key].used = time.Now()
	return f.links[key]
}

// reserve keeps a pod that hangs from holding up every run in turn.
func (l *link) reserve(ctx context.Context, assignment *executor.Assignment, patience time.Duration) (ticket string, err error) {
	if l.shunned.Load() {
		return "", errors.New("it does not answer")
	}
	if ticket, err = l.Reserve(ctx, assignment, patience); errors.Is(err, context.DeadlineExceeded) {
		l.shun()
	}
	return ticket, err
}
