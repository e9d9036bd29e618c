package releases

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

const (
	discard  = v1alpha1.ActionDiscard
	restore  = v1alpha1.ActionRestore
	switchTo = v1alpha1.ActionSwitch
)

// report is a pipeline over a template over a library, each a draft of version 1.
func report() (library, body *v1alpha1.Template, root *v1alpha1.Pipeline) {
	return template("team/lib", `{{ define "one" }}1{{ end }}`),
		template("team/body", `SELECT {{ template "lib.one" . }} AS n`, pin("team/lib", 1)),
		pipeline("team/report", pin("team/body", 1))
}

func (w *team) act(action v1alpha1.ActionType, of v1alpha1.Member, number int32) error {
	return as(w.releaser).Act(w.ctx, name(of).At(number), action)
}

func TestAReleaseIsStampedGatedAndAudited(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	draft := query("team/a", "SELECT 1 AS n")
	w.publish(draft)

	version := w.version(draft, 1, ready)
	for _, gate := range []string{"Valid", "DependenciesReleased", "ChecksPassed"} {
		w.Expect(meta.IsStatusConditionTrue(version.Observed().Conditions, gate)).To(BeTrue(), gate)
	}
	w.Expect(version.Observed().Released.User).To(Equal("releaser"))
	w.Expect(v1alpha1.EditedBy.Of(version).User).To(Equal("author"))
	w.Expect(w.audit()).To(Equal([]string{"pipeline.version.released team/a 1 releaser"}))
	w.Expect(w.record(`SELECT hash FROM releases WHERE workspace = :ws`)).To(Equal([]string{v1alpha1.Hash(draft.Definition())}))
}

func TestAVersionsBodyCannotChange(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	draft := template("team/a", "SELECT 1")
	w.publish(draft)

	err := change(w, w.admin, frozen(draft, 1), func(v v1alpha1.Version) { v1alpha1.CopyDefinition(v, template("team/a", "SELECT 2")) })
	w.Expect(err).To(failWith("template.version.immutable"))
}

func TestDraftDependenciesAreReleasedOnlyWhenIncluded(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	library, body, root := report()
	w.mustPut(w.author, root, body, library)

	_, err := as(w.releaser).Propose(w.ctx, name(root), false)
	w.Expect(err).To(failWith("pipeline.release.dependency_not_released"))
	w.Expect(w.releaser.Create(w.ctx, frozen(root, 1))).To(Succeed())
	w.Expect(w.version(root, 1, reconciling).Observed().Error.Code).To(Equal("pipeline.release.dependency_not_released"))
	w.Expect(w.status(root, reconciling).Current).To(BeZero())

	w.Expect(w.release(root)).To(Succeed())
	w.Expect(w.audit()).To(Equal([]string{
		"template.version.released team/lib 1 releaser",
		"template.version.released team/body 1 releaser",
		"pipeline.version.released team/report 1 releaser",
	}))
	w.Expect(w.record(`SELECT count(DISTINCT xmin::text) FROM audit_events WHERE workspace = :ws`)).To(Equal([]string{"1"}))
}

func TestADependencyThatChangedAfterTheReviewStopsTheWholeRelease(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	library, body, root := report()
	w.mustPut(w.author, library, body, root)
	review, err := as(w.releaser).Propose(w.ctx, name(root), true)
	w.Expect(err).NotTo(HaveOccurred())

	changed := template("team/lib", `{{ define "one" }}2{{ end }}`)
	w.mustPut(w.author, changed)
	w.status(changed, ready)
	w.Expect(as(w.releaser).Release(w.ctx, review, "")).To(Succeed())

	_, err = as(w.releaser).AwaitRelease(w.ctx, review.Draft, func(string) {})
	w.Expect(err).To(failWith("pipeline.release.plan_conflict"))
	w.Expect(w.record(`SELECT id FROM releases WHERE workspace = :ws`)).To(BeEmpty())

	w.Expect(w.releaser.Delete(w.ctx, frozen(root, 1))).To(Succeed())
	w.Eventually(w.states).Should(BeEmpty(), "the members are withdrawn with their request")
}

