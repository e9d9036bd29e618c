package dispatch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/datapipelines-dev/datapipelines/internal/engine"
	"github.com/datapipelines-dev/datapipelines/internal/executor"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

const (
	// Events wait this long for company, so that a short run is stored in one transaction.
	gatherTime = 100 * time.Millisecond
	// gatherBytes of a result are held at most.
	gatherBytes = 4 << 20
)

// collect stores messages until there are no more. Silent fires when the executor has been so for too long.
func (w *follower) collect(ctx context.Context, messages <-chan executor.Message, silent *time.Timer) error {
	var pending gathering
	var due <-chan time.Time
	for open := true; open && !w.run.Outcome.Phase.Finished(); {
		select {
		case message, more := <-messages:
			if open = more; more {
				w.heard = time.Now()
				silent.Reset(w.silence())
				if err := pending.add(message); err != nil {
					return lostError{fault.InstanceLost.Default(err)}
				}
				if due == nil {
					due = time.After(gatherTime)
				}
				if !pending.urgent() {
					continue
				}
			}
		case <-due:
		}
		if due = nil; len(pending.Events)+len(pending.Chunks) == 0 {
			continue
		}
		// The time that the record takes is not the executor's silence.
		silent.Stop()
		if err := w.store(ctx, &pending); err != nil {
			return err
		}
		w.heard = time.Now()
		silent.Reset(w.silence())
	}
	return nil
}

func (w *follower) store(ctx context.Context, pending *gathering) error {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	run, err := w.Record.Store(ctx, w.run, &pending.Progress)
	if err != nil {
		return err
	}
	if run == nil {
		return lostError{fault.InstanceLost.Errorf("the record no longer has the run")}
	}
	if w.run = run; len(pending.Events) > 0 {
		w.after = pending.Events[len(pending.Events)-1].Seq
	}
	pending.Events, pending.Chunks, pending.bytes = nil, nil, 0
	w.waitFor("")
	return nil
}

// gathering is what one connection has brought, and is not stored yet.
type gathering struct {
	record.Progress
	bytes int
	// rows counts those of the result so far, stored or not.
	rows int64
}

func (g *gathering) add(message executor.Message) error {
	switch {
	case message.Columns != nil:
		g.Columns = message.Columns
	case message.Batch != nil:
		g.Chunks = append(g.Chunks, record.Chunk{FirstRow: g.rows, Data: message.Batch})
		g.rows += message.Rows
		g.bytes += len(message.Batch)
	case message.Event != nil:
		if err := g.check(message.Event); err != nil {
			return err
		}
		g.Events = append(g.Events, *message.Event)
	}
	return nil
}

// check holds an event to what its readers rely on. An executor is one workspace's, and must not be
// able to stop the process that serves them all, or to leave a row neither running nor finished.
func (g *gathering) check(event *engine.Event) error {
	ofNode := []engine.EventType{engine.NodeStarted, engine.NodeProgress, engine.NodeCompleted, engine.NodeFailed}
	switch outcome := event.Outcome; {
	case event.Node == nil && slices.Contains(ofNode, event.Type):
		return fmt.Errorf("the executor sent %s without a node", event.Type)
	case outcome == nil:
		return nil
	case !outcome.Phase.Finished() || outcome.StartedAt == nil || outcome.FinishedAt == nil:
		return errors.New("the executor sent an outcome that is not a finished run's")
	case outcome.Result != nil && (outcome.Result.Rows != g.rows || g.Columns == nil):
		return fmt.Errorf("the executor sent %d of the result's %d rows", g.rows, outcome.Result.Rows)
	default:
		return nil
	}
}

func (g *gathering) urgent() bool {
	return g.bytes >= gatherBytes || len(g.Events) > 0 && g.Events[len(g.Events)-1].Outcome != nil
}
