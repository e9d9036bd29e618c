package runs

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/schedule"
	"github.com/datapipelines-dev/datapipelines/test/harness"
)

const (
	succeeded = v1alpha1.WindowSucceeded
	// suspended never ticks, so its tests need no clock and run in parallel.
	suspended = "cron: '@daily', suspend: true"
)

func TestATickRunsOnceWhateverRestartsResumesOrIsPruned(t *testing.T) {
	clock := withClock(t, "2027-10-30T12:00:00Z")
	s := newLoadSite(t)
	s.openGate()
	const nightly = "pipeline: {id: test/append}, cron: '30 2 * * *', timeZone: Europe/Berlin"
	s.schedule("{" + nightly + "}")
	entered, _ := s.scheduled()

	// The manager is away at the tick, and its successor's timer finds the next.
	harness.Plane.StopManager()
	clock.set("2027-10-31T00:30:05Z")
	startManager(t)
	s.Eventually(s.states).Should(are(succeeded))
	s.schedule("{" + nightly + ", suspend: true}")
	s.schedule("{" + nightly + "}")
	restartManager(t)
	s.jump(clock, "2027-10-31T01:30:01Z") // The clocks show 02:30 again.

	// The Execution is pruned, and the status is as it was before the tick.
	s.Expect(s.DeleteAllOf(t.Context(), &v1alpha1.Execution{})).To(Succeed())
	s.jump(clock, "2027-10-31T00:31:00Z")
	s.Eventually(func() error {
		current, _ := s.scheduled()
		current.Status = entered.Status
		return s.Status().Update(t.Context(), current)
	}).Should(Succeed())
	s.Eventually(s.states).Should(are(succeeded))
	s.Expect(s.Kubectl("", "get", "executions", "-o", "name")).To(BeEmpty())

	s.jump(clock, "2027-11-01T01:29:58Z")
	s.Eventually(s.states).Should(are(succeeded, succeeded))
	s.Expect(s.loads()).To(Equal([]string{"10-30 00:30 to 10-31 00:30", "10-31 00:30 to 11-01 01:30"}))
	s.Expect(s.Kubectl("", "get", "schedules")).To(MatchRegexp(`Europe/Berlin +SUCCEEDED +2027-11-02T01:30:00Z +Scheduled`))
}

func TestATickThatComesWhileTheRecordIsDownRunsWhenItIsBack(t *testing.T) {
	clock := withClock(t, "2027-01-01T12:00:00Z")
	s := newLoadSite(t)
	s.openGate()
	s.schedule("{pipeline: {id: test/append}, cron: '@daily'}")
	harness.Plane.StopRecord()
	restore := sync.OnceFunc(func() { s.Expect(harness.Plane.StartRecord(context.WithoutCancel(t.Context()))).To(Succeed()) })
	t.Cleanup(restore)

	s.jump(clock, "2027-01-02T00:00:01Z")
	s.Eventually(s.scheduled).Should(HaveField("Status.Conditions", ContainElement(HaveField("Reason", "CannotRun"))))
	s.jump(clock, "2027-01-02T05:00:00Z")
	restore()
	s.Eventually(s.states).Should(are(succeeded))
	s.Expect(s.loads()).To(ConsistOf("01-01 00:00 to 01-02 00:00"))
}

func TestAWebhookHearsOfAMissedTickAndOfAFailure(t *testing.T) {
	notices := make(chan map[string]any, 10)
	var calls atomic.Int32
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) == 1 {
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
			return
		}
		body, _ := io.ReadAll(r.Body)
		notice := map[string]any{"path": r.URL.Path}
		_ = json.Unmarshal(body, &notice)
		notices <- notice
	}))
	defer hook.Close()
	clock := withClock(t, "2027-01-01T12:00:00Z")
	s := newLoadSite(t)
	s.db.Run(t, "UPDATE gate SET open = true; INSERT INTO bad VALUES ('2027-01-03')")
	s.Secret("hook", hook.URL+"/token-in-the-path\n")
	s.schedule("{pipeline: {id: test/load}, cron: '@daily', notify: {urlSecretRef: {name: hook, key: uri}}}")

	s.jump(clock, "2027-01-04T00:01:00Z")
	s.Eventually(notices).Should(Receive(And(HaveKeyWithValue("event", "missed"), HaveKeyWithValue("path", "/token-in-the-path"),
		HaveKeyWithValue("interval_start", "2027-01-01T00:00:00Z"), HaveKeyWithValue("interval_end", "2027-01-03T00:00:00Z"))))
	s.Eventually(notices).Should(Receive(And(HaveKeyWithValue("event", "failed"), HaveKeyWithValue("text", ContainSubstring("division by zero")))))
	s.Eventually(s.scheduled).Should(HaveField("Status.Notices", BeEmpty()))
	s.Expect(calls.Load()).To(BeEquivalentTo(3))

	s.Expect(recordDatabase().Run(t, "SELECT phase, executor LIKE 'dp-executor-%', outcome->'error'->>'message' FROM runs WHERE kind = 'notice' AND namespace = '"+s.Namespace+"'")).
		To(ConsistOf("FAILED|t|the webhook answered with status 307", "SUCCEEDED|t|", "SUCCEEDED|t|"))
	s.Expect(s.Kubectl("", "get", "schedules,events", "-o", "yaml")).To(And(ContainSubstring("nothing ran for"), Not(ContainSubstring("token-in-the-path"))))
}