func TestWhatIsReleasedIsTheReviewedBodyEvenIfTheDraftMovesOn(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	reviewed := template("team/a", "SELECT 1")
	w.mustPut(w.author, reviewed)
	review, err := as(w.releaser).Propose(w.ctx, name(reviewed), false)
	w.Expect(err).NotTo(HaveOccurred())
	w.mustPut(w.author, template("team/a", "SELECT 2"))

	w.Expect(as(w.releaser).Release(w.ctx, review, "")).To(Succeed())

	w.Expect(w.version(reviewed, 1, ready).Definition()).To(Equal(reviewed.Definition()))
	w.expectCurrent(reviewed, 1)
	w.Expect(w.status(reviewed, ready).Version).To(BeEquivalentTo(2))
}

func TestANewRequestReplacesOneThatHasNotPassed(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	w.Expect(w.releaser.Create(w.ctx, frozen(pipeline("team/a", pin("team/missing", 1)), 1))).To(Succeed())
	better := query("team/a", "SELECT 1 AS n")
	w.Expect(w.version(better, 1, reconciling).Observed().State).To(Equal(v1alpha1.StateDraft))

	w.mustPut(w.releaser, better)
	w.Expect(w.release(better)).To(Succeed())

	w.Expect(w.version(better, 1, ready).Definition()).To(Equal(better.Definition()))
	w.Eventually(w.audit).Should(ContainElement("pipeline.version.withdrawn team/a 1 releaser"))
}

func TestCurrentIsWhatWasReleasedOrSwitchedToLast(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	a := template("team/a", "SELECT 1")
	w.publish(a, template("team/a", "SELECT 2"), template("team/a", "SELECT 3"))

	for _, step := range []struct {
		action          v1alpha1.ActionType
		number, current int32
	}{{switchTo, 1, 1}, {discard, 1, 3}, {discard, 3, 2}, {restore, 3, 3}, {restore, 1, 1}, {switchTo, 2, 2}, {switchTo, 1, 1}} {
		w.Expect(w.act(step.action, a, step.number)).To(Succeed())
		status := w.status(a, ready)
		w.Expect(status.Current).To(Equal(step.current), "after %v", step)
		w.Expect(status.State).To(Equal(v1alpha1.StateReleased), "a working copy with no draft follows")
	}
	w.Expect(w.audit()[3:]).To(Equal([]string{
		"template.current_switched team/a 1 releaser",
		"template.version.discarded team/a 1 releaser",
		"template.version.discarded team/a 3 releaser",
		"template.version.restored team/a 3 releaser",
		"template.version.restored team/a 1 releaser",
		"template.current_switched team/a 2 releaser",
		"template.current_switched team/a 1 releaser",
	}))

	draft := template("team/a", "SELECT 4")
	w.mustPut(w.author, draft)
	w.Expect(w.act(switchTo, a, 2)).To(Succeed())
	w.Expect(w.status(a, ready)).To(And(HaveField("Version", int32(4)), HaveField("Hash", v1alpha1.Hash(draft.Definition()))))
	w.Expect(w.act(restore, a, 2)).To(failWith("template.version.not_discarded"))
}

func TestImportingAnOlderVersionDoesNotMoveCurrent(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	for _, number := range []int32{5, 2} {
		w.Expect(w.releaser.Create(w.ctx, frozen(template("team/a", "SELECT 1"), number))).To(Succeed())
		w.version(template("team/a", ""), number, ready)
	}
	w.Expect(w.states()).To(Equal(map[string]string{"team.a.v2": "RELEASED", "team.a.v5": "RELEASED*"}))
}

func TestAPinnedVersionCanBeNeitherDiscardedNorDeleted(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	library, body, root := report()
	w.publish(library, body, root)

	w.Expect(w.act(discard, body, 1)).To(failWith("template.version.pinned"))
	w.Expect(w.admin.Delete(w.ctx, frozen(body, 1))).To(failWith("template.version.pinned"))

	w.Expect(w.act(discard, root, 1)).To(Succeed())
	w.Expect(w.act(discard, body, 1)).To(Succeed())
	w.Expect(w.act(restore, root, 1)).To(failWith("pipeline.release.dependency_not_released"))
	w.Expect(w.act(restore, body, 1)).To(Succeed())
	w.Expect(w.version(root, 1, ready).Observed().State).To(Equal(v1alpha1.StateDiscarded), "a refused action stays refused")
	w.Expect(w.act(restore, root, 1)).To(Succeed())
}

