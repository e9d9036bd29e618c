package releases

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/manifest"
)

const forgedStamp = `{"user":"admin","groups":["system:masters"],"surface":"kubectl","time":"2030-01-01T00:00:00.000000Z"}`

func forged[T client.Object](object T) T {
	object.SetAnnotations(map[string]string{
		string(v1alpha1.EditedBy): forgedStamp, string(v1alpha1.RequestedBy): forgedStamp, string(v1alpha1.DecidedBy): forgedStamp,
		v1alpha1.AnnotationDerived: "true", v1alpha1.AnnotationReceipt: "e30.e30",
	})
	return object
}

// writable says, of each resource and subresource of the API, whether the user may write it.
func (w *team) writable(user client.Client) map[string]bool {
	served, err := discovery.NewDiscoveryClientForConfigOrDie(w.admin.Config).ServerResourcesForGroupVersion(v1alpha1.GroupVersion.String())
	w.Expect(err).NotTo(HaveOccurred())
	writable := map[string]bool{}
	for _, resource := range served.APIResources {
		name, subresource, _ := strings.Cut(resource.Name, "/")
		for _, verb := range []string{"create", "update", "patch", "delete", "deletecollection"} {
			review := authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
				Namespace: w.admin.Namespace, Group: v1alpha1.GroupVersion.Group, Resource: name, Subresource: subresource, Verb: verb,
			}}}
			w.Expect(user.Create(w.ctx, &review)).To(Succeed())
			writable[resource.Name] = writable[resource.Name] || review.Status.Allowed
		}
	}
	return writable
}

// A kind or a subresource that is added later shows up here, and has to be thought about.
func TestAnAuthorMayWriteNoVersionStatusOrSetting(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	expected := map[string]bool{"executions": true, "releaserequests": true, "logins": true, "endpoints": true, "laketables": true}
	for _, family := range v1alpha1.Families {
		expected[family.Resource()] = true
	}
	for resource, writable := range w.writable(w.author) {
		w.Expect(writable).To(Equal(expected[resource]), resource)
	}
}

func TestTheAPIPodMayWriteEveryKindAndNoStatus(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	config, err := w.plane.APIConfig()
	w.Expect(err).NotTo(HaveOccurred())
	pod, err := client.New(config, client.Options{})
	w.Expect(err).NotTo(HaveOccurred())
	for resource, writable := range w.writable(pod) {
		w.Expect(writable).To(Equal(!strings.HasSuffix(resource, "/status")), resource)
	}
}

