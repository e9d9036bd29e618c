package releases

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/workspace"
	"github.com/datapipelines-dev/datapipelines/test/harness"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

func execution(id string, version int32) *v1alpha1.Execution {
	return &v1alpha1.Execution{ObjectMeta: metav1.ObjectMeta{GenerateName: "run-"}, Spec: v1alpha1.ExecutionSpec{Pipeline: pin(id, version)}}
}

func rehearsal(id string, version int32) *v1alpha1.Execution {
	run := execution(id, version)
	run.Spec.Rehearse = true
	return run
}

// run returns the outcome of an Execution, or why admission refused it.
func (w *team) run(user *harness.User, run *v1alpha1.Execution) (*v1alpha1.Outcome, error) {
	w.t.Helper()
	if err := user.Create(w.ctx, run); err != nil {
		return nil, err
	}
	return w.outcome(run), nil
}

func (w *team) outcome(run *v1alpha1.Execution) *v1alpha1.Outcome {
	w.t.Helper()
	w.Eventually(func(g Gomega) {
		g.Expect(w.admin.Get(w.ctx, client.ObjectKeyFromObject(run), run)).To(Succeed())
		g.Expect(run.Status.Phase.Finished()).To(BeTrue(), "%+v", run.Status)
	}).Should(Succeed())
	return &run.Status.Outcome
}

func succeed() OmegaMatcher { return HaveField("Phase", v1alpha1.PhaseSucceeded) }

func endWith(code fault.Code) OmegaMatcher { return HaveField("Error.Code", string(code)) }

func rowsOf(id string, count int) *v1alpha1.Pipeline {
	return query(id, fmt.Sprintf("SELECT * FROM range(%d)", count))
}

func returnRows(count int) OmegaMatcher { return HaveField("Result.Rows", int64(count)) }

func TestAnExecutionRunsWhatWasAppliedAMomentBefore(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	for i := 1; i <= 6; i++ {
		number := int32(i)
		w.mustPut(w.releaser, declared(template("team/body", fmt.Sprintf("SELECT * FROM range(%d)", i)), number), declared(pipeline("team/released", pin("team/body", number)), number))
		w.Expect(w.run(w.releaser, execution("team/released", 0))).To(returnRows(i))
		w.mustPut(w.author, rowsOf("team/draft", i))
		w.Expect(w.run(w.author, execution("team/draft", 0))).To(returnRows(i))
	}
}

func TestWithoutAVersionTheDraftRunsAndWithOneTheRelease(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	w.publish(rowsOf("team/a", 1), rowsOf("team/a", 2))
	w.mustPut(w.author, rowsOf("team/a", 3))
	w.Expect(w.act(discard, pipeline("team/a"), 1)).To(Succeed())

	w.Expect(w.run(w.author, execution("team/a", 0))).To(returnRows(3))
	w.Expect(w.run(w.author, execution("team/a", 2))).To(returnRows(2))
	w.Expect(w.run(w.author, execution("team/a", 1))).To(endWith("pipeline.version.not_released"))
}

func TestWithoutItsWorkingCopyAnIDResolvesOnlyWithAVersion(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	deleted := rowsOf("team/a", 1)
	w.publish(deleted)
	w.Expect(w.releaser.Delete(w.ctx, deleted)).To(Succeed())
	reader := lifecycle.Reader{Directory: &workspace.Directory{Cache: w.admin, Live: w.admin}}

	_, err := reader.Resolve(w.ctx, w.admin.Namespace, pin("team/a", 0), 0)
	w.Expect(err).To(BeAssignableToTypeOf(&lifecycle.Wait{}), "it may be on its way")
	_, err = reader.Resolve(w.ctx, w.admin.Namespace, pin("team/a", 0), lifecycle.ApplyGrace)
	w.Expect(err).To(failWith("pipeline.version.not_found"))
	w.Expect(w.run(w.author, execution("team/a", 1))).To(returnRows(1))
}

func TestEachRoleRunsWhatItMay(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	viewer := w.admin.As("viewer", "datapipelines-viewer")
	w.datasource("shop", "", "CREATE TABLE visits (n int)")
	sandbox := w.datasource("sandbox", v1alpha1.WritesAlways, "CREATE TABLE visits (n int)")
	insert := func(id, source string) *v1alpha1.Pipeline {
		return statement(id, v1alpha1.NodeDML, source, "INSERT INTO visits VALUES (1)")
	}
	w.publish(rowsOf("team/read", 1), insert("team/write", "shop"))
	w.mustPut(w.author, rowsOf("team/draft", 1), insert("team/play", "sandbox"))
	roles := []*harness.User{viewer, w.author, w.releaser}

	for first, runs := range [][]*v1alpha1.Execution{
		{execution("team/read", 0)},
		{execution("team/draft", 0), rehearsal("team/write", 1), execution("team/play", 0)},
		{execution("team/write", 0)},
	} {
		for _, run := range runs {
			w.Expect(w.run(roles[first], run.DeepCopy())).To(succeed(), "%+v", run.Spec)
			if first > 0 {
				w.Expect(roles[first-1].Create(w.ctx, run)).To(failWith(fault.Forbidden), "%+v", run.Spec)
			}
		}
	}
	w.Expect(sandbox.Run(t, "SELECT count(*) FROM visits")).To(Equal([]string{"1"}))
}

