package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/engine"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/result"
)

const (
	frameInterval = 100 * time.Millisecond
	nameWidth     = 28
)

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// progress prints a line for each node that ends. On a terminal, the nodes that are running are
// drawn below those lines, and drawn again for each frame.
type progress struct {
	w           io.Writer
	live, color bool
	stop, done  chan struct{}

	mutex sync.Mutex
	// ended are the lines that the next frame prints for good.
	ended   bytes.Buffer
	running []v1alpha1.NodeStatus
	// drawn is how many lines the last frame left to be drawn over.
	drawn, frame int
}

func newProgress(w io.Writer, quiet bool) *progress {
	if quiet {
		w = io.Discard
	}
	_, _, isTerminal := terminalSize(w)
	p := &progress{w: w, live: isTerminal && os.Getenv("TERM") != "dumb", stop: make(chan struct{}), done: make(chan struct{})}
	p.color = p.live && os.Getenv("NO_COLOR") == ""
	go p.animate()
	return p
}

func (p *progress) animate() {
	defer close(p.done)
	frames := time.NewTicker(frameInterval)
	defer frames.Stop()
	for {
		select {
		case <-frames.C:
			p.draw()
		case <-p.stop:
			p.draw()
			return
		}
	}
}

// close returns once everything is printed.
func (p *progress) close() {
	close(p.stop)
	<-p.done
}

func (p *progress) observe(event engine.Event) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if event.Outcome != nil {
		p.running = nil
		p.summarize(event.Outcome)
	}
	node := event.Node
	if node == nil {
		return
	}
	at := slices.IndexFunc(p.running, func(other v1alpha1.NodeStatus) bool { return other.ID == node.ID })
	switch {
	case node.Phase.Finished():
		p.running = slices.DeleteFunc(p.running, func(other v1alpha1.NodeStatus) bool { return other.ID == node.ID })
		fmt.Fprintln(&p.ended, p.mark(node.Phase), describeNode(node, time.Duration(node.DurationMs)*time.Millisecond))
	case at >= 0:
		p.running[at].Rows = node.Rows
	default:
		// Our own clock times the node, since an executor's may differ from it.
		node := *node.DeepCopy()
		node.StartedAt.Time = time.Now()
		p.running = append(p.running, node)
	}
}

func (p *progress) summarize(outcome *v1alpha1.Outcome) {
	for _, check := range outcome.Checks {
		phase := v1alpha1.PhaseFailed
		if check.Verdict == v1alpha1.VerdictPass {
			phase = v1alpha1.PhaseSucceeded
		}
		fmt.Fprintf(&p.ended, "%s check %s: %s\n", p.mark(phase), check.ID, check.Verdict)
	}
	unstarted := slices.DeleteFunc(slices.Clone(outcome.Nodes), func(node v1alpha1.NodeStatus) bool { return node.StartedAt != nil })
	if len(unstarted) > 0 {
		fmt.Fprintf(&p.ended, "%s %s did not start\n", p.mark(v1alpha1.PhaseAborted), count(len(unstarted), "node"))
	}
	if outcome.StartedAt != nil && outcome.FinishedAt != nil {
		fmt.Fprintf(&p.ended, "%s in %s\n", outcome.Phase, roughly(outcome.FinishedAt.Sub(outcome.StartedAt.Time)))
	}
}

func (p *progress) draw() {
	p.mutex.Lock()
	var screen bytes.Buffer
	if p.drawn > 0 {
		fmt.Fprintf(&screen, "\x1b[%dA\x1b[J", p.drawn)
	}
	_, _ = p.ended.WriteTo(&screen)
	p.drawn, p.frame = 0, p.frame+1
	if width, height, _ := terminalSize(p.w); p.live {
		// A line that wraps, or scrolls off the top, could not be drawn over.
		for _, node := range p.running[:max(min(len(p.running), height-1), 0)] {
			fmt.Fprintf(&screen, "%c %.*s\n", spinner[p.frame%len(spinner)], max(width-3, 0), describeNode(&node, time.Since(node.StartedAt.Time)))
			p.drawn++
		}
	}
	p.mutex.Unlock()
	_, _ = screen.WriteTo(p.w)
}

func (p *progress) mark(phase v1alpha1.Phase) string {
	const red, green, yellow = 31, 32, 33
	symbol, color := "-", yellow
	switch phase {
	case v1alpha1.PhaseSucceeded:
		symbol, color = "✓", green
	case v1alpha1.PhaseFailed:
		symbol, color = "✗", red
	default:
	}
	if p.color {
		return fmt.Sprintf("\x1b[%dm%s\x1b[0m", color, symbol)
	}
	return symbol
}

func describeNode(node *v1alpha1.NodeStatus, took time.Duration) string {
	what := result.CountRows(node.Rows)
	switch node.Phase {
	case v1alpha1.PhaseFailed:
		what = "failed"
	case v1alpha1.PhaseAborted:
		what = "stopped"
	case v1alpha1.PhaseSkipped:
		what = "not run"
	default:
	}
	line := fmt.Sprintf("%-*s %16s %8s", nameWidth, node.ID, what, roughly(took))
	if len(node.Pruned) > 0 {
		line += "  left out " + fault.Cut(strings.Join(node.Pruned, ", "), 60)
	}
	if node.Withheld {
		line += "  withheld by the rehearsal"
	}
	return line
}

// roughly keeps about three digits of a duration.
func roughly(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	default:
		return d.Round(time.Second).String()
	}
}
