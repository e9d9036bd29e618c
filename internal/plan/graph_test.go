package plan_test

import (
	"slices"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

func TestAGraphAgreesWithATransitiveClosure(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		nodes := make([]v1alpha1.Node, rapid.IntRange(1, 9).Draw(t, "nodes"))
		reaches := make([][]bool, len(nodes))
		for i := range nodes {
			nodes[i].ID, reaches[i] = strconv.Itoa(i), make([]bool, len(nodes))
			for _, other := range rapid.SliceOfN(rapid.IntRange(0, len(nodes)-1), 0, 2).Draw(t, "dependsOn") {
				nodes[i].DependsOn, reaches[i][other] = append(nodes[i].DependsOn, strconv.Itoa(other)), true
			}
		}
		for via := range nodes {
			for from := range nodes {
				for to := range nodes {
					reaches[from][to] = reaches[from][to] || reaches[from][via] && reaches[via][to]
				}
			}
		}

		graph, cyclic := plan.NewGraph(nodes, nil), false
		for from := range nodes {
			cyclic = cyclic || reaches[from][from]
			for to := range nodes {
				g.Expect(graph.DependsOn(from, to)).To(Equal(reaches[from][to]))
			}
		}
		cycles := graph.Cycles()
		g.Expect(len(cycles) > 0).To(Equal(cyclic))
		for _, cycle := range cycles {
			for i, node := range cycle {
				g.Expect(nodes[node].DependsOn).To(ContainElement(strconv.Itoa(cycle[(i+1)%len(cycle)])))
			}
		}
		members := slices.Sorted(slices.Values(slices.Concat(cycles...)))
		g.Expect(slices.Compact(slices.Clone(members))).To(HaveLen(len(members)), "cycles share no node")
	})
}
