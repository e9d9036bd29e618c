package releases

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/polling"
	"github.com/fluxcd/pkg/ssa"
	ssautils "github.com/fluxcd/pkg/ssa/utils"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/test/harness"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

const example = "../../examples/gitops"

// repository is a Git repository that starts as the example.
type repository struct {
	*team
	dir string
}

func (w *team) newRepository() *repository {
	w.t.Helper()
	r := &repository{w, w.t.TempDir()}
	w.Expect(os.CopyFS(r.dir, os.DirFS(filepath.Join(example, "manifests")))).To(Succeed())
	r.git("init")
	r.commit()
	return r
}

func (r *repository) git(args ...string) {
	r.t.Helper()
	identity := []string{"-C", r.dir, "-c", "user.name=author", "-c", "user.email=author@example.com", "-c", "commit.gpgsign=false"}
	printed, err := exec.CommandContext(r.ctx, "git", append(identity, args...)...).CombinedOutput()
	r.Expect(err).NotTo(HaveOccurred(), string(printed))
}

func (r *repository) commit() {
	r.git("add", "-A")
	r.git("commit", "-m", "Change")
}

// merge makes one edit, bumps, and commits.
func (r *repository) merge(file, old, replacement string) {
	r.t.Helper()
	path := filepath.Join(r.dir, file)
	text := r.read(path)
	r.Expect(text).To(ContainSubstring(old))
	r.Expect(os.WriteFile(path, []byte(strings.Replace(text, old, replacement, 1)), 0o644)).To(Succeed())
	_, _, err := r.dp(r.author, "", "bump", "-f", r.dir, "--base", "HEAD", "--check")
	r.Expect(err).To(MatchError("exit status 1"))
	r.mustDP(r.author, "bump", "-f", r.dir, "--base", "HEAD")
	r.mustDP(r.author, "validate", "-f", r.dir)
	r.commit()
}

func (w *team) read(path string) string {
	w.t.Helper()
	text, err := os.ReadFile(path)
	w.Expect(err).NotTo(HaveOccurred())
	return string(text)
}

// applier is Flux's own, with the rights that the example gives it.
type applier struct {
	*team
	manager *ssa.ResourceManager
}

func (w *team) newApplier(shop servers.Database) *applier {
	w.t.Helper()
	w.admin.Secret("shop", shop.URL)
	rights, _, _ := strings.Cut(w.read(filepath.Join(example, "flux.yaml")), "---\napiVersion: kustomize")
	w.admin.MustApply(strings.ReplaceAll(rights, "namespace: shop", "namespace: "+w.admin.Namespace))
	flux := w.admin.As("system:serviceaccount:" + w.admin.Namespace + ":flux")
	w.Eventually(func() error { return flux.Create(w.ctx, datasource("shop", ""), client.DryRunAll) }).Should(Succeed())
	poller := polling.NewStatusPoller(flux, flux.RESTMapper(), polling.Options{})
	return &applier{w, ssa.NewResourceManager(flux, poller, ssa.Owner{Field: "kustomize-controller", Group: "kustomize.toolkit.fluxcd.io"})}
}

// sync applies the repository as one batch, and waits for its health as Flux does.
func (a *applier) sync(r *repository) (*ssa.ChangeSet, error) {
	a.t.Helper()
	var objects []*unstructured.Unstructured
	top, _ := filepath.Glob(filepath.Join(r.dir, "*.yaml"))
	below, _ := filepath.Glob(filepath.Join(r.dir, "*", "*.yaml"))
	for _, path := range append(top, below...) {
		read, err := ssautils.ReadObjects(strings.NewReader(a.read(path)))
		a.Expect(err).NotTo(HaveOccurred())
		objects = append(objects, read...)
	}
	for _, object := range objects {
		object.SetNamespace(a.admin.Namespace)
	}
	a.manager.SetOwnerLabels(objects, "shop", a.admin.Namespace)
	changes, err := a.manager.ApplyAllStaged(a.ctx, objects, ssa.DefaultApplyOptions())
	if err != nil {
		return nil, err
	}
	return changes, a.manager.WaitForSet(changes.ToObjMetadataSet(), ssa.WaitOptions{Interval: 100 * time.Millisecond, Timeout: harness.Patience, FailFast: true})
}

func (w *team) newShop() servers.Database {
	shop := servers.Postgres.New(w.t)
	shop.Run(w.t, w.read(filepath.Join(example, "shop.sql")))
	return shop
}

// live gives the hash of each id's current release, under the release's name.
func (w *team) live() map[string]string {
	printed, err := w.admin.Kubectl("", "get", "pipelineversions,templateversions", "-o",
		`jsonpath={range .items[?(@.status.current==true)]}{.metadata.name}={.status.hash} {end}`)
	w.Expect(err).NotTo(HaveOccurred(), printed)
	live := map[string]string{}
	for entry := range strings.FieldsSeq(printed) {
		name, hash, _ := strings.Cut(entry, "=")
		live[name] = hash
	}
	return live
}

