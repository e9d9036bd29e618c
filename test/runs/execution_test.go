package runs

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

func TestARunSucceedsAndSaysWhatRanWhere(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	run := s.start("test.quick", func(e *v1alpha1.Execution) {
		e.Annotations = map[string]string{v1alpha1.AnnotationCorrelationID: "order-17"}
	})
	s.succeeds(run)

	s.Expect(run.Status.Holds(run.Generation, v1alpha1.ConditionReady)).To(BeTrue())
	s.Expect(run.Status.Conditions).To(HaveLen(1))
	s.Expect(run.Status.Result).To(Equal(&v1alpha1.ResultSummary{Rows: 1, Columns: 1}))
	s.Expect(run.Status.Draft).To(BeTrue())
	s.Expect(s.stored(run, "pipeline, version, body_hash, requested_by, correlation_id, executor")).
		To(Equal("test/quick|1|" + run.Status.Hash + "|admin|order-17|" + s.podOf(run).Name))
	s.Expect(s.Kubectl("", "get", "executions")).To(MatchRegexp(`test.quick +1 +SUCCEEDED +1 +\S+s +Succeeded`))
}

func TestAFailureIsInTheStatusAndInAnEvent(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.MustApply(manifest("Pipeline", "test.broken", "{nodes: [{id: read, type: DQL, source: db, sql: SELECT * FROM absent}]}"))
	run := s.start("test/broken")

	failure := s.ends(run, v1alpha1.PhaseFailed, fault.QueryFailed)
	s.Expect(failure.Node).To(Equal("read"))
	s.Eventually(func() ([]eventsv1.Event, error) {
		var events eventsv1.EventList
		err := s.List(t.Context(), &events)
		return events.Items, err
	}).Should(ContainElement(And(HaveField("Type", corev1.EventTypeWarning), HaveField("Reason", "QueryExecutionFailed"),
		HaveField("Regarding.UID", run.UID), HaveField("Note", ContainSubstring("absent")))))
}

func TestTheLargestPipelineFailingWithLongMessagesHasItsStatusStored(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	nodes := make([]string, 1000)
	for i := range nodes {
		nodes[i] = fmt.Sprintf(`{id: n%062d, type: DML, source: db, sql: "INSERT INTO marks SELECT repeat('x', 100000)::int"}`, i)
	}
	printed, err := s.Kubectl(manifest("Pipeline", "test.large", "{settings: {maxParallelNodes: 16}, nodes: ["+strings.Join(nodes, ",")+"]}"), "create", "-f", "-")
	s.Expect(err).NotTo(HaveOccurred(), printed)
	run := s.start("test/large")

	failure := s.ends(run, v1alpha1.PhaseFailed, fault.QueryFailed)
	s.Expect(len(failure.Message)).To(BeNumerically("<=", 2048))
	s.Expect(run.Status.Nodes).To(HaveLen(1000))
}

func TestAnIDOf200CharactersRunsInAPodOfItsOwn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	name := strings.Repeat(strings.Repeat("a", 49)+".", 3) + strings.Repeat("b", 50)
	s.MustApply(manifest("Pipeline", name, "{nodes: [{id: one, type: DQL, source: tempdb, sql: SELECT 1 AS one}]}"))
	s.succeeds(s.start(name, dedicated, func(e *v1alpha1.Execution) { e.Name = name }))
}

func TestAWrongParameterFailsTheRunBeforeItStarts(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	run := s.start("test/gated", withParameter("unheard_of", `"\u0000"`))
	s.ends(run, v1alpha1.PhaseFailed, fault.ParameterUnknown)
	s.Expect(s.marks()).To(BeZero())
	s.Expect(s.stored(run, "phase, ticket")).To(Equal("FAILED|"))
}

func TestARunWaitsForAPipelineAndASecretThatAreStillBeingApplied(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	run := s.start("test/late")
	s.Expect(s.Await(run, &run.Status.ConditionedStatus, v1alpha1.ConditionReconciling).Message).To(ContainSubstring("test/late"))
	s.Expect(run.Status.Phase).To(Equal(v1alpha1.PhasePending))

	s.MustApply(manifest("Datasource", "late", "{dialect: postgres, urlSecretRef: {name: late, key: uri}}") + "---\n" +
		manifest("Pipeline", "test.late", "{nodes: [{id: one, type: DQL, source: late, sql: SELECT 1 AS one}]}"))
	s.Eventually(s.status(run)).Should(HaveField("Conditions", ContainElement(HaveField("Message", ContainSubstring("no Secret late")))))
	s.Secret("late", s.db.URL)
	s.succeeds(run)
}