func TestAnAuthorCannotChangeWhatIsLive(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	byHand, byGit, retired := template("team/hand", "SELECT 1"), declared(template("team/git", "SELECT 1"), 1), template("team/retired", "SELECT 1")
	w.publish(byHand, retired)
	w.mustPut(w.releaser, byGit)
	w.status(byGit, ready)
	w.Expect(w.releaser.Delete(w.ctx, retired)).To(Succeed())
	w.mustPut(w.author, template("team/hand", "SELECT 'mine'"))
	review, err := as(w.author).Propose(w.ctx, name(byHand), false)
	w.Expect(err).NotTo(HaveOccurred())
	request, err := as(w.author).Request(w.ctx, review, "please")
	w.Expect(err).NotTo(HaveOccurred())
	approval := &v1alpha1.Decision{Approve: review.Hash()}
	owner := []metav1.OwnerReference{{APIVersion: "datapipelines.dev/v1alpha1", Kind: "ReleaseRequest", Name: request.Name, UID: request.UID}}
	live := w.live()
	edit := func(like *v1alpha1.Template, edit func(*v1alpha1.Template)) error {
		return change(w, w.author, like, edit)
	}
	kubectl := func(stdin string, args ...string) error {
		printed, err := w.author.Kubectl(stdin, args...)
		if err != nil && strings.Contains(strings.ToLower(printed), "forbidden") {
			return fault.Forbidden.Errorf("%s", printed)
		}
		return err
	}
	sameAsGit, _ := manifest.Encode(withKind(byGit))

	for attempt, err := range map[string]error{
		"create a version":                w.author.Create(w.ctx, forged(frozen(byHand, 2))),
		"discard a version":               as(w.author).Act(w.ctx, name(byHand).At(1), discard),
		"delete a version":                w.author.Delete(w.ctx, frozen(byHand, 1)),
		"create with spec.release":        w.author.Create(w.ctx, forged(declared(template("team/new", "SELECT 1"), 1))),
		"add spec.release":                w.put(w.author, declared(template("team/hand", "SELECT 'mine'"), 2)),
		"add an empty spec.release":       kubectl("", "patch", "template", "team.hand", "--type=merge", `-p={"spec":{"release":{}}}`),
		"edit under spec.release":         w.put(w.author, declared(template("team/git", "SELECT 'mine'"), 2)),
		"remove spec.release":             w.put(w.author, template("team/git", "SELECT 1")),
		"label what Git manages":          edit(byGit, func(o *v1alpha1.Template) { o.Labels = map[string]string{"a": "b"} }),
		"annotate what Git manages":       edit(byGit, func(o *v1alpha1.Template) { o.Annotations["kustomize.toolkit.fluxcd.io/reconcile"] = "disabled" }),
		"co-own the fields that it set":   kubectl(string(sameAsGit), "apply", "--server-side", "-f", "-"),
		"give a working copy an owner":    edit(byHand, func(o *v1alpha1.Template) { o.OwnerReferences = owner }),
		"create one with an owner":        w.author.Create(w.ctx, &v1alpha1.Template{ObjectMeta: metav1.ObjectMeta{Name: "team.owned", OwnerReferences: owner}, Spec: byHand.Spec}),
		"give it a finalizer":             edit(byHand, func(o *v1alpha1.Template) { o.Finalizers = []string{"example.com/hold"} }),
		"mark it for an applier to prune": edit(byHand, func(o *v1alpha1.Template) { v1alpha1.Annotate(o, "argocd.argoproj.io/tracking-id", "app") }),
		"make a run that cannot be deleted": w.author.Create(w.ctx, &v1alpha1.Execution{
			ObjectMeta: metav1.ObjectMeta{Name: "held", Finalizers: []string{"example.com/hold"}}, Spec: v1alpha1.ExecutionSpec{Pipeline: pin("team/absent", 0)},
		}),
		"delete what has releases":  w.author.Delete(w.ctx, byHand),
		"delete what Git manages":   w.author.Delete(w.ctx, byGit),
		"delete the collection":     w.author.DeleteAllOf(w.ctx, &v1alpha1.Template{}),
		"revive a deleted id":       w.put(w.author, retired),
		"write a status":            kubectl("", "patch", "template", "team.hand", "--subresource=status", "--type=merge", `-p={"status":{"current":2}}`),
		"approve their own request": as(w.author).Decide(w.ctx, request.Name, *approval),
		"file an approved request": w.author.Create(w.ctx, forged(&v1alpha1.ReleaseRequest{
			ObjectMeta: metav1.ObjectMeta{Name: "approved"}, Spec: v1alpha1.ReleaseRequestSpec{Note: "done", Proposal: review.Proposal, Decision: approval},
		})),
		"repoint a datasource": w.author.Create(w.ctx, datasource("shop", v1alpha1.WritesAlways)),
		"change the Workspace": w.author.Create(w.ctx, &v1alpha1.Workspace{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.WorkspaceName}}),
	} {
		w.Expect(err).To(failWith(fault.Forbidden), attempt)
	}

	t.Log("what is admitted has no effect")
	w.Expect(edit(byHand, func(o *v1alpha1.Template) { forged(o).Status.Current, o.Spec.Body = 2, "SELECT 'again'" })).To(Succeed())
	stored, err := as(w.author).WorkingCopy(w.ctx, name(byHand))
	w.Expect(err).NotTo(HaveOccurred())
	w.Expect(stored.GetAnnotations()).To(And(HaveLen(1), HaveKeyWithValue(string(v1alpha1.EditedBy), ContainSubstring(`"user":"author"`))))
	w.Expect(w.status(byHand, ready).Current).To(BeEquivalentTo(1))
	w.Expect(w.live()).To(Equal(live))
}

func withKind(object *v1alpha1.Template) *v1alpha1.Template {
	object = object.DeepCopy()
	object.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(v1alpha1.KindTemplate))
	return object
}

func TestAFieldPlantedInADraftIsNotReleasedWithAManifest(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"--server-side", "--server-side=false"} {
		w := newTeam(t)
		planted := template("team/a", "SELECT 1")
		w.mustPut(w.author, planted, template("team/b", "SELECT 1"))
		w.Expect(change(w, w.author, planted, func(o *v1alpha1.Template) { o.Spec.Description = "not reviewed" })).To(Succeed())
		apply := func(id string) (string, error) {
			reviewed, _ := manifest.Encode(withKind(declared(template(id, "SELECT 1"), 1)))
			return w.releaser.Kubectl(string(reviewed), "apply", mode, "-f", "-")
		}

		printed, _ := apply("team/a")
		w.Expect(printed).To(ContainSubstring("template.release.plan_conflict"))
		w.Expect(apply("team/b")).Error().NotTo(HaveOccurred(), "a draft that has nothing more is taken over")
	}
}

