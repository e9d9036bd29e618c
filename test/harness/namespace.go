package harness

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/controller"
	"github.com/datapipelines-dev/datapipelines/internal/local"
)

// Patience is how long a test waits for something, which on a loaded machine can be long.
const Patience = time.Minute

// User acts in one namespace. Its client fills that in on objects that have none.
type User struct {
	client.Client
	Name, Namespace string
	Config          *rest.Config

	t testing.TB
}

// NewNamespace makes a namespace that is deleted when the test ends, and returns a user who may
// do everything.
func NewNamespace(t testing.TB) *User {
	t.Helper()
	g := gomega.NewWithT(t)
	admin := newUser(t, "", "admin", "system:masters")
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		GenerateName: "test-", Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}
	g.Expect(admin.Create(t.Context(), namespace)).To(gomega.Succeed())
	t.Cleanup(func() { _ = admin.Delete(context.Background(), namespace) })
	return newUser(t, namespace.Name, "admin", "system:masters")
}

func newUser(t testing.TB, namespace, name string, groups ...string) *User {
	t.Helper()
	g := gomega.NewWithT(t)
	config, err := Plane.Config(name, groups...)
	g.Expect(err).NotTo(gomega.HaveOccurred())
	c, err := client.New(config, client.Options{Scheme: controller.Scheme})
	g.Expect(err).NotTo(gomega.HaveOccurred())
	return &User{Client: client.NewNamespacedClient(c, namespace), Name: name, Namespace: namespace, Config: config, t: t}
}

// As has this user give another the named ClusterRoles in the namespace, and returns that other.
func (u *User) As(name string, clusterRoles ...string) *User {
	u.t.Helper()
	g, ctx := gomega.NewWithT(u.t), u.t.Context()
	other := newUser(u.t, u.Namespace, name)
	for _, roleName := range clusterRoles {
		var role rbacv1.ClusterRole
		g.Expect(u.Get(ctx, client.ObjectKey{Name: roleName}, &role)).To(gomega.Succeed())
		g.Expect(u.Create(ctx, &rbacv1.RoleBinding{
			ObjectMeta: metav1.ObjectMeta{GenerateName: "binding-"},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: name}},
			RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: roleName},
		})).To(gomega.Succeed())
		// The API server learns of a binding a moment after it is stored.
		g.Eventually(func() ([]authorizationv1.ResourceRule, error) {
			review := authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: u.Namespace}}
			err := other.Create(ctx, &review)
			return review.Status.ResourceRules, err
		}).Should(gomega.ContainElements(resourceRules(role.Rules)))
	}
	return other
}

func resourceRules(rules []rbacv1.PolicyRule) []authorizationv1.ResourceRule {
	converted := make([]authorizationv1.ResourceRule, len(rules))
	for i, rule := range rules {
		converted[i] = authorizationv1.ResourceRule{Verbs: rule.Verbs, APIGroups: rule.APIGroups, Resources: rule.Resources, ResourceNames: rule.ResourceNames}
	}
	return converted
}

// Kubeconfig writes a file with which programs act as the user, in the namespace.
func (u *User) Kubeconfig() string {
	u.t.Helper()
	g, path := gomega.NewWithT(u.t), filepath.Join(u.t.TempDir(), "kubeconfig")
	text, err := local.Kubeconfig(u.Config, u.Namespace)
	g.Expect(err).NotTo(gomega.HaveOccurred())
	g.Expect(os.WriteFile(path, text, 0o600)).To(gomega.Succeed())
	return path
}

// Command is dp with these arguments, run as the user.
func (u *User) Command(args ...string) *exec.Cmd {
	u.t.Helper()
	cmd := exec.CommandContext(u.t.Context(), os.Args[0], args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+u.Kubeconfig())
	return cmd
}

// Kubectl runs kubectl as the user, and returns all that it prints.
func (u *User) Kubectl(stdin string, args ...string) (string, error) {
	u.t.Helper()
	cmd := exec.CommandContext(u.t.Context(), "kubectl", append([]string{"--kubeconfig", u.Kubeconfig(), "--cache-dir", cacheDir}, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	printed, err := cmd.CombinedOutput()
	return string(bytes.TrimSpace(printed)), err
}

// MustApply is kubectl apply of the manifests.
func (u *User) MustApply(manifests string) {
	u.t.Helper()
	if printed, err := u.Kubectl(manifests, "apply", "-f", "-"); err != nil {
		u.t.Fatalf("kubectl apply: %v\n%s", err, printed)
	}
}

// Secret stores a datasource's URL under the key uri.
func (u *User) Secret(name, url string) {
	u.t.Helper()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, StringData: map[string]string{"uri": url}}
	gomega.NewWithT(u.t).Expect(u.Create(u.t.Context(), secret)).To(gomega.Succeed())
}

// Await reads the object, by its name, until its status is up to date and has the condition true.
// It returns that condition. The status is the object's own.
func (u *User) Await(object client.Object, status *v1alpha1.ConditionedStatus, condition string) metav1.Condition {
	u.t.Helper()
	gomega.NewWithT(u.t).Eventually(func(g gomega.Gomega) {
		*status = v1alpha1.ConditionedStatus{}
		g.Expect(u.Get(u.t.Context(), client.ObjectKeyFromObject(object), object)).To(gomega.Succeed())
		g.Expect(status.ObservedGeneration).To(gomega.Equal(object.GetGeneration()))
		g.Expect(meta.IsStatusConditionTrue(status.Conditions, condition)).To(gomega.BeTrue(), "%s is not %s: %+v", object.GetName(), condition, status.Conditions)
	}).Should(gomega.Succeed())
	return *meta.FindStatusCondition(status.Conditions, condition)
}