func TestTheRightToRunIsCheckedWhenThePipelineArrives(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	run := newExecution("test/late")
	s.Expect(s.As("viewer", "datapipelines-viewer").Create(t.Context(), run)).To(Succeed())
	s.MustApply(manifest("Pipeline", "test.late", "{nodes: [{id: mark, type: DML, source: db, sql: INSERT INTO marks VALUES (1)}]}"))

	s.ends(run, v1alpha1.PhaseFailed, fault.Forbidden)
	s.Expect(s.marks()).To(BeZero())
}

func (s *site) cancel(execution *v1alpha1.Execution) {
	s.t.Helper()
	s.Expect(s.Patch(s.t.Context(), execution, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"cancel":true}}`)))).To(Succeed())
}

func TestCancellingStopsTheStatementOnTheServer(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	run := s.startGated()
	s.cancel(run)

	s.ends(run, v1alpha1.PhaseAborted, fault.RunAborted)
	s.Expect(run.Status.Nodes).To(HaveExactElements(HaveField("Phase", v1alpha1.PhaseSucceeded), HaveField("Phase", v1alpha1.PhaseAborted)))
	s.Eventually(s.atGate).Should(BeZero())
}

func TestARunThatIsCancelledFromTheStartWritesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.ends(s.start("test/gated", func(e *v1alpha1.Execution) { e.Spec.Cancel = true }), v1alpha1.PhaseAborted, fault.RunAborted)
	s.Expect(s.marks()).To(BeZero())
}

func TestALateCancelLeavesASuccessReady(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	run := s.start("test/quick")
	s.succeeds(run)
	s.cancel(run)
	s.Await(run, &run.Status.ConditionedStatus, v1alpha1.ConditionReady)
	s.Expect(run.Generation).To(BeEquivalentTo(2))
}

func TestDeletingAnExecutionCancelsItsRun(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	run := s.startGated()
	s.Expect(s.Delete(t.Context(), run)).To(Succeed())

	s.Eventually(func() string { return s.stored(run, "phase, outcome->'error'->>'message'") }).Should(Equal("ABORTED|the Execution was deleted"))
	s.Eventually(s.atGate).Should(BeZero())
}

func TestAnExecutionRestoredFromABackupNeverRuns(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.openGate()
	run := s.start("test/gated")
	s.succeeds(run)
	s.Expect(s.Delete(t.Context(), run)).To(Succeed())

	restored := &v1alpha1.Execution{ObjectMeta: metav1.ObjectMeta{Name: run.Name, Annotations: run.Annotations}, Spec: run.Spec}
	s.Expect(s.Create(t.Context(), restored)).To(Succeed())
	s.ends(restored, v1alpha1.PhaseAborted, fault.RunRestored)
	s.Expect(s.marks()).To(Equal(1))
}

func TestAStatusThatIsLostComesBackFromTheRecord(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.openGate()
	run := s.start("test/gated")
	s.succeeds(run)
	first := run.Status.Outcome

	run.Status = v1alpha1.ExecutionStatus{Outcome: v1alpha1.Outcome{Phase: v1alpha1.PhasePending}}
	s.Expect(s.Status().Update(t.Context(), run)).To(Succeed())
	s.Expect(s.finish(run).Outcome).To(Equal(first))
	s.Expect(s.marks()).To(Equal(1))
}

func TestRunsBeyondTheLimitsAreRefusedAtOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t, "{limits: {maxRuns: 2, maxRunsPerIdentity: 1}}")
	first := s.startGated()
	s.Expect(s.ends(s.start("test/quick"), v1alpha1.PhaseFailed, fault.ConcurrencyLimit).Message).To(ContainSubstring("maxRunsPerIdentity"))

	second, third := newExecution("test/gated"), newExecution("test/quick")
	s.Expect(s.As("author", "datapipelines-author").Create(t.Context(), second)).To(Succeed())
	s.Eventually(s.atGate).Should(Equal(2))
	s.Expect(s.As("releaser", "datapipelines-releaser").Create(t.Context(), third)).To(Succeed())
	s.Expect(s.ends(third, v1alpha1.PhaseFailed, fault.ConcurrencyLimit).Message).To(HaveSuffix("limits.maxRuns"))

	s.openGate()
	s.succeeds(first)
	s.succeeds(second)
	s.succeeds(s.start("test/quick"))
}

func TestAResultPastTheLimitFailsTheRun(t *testing.T) {
	t.Parallel()
	s := newSite(t, "{limits: {maxResultMb: 1}}")
	s.MustApply(manifest("Pipeline", "test.wide", `{nodes: [{id: all, type: DQL, source: db, sql: "SELECT repeat('x', 1000) AS x FROM generate_series(1, 5000)"}]}`))
	s.ends(s.start("test/wide"), v1alpha1.PhaseFailed, fault.ResultTooLarge)
}