func TestAPlantedFieldIsNotReleasedByWhoeverEditedTheDraftLast(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"--server-side", "--server-side=false"} {
		w := newTeam(t)
		apply := func(object *v1alpha1.Template) (string, error) {
			reviewed, _ := manifest.Encode(withKind(object))
			return w.releaser.Kubectl(string(reviewed), "apply", mode, "-f", "-")
		}
		draft := template("team/a", "SELECT 1")
		w.Expect(apply(draft)).Error().NotTo(HaveOccurred())
		w.Expect(change(w, w.author, draft, func(o *v1alpha1.Template) { o.Spec.Description = "not reviewed" })).To(Succeed())
		w.Expect(apply(template("team/a", "SELECT 2"))).Error().NotTo(HaveOccurred())

		printed, _ := apply(declared(template("team/a", "SELECT 2"), 1))
		w.Expect(printed).To(ContainSubstring("template.release.plan_conflict"))
	}
}

func TestAnAuthorCannotWriteToADatasource(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	shop := w.datasource("shop", "", `CREATE TABLE visits (n int);
		CREATE FUNCTION visit() RETURNS int LANGUAGE sql AS 'INSERT INTO visits VALUES (1) RETURNING n'`)
	const insert = "INSERT INTO visits VALUES (1)"
	released := pipeline("team/released", pin("team/insert", 1))
	released.Spec.Nodes[0].Type, released.Spec.Nodes[0].Source = v1alpha1.NodeDML, "shop"
	w.publish(template("team/insert", insert), released)
	// This one is asked for before its pipeline exists, when admission cannot tell what it will do.
	early := execution("team/later", 0)
	w.Expect(w.author.Create(w.ctx, early)).To(Succeed())
	w.mustPut(w.releaser, declared(statement("team/later", v1alpha1.NodeDML, "shop", insert), 1))
	w.Expect(w.outcome(early)).To(endWith(fault.Forbidden))

	output := query("team/output", "SELECT 1 AS n")
	output.Spec.Nodes[0].Output = &v1alpha1.Output{Target: v1alpha1.TargetDatasource, Datasource: "shop", Table: "visits", Mode: v1alpha1.WriteAppend}
	guard := query("team/guard", "SELECT 1 AS n")
	guard.Spec.Checks = []v1alpha1.Check{{ID: "a", Source: "shop", SQL: "SELECT visit()", EveryRun: true, Expected: v1alpha1.Expectation{RowCount: new(int64(1))}}}
	twin := released.DeepCopy()
	twin.Name = "team.twin"
	drafts := []*v1alpha1.Pipeline{
		output, guard, twin, parent("team/parent", pin("team/released", 1)), parent("team/over_a_draft", pin("team/dml", 1)),
		statement("team/dml", v1alpha1.NodeDML, "shop", insert),
		statement("team/ddl", v1alpha1.NodeDDL, "shop", "DROP TABLE visits"), statement("team/function", v1alpha1.NodeDQL, "shop", "SELECT visit()"),
	}
	runs := []*v1alpha1.Execution{execution("team/released", 0), execution("team/released", 1), forged(execution("team/released", 1))}
	for _, draft := range drafts {
		w.mustPut(w.author, draft)
		runs = append(runs, execution(draft.Name, 0), execution(draft.Name, 1))
	}
	for _, run := range runs {
		if outcome, err := w.run(w.author, run); err == nil {
			w.Expect(outcome).NotTo(succeed(), fmt.Sprint(run.Spec.Pipeline))
		}
		_, _ = w.run(w.author, rehearsal(run.Spec.Pipeline.ID, run.Spec.Pipeline.Version))
	}
	w.Expect(w.run(w.admin, execution("team/dml", 0))).To(endWith(fault.DraftWriteRefused), "whoever runs the draft")
	w.Expect(shop.Run(t, "SELECT count(*) FROM visits")).To(Equal([]string{"0"}))

	t.Log("a draft of a template does not reach the release that pins it")
	w.mustPut(w.author, template("team/insert", "INSERT INTO visits VALUES (666)"))
	w.Expect(w.run(w.releaser, execution("team/released", 0))).To(succeed())
	w.Expect(shop.Run(t, "SELECT n FROM visits")).To(Equal([]string{"1"}))
}
