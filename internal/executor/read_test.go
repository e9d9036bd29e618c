package executor

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

const endless = "SELECT sum(range)::text FROM range(10000000000000)"

// pod is an executor's server, and a client of it.
type pod struct {
	*runs
	*Client
	connections atomic.Int32
}

func newPod(t *testing.T) *pod {
	t.Helper()
	p := &pod{runs: newRuns(Settings{SpillDir: t.TempDir()})}
	server := httptest.NewUnstartedServer(p.routes())
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateHijacked {
			p.connections.Add(1)
		}
	}
	server.StartTLS()
	p.Client = &Client{url: server.URL + "/v1/runs", transport: server.Client().Transport.(*http.Transport), dialing: semaphore.NewWeighted(1)}
	t.Cleanup(func() {
		p.Close()
		server.Close()
		p.drain()
		p.expire(time.Now().Add(2 * keepFinished))
		<-p.drained
	})
	return p
}

func asking(sql string) *Assignment {
	step := plan.Step{ID: "rows", Action: plan.Return, Source: v1alpha1.Scratch, Statement: source.Statement{SQL: sql}}
	return &Assignment{MaxResultMb: 10, Plan: &plan.Plan{
		Steps: []plan.Step{step}, Timeout: time.Hour, Parallel: 1, Scratch: &plan.Scratch{MemoryMb: 64, SpillMb: 64, Threads: 1},
	}}
}

// text gives the first value of a read's result, by way of its ticket if it was slow.
func (p *pod) text(ctx context.Context, assignment *Assignment) (text string, err error) {
	var columns []datatype.Column
	var batch datatype.Batch
	receive := func(message Message) error {
		if message.Columns != nil {
			columns = message.Columns
		} else if message.Batch != nil {
			return datatype.DecodeBatch(message.Batch, columns, &batch)
		}
		return nil
	}
	ticket, err := p.Read(ctx, assignment, true, receive)
	if ticket != "" {
		defer p.release(ticket)
		err = p.Follow(ctx, ticket, 0, time.Second, func(message Message) { _ = receive(message) })
	}
	if err != nil {
		return "", err
	}
	return string(batch.Vectors[0].At(0)), nil
}

func (p *pod) known() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.byTicket)
}

func TestReadsThatShareALineEachGetTheirOwnAnswer(t *testing.T) {
	g, p := NewWithT(t), newPod(t)
	var callers errgroup.Group
	callers.SetLimit(8)
	for i := range 100 {
		callers.Go(func() error {
			// Their answers take different times, and some fill more than a line's buffer.
			got, err := p.text(t.Context(), asking(fmt.Sprintf("SELECT '%d', repeat('x', %d)", i, i%7*lineBuffer/3)))
			if err == nil && got != strconv.Itoa(i) {
				return fmt.Errorf("read %d got the answer %s", i, got)
			}
			return err
		})
	}
	g.Expect(callers.Wait()).To(Succeed())
	g.Expect(p.connections.Load()).To(BeEquivalentTo(1))
	g.Eventually(p.known, time.Minute).Should(BeZero())
}

func TestAReadThatIsAbandonedOrRefusedLeavesTheLineToTheOthers(t *testing.T) {
	g, p := NewWithT(t), newPod(t)
	ctx, abandon := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := p.text(ctx, asking(endless))
		ended <- err
	}()
	g.Eventually(p.known, time.Minute).Should(Equal(1))
	g.Expect(p.text(t.Context(), asking("SELECT 'beside it'"))).To(Equal("beside it"))
	abandon()
	g.Expect(<-ended).To(MatchError(context.Canceled))
	g.Eventually(p.known, time.Minute).Should(BeZero())

	writing := asking("SELECT 'written'")
	writing.Plan.Writes = []string{"warehouse"}
	g.Expect(p.text(t.Context(), writing)).Error().To(MatchError(ContainSubstring("refused")))
	g.Expect(p.text(t.Context(), asking("SELECT 'after it'"))).To(Equal("after it"))
	g.Expect(p.connections.Load()).To(BeEquivalentTo(1))
}

func TestTheReadsOfALineThatEndsAreStoppedAndTheNextDialsAgain(t *testing.T) {
	g, p := NewWithT(t), newPod(t)
	ended := make(chan error)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, err := p.text(ctx, asking(endless))
		ended <- err
	}()
	g.Eventually(p.known, time.Minute).Should(Equal(1))
	p.Close()
	// On a slow machine the read has its ticket by now, and is followed.
	time.AfterFunc(QuickTime, cancel)
	g.Expect(<-ended).To(HaveOccurred())
	g.Eventually(p.known, time.Minute).Should(BeZero())

	g.Expect(p.text(t.Context(), asking("SELECT 'again'"))).To(Equal("again"))
	g.Expect(p.connections.Load()).To(BeEquivalentTo(2))
}

func TestAPlanWithAFieldOfALaterReleaseIsNotRun(t *testing.T) {
	g := NewWithT(t)
	g.Expect(decodeAssignment([]byte(`{"plan": {"timeout": 1000, "steps": [{"id": "a"}]}}`))).To(HaveField("Plan.Timeout", time.Microsecond))
	g.Expect(decodeAssignment([]byte(`{"plan": {"timeout": 1000, "steps": [{"id": "a", "added": true}]}}`))).Error().To(HaveOccurred())
}
