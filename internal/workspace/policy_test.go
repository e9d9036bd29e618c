package workspace

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

func TestMinPodsDoesNotLiftThePoolOverTheCeilingOfMaxPods(t *testing.T) {
	g := NewWithT(t)
	policy := Policy{Ceilings: v1alpha1.WorkspaceSpec{Pool: v1alpha1.Pool{MaxPods: 8}}}

	spec, problems := policy.Apply(&v1alpha1.WorkspaceSpec{Pool: v1alpha1.Pool{MinPods: 50}})

	g.Expect(spec.Pool).To(And(HaveField("MinPods", int32(8)), HaveField("MaxPods", int32(8))))
	g.Expect(problems).To(ConsistOf(HaveField("Path", "spec.pool.minPods")))
}
