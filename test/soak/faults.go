package soak

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/test/cluster"
)

// component is what a fault strikes. The installation's are named as their label is.
type component string

const (
	manager  component = "manager"
	apiPod   component = "api"
	executor component = "executor"
	record   component = "postgresql"
	postgres component = "the PostgreSQL datasource"
	mariadb  component = "the MariaDB datasource"
)

// kind is one way to harm a component. Strike fails if it found nothing to harm, and is then tried again.
type kind struct {
	verb   string
	target component
	strike func(*soak, blow) error
}

var kinds = [...]kind{
	{"kill", manager, (*soak).kill}, {"delete", manager, (*soak).delete},
	{"kill", apiPod, (*soak).kill}, {"delete", apiPod, (*soak).delete},
	{"kill", executor, (*soak).kill}, {"delete", executor, (*soak).delete},
	{"kill", record, (*soak).kill}, {"delete", record, (*soak).delete},
	{"disconnect", record, (*soak).disconnect}, {"disconnect", postgres, (*soak).disconnect}, {"crash", postgres, (*soak).crash},
	{"disconnect", mariadb, (*soak).disconnectMariaDB}, {"kill", mariadb, (*soak).kill},
	{"stall", manager, (*soak).stall}, {"stall", apiPod, (*soak).stall}, {"stall", executor, (*soak).stall},
	{"stall", record, (*soak).stall}, {"stall", postgres, (*soak).stall},
}

// longestStall is past the 15 s after which the leader has lost its lease, and an executor its runs.
const longestStall = 25 * time.Second

// EachOnce is the number of faults among which each kind comes once.
const EachOnce = len(kinds)

// blow is one fault, with all that the seed decides of it.
type blow struct {
	kind
	// pick chooses among the component's pods.
	pick int
	// A hasty blow does not wait for the recovery from the one before.
	hasty          bool
	pause, stalled time.Duration
}

type season struct {
	spared component
	blows  []blow
}

// plan deals the kinds in turn, each to a season that does not spare its target.
func plan(faults int, random *rand.Rand) []season {
	// The executor's is last, so that what is left on it at the end has had a season to pile up.
	seasons := []season{{spared: manager}, {spared: apiPod}, {spared: executor}}
	upTo := func(longest time.Duration) time.Duration { return time.Duration(random.Int64N(int64(longest))) }
	for n := range faults {
		next := blow{kind: kinds[n%len(kinds)], pick: random.Int(), hasty: random.IntN(2) == 0, pause: upTo(time.Second), stalled: upTo(longestStall)}
		at := random.IntN(len(seasons))
		for seasons[at].spared == next.target {
			at = random.IntN(len(seasons))
		}
		seasons[at].blows = slices.Insert(seasons[at].blows, random.IntN(len(seasons[at].blows)+1), next)
	}
	return seasons
}

func (s *soak) deal(b blow) {
	if since := time.Now(); !b.hasty {
		s.awaitProgress(s.inserts(), s.calls())
		s.t.Log("runs and calls succeed after", time.Since(since).Round(100*time.Millisecond))
	}
	time.Sleep(b.pause)
	s.Eventually(func() error { return b.strike(s, b) }).Should(gomega.Succeed())
	s.t.Log(time.Now().UTC().Format("15:04:05.0"), b.verb, b.target)
}

func (s *soak) podsOf(c component) []corev1.Pod {
	switch c {
	case executor:
		return cluster.Pods(s.t, s.Name, string(c))
	case postgres:
		return cluster.FixturePods(s.t, "postgres")
	case mariadb:
		return cluster.FixturePods(s.t, "mariadb")
	default:
		return cluster.Pods(s.t, cluster.System, string(c))
	}
}

func down(pod corev1.Pod) bool {
	return pod.DeletionTimestamp != nil || len(pod.Status.ContainerStatuses) == 0 || pod.Status.ContainerStatuses[0].State.Running == nil
}

// victim is a pod that runs. Of the managers it is the leader, if that does.
func (s *soak) victim(b blow) (*corev1.Pod, error) {
	pods, leader := slices.DeleteFunc(s.podsOf(b.target), down), cluster.Leader(s.t)
	if len(pods) == 0 {
		return nil, errors.New("no pod is running")
	}
	if at := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Name == leader }); at >= 0 {
		return &pods[at], nil
	}
	return &pods[b.pick%len(pods)], nil
}

func (s *soak) kill(b blow) error {
	pod, err := s.victim(b)
	if err != nil {
		return err
	}
	if err := cluster.Signal(s.t, "KILL", pod); err != nil {
		return err
	}
	// Until the kubelet has noticed, the dead process could be picked or measured.
	s.Eventually(func() []string { return containers(slices.DeleteFunc(s.podsOf(b.target), down)...) }).ShouldNot(gomega.ContainElements(containers(*pod)))
	return nil
}

// stall stops a pod's processes for a while. To the others it is silent, as behind a broken network, and it
// wakes believing what it did before. Kubernetes may have ended it by then.
func (s *soak) stall(b blow) error {
	pod, err := s.victim(b)
	if err != nil {
		return err
	}
	_, err = cluster.Beside(s.t, pod, fmt.Sprintf(`kill -STOP "${pids[@]}" || exit; sleep %.1f; kill -CONT "${pids[@]}" || true`, b.stalled.Seconds()))
	return err
}

func (s *soak) delete(b blow) error {
	pod, err := s.victim(b)
	if err != nil {
		return err
	}
	return s.objects.Delete(s.t.Context(), pod, client.Preconditions{UID: &pod.UID})
}

// disconnect ends all of the product's sessions with a PostgreSQL.
func (s *soak) disconnect(b blow) error {
	run := s.TrySQL
	if b.target == record {
		run = recordSQL
	}
	ended, err := run("SELECT pg_terminate_backend(pid) FROM " + sessions)
	if err == nil && ended == "" {
		return errors.New("nothing is connected")
	}
	return err
}

func recordSQL(statements string) (string, error) {
	return cluster.Try(statements, "kubectl", "-n", cluster.System, "exec", "-i", cluster.RecordPod, "--", "psql", "-qAt", "-v", "ON_ERROR_STOP=1")
}