func TestALostRunOfAnIdempotentPipelineIsRepeated(t *testing.T) {
	t.Parallel()
	s := newLoadSite(t)
	s.schedule("{pipeline: {id: test/load}, " + suspended + "}")
	first, err := dpSays(s.User, "schedule", "run", "load")
	s.Expect(err).NotTo(HaveOccurred(), first)
	s.Eventually(s.atGate).Should(Equal(1))
	s.killExecutors()
	s.openGate()

	s.Eventually(s.states).Should(are(succeeded))
	s.Expect(s.loads()).To(HaveLen(2))
	s.Expect(dpSays(s.User, "schedule", "runs", "load")).To(MatchRegexp("SUCCEEDED +" + strings.TrimSuffix(first, "1") + "2"))
}

func TestAnyOtherLostRunBlocksItsScheduleUntilAPersonHasLooked(t *testing.T) {
	t.Parallel()
	s := newLoadSite(t)
	s.schedule("{pipeline: {id: test/append}, " + suspended + "}")
	s.Expect(dpSays(s.User, "schedule", "run", "load")).To(HavePrefix("load-now-"))
	s.Eventually(s.atGate).Should(Equal(1))
	// What the draft says of itself counts for nothing.
	s.Expect(s.Kubectl("", "patch", "pipeline", "test.append", "--type=merge", "-p", `{"spec": {"release": null, "idempotent": true}}`)).To(HaveSuffix("patched"))
	s.killExecutors()
	s.openGate()

	blocked := &v1alpha1.Schedule{ObjectMeta: metav1.ObjectMeta{Name: "load"}}
	s.Expect(s.Await(blocked, &blocked.Status.ConditionedStatus, v1alpha1.ConditionStalled).Message).To(HaveSuffix("dp schedule unblock load"))
	refusal, _ := dpSays(s.User, "schedule", "run", "load")
	s.Expect(refusal).To(ContainSubstring(string(fault.ScheduleBlocked)))
	s.Expect(s.loads()).To(HaveLen(1))

	s.Expect(dpSays(s.User, "schedule", "unblock", "load")).To(Equal("unblocked load"))
	s.Expect(dpSays(s.User, "schedule", "run", "load")).To(HavePrefix("load-now-"))
	s.Eventually(s.states).Should(are(succeeded, v1alpha1.WindowFailed))
}

