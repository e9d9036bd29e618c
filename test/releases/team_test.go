package releases

import (
	"bytes"
	"context"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/lifecycle"
	"github.com/datapipelines-dev/datapipelines/internal/local"
	"github.com/datapipelines-dev/datapipelines/test/harness"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

// team is a workspace, and a user for each role.
type team struct {
	*WithT
	t                       *testing.T
	ctx                     context.Context
	plane                   *local.Plane
	admin, author, releaser *harness.User
}

func newTeam(t *testing.T) *team {
	t.Helper()
	admin := harness.NewNamespace(t)
	ctx, cancel := context.WithTimeout(t.Context(), 4*harness.Patience)
	t.Cleanup(cancel)
	return &team{
		WithT: NewWithT(t), t: t, ctx: ctx, plane: harness.Plane, admin: admin,
		author: admin.As("author", "datapipelines-author"), releaser: admin.As("releaser", "datapipelines-releaser"),
	}
}

func as(user *harness.User) *lifecycle.Client { return lifecycle.NewClient(user, user.Namespace) }

func template(id, body string, imports ...v1alpha1.Pin) *v1alpha1.Template {
	object := &v1alpha1.Template{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.ObjectName(id)}}
	object.Spec.Body, object.Spec.Library = body, strings.Contains(body, "define")
	for _, library := range imports {
		object.Spec.Imports = append(object.Spec.Imports, v1alpha1.Import{Pin: library})
	}
	return object
}

// pipeline returns the rows of its first template, and stages those of the others.
func pipeline(id string, templates ...v1alpha1.Pin) *v1alpha1.Pipeline {
	object := &v1alpha1.Pipeline{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.ObjectName(id)}}
	for i, pin := range templates {
		node := v1alpha1.Node{ID: fmt.Sprintf("n%d", i), Type: v1alpha1.NodeDQL, Source: v1alpha1.Scratch, Template: &pin}
		if i > 0 {
			node.Output = &v1alpha1.Output{Target: v1alpha1.TargetScratch, Table: node.ID}
		}
		object.Spec.Nodes = append(object.Spec.Nodes, node)
	}
	return object
}

// statement is a pipeline of one node.
func statement(id string, kind v1alpha1.NodeType, source, sql string) *v1alpha1.Pipeline {
	object := pipeline(id)
	object.Spec.Nodes = []v1alpha1.Node{{ID: "only", Type: kind, Source: source, SQL: sql}}
	return object
}

func query(id, sql string) *v1alpha1.Pipeline {
	return statement(id, v1alpha1.NodeDQL, v1alpha1.Scratch, sql)
}

// parent is a pipeline that runs another.
func parent(id string, child v1alpha1.Pin) *v1alpha1.Pipeline {
	object := pipeline(id)
	object.Spec.Nodes = []v1alpha1.Node{{ID: "child", Type: v1alpha1.NodePipeline, Pipeline: &child}}
	return object
}

func pin(id string, version int32) v1alpha1.Pin { return v1alpha1.Pin{ID: id, Version: version} }

func declared[T v1alpha1.WorkingCopy](workingCopy T, version int32) T {
	workingCopy.SetRelease(&v1alpha1.Release{Version: version})
	return workingCopy
}

// frozen is the version that someone would write by hand for a working copy's body.
func frozen(workingCopy v1alpha1.WorkingCopy, number int32) v1alpha1.Version {
	version := v1alpha1.FamilyOf(workingCopy.Family()).NewVersion()
	version.SetName(v1alpha1.VersionName(workingCopy.GetName(), number))
	version.Request().Pin = pin(v1alpha1.ID(workingCopy.GetName()), number)
	v1alpha1.CopyDefinition(version, workingCopy)
	return version
}

func name(member v1alpha1.Member) lifecycle.Name { return lifecycle.NameOf(member) }

// put creates a working copy, or replaces its spec.
func (w *team) put(user *harness.User, workingCopy v1alpha1.WorkingCopy) error {
	return change(w, user, workingCopy, func(stored v1alpha1.WorkingCopy) {
		stored.SetRelease(workingCopy.Release())
		v1alpha1.CopyDefinition(stored, workingCopy)
	})
}

// change edits the stored object that has the given one's name, or creates the given one.
func change[T client.Object](w *team, user *harness.User, like T, edit func(T)) error {
	return retry.RetryOnConflict(wait.Backoff{Steps: 100, Duration: time.Millisecond}, func() error {
		stored := reflect.New(reflect.TypeOf(like).Elem()).Interface().(T)
		err := w.admin.Get(w.ctx, client.ObjectKey{Name: like.GetName()}, stored)
		if apierrors.IsNotFound(err) {
			return user.Create(w.ctx, v1alpha1.Clone(like))
		}
		if err != nil {
			return err
		}
		edit(stored)
		return user.Update(w.ctx, stored)
	})
}

func (w *team) mustPut(user *harness.User, workingCopies ...v1alpha1.WorkingCopy) {
	w.t.Helper()
	for _, workingCopy := range workingCopies {
		w.Expect(w.put(user, workingCopy)).To(Succeed())
	}
}

// release has the releaser release a draft with its dependencies, and waits for the answer.
func (w *team) release(workingCopy v1alpha1.WorkingCopy) error {
	return w.releaseAs(w.releaser, workingCopy, "")
}