func TestOnlyItsOwnerOrAnAdminCancelsARunAndNobodyEditsIt(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	run := execution("team/not_yet", 0)
	w.Expect(w.author.Create(w.ctx, run)).To(Succeed())
	cancel := func(stored *v1alpha1.Execution) { stored.Spec.Cancel = true }

	w.Expect(change(w, w.author, run, func(stored *v1alpha1.Execution) { stored.Spec.Rehearse = true })).To(failWith(fault.FieldImmutable))
	w.Expect(change(w, w.releaser, run, cancel)).To(failWith(fault.Forbidden))
	w.Expect(w.releaser.Delete(w.ctx, run)).To(failWith(fault.Forbidden))
	w.Expect(change(w, w.author, run, cancel)).To(Succeed())
	w.Expect(w.admin.As("workspace-admin", "datapipelines-admin").Delete(w.ctx, run)).To(Succeed())
}

// checked reads a table, and expects it to have a row count.
func checked(source string, count int) *v1alpha1.Pipeline {
	object := statement("team/checked", v1alpha1.NodeDQL, "shop", "SELECT * FROM visits")
	table := map[string]string{"shop": "visits", v1alpha1.Scratch: v1alpha1.ResultTable}[source]
	object.Spec.Checks = []v1alpha1.Check{{
		ID: "count", Source: source, SQL: "SELECT count(*) FROM " + table,
		Expected: v1alpha1.Expectation{Value: &apiextensionsv1.JSON{Raw: fmt.Append(nil, count)}},
	}}
	return object
}

func TestAFailedCheckStallsUntilAPersonGivesAReason(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	w.datasource("shop", "", "CREATE TABLE visits AS SELECT 1 AS n")
	w.publish(checked("shop", 1), checked(v1alpha1.Scratch, 1))
	failing := checked("shop", 5)
	w.mustPut(w.author, failing)

	w.Expect(w.release(failing)).To(failWith(fault.CheckFailed))
	w.Expect(w.version(failing, 3, stalled).Observed()).To(And(
		HaveField("State", v1alpha1.StateDraft), HaveField("Checks", ConsistOf(HaveField("Observed", "1")))))
	w.Expect(w.status(failing, stalled).Current).To(BeEquivalentTo(2))

	w.Expect(w.releaseAs(w.releaser, failing, "too short")).To(failWith(fault.ReasonTooShort))
	w.Expect(w.releaseAs(w.releaser, failing, "the backfill is late")).To(Succeed())
	w.Expect(w.record(`SELECT concat_ws(' ', details->>'reason', details->'checks'->0->>'verdict') FROM audit_events WHERE workspace = :ws AND version = 3`)).
		To(Equal([]string{"the backfill is late fail"}))
}

func TestAFailedCheckHoldsEveryMemberBack(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	library, body, root := report()
	root.Spec.Checks = []v1alpha1.Check{{ID: "none", Source: v1alpha1.Scratch, SQL: "SELECT * FROM result", Expected: v1alpha1.Expectation{RowCount: new(int64(0))}}}
	w.mustPut(w.author, library, body, root)

	w.Expect(w.release(root)).To(failWith(fault.CheckFailed))
	w.Expect(w.states()).To(And(HaveLen(3), HaveEach("DRAFT")))

	w.Expect(w.release(library)).To(Succeed(), "a member can still be asked for by itself")
	w.Expect(w.states()).To(And(HaveKeyWithValue("team.lib.v1", "RELEASED*"), HaveKeyWithValue("team.body.v1", "DRAFT")))
}

func TestAMemberPassesItsOwnChecks(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	shop := w.datasource("shop", "", "CREATE TABLE visits (n int)")
	root := parent("team/parent", pin("team/checked", 1))
	w.mustPut(w.author, checked("shop", 1), root)

	w.Expect(w.release(root)).To(failWith(fault.CheckFailed))
	w.Expect(w.states()).To(And(HaveLen(2), HaveEach("DRAFT")))

	shop.Run(t, "INSERT INTO visits VALUES (1)")
	w.Expect(w.release(root)).To(Succeed(), "asking again runs them again")
	w.Expect(w.states()).To(And(HaveLen(2), HaveEach("RELEASED*")))
}

func TestACheckThatCannotConnectIsRetried(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	shop := w.datasource("shop", "", "CREATE TABLE visits AS SELECT 1 AS n")
	allowConnections := func(allow bool) {
		server := servers.Database{Server: servers.Postgres, URL: servers.Setting(t, "POSTGRES")}
		server.Run(t, fmt.Sprintf("ALTER DATABASE %s ALLOW_CONNECTIONS %t", shop.Address(t).Path[1:], allow))
	}
	allowConnections(false)
	waiting := declared(checked("shop", 1), 1)
	w.mustPut(w.releaser, waiting)
	w.Eventually(func() *v1alpha1.Failure { return w.version(waiting, 1, reconciling).Observed().Error }).
		Should(HaveField("Code", string(fault.ConnectionFailed)))

	allowConnections(true)
	w.expectCurrent(waiting, 1)
}
