package runs

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/controller"
	"github.com/datapipelines-dev/datapipelines/internal/dispatch"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/local"
	"github.com/datapipelines-dev/datapipelines/internal/record"
	"github.com/datapipelines-dev/datapipelines/test/harness"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

// site is a namespace with a PostgreSQL database, db, that drafts may write to. Its table marks
// counts writes, and its function pass() returns only while the gate is open.
type site struct {
	*harness.User
	*WithT
	t  *testing.T
	db servers.Database
}

const siteSchema = `
CREATE TABLE marks (n int);
CREATE TABLE gate (open bool);
INSERT INTO gate VALUES (false);
CREATE FUNCTION pass() RETURNS int VOLATILE LANGUAGE plpgsql AS
$$ BEGIN WHILE NOT (SELECT open FROM gate) LOOP PERFORM pg_sleep(0.02); END LOOP; RETURN 1; END $$;`

const siteManifests = `
apiVersion: datapipelines.dev/v1alpha1
kind: Datasource
metadata: {name: db}
spec: {dialect: postgres, urlSecretRef: {name: db, key: uri}, writes: always}
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata: {name: test.quick}
spec:
  nodes: [{id: answer, type: DQL, source: db, sql: SELECT 42 AS answer}]
---
apiVersion: datapipelines.dev/v1alpha1
kind: Pipeline
metadata: {name: test.gated}
spec:
  nodes:
    - {id: mark, type: DML, source: db, sql: INSERT INTO marks VALUES (1)}
    - {id: wait, type: DQL, source: db, sql: SELECT pass() AS passed, dependsOn: [mark]}
`

// newSite takes the spec of the namespace's Workspace, if it is to have one.
func newSite(t *testing.T, workspace ...string) *site {
	t.Helper()
	s := &site{User: harness.NewNamespace(t), WithT: NewWithT(t), t: t, db: servers.Postgres.New(t)}
	s.db.Run(t, siteSchema)
	s.furnish(workspace...)
	return s
}

func (s *site) furnish(workspace ...string) {
	s.t.Helper()
	s.Secret("db", s.db.URL)
	manifests := siteManifests
	for _, spec := range workspace {
		manifests = workspaceWith(spec) + "\n---" + manifests
	}
	s.MustApply(manifests)
}

func workspaceWith(spec string) string { return manifest("Workspace", "default", spec) }

func manifest(kind, name, spec string) string {
	return fmt.Sprintf("apiVersion: datapipelines.dev/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: %s\n", kind, name, spec)
}

func newExecution(pipeline string, changes ...func(*v1alpha1.Execution)) *v1alpha1.Execution {
	execution := &v1alpha1.Execution{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "run-"},
		Spec:       v1alpha1.ExecutionSpec{Pipeline: v1alpha1.Pin{ID: pipeline}},
	}
	for _, change := range changes {
		change(execution)
	}
	return execution
}

func dedicated(execution *v1alpha1.Execution) {
	execution.Spec.Settings.Executor = v1alpha1.ExecutorDedicated
}

func (s *site) start(pipeline string, changes ...func(*v1alpha1.Execution)) *v1alpha1.Execution {
	s.t.Helper()
	execution := newExecution(pipeline, changes...)
	s.Expect(s.Create(s.t.Context(), execution)).To(Succeed())
	return execution
}

// startGated returns once the run has written its mark and waits at the gate.
func (s *site) startGated(changes ...func(*v1alpha1.Execution)) *v1alpha1.Execution {
	s.t.Helper()
	before := s.atGate()
	execution := s.start("test/gated", changes...)
	s.Eventually(s.atGate).Should(Equal(before + 1))
	s.Eventually(s.status(execution)).Should(HaveField("Phase", v1alpha1.PhaseRunning))
	return execution
}

func (s *site) count(query string) int {
	s.t.Helper()
	n, err := strconv.Atoi(s.db.Run(s.t, query)[0])
	s.Expect(err).NotTo(HaveOccurred())
	return n
}

func (s *site) atGate() int {
	return s.count("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND state = 'active' AND query LIKE '%AS pass' || 'ed%'")
}

func (s *site) marks() int { return s.count("SELECT count(*) FROM marks") }

func (s *site) openGate() { s.db.Run(s.t, "UPDATE gate SET open = true") }

