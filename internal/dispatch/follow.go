package dispatch

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/engine"
	"github.com/datapipelines-dev/datapipelines/internal/executor"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

const (
	recordTimeout = 30 * time.Second
	redialPause   = 100 * time.Millisecond
	recordPause   = time.Second
)

// MissedHeartbeats is how many silences make an executor count as lost.
const MissedHeartbeats = 3

// follower brings one claimed run's events and result to the record, through any number of breaks.
type follower struct {
	*Flight
	run *record.Run
	// after is the last event that this flight has stored.
	after int64
	// heard is when the executor last showed life, or we last had reason not to listen.
	heard time.Time
	// lastSeen is the executor's pod. It may say why, when the pod is gone.
	lastSeen *corev1.Pod
}

// follow returns the run's row once that is finished.
func (f *Flight) follow(ctx context.Context, run *record.Run) (*record.Run, error) {
	w := &follower{Flight: f, run: run, heard: time.Now()}
	for {
		pause := redialPause
		err := w.attempt(ctx)
		if lost, is := errors.AsType[lostError](err); is && ctx.Err() == nil {
			err = w.giveUp(ctx, lost.error)
		}
		if w.run.Outcome.Phase.Finished() {
			return w.run, nil
		}
		if fault.CodeOf(err) == fault.RecordUnavailable {
			f.waitFor(err.Error())
			pause, w.heard = recordPause, time.Now().Add(recordPause)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// lostError says why the executor will never tell how the run ended.
type lostError struct{ error }

func (w *follower) silence() time.Duration { return MissedHeartbeats * w.Heartbeat }

// attempt follows the run for as long as one connection lasts.
func (w *follower) attempt(ctx context.Context) error {
	name := w.run.Claim.Executor
	pod, err := w.Fleet.pod(ctx, w.run.Namespace, name)
	switch {
	case err != nil:
		return err
	case pod == nil || Ended(pod) || w.lastSeen != nil && pod.UID != w.lastSeen.UID:
		if pod != nil && Ended(pod) {
			w.lastSeen = pod
		}
		return lostError{lossOf(name, w.lastSeen)}
	}
	w.lastSeen = pod
	err = w.pull(ctx, w.Fleet.link(pod, w.run))
	switch {
	case errors.Is(err, executor.ErrUnknownTicket):
		return lostError{fault.InstanceLost.Errorf("the executor in pod %s no longer knows the run", name)}
	case fault.CodeOf(err) == fault.Internal && time.Since(w.heard) >= w.silence():
		// A kubelet can be slow to say that the pod which it was told to end has ended.
		if disrupted(pod) {
			return lostError{lossOf(name, pod)}
		}
		return lostError{fault.InstanceLost.Errorf("pod %s has missed %d heartbeats", name, MissedHeartbeats)}
	default:
		return err
	}
}

func (w *follower) pull(ctx context.Context, link *link) error {
	streaming, hangUp := context.WithCancelCause(ctx)
	defer hangUp(nil)
	silent := time.AfterFunc(time.Until(w.heard.Add(w.silence())), func() { hangUp(errors.New("the executor is silent")) })
	defer silent.Stop()

	stop := func() {
		if err := link.Cancel(streaming, w.run.Claim.Ticket, context.Cause(w.cancelled).Error()); err != nil {
			hangUp(err)
		}
	}
	// Following starts a run, so a cancel that is known already must get there first.
	if w.cancelled.Err() != nil {
		stop()
	} else {
		defer context.AfterFunc(w.cancelled, stop)()
	}

	messages, after, ticket := make(chan executor.Message, 4), w.after, w.run.Claim.Ticket
	go func() {
		defer close(messages)
		hangUp(link.Follow(streaming, ticket, after, w.Heartbeat, func(message executor.Message) {
			select {
			case messages <- message:
			case <-streaming.Done():
			}
		}))
	}()
	if err := w.collect(ctx, messages, silent); err != nil {
		return err
	}
	return context.Cause(streaming)
}

// giveUp ends the run with what its stored events tell of its nodes.
func (w *follower) giveUp(ctx context.Context, why error) error {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	outcome := ending(v1alpha1.PhaseAborted, fault.CodeOf(why).Errorf("%w; a node that was running may or may not have written", why))
	for event, err := range w.Record.Events(ctx, w.run.ID, 0, false) {
		switch {
		case fault.CodeOf(err) == fault.RecordUnavailable:
			return err
		case event.Type == engine.ExecutionStarted:
			outcome.StartedAt = &metav1.MicroTime{Time: event.Time}
		case event.Type == engine.NodeStarted:
			outcome.Nodes = append(outcome.Nodes, v1alpha1.NodeStatus{ID: event.Node.ID, Phase: v1alpha1.PhaseAborted, StartedAt: event.Node.StartedAt})
		case event.Type == engine.NodeCompleted, event.Type == engine.NodeFailed:
			if at := slices.IndexFunc(outcome.Nodes, func(node v1alpha1.NodeStatus) bool { return node.ID == event.Node.ID }); at >= 0 {
				outcome.Nodes[at] = *event.Node
			}
		}
	}
	run, err := w.Record.End(ctx, w.run, outcome)
	if err == nil {
		w.run = run
	}
	return err
}
