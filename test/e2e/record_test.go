//go:build e2e

package e2e

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/test/cluster"
)

// The steps are those of docs/backup.md.
func TestADumpOfTheBundledRecordRestores(t *testing.T) {
	s := newSite(t)
	earlier := s.start()
	s.succeeds(earlier)
	system(t, "exec", cluster.RecordPod, "--", "pg_dump", "--format=custom", "--file=/tmp/record.dump")
	system(t, "exec", cluster.RecordPod, "--", "psql", "-c", "TRUNCATE runs CASCADE")
	s.Expect(s.DP("executions")).NotTo(ContainSubstring(earlier.Name))

	system(t, "scale", "deployment", "datapipelines-manager", "datapipelines-api", "--replicas=0")
	s.Eventually(system).WithArguments(t, "get", "pods", "-o", "name", "-l", "app.kubernetes.io/component in (manager,api)").Should(BeEmpty())
	system(t, "exec", cluster.RecordPod, "--", "pg_restore", "--clean", "--if-exists", "--single-transaction", "--no-owner", "--dbname=datapipelines", "/tmp/record.dump")
	system(t, "scale", "deployment", "datapipelines-manager", "datapipelines-api", "--replicas=2")
	system(t, "rollout", "status", "deployment", "--timeout", cluster.Patience.String())

	s.Eventually(s.DP).WithArguments("executions").Should(ContainSubstring(earlier.Name))
	s.succeeds(s.start())
	s.Expect(s.marksOf(earlier)).To(Equal("1"))
}
