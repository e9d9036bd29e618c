package executor

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/engine"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

func nothing() *Assignment { return &Assignment{Plan: &plan.Plan{Timeout: time.Minute, Parallel: 1}} }

func TestAReservationThatNobodyComesForGivesItsMemoryBack(t *testing.T) {
	g, rs := NewWithT(t), newRuns(Settings{MemoryMb: processMb + stepMb + 1})
	ticket, err := rs.reserve(nothing())
	g.Expect(err).NotTo(HaveOccurred())
	_, err = rs.reserve(nothing())
	g.Expect(err).To(MatchError(ErrNoRoom))

	rs.expire(time.Now().Add(2 * keepReserved))
	forgotten, _ := rs.start(ticket, true)
	g.Expect(forgotten).To(BeNil())
	g.Expect(rs.reserve(nothing())).NotTo(BeEmpty())
}

func TestDrainingWaitsForAFinishedRunToBeStoredButNotForEver(t *testing.T) {
	g, rs := NewWithT(t), newRuns(Settings{})
	ticket, err := rs.reserve(nothing())
	g.Expect(err).NotTo(HaveOccurred())
	_, execute := rs.start(ticket, true)
	go execute()
	rs.drain()

	_, err = rs.reserve(nothing())
	g.Expect(err).To(MatchError(ErrNoRoom))
	rs.expire(time.Now().Add(keepDraining / 2))
	g.Expect(rs.drained).NotTo(BeClosed())
	g.Eventually(func() chan struct{} {
		rs.expire(time.Now().Add(2 * keepDraining))
		return rs.drained
	}, time.Minute).Should(BeClosed())
}

func TestOnlyTheLatestProgressOfANodeIsKept(t *testing.T) {
	o := newOutput()
	for i, node := range []string{"a", "b", "a", "a"} {
		o.observe(engine.Event{Seq: int64(i + 1), Type: engine.NodeProgress, Node: &v1alpha1.NodeStatus{ID: node}})
	}
	events, _ := o.after(0)
	NewWithT(t).Expect(events).To(HaveExactElements(HaveField("Seq", int64(2)), HaveField("Seq", int64(4))))
}
