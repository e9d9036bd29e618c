package dispatch

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

func TestAFullWorkspaceTurnsReadsAwayAndLeavesOthersAlone(t *testing.T) {
	g, d := NewWithT(t), &Dispatcher{}
	var leave func()
	for range readsAtOnce {
		leave, _ = d.gateOf("busy").enter(t.Context())
	}
	waiting, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	entered := make(chan error, readsInLine)
	for range readsInLine {
		go func() {
			_, err := d.gateOf("busy").enter(waiting)
			entered <- err
		}()
	}
	g.Eventually(d.Overloaded, time.Minute).WithArguments("busy").Should(WithTransform(fault.CodeOf, Equal(fault.Overloaded)))
	g.Expect(d.gateOf("busy").enter(t.Context())).Error().To(MatchError(errOverloaded))
	g.Expect(d.gateOf("quiet").enter(t.Context())).NotTo(BeNil())

	leave()
	g.Expect(<-entered).To(Succeed())
	g.Expect(d.Overloaded("busy")).To(Succeed())
}
