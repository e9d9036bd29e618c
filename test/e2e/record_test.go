//go:build e2e

package e2e

import (
	"net/http"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/test/cluster"
)

// The steps are those of docs/backup.md. The shop loses its namespace, as on a new cluster.
func TestADumpOfTheBundledRecordRestores(t *testing.T) {
	s := newSite(t)
	earlier := s.start()
	s.succeeds(earlier)
	shop, key := newShop(t)
	objects, oldUID := shop.Kubectl("get", "dp", "-o", "yaml"), shop.uid()
	system(t, "exec", cluster.RecordPod, "--", "pg_dump", "--format=custom", "--file=/tmp/record.dump")
	system(t, "exec", cluster.RecordPod, "--", "psql", "-c", "TRUNCATE runs CASCADE")
	s.Expect(s.DP("executions")).NotTo(ContainSubstring(earlier.Name))
	shop.Kubectl("delete", "namespace", shop.Name, "--timeout", cluster.Patience.String())

	system(t, "scale", "deployment", "datapipelines-manager", "datapipelines-api", "--replicas=0")
	s.Eventually(system).WithArguments(t, "get", "pods", "-o", "name", "-l", "app.kubernetes.io/component in (manager,api)").Should(BeEmpty())
	system(t, "exec", cluster.RecordPod, "--", "pg_restore", "--clean", "--if-exists", "--single-transaction", "--no-owner", "--dbname=datapipelines", "/tmp/record.dump")
	system(t, "scale", "deployment", "datapipelines-manager", "datapipelines-api", "--replicas=2")
	system(t, "rollout", "status", "deployment", "--timeout", cluster.Patience.String())

	s.Eventually(s.DP).WithArguments("executions").Should(ContainSubstring(earlier.Name))
	s.succeeds(s.start())
	s.Expect(s.marksOf(earlier)).To(Equal("1"))

	shop.Kubectl("create", "namespace", shop.Name)
	shop.apply(cluster.Secret("shop", shop.URL()))
	s.Expect(shop.DP("keys", "list")).NotTo(ContainSubstring("acme"))
	handOver := regexp.MustCompile(`(?s)<<'SQL'\n(.*?)\n *SQL\n`).FindStringSubmatch(cluster.Read(t, cluster.Path("docs/backup.md")))[1]
	cluster.Run(t, handOver, "kubectl", "-n", cluster.System, "exec", "-i", cluster.RecordPod, "--",
		"psql", "--single-transaction", "-v", "ON_ERROR_STOP=1", "-f", "-", "-v", "old="+oldUID, "-v", "new="+shop.uid())
	if _, err := cluster.Try(objects, "kubectl", "create", "-f", "-"); err != nil {
		s.Expect(err).To(MatchError(ContainSubstring("AlreadyExists")))
	}
	s.Eventually(shop.calling(key)).WithArguments("/api/shop/v1/purchases/2026").
		Should(And(HaveHTTPStatus(http.StatusOK), HaveHTTPBody(ContainSubstring(`[2,"open",250.00]`))))
	s.Expect(shop.DP("audit", "--event", "auth.api_key.created")).To(ContainSubstring("acme"))
}

func (s *site) uid() string {
	s.t.Helper()
	return s.Kubectl("get", "namespace", s.Name, "-o", "jsonpath={.metadata.uid}")
}
