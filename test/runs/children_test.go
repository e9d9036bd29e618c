package runs

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

func TestAChildHasItsOwnEntryInTheHistoryAndIsCancelledWithItsParent(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.MustApply(manifest("Pipeline", "test.parent", `{nodes: [
  {id: first, type: PIPELINE, pipeline: {id: test/quick, version: 1}, output: {target: caller}},
  {id: second, type: PIPELINE, pipeline: {id: test/gated, version: 1}, dependsOn: [first]}]}`))
	execution := s.start("test/parent")
	s.Eventually(s.atGate).Should(Equal(1))
	s.Expect(s.Kubectl("", "patch", "execution", execution.Name, "--type=merge", "-p", `{"spec": {"cancel": true}}`)).To(HaveSuffix("patched"))

	status := s.finish(execution)
	s.Expect(status.Phase).To(Equal(v1alpha1.PhaseAborted))
	s.Eventually(s.atGate).Should(BeZero())
	entry := func(node int) []string {
		return recordDatabase().Run(t, fmt.Sprintf(
			"SELECT kind, pipeline, version, phase, requested_by, (SELECT count(*) FROM run_events WHERE run = id) FROM runs WHERE id = '%s'", status.Nodes[node].Child))
	}
	s.Expect(entry(0)).To(ConsistOf("child|test/quick|1|SUCCEEDED|admin|4"))
	s.Expect(entry(1)).To(ConsistOf("child|test/gated|1|ABORTED|admin|6"))
}
