package releases

import (
	"errors"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
)

const (
	ready       = v1alpha1.ConditionReady
	reconciling = v1alpha1.ConditionReconciling
	stalled     = v1alpha1.ConditionStalled
)

func TestTheDraftIsTheWorkingCopyWheneverItDiffersFromTheRelease(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	first, second := template("team/a", "SELECT 1"), template("team/a", "SELECT 2")
	standing := func() string {
		status := w.status(first, ready)
		return fmt.Sprint(status.State, " ", status.Version, " over ", status.Current)
	}

	w.mustPut(w.author, first)
	w.Expect(standing()).To(Equal("DRAFT 1 over 0"))
	w.Expect(w.release(first)).To(Succeed())
	w.Expect(standing()).To(Equal("RELEASED 1 over 1"))
	w.mustPut(w.author, second)
	w.Expect(standing()).To(Equal("DRAFT 2 over 1"))
	w.mustPut(w.author, first)
	w.Expect(standing()).To(Equal("RELEASED 1 over 1"))
	w.Expect(w.release(first)).To(failWith("template.version.not_draft"))
}

func TestAStaleHashIsAConflictThatCarriesTheCurrentState(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	first, second := template("team/a", "SELECT 1"), template("team/a", "SELECT 2")
	read := v1alpha1.Hash(first.Definition())
	w.Expect(as(w.author).Save(w.ctx, name(first), first, "")).To(Succeed())
	w.Expect(as(w.releaser).Save(w.ctx, name(first), second, read)).To(Succeed())

	for _, expected := range []string{read, ""} {
		err := as(w.author).Save(w.ctx, name(first), template("team/a", "SELECT 3"), expected)
		w.Expect(err).To(failWith("template.version.conflict"))
		conflict, _ := errors.AsType[*lifecycle.Conflict](err)
		w.Expect(conflict.Current.Definition()).To(Equal(second.Definition()))
	}
	w.Expect(as(w.author).Purge(w.ctx, name(first), read)).To(failWith("template.version.conflict"))
}

func TestEveryEditIsInTheHistoryWithItsAuthor(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	var edits []string
	for i := range 12 {
		user := w.author
		if i%3 == 0 {
			user = w.releaser
		}
		w.mustPut(user, template("team/a", fmt.Sprint("SELECT ", i)))
		edits = append(edits, fmt.Sprint(user.Name, " kubectl SELECT ", i))
	}
	w.Eventually(w.record).WithArguments(
		`SELECT concat_ws(' ', actor, surface, definition->>'body') FROM draft_edits WHERE workspace = :ws ORDER BY at`).Should(Equal(edits))
}

func TestPurgingDropsTheDraftAndIsAudited(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	released, draft, never := template("team/a", "SELECT 1"), template("team/a", "SELECT 2"), template("team/b", "SELECT 3")
	w.publish(released)
	w.mustPut(w.author, draft, never)

	for _, purged := range []v1alpha1.WorkingCopy{draft, never} {
		w.Expect(as(w.author).Purge(w.ctx, name(purged), v1alpha1.Hash(purged.Definition()))).To(Succeed())
	}

	w.Expect(w.status(released, ready).State).To(Equal(v1alpha1.StateReleased))
	w.Expect(as(w.author).WorkingCopy(w.ctx, name(never))).To(BeNil())
	w.Eventually(w.audit).Should(ContainElements("template.version.purged team/a 2 author", "template.version.purged team/b 1 author"))
}

func TestAWorkspaceWithoutAuthoringTakesOnlyReleases(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	w.configure(v1alpha1.WorkspaceSpec{Authoring: new(false)})
	w.Expect(w.put(w.author, template("team/a", "SELECT 1"))).To(failWith("template.authoring.disabled"))

	w.mustPut(w.releaser, declared(template("team/a", "SELECT 1"), 1))
	w.Expect(w.status(template("team/a", ""), ready).Current).To(BeEquivalentTo(1))
	w.Expect(w.put(w.releaser, template("team/a", "SELECT 2"))).To(failWith(fault.AuthoringDisabled.In("Template")))
}

// configure makes the Workspace, and waits until the manager has seen it.
func (w *team) configure(spec v1alpha1.WorkspaceSpec) {
	w.t.Helper()
	workspace := &v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.WorkspaceName}, Spec: spec}
	w.Expect(w.admin.Create(w.ctx, workspace)).To(Succeed())
	w.admin.Await(workspace, &workspace.Status.ConditionedStatus, ready)
}