func TestAReleaseCannotPinADiscardedVersion(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	library, body, _ := report()
	w.publish(library)
	w.Expect(w.act(discard, library, 1)).To(Succeed())

	w.Expect(w.releaser.Create(w.ctx, frozen(body, 1))).To(Succeed())
	w.Expect(w.version(body, 1, stalled).Observed().Error.Message).To(ContainSubstring("was discarded"))
}

func TestANamespaceThatIsGoingAwayTakesPinnedVersionsWithIt(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	library, body, _ := report()
	w.publish(library, body)

	printed, err := w.admin.Kubectl("", "delete", "namespace", w.admin.Namespace, "--wait=false")
	w.Expect(err).NotTo(HaveOccurred(), printed)
	w.Expect(w.admin.Delete(w.ctx, frozen(library, 1))).To(Succeed())
}

func TestADeletedReleaseKeepsItsNumber(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	second := template("team/a", "SELECT 2")
	w.publish(template("team/a", "SELECT 1"), second)
	w.version(second, 2, ready)

	w.Expect(w.releaser.Delete(w.ctx, frozen(second, 2))).To(Succeed())
	w.expectCurrent(second, 1)
	w.Expect(w.status(second, ready).Version).To(BeEquivalentTo(3))
	w.Eventually(w.audit).Should(ContainElement("template.version.deleted team/a 2 releaser"))

	w.Expect(w.releaser.Create(w.ctx, frozen(template("team/a", "SELECT 'other'"), 2))).To(Succeed())
	w.Expect(w.version(second, 2, stalled).Observed().Error.Code).To(Equal("template.version.immutable"))
}

func TestReleasesOutliveTheirWorkingCopy(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	library, body, _ := report()
	w.publish(library)

	w.Expect(w.releaser.Delete(w.ctx, library)).To(Succeed())

	w.publish(body)
	w.Eventually(w.audit).Should(ContainElement("template.working_copy.deleted team/lib 1 releaser"))
}

func TestASecondPersonMustRelease(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	w.configure(v1alpha1.WorkspaceSpec{SecondPerson: new(true)})
	library, body, _ := report()
	w.mustPut(w.releaser, library)
	w.mustPut(w.author, body)

	w.Expect(w.release(body)).To(failWith("template.release.second_person_required"), "the releaser wrote a member")
	w.Expect(w.releaseAs(w.admin, body, "")).To(Succeed())

	unreviewed := template("team/direct", "SELECT 1")
	w.Expect(w.releaser.Create(w.ctx, frozen(unreviewed, 1))).To(Succeed())
	w.version(unreviewed, 1, stalled)
	byHand := declared(template("team/by_hand", "SELECT 1"), 1)
	w.mustPut(w.releaser, byHand)
	w.Expect(message(&w.status(byHand, stalled).ConditionedStatus, stalled)).To(ContainSubstring("second_person_required"))

	merged := declared(template("team/merged", "SELECT 1"), 1)
	merged.Annotations = map[string]string{v1alpha1.AnnotationCommit: "main@sha1:0a1b2c"}
	w.mustPut(w.flux(), merged)
	w.Expect(w.version(merged, 1, ready).Observed().Released.Commit).To(Equal("main@sha1:0a1b2c"))
	w.Expect(w.record(`SELECT details->>'commit' FROM audit_events WHERE workspace = :ws AND id = 'team/merged'`)).To(Equal([]string{"main@sha1:0a1b2c"}))
}

func TestALongIdIsReleasedAndItsLabelsAreNotInherited(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	long := declared(query(strings.Repeat(strings.Repeat("a", 49)+"/", 3)+strings.Repeat("b", 50), "SELECT 1 AS n"), 1)
	long.Labels = map[string]string{"app.kubernetes.io/instance": "reports"}
	w.mustPut(w.releaser, long)

	w.Expect(w.version(long, 1, ready).GetLabels()).To(BeEmpty())
}
