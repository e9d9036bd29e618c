package releases

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// request has the author write the report's three drafts, and ask for their release.
func (w *team) request() *v1alpha1.ReleaseRequest {
	w.t.Helper()
	library, body, root := report()
	w.mustPut(w.author, library, body, root)
	review, err := as(w.author).Propose(w.ctx, name(root), true)
	w.Expect(err).NotTo(HaveOccurred())
	request, err := as(w.author).Request(w.ctx, review, "the first report")
	w.Expect(err).NotTo(HaveOccurred())
	w.expectPhase(request, v1alpha1.RequestOpen)
	return request
}

// expectPhase reads the request again, as its author.
func (w *team) expectPhase(request *v1alpha1.ReleaseRequest, phase v1alpha1.RequestPhase) {
	w.t.Helper()
	w.Eventually(func(g Gomega) {
		stored, err := as(w.author).ReleaseRequest(w.ctx, request.Name)
		g.Expect(err).NotTo(HaveOccurred())
		*request = *stored
		g.Expect(request.Status.Phase).To(Equal(phase), "%+v", request.Status)
	}).Should(Succeed())
}

func TestAnApprovalWithKubectlReleasesExactlyWhatWasAskedFor(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	request := w.request()

	printed, err := w.releaser.Kubectl("", "patch", "releaserequest", request.Name, "--type=merge", `-p={"spec":{"decision":{"approve":"`+request.Status.Hash+`"}}}`)
	w.Expect(err).NotTo(HaveOccurred(), printed)

	w.expectPhase(request, v1alpha1.RequestReleased)
	w.Expect(w.states()).To(And(HaveLen(3), HaveEach("RELEASED*")))
	w.Eventually(w.audit).Should(ContainElements(
		"pipeline.release.requested team/report 1 author",
		"pipeline.release.approved team/report 1 releaser",
		"template.version.released team/lib 1 releaser",
		"pipeline.version.released team/report 1 releaser",
	))
}

func TestARejectionHasACommentThatTheAuthorReads(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	request := w.request()
	decide := func(decision v1alpha1.Decision) error { return as(w.releaser).Decide(w.ctx, request.Name, decision) }

	w.Expect(decide(v1alpha1.Decision{Reject: true})).To(failWith(fault.ReleaseRequestInvalid))
	w.Expect(decide(v1alpha1.Decision{Reject: true, Comment: "name the column"})).To(Succeed())

	w.expectPhase(request, v1alpha1.RequestRejected)
	w.Expect(message(&request.Status.ConditionedStatus, ready)).To(Equal("rejected by releaser: name the column"))
	w.Expect(decide(v1alpha1.Decision{Approve: request.Status.Hash})).To(failWith(fault.ReleaseRequestClosed))
	w.Expect(w.states()).To(BeEmpty())
}

func TestAnApprovalDoesNotCoverWhatChangedAfterTheReview(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	request := w.request()
	approval := v1alpha1.Decision{Approve: request.Status.Hash}
	changed := template("team/lib", `{{ define "one" }}2{{ end }}`)
	swap := func(r *v1alpha1.ReleaseRequest) { r.Spec.Dependencies[0].Hash = v1alpha1.Hash(changed.Definition()) }

	w.mustPut(w.author, changed)
	w.expectPhase(request, v1alpha1.RequestOutdated)
	w.Expect(as(w.releaser).Decide(w.ctx, request.Name, approval)).To(failWith("pipeline.release.plan_conflict"))
	w.Expect(change(w, w.author, request, swap)).To(failWith(fault.FieldImmutable))

	w.Expect(w.author.Delete(w.ctx, request)).To(Succeed())
	swap(request)
	request.ResourceVersion = ""
	w.Expect(w.author.Create(w.ctx, request)).To(Succeed())
	w.Expect(as(w.releaser).Decide(w.ctx, request.Name, approval)).To(failWith(fault.ReleaseRequestInvalid))
	w.Expect(w.states()).To(BeEmpty())
}

func TestAnAuthorCannotUseAnApprovalAgainOnceItsReleaseIsWithdrawn(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	// The releaser approves a body of their own, so that its release stalls and can be withdrawn.
	w.configure(v1alpha1.WorkspaceSpec{SecondPerson: new(true)})
	draft := template("team/a", "SELECT 1")
	w.mustPut(w.releaser, draft)
	review, err := as(w.author).Propose(w.ctx, name(draft), false)
	w.Expect(err).NotTo(HaveOccurred())
	request, err := as(w.author).Request(w.ctx, review, "please")
	w.Expect(err).NotTo(HaveOccurred())
	w.Expect(as(w.releaser).Decide(w.ctx, request.Name, v1alpha1.Decision{Approve: review.Hash()})).To(Succeed())
	w.Expect(w.releaser.Delete(w.ctx, w.version(draft, 1, stalled))).To(Succeed())
	w.expectPhase(request, v1alpha1.RequestOutdated)

	// An empty field changes nothing, and yet is a new generation.
	printed, err := w.author.Kubectl("", "patch", "releaserequest", request.Name, "--type=merge", `-p={"spec":{"decision":{"comment":""}}}`)
	w.Expect(err).NotTo(HaveOccurred(), printed)

	w.admin.Await(request, &request.Status.ConditionedStatus, stalled)
	w.Expect(w.states()).To(BeEmpty())
}