func TestAnAuthorGainsNothingByASchedule(t *testing.T) {
	t.Parallel()
	s := newLoadSite(t)
	s.openGate()
	author, releaser := s.As("author", "datapipelines-author"), s.As("releaser", "datapipelines-releaser")
	refusal := func(user *harness.User, manifest string) string {
		printed, err := user.Kubectl(manifest, "apply", "-f", "-")
		s.Expect(err).To(HaveOccurred(), printed)
		return printed
	}
	load := manifest("Schedule", "load", "{pipeline: {id: test/draft}, "+suspended+"}")
	s.Expect(refusal(author, load)).To(ContainSubstring("forbidden"))
	s.Expect(refusal(author, manifest("Backfill", "load", "{pipeline: {id: test/load}, cron: '@daily', from: '2026-01-01', to: '2026-01-02'}"))).To(ContainSubstring("forbidden"))
	s.Expect(refusal(releaser, manifest("Schedule", "told", "{pipeline: {id: test/load}, "+suspended+", notify: {urlSecretRef: {name: db, key: uri}}}"))).
		To(ContainSubstring("may not read the Secret db"))

	// A draft does not run, even where drafts may write.
	marking := func(n string) string {
		return "nodes: [{id: mark, type: DML, source: db, sql: INSERT INTO marks VALUES (" + n + ")}]"
	}
	author.MustApply(manifest("Pipeline", "test.draft", "{"+marking("1")+"}"))
	s.Expect(releaser.Kubectl(load, "apply", "-f", "-")).To(ContainSubstring("only a release runs unattended"))
	s.Expect(dpSays(releaser, "schedule", "run", "load")).To(HavePrefix("load-now-"))
	s.Eventually(s.scheduled).Should(HaveField("Status.Runs", ConsistOf(HaveField("Error", HaveField("Code", HaveSuffix("not_released"))))))

	// Nor does one that follows a release. No Execution can take the run's name, or its stamp.
	printed, err := dpSays(releaser, "release", "test/draft", "--yes")
	s.Expect(err).NotTo(HaveOccurred(), printed)
	author.MustApply(manifest("Pipeline", "test.draft", "{"+marking("2")+"}"))
	current, _ := s.scheduled()
	patch := client.MergeFrom(current.DeepCopy())
	s.Expect(schedule.RunNow(current)).To(Succeed())
	run := &v1alpha1.Execution{ObjectMeta: metav1.ObjectMeta{Name: schedule.RunNowName(current)}}
	s.Expect(author.Create(t.Context(), newExecution("test/draft", func(e *v1alpha1.Execution) { e.Name = run.Name }))).To(MatchError(ContainSubstring("kept for a run of load")))
	stamped := newExecution("test/draft")
	v1alpha1.RequestedBy.Set(stamped, v1alpha1.Attribution{User: schedule.User(current), Surface: v1alpha1.SurfaceSchedule})
	s.Expect(author.Create(t.Context(), stamped)).To(Succeed())
	s.ends(stamped, v1alpha1.PhaseAborted, fault.RunRestored)
	s.Expect(releaser.Patch(t.Context(), current, patch)).To(Succeed())
	s.Eventually(s.states).Should(are(succeeded, v1alpha1.WindowFailed))
	s.Expect(s.db.Run(t, "SELECT n FROM marks")).To(ConsistOf("1"))

	s.succeeds(run)
	s.Expect(s.stored(run, "requested_by")).To(Equal("system:datapipelines:schedule:load"))
	s.Expect(author.Delete(t.Context(), run)).To(MatchError(ContainSubstring("may not cancel")))
	s.Expect(releaser.Delete(t.Context(), run)).To(Succeed())
}

func TestAScheduleWithALongNameKeepsItsSpecAndItsLabelsToItself(t *testing.T) {
	t.Parallel()
	s := newLoadSite(t)
	s.openGate()
	name := strings.Repeat("a", 200)
	document := manifest("Schedule", name+", labels: {app.kubernetes.io/instance: shop}", "{pipeline: {id: test/load}, "+suspended+"}")
	s.MustApply(document)
	execution, err := dpSays(s.User, "schedule", "run", name)
	s.Expect(err).NotTo(HaveOccurred(), execution)
	run := &v1alpha1.Execution{ObjectMeta: metav1.ObjectMeta{Name: execution}}
	s.succeeds(run)
	s.Expect(run.Labels).To(BeEmpty())
	s.Expect(s.Kubectl(document, "diff", "-f", "-")).To(BeEmpty())
}

func TestAVersionThatASchedulePinsCannotBeDiscardedOrDeleted(t *testing.T) {
	t.Parallel()
	s := newLoadSite(t)
	s.schedule("{pipeline: {id: test/load, version: 1}, " + suspended + "}")
	for _, args := range [][]string{
		{"delete", "pipelineversion", "test.load.v1"},
		{"patch", "pipelineversion", "test.load.v1", "--type=merge", "-p", `{"spec": {"action": {"type": "` + string(v1alpha1.ActionDiscard) + `"}}}`},
	} {
		printed, _ := s.Kubectl("", args...)
		s.Expect(printed).To(ContainSubstring("pinned by the Schedule load"))
	}
}

func TestAdmissionListsEveryFaultOfASchedule(t *testing.T) {
	t.Parallel()
	printed, err := harness.NewNamespace(t).Kubectl(manifest("Schedule", "load",
		"{cron: '0 0 30 2 *', timeZone: Mars/Olympus, missed: all, overlap: skip, parameters: {interval_end: x}, notify: {}}"), "apply", "-f", "-")
	g := NewWithT(t)
	g.Expect(err).To(HaveOccurred())
	for _, path := range []string{"pipeline.id", "cron", "timeZone", "overlap", "parameters.interval_end", "notify.urlSecretRef"} {
		g.Expect(printed).To(ContainSubstring("spec." + path))
	}
}
