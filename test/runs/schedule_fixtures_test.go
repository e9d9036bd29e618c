package runs

import (
	"fmt"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/controller"
	"github.com/datapipelines-dev/datapipelines/internal/dispatch"
	"github.com/datapipelines-dev/datapipelines/test/harness"
)

// movedClock runs as the real one does, from a time that a test chooses.
type movedClock struct{ ahead atomic.Int64 }

func (c *movedClock) Now() time.Time                  { return time.Now().Add(time.Duration(c.ahead.Load())) }
func (c *movedClock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }

func (c *movedClock) set(to string) {
	at, _ := time.Parse(time.RFC3339, to)
	c.ahead.Store(int64(time.Until(at)))
}

// withClock gives the manager a clock of the test's, which must not be parallel.
func withClock(t *testing.T, now string) *movedClock {
	t.Helper()
	clock := &movedClock{}
	clock.set(now)
	withSettings(t, func(settings *controller.Settings) { settings.Clock = clock })
	return clock
}

// logging is the spec of a released pipeline that logs its window, waits at the gate, and fails if
// the window's day is in the table bad.
const logging = `{release: {version: 1}, idempotent: %t, nodes: [
  {id: log, type: DML, source: db, sql: "INSERT INTO loads VALUES (:interval_start, :interval_end)"},
  {id: wait, type: DQL, source: db, dependsOn: [log],
   sql: "SELECT pass() AS passed, 1 / (1 - count(*)) AS fine FROM bad WHERE day = CAST(:interval_start AS timestamp)"}]}`

// newLoadSite is a site with the releases test/load, which is idempotent, and test/append, which is not.
func newLoadSite(t *testing.T) *site {
	t.Helper()
	s := newSite(t)
	s.db.Run(t, "CREATE TABLE loads (since timestamp, until timestamp); CREATE TABLE bad (day timestamp)")
	for name, idempotent := range map[string]bool{"test.load": true, "test.append": false} {
		s.MustApply(manifest("Pipeline", name, fmt.Sprintf(logging, idempotent)))
		s.awaitRelease(name)
	}
	return s
}

func (s *site) awaitRelease(name string) {
	s.t.Helper()
	pipeline := &v1alpha1.Pipeline{ObjectMeta: metav1.ObjectMeta{Name: name}}
	s.Await(pipeline, &pipeline.Observed().ConditionedStatus, v1alpha1.ConditionReady)
}

func (s *site) loads() []string {
	return s.db.Run(s.t, "SELECT to_char(since, 'MM-DD HH24:MI') || ' to ' || to_char(until, 'MM-DD HH24:MI') FROM loads ORDER BY 1")
}

// schedule applies the Schedule named load, and waits until it has been looked at.
func (s *site) schedule(spec string) {
	s.t.Helper()
	s.MustApply(manifest("Schedule", "load", spec))
	s.Eventually(s.scheduled).Should(Satisfy(func(schedule *v1alpha1.Schedule) bool {
		return schedule.Status.ObservedGeneration == schedule.Generation
	}))
}

func (s *site) scheduled() (*v1alpha1.Schedule, error) {
	var schedule v1alpha1.Schedule
	return &schedule, s.Get(s.t.Context(), client.ObjectKey{Name: "load"}, &schedule)
}

// states are those of the Schedule's windows, newest first.
func (s *site) states() (states []v1alpha1.WindowState, err error) {
	schedule, err := s.scheduled()
	for _, run := range schedule.Status.Runs {
		states = append(states, run.State)
	}
	return states, err
}

func are(states ...v1alpha1.WindowState) OmegaMatcher { return Equal(states) }

// jump moves the clock, and wakes the controller, whose timer knows nothing of that.
func (s *site) jump(clock *movedClock, to string) {
	s.t.Helper()
	clock.set(to)
	s.Expect(s.Kubectl("", "annotate", "schedules", "--all", "--overwrite", "woken="+to)).To(HaveSuffix("annotated"))
}

// killExecutors ends every serving executor without warning, and clears its pod away.
func (s *site) killExecutors() {
	s.t.Helper()
	pods, err := s.pods()
	s.Expect(err).NotTo(HaveOccurred())
	for i := range pods {
		if dispatch.Serving(&pods[i]) {
			s.signal(&pods[i], syscall.SIGKILL)
			s.Expect(client.IgnoreNotFound(s.Delete(s.t.Context(), &pods[i]))).To(Succeed())
		}
	}
}

// dpSays runs dp as the user, and returns what it prints to both outputs.
func dpSays(user *harness.User, args ...string) (string, error) {
	printed, err := user.Command(args...).CombinedOutput()
	return strings.TrimSpace(string(printed)), err
}