func (w *team) releaseAs(user *harness.User, workingCopy v1alpha1.WorkingCopy, reason string) error {
	review, err := as(user).Propose(w.ctx, name(workingCopy), true)
	if err == nil {
		err = as(user).Release(w.ctx, review, reason)
	}
	if err == nil {
		_, err = as(user).AwaitRelease(w.ctx, review.Draft, func(string) {})
	}
	return err
}

// publish has the author write each body, and the releaser release it.
func (w *team) publish(workingCopies ...v1alpha1.WorkingCopy) {
	w.t.Helper()
	for _, workingCopy := range workingCopies {
		w.mustPut(w.author, workingCopy)
		w.Expect(w.release(workingCopy)).To(Succeed())
	}
}

// status is a working copy's, once it describes the present spec and has the condition.
func (w *team) status(workingCopy v1alpha1.WorkingCopy, condition string) *v1alpha1.WorkingCopyStatus {
	w.t.Helper()
	var stored v1alpha1.WorkingCopy
	w.Eventually(func(g Gomega) {
		stored = v1alpha1.FamilyOf(workingCopy.Family()).NewWorkingCopy()
		g.Expect(w.admin.Get(w.ctx, client.ObjectKey{Name: workingCopy.GetName()}, stored)).To(Succeed())
		g.Expect(stored.Observed().Holds(stored.GetGeneration(), condition)).To(BeTrue(), "%+v", stored.Observed())
	}).Should(Succeed())
	return stored.Observed()
}

func (w *team) expectCurrent(workingCopy v1alpha1.WorkingCopy, number int32) {
	w.t.Helper()
	w.Eventually(func(g Gomega) {
		stored, err := as(w.admin).WorkingCopy(w.ctx, name(workingCopy))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(stored.Observed().Current).To(Equal(number))
	}).Should(Succeed())
}

// version is a version, once its status describes it and has the condition.
func (w *team) version(of v1alpha1.Member, number int32, condition string) (version v1alpha1.Version) {
	w.t.Helper()
	w.Eventually(func(g Gomega) {
		var err error
		version, err = as(w.admin).Version(w.ctx, name(of).At(number))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(version.Observed().Holds(version.GetGeneration(), condition)).To(BeTrue(), "%+v", version.Observed())
		g.Expect(version.Observed().Locked).To(BeFalse())
	}).Should(Succeed())
	return version
}

// states gives the state of each of the workspace's versions, by name, with a star on those that are current.
func (w *team) states() map[string]string {
	states := map[string]string{}
	for _, family := range v1alpha1.Families {
		list := family.NewVersionList()
		w.Expect(w.admin.List(w.ctx, list)).To(Succeed())
		items, _ := meta.ExtractList(list)
		for _, item := range items {
			version := item.(v1alpha1.Version)
			states[version.GetName()] = string(version.Observed().State)
			if version.Observed().Current {
				states[version.GetName()] += "*"
			}
		}
	}
	return states
}

// record asks the record with psql. In the query, :ws stands for the workspace.
func (w *team) record(query string) []string {
	w.t.Helper()
	var namespace corev1.Namespace
	w.Expect(w.admin.Get(w.ctx, client.ObjectKey{Name: w.admin.Namespace}, &namespace)).To(Succeed())
	record := servers.Database{Server: servers.Postgres, URL: w.plane.Settings.RecordURL}
	return record.Run(w.t, strings.ReplaceAll(query, ":ws", "'"+string(namespace.UID)+"'"))
}

// audit lists the audit log, the earliest first.
func (w *team) audit() []string {
	return w.record(`SELECT concat_ws(' ', name, id, version, actor) FROM audit_events WHERE workspace = :ws ORDER BY seq`)
}

// datasource makes a database, and a Datasource for it.
func (w *team) datasource(name string, writes v1alpha1.Writes, setup string) servers.Database {
	w.t.Helper()
	database := servers.Postgres.New(w.t)
	database.Run(w.t, setup)
	w.admin.Secret(name, database.URL)
	w.Expect(w.admin.Create(w.ctx, datasource(name, writes))).To(Succeed())
	return database
}

func datasource(name string, writes v1alpha1.Writes) *v1alpha1.Datasource {
	return &v1alpha1.Datasource{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       v1alpha1.DatasourceSpec{Dialect: v1alpha1.Postgres, Writes: writes, URLSecretRef: v1alpha1.SecretKeyRef{Name: name, Key: "uri"}},
	}
}

// dp runs the command line as a user, and returns what it printed on each stream.
func (w *team) dp(user *harness.User, stdin string, args ...string) (stdout, stderr string, err error) {
	var out, errs bytes.Buffer
	cmd := user.Command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &errs
	err = cmd.Run()
	return out.String(), errs.String(), err
}

func (w *team) mustDP(user *harness.User, args ...string) string {
	w.t.Helper()
	stdout, stderr, err := w.dp(user, "", args...)
	w.Expect(err).NotTo(HaveOccurred(), stderr)
	return stdout
}

func failWith(code fault.Code) OmegaMatcher {
	return WithTransform(func(err error) string {
		return fmt.Sprintf("%s: %v", fault.CodeOf(lifecycle.Refusal(err)), err)
	}, HavePrefix(string(code)+":"))
}

func message(status *v1alpha1.ConditionedStatus, condition string) string {
	return meta.FindStatusCondition(status.Conditions, condition).Message
}

// flux is the service account of an applier that may write all that a repository holds.
func (w *team) flux() *harness.User {
	return w.admin.As("system:serviceaccount:"+w.admin.Namespace+":flux", "datapipelines-admin")
}
