package releases

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/controller"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/local"
	"github.com/datapipelines-dev/datapipelines/test/harness"
)

// inAnEmptyCluster starts another control plane, with a record of its own and a namespace of this
// one's name. It is for tests that are not parallel.
func (w *team) inAnEmptyCluster() *team {
	w.t.Helper()
	// Not the test's own folder: PostgreSQL's user must be able to reach it, and its path is short.
	dir, err := os.MkdirTemp("", "dp-test-")
	w.Expect(err).NotTo(HaveOccurred())
	w.t.Cleanup(func() { os.RemoveAll(dir) })
	plane, err := local.Start(w.ctx, dir, controller.DefaultSettings(), local.APISettings(0))
	w.Expect(err).NotTo(HaveOccurred())
	harness.Plane = plane
	w.t.Cleanup(func() { plane.Stop(); harness.Plane = w.plane })

	admin := harness.NewNamespace(w.t)
	w.Expect(admin.Create(w.ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: w.admin.Namespace}})).To(Succeed())
	everywhere, err := client.New(admin.Config, client.Options{Scheme: controller.Scheme})
	w.Expect(err).NotTo(HaveOccurred())
	admin.Client, admin.Namespace = client.NewNamespacedClient(everywhere, w.admin.Namespace), w.admin.Namespace
	return &team{WithT: w.WithT, t: w.t, ctx: w.ctx, plane: plane, admin: admin}
}

// backUp saves objects as a backup tool does: without status, and without what the server assigns.
func (w *team) backUp(args ...string) []unstructured.Unstructured {
	w.t.Helper()
	printed, err := w.admin.Kubectl("", append([]string{"get", "-o", "json"}, args...)...)
	w.Expect(err).NotTo(HaveOccurred(), printed)
	var list unstructured.UnstructuredList
	w.Expect(json.Unmarshal([]byte(printed), &list)).To(Succeed())
	for _, object := range list.Items {
		delete(object.Object, "status")
		for _, field := range []string{"uid", "resourceVersion", "creationTimestamp", "generation", "ownerReferences"} {
			unstructured.RemoveNestedField(object.Object, "metadata", field)
		}
	}
	return list.Items
}

// restore skips what exists already, as Velero does.
func (w *team) restore(objects []unstructured.Unstructured) {
	w.t.Helper()
	everywhere, err := client.New(w.admin.Config, client.Options{})
	w.Expect(err).NotTo(HaveOccurred())
	for _, object := range objects {
		w.Expect(client.IgnoreAlreadyExists(everywhere.Create(w.ctx, object.DeepCopy()))).To(Succeed())
	}
}

// tangle releases three versions of an id, discards the last, and switches to the first.
func (w *team) tangle() {
	w.t.Helper()
	a := template("team/a", "SELECT 1")
	w.publish(a, template("team/a", "SELECT 2"), template("team/a", "SELECT 3"))
	w.Expect(w.act(switchTo, a, 2)).To(Succeed())
	w.Expect(w.act(switchTo, a, 1)).To(Succeed())
	w.Expect(w.act(discard, a, 3)).To(Succeed())
}

func TestABackupWithoutStatusRestoresWhatWasReleasedAndRunsNothing(t *testing.T) {
	w := newTeam(t)
	shop := w.datasource("shop", "", "CREATE TABLE visits (n int)")
	library, body, root := report()
	w.mustPut(w.author, library, body)
	w.publish(root)
	w.tangle()
	// The check passes only until the pipeline has run, so it would fail if it ran again.
	load := declared(statement("team/load", v1alpha1.NodeDML, "shop", "INSERT INTO visits VALUES (1)"), 1)
	load.Spec.Checks = []v1alpha1.Check{{ID: "empty", Source: "shop", SQL: "SELECT * FROM visits", Expected: v1alpha1.Expectation{RowCount: new(int64(0))}}}
	w.mustPut(w.releaser, load)
	w.Expect(w.run(w.releaser, execution("team/load", 0))).To(HaveField("Phase", v1alpha1.PhaseSucceeded))
	w.mustPut(w.author, template("team/a", "SELECT 'a draft'"))
	states := w.states()
	keys := w.backUp("secrets", "-n", w.plane.Settings.Namespace, "-l", lifecycle.ReceiptKeyLabel)
	objects := slices.Concat(w.backUp("secret", "--field-selector", "metadata.name=shop"), w.backUp("dp"))

	second := w.inAnEmptyCluster()
	second.restore(keys)
	// The worst order: a manifest that declares a release comes back long before its version does.
	second.restore(slices.DeleteFunc(slices.Clone(objects), func(o unstructured.Unstructured) bool { return o.GetName() != "team.load" }))
	second.expectCurrent(load, 1)
	second.restore(objects)

	w.Eventually(second.states).Should(Equal(states))
	w.Expect(second.status(template("team/a", ""), ready)).To(And(HaveField("Current", int32(1)), HaveField("Version", int32(4))))
	w.Expect(second.version(root, 1, ready).Observed().Released.User).To(Equal("releaser"))
	w.Expect(second.audit()).To(HaveEach(ContainSubstring(".version.recovered ")))
	var executions v1alpha1.ExecutionList
	w.Expect(second.admin.List(w.ctx, &executions)).To(Succeed())
	w.Expect(second.outcome(&executions.Items[0]).Phase).To(Equal(v1alpha1.PhaseAborted))
	w.Expect(shop.Run(t, "SELECT count(*) FROM visits")).To(Equal([]string{"1"}))
}

func TestABackupWhoseKeyIsLostPassesTheGatesAgainAndKeepsItsOrder(t *testing.T) {
	w := newTeam(t)
	w.tangle()
	states, objects := w.states(), w.backUp("dp")

	second := w.inAnEmptyCluster()
	second.restore(objects)

	w.Eventually(second.states).Should(Equal(states))
	w.Expect(second.audit()).To(ContainElement("template.version.released team/a 1 admin"))
}

func TestAForgedReceiptReleasesNothing(t *testing.T) {
	t.Parallel()
	w, other := newTeam(t), newTeam(t)
	library, body, _ := report()
	w.publish(library, body)
	receipt := w.version(body, 1, ready).GetAnnotations()[v1alpha1.AnnotationReceipt]
	payload, signature, _ := strings.Cut(receipt, ".")
	claim, err := base64.RawURLEncoding.DecodeString(payload)
	w.Expect(err).NotTo(HaveOccurred())
	altered := base64.RawURLEncoding.EncodeToString(bytes.Replace(claim, []byte(w.admin.Namespace), []byte(other.admin.Namespace), 1))

	for _, forged := range []string{receipt, altered + "." + signature} {
		version := frozen(body, 1)
		version.SetAnnotations(map[string]string{v1alpha1.AnnotationReceipt: forged})
		w.Expect(other.releaser.Create(w.ctx, version)).To(Succeed())
		w.Expect(other.version(body, 1, reconciling).Observed().State).To(Equal(v1alpha1.StateDraft))
		w.Expect(other.releaser.Delete(w.ctx, version)).To(Succeed())
	}
}

func TestARecordThatWasLostIsRebuiltFromReceipts(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	w.tangle()
	const rows = `SELECT release::text FROM releases WHERE workspace = :ws ORDER BY version`
	states, before := w.states(), w.record(rows)

	w.record(`DELETE FROM releases WHERE workspace = :ws; DELETE FROM ledgers WHERE workspace = :ws`)
	w.mustPut(w.author, template("team/other", "SELECT 1"))

	w.Eventually(w.record).WithArguments(rows).Should(Equal(before))
	w.Expect(w.states()).To(Equal(states))
}
