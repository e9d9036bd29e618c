package runs

import (
	"net/url"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

func (s *site) setURL(name, url string) {
	s.t.Helper()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, StringData: map[string]string{"uri": url}}
	s.Expect(s.Update(s.t.Context(), secret)).To(Succeed())
}

func TestADatasourceFollowsItsSecretAndNeverQuotesIt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.MustApply(manifest("Datasource", "late", "{dialect: postgres, urlSecretRef: {name: late, key: uri}}"))
	late := &v1alpha1.Datasource{ObjectMeta: metav1.ObjectMeta{Name: "late"}}
	status := &late.Status.ConditionedStatus
	s.Expect(s.Await(late, status, v1alpha1.ConditionReconciling).Reason).To(Equal("SecretMissing"))

	s.Secret("late", "postgres://reader:hunter/2@localhost/db")
	s.Expect(s.Await(late, status, v1alpha1.ConditionStalled).Message).To(And(ContainSubstring("percent-encode"), Not(ContainSubstring("hunter"))))

	s.setURL("late", s.db.URL)
	s.Await(late, status, v1alpha1.ConditionReady)
}

func TestARunUsesTheSecretAsItIsNowAndNothingRepeatsThePassword(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.succeeds(s.start("test/quick"))

	const password = "not-the-password"
	address := s.db.Address(t)
	address.User = url.UserPassword(address.User.Username(), password)
	s.setURL("db", address.String())
	var run *v1alpha1.Execution
	s.Eventually(func() v1alpha1.Phase {
		run = s.start("test/quick")
		return s.finish(run).Phase
	}).Should(Equal(v1alpha1.PhaseFailed))
	s.ends(run, v1alpha1.PhaseFailed, fault.ConnectionFailed)

	s.Expect(s.Kubectl("", "get", "dp,events,pods", "-o", "yaml")).NotTo(ContainSubstring(password))
	s.Expect(s.stored(run, "runs, (SELECT json_agg(event) FROM run_events WHERE run = id)")).To(And(ContainSubstring("node_failed"), Not(ContainSubstring(password))))
}