// status reads the Execution again each time that it is called.
func (s *site) status(execution *v1alpha1.Execution) func() (v1alpha1.ExecutionStatus, error) {
	return func() (v1alpha1.ExecutionStatus, error) {
		execution.Status = v1alpha1.ExecutionStatus{}
		err := s.Get(s.t.Context(), client.ObjectKeyFromObject(execution), execution)
		return execution.Status, err
	}
}

func (s *site) finish(execution *v1alpha1.Execution) v1alpha1.ExecutionStatus {
	s.t.Helper()
	s.Eventually(s.status(execution)).Should(Satisfy(func(status v1alpha1.ExecutionStatus) bool { return status.Phase.Finished() }))
	return execution.Status
}

func (s *site) succeeds(execution *v1alpha1.Execution) {
	s.t.Helper()
	status := s.finish(execution)
	s.Expect(status.Phase).To(Equal(v1alpha1.PhaseSucceeded), "%+v", status.Error)
}

func (s *site) ends(execution *v1alpha1.Execution, phase v1alpha1.Phase, code fault.Code) *v1alpha1.Failure {
	s.t.Helper()
	status := s.finish(execution)
	s.Expect(status.Phase).To(Equal(phase), "%+v", status.Error)
	s.Expect(status.Error.Code).To(Equal(string(code)), status.Error.Message)
	s.Expect(status.Holds(execution.Generation, v1alpha1.ConditionStalled)).To(BeTrue())
	return status.Error
}

// stored reads a column of the run's row with psql.
func (s *site) stored(execution *v1alpha1.Execution, column string) string {
	return strings.Join(recordDatabase().Run(s.t, fmt.Sprintf("SELECT %s FROM runs WHERE id = '%s'", column, execution.UID)), "\n")
}

func (s *site) pods() ([]corev1.Pod, error) {
	var list corev1.PodList
	err := s.List(s.t.Context(), &list, client.MatchingLabels(dispatch.ExecutorLabels))
	return list.Items, err
}

func (s *site) podOf(execution *v1alpha1.Execution) *corev1.Pod {
	s.t.Helper()
	var pod corev1.Pod
	s.Expect(s.Get(s.t.Context(), client.ObjectKey{Name: execution.Status.Executor}, &pod)).To(Succeed())
	return &pod
}

// signal sends a signal to the process of one of the plane's pods.
func (s *site) signal(pod *corev1.Pod, signal syscall.Signal) {
	s.t.Helper()
	pid, err := strconv.Atoi(pod.Annotations[local.AnnotationPID])
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(syscall.Kill(pid, signal)).To(Succeed())
}

func (s *site) namespace() *corev1.Namespace {
	s.t.Helper()
	var namespace corev1.Namespace
	s.Expect(s.Get(s.t.Context(), client.ObjectKey{Name: s.Namespace}, &namespace)).To(Succeed())
	return &namespace
}

func recordDatabase() servers.Database {
	return servers.Database{Server: servers.Postgres, URL: harness.Plane.Settings.RecordURL}
}

func openRecord(t *testing.T) *record.DB {
	t.Helper()
	db, err := record.Open(harness.Plane.Settings.RecordURL)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(db.Close)
	return db
}

// withSettings starts the manager again with other settings, until the test ends.
func withSettings(t *testing.T, change func(*controller.Settings)) {
	t.Helper()
	before := harness.Plane.Settings
	t.Cleanup(func() {
		harness.Plane.Settings = before
		restartManager(t)
	})
	change(&harness.Plane.Settings)
	restartManager(t)
}

func restartManager(t *testing.T) {
	t.Helper()
	harness.Plane.StopManager()
	startManager(t)
}

func startManager(t *testing.T) {
	t.Helper()
	// Not the test's context, which has ended by the time of a cleanup.
	NewWithT(t).Expect(harness.Plane.StartManager(context.WithoutCancel(t.Context()))).To(Succeed())
}

func example(t *testing.T, suffix string) string {
	t.Helper()
	text, err := os.ReadFile("../../examples/monthly-revenue/monthly-revenue" + suffix)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func withParameter(name, value string) func(*v1alpha1.Execution) {
	return func(execution *v1alpha1.Execution) {
		execution.Spec.Parameters = map[string]apiextensionsv1.JSON{name: {Raw: []byte(value)}}
	}
}