func TestFluxReleasesARepositoryRevertsItAndBuildsASecondCluster(t *testing.T) {
	w := newTeam(t)
	shop, r := w.newShop(), w.newRepository()
	flux := w.newApplier(shop)
	report := pipeline("shop/daily_revenue")

	t.Log("one batch turns healthy, and applying it again changes nothing")
	w.Expect(flux.sync(r)).Error().NotTo(HaveOccurred())
	w.expectCurrent(report, 1)
	w.Expect(flux.sync(r)).To(HaveField("Entries", HaveEach(HaveField("Action", ssa.UnchangedAction))))

	t.Log("a shared macro takes one edit and a bump")
	r.merge("templates/rules.yaml", "status = 'paid'", "status IN ('paid', 'shipped')")
	w.Expect(flux.sync(r)).Error().NotTo(HaveOccurred())
	good := w.live()
	w.Expect(good).To(And(HaveKey("shop.rules.v2"), HaveKey("shop.sales.v2"), HaveKey("shop.daily-revenue.v2")))

	t.Log("a failing check leaves the old release live, and the batch unhealthy")
	r.merge("templates/rules.yaml", "'shipped'", "'shipped', 'refunded'")
	_, err := flux.sync(r)
	w.Expect(err).To(MatchError(ContainSubstring("shop.daily-revenue")))
	w.Expect(w.status(report, stalled).Current).To(BeEquivalentTo(2))
	w.Expect(w.version(report, 3, stalled).Observed().Checks).To(ConsistOf(HaveField("Verdict", v1alpha1.VerdictFail)))

	t.Log("a revert withdraws the request, and switches back what was released")
	r.git("revert", "--no-edit", "HEAD")
	w.Expect(flux.sync(r)).Error().NotTo(HaveOccurred())
	w.Expect(w.live()).To(Equal(good))
	w.Eventually(w.states).ShouldNot(HaveKey("shop.daily-revenue.v3"))
	w.Expect(w.audit()).To(ContainElement(HavePrefix("template.current_switched shop/rules 2 system:serviceaccount:")))

	t.Log("a held pin keeps its version in the repository")
	pinned := filepath.Join(r.dir, "templates/sales.yaml")
	w.Expect(os.WriteFile(pinned, []byte(strings.Replace(w.read(pinned), "rules, version: 2}", "rules, version: 2} # dp: hold", 1)), 0o644)).To(Succeed())
	r.merge("templates/rules.yaml", "'shipped'", "'shipped', 'collected'")
	w.Expect(flux.sync(r)).Error().NotTo(HaveOccurred())
	w.Expect(w.live()).To(And(HaveKey("shop.rules.v4"), HaveKey("shop.sales.v2")))

	t.Log("the same repository builds an identical second cluster")
	second := w.inAnEmptyCluster()
	w.Expect(second.newApplier(shop).sync(r)).Error().NotTo(HaveOccurred())
	w.Expect(second.live()).To(Equal(w.live()))
}

func TestAReleasedNumberNeverTakesAnotherBody(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	first := declared(template("team/a", "SELECT 1"), 1)
	w.mustPut(w.releaser, first)
	w.status(first, ready)

	w.Expect(w.put(w.admin, declared(template("team/a", "SELECT 2"), 1))).To(failWith("template.version.immutable"))
}

func TestTheCommandsLeaveWhatGitManagesToGit(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	managed := declared(template("team/a", "SELECT 2"), 2)
	w.Expect(w.releaser.Create(w.ctx, frozen(template("team/a", "SELECT 1"), 1))).To(Succeed())
	w.mustPut(w.releaser, managed)
	hash := w.status(managed, ready).Hash
	w.version(managed, 1, ready)

	w.Expect([]error{
		as(w.releaser).Save(w.ctx, name(managed), template("team/a", "SELECT 3"), hash),
		as(w.releaser).Purge(w.ctx, name(managed), hash),
		w.release(managed), w.act(switchTo, managed, 1), w.act(discard, managed, 2),
	}).To(HaveEach(failWith("template.version.managed_by_git")))
}

func TestVersionsAreAdmittedInAnyOrderWithoutWorkingCopies(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	library, body, root := report()
	for _, workingCopy := range []v1alpha1.WorkingCopy{root, body} {
		w.Expect(w.releaser.Create(w.ctx, frozen(workingCopy, 1))).To(Succeed())
		w.version(workingCopy, 1, reconciling)
	}
	w.Expect(w.releaser.Create(w.ctx, frozen(library, 1))).To(Succeed())
	w.version(root, 1, ready)
}

func TestApplyingAgainShowsNoDifference(t *testing.T) {
	t.Parallel()
	templates := filepath.Join(example, "manifests/templates")
	for _, mode := range []string{"--server-side=false", "--server-side"} {
		w := newTeam(t)
		printed, err := w.releaser.Kubectl("", "apply", mode, "-f", templates)
		w.Expect(err).NotTo(HaveOccurred(), printed)
		w.status(template("shop/rules", ""), ready)
		w.status(template("shop/sales", ""), ready)

		printed, err = w.releaser.Kubectl("", "diff", mode, "-f", templates)
		w.Expect(err).NotTo(HaveOccurred(), printed)
	}
}
