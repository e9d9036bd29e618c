package app

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/engine"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/record"
)

// EventDataReady follows pipeline_completed when there are rows that the caller may read.
const EventDataReady = "data_ready"

// ErrCancelled is the cause of a context whose client has not just left, but asked for its call to stop.
var ErrCancelled = fault.RunAborted.Errorf("the call was cancelled")

// A run that is not stored yet is looked for this often, since storing it is not announced.
const firstPause, lastPause = 20 * time.Millisecond, 250 * time.Millisecond

func init() {
	define(Operation{
		Name: "executions_events", Route: "GET /executions/{id}/events", Permission: access.ReadRuns, Reach: People | Programs,
		Summary: "Replay a run's events, and follow them until its last.",
	}, (*Call).replay)
}

// Streamer is the output of an operation that answers with events.
type Streamer interface {
	Events(ctx context.Context) iter.Seq2[Event, error]
}

// Event is one message of a stream. Its Data is a RunEvent, a DataReady or a dashboard.Event.
type Event struct {
	ID   int64
	Type string
	Data any
}

// About ties an event to its run.
type About struct {
	ExecutionID   types.UID `json:"execution_id"`
	CorrelationID string    `json:"correlation_id"`
}

// RunEvent is what the engine reported.
type RunEvent struct {
	About
	engine.Event
	// Pipeline and Parameters are set on execution_started.
	Pipeline   v1alpha1.Pin                    `json:"pipeline,omitzero"`
	Parameters map[string]apiextensionsv1.JSON `json:"parameters,omitempty"`
}

func (e RunEvent) String() string {
	if e.Node == nil {
		return string(e.Type)
	}
	return fmt.Sprintf("%s %s: %d rows", e.Type, e.Node.ID, e.Node.Rows)
}

// DataReady carries the first page of a result.
type DataReady struct {
	About
	Page
}

// Stream is a run's events.
type Stream struct {
	// Run is brought up to date as the events are read.
	Run *record.Run

	call     *Call
	after    int64
	pageRows int32
	// A run that this client made is attended: it is cancelled when the client has left, unless another has joined it.
	attended, joined bool
}

type replayRequest struct {
	RunID
	After    int64 `json:"after,omitempty" header:"Last-Event-ID" doc:"The id of the last event that the client has."`
	PageRows int32 `json:"result_page_rows,omitempty" header:"DP-Result-Page-Rows" doc:"How many rows data_ready carries."`
}

func (c *Call) replay(ctx context.Context, in *replayRequest) (*Stream, error) {
	var problems fault.Problems
	if within(&problems, "result_page_rows", int64(in.PageRows), maxPageRows); len(problems) > 0 {
		return nil, problems
	}
	run, err := c.findRun(ctx, in.ID)
	if err == nil && run.Outcome.Phase.Finished() {
		// Reading past the end tells whether the events have expired, while that can still be a status.
		for _, err = range c.Record.Events(ctx, run.ID, 1<<62, false) {
			break
		}
	}
	return &Stream{call: c, Run: run, after: max(in.After, 0), pageRows: in.PageRows, joined: true}, err
}

// Events yields the run's events until its last, or an error.
func (s *Stream) Events(ctx context.Context) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		c := s.call
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(c.Life, cancel)()
		if s.joined && !s.Run.Outcome.Phase.Finished() {
			go c.keepNoting(ctx, s.Run.ID)
		}
		err := s.send(ctx, func(event Event) bool { return yield(event, nil) })
		if left := err == nil || ctx.Err() != nil; left && s.attended && !s.Run.Outcome.Phase.Finished() {
			go c.cancelUnattended(s.Run, errors.Is(context.Cause(ctx), ErrCancelled))
		}
		if err != nil && c.Life.Err() != nil {
			err = fault.ClusterUnavailable.Errorf("this API pod is stopping")
		}
		if err != nil {
			yield(Event{}, err)
		}
	}
}

func (s *Stream) send(ctx context.Context, yield func(Event) bool) error {
	c := s.call
	run, err := c.awaitStored(ctx, s.Run)
	if err != nil {
		return err
	}
	about := About{run.ID, run.CorrelationID}
	var proved time.Time
	// The event that the client had last is read again: if it ended the run, data_ready is still due.
	for event, err := range c.Record.Events(ctx, run.ID, s.after-1, true) {
		// One look at the credential serves for all that had happened by then, short of the outcome.
		if err == nil && (event.Outcome != nil || !event.Time.Before(proved)) {
			proved = time.Now()
			err = c.stillHolds(ctx)
		}
		if err == nil && (event.Type == engine.ExecutionStarted || event.Outcome != nil) {
			err = s.refresh(ctx)
		}
		if err != nil {
			return err
		}
		data := RunEvent{About: about, Event: event}
		if event.Type == engine.ExecutionStarted {
			data.Pipeline, data.Parameters = s.Run.Pipeline, s.Run.Parameters
		}
		if event.Seq > s.after && !yield(Event{event.Seq, string(event.Type), data}) {
			return nil
		}
		if event.Outcome != nil {
			return s.sendData(ctx, event.Seq+1, about, yield)
		}
	}
	return nil
}

func (s *Stream) refresh(ctx context.Context) error {
	run, err := s.call.Record.Run(ctx, s.Run.Workspace, string(s.Run.ID))
	if err != nil {
		return err
	}
	s.Run = run
	return s.call.withhold(ctx, run)
}

func (s *Stream) sendData(ctx context.Context, id int64, about About, yield func(Event) bool) error {
	page, err := s.call.readPage(ctx, s.Run, 0, int64(s.pageRows))
	switch fault.CodeOf(err) {
	case "":
		yield(Event{id, EventDataReady, DataReady{about, page}})
	case fault.ResultAbsent, fault.ResultExpired, fault.Forbidden:
	default:
		return err
	}
	return nil
}

// awaitStored returns a run's row once the manager has stored it.
func (c *Call) awaitStored(ctx context.Context, run *record.Run) (*record.Run, error) {
	news, stop := c.Record.WatchRun(run.ID)
	defer stop()
	for pause, gone := firstPause, false; ; pause = min(2*pause, lastPause) {
		stored, err := c.Record.RunByID(ctx, run.ID)
		if stored != nil || err != nil {
			return stored, err
		}
		if gone {
			return nil, fault.RunAborted.Errorf("the Execution %s was deleted before it started", run.Name)
		}
		if pause == lastPause {
			var execution v1alpha1.Execution
			if _, err := c.object(ctx, run.Name, &execution); err != nil {
				return nil, err
			}
			gone = execution.UID != run.ID
		}
		select {
		case <-news:
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// keepNoting tells the replica that a run's first client has left that the run is still followed.
func (c *Call) keepNoting(ctx context.Context, run types.UID) {
	// While the record is down, that replica cannot learn that no one follows either.
	wait.UntilWithContext(ctx, func(ctx context.Context) { _ = c.Record.NoteFollower(ctx, run) }, c.DisconnectGrace/3)
}

// cancelUnattended cancels a run once a whole grace period has passed with no one following it, or
// with asked at once. A pod that stops gives that up, so that a restart costs no run.
func (c *Call) cancelUnattended(run *record.Run, asked bool) {
	_ = wait.PollUntilContextCancel(c.Life, c.DisconnectGrace, asked, func(ctx context.Context) (bool, error) {
		stored, err := c.Record.RunByID(ctx, run.ID)
		if stored != nil && stored.Outcome.Phase.Finished() {
			return true, nil
		}
		followed := true
		if err == nil {
			followed, err = c.Record.Followed(ctx, run.ID, c.DisconnectGrace)
		}
		if err == nil && !followed {
			err = c.cancel(c.delegate(ctx, nil), run)
		}
		if err != nil && ctx.Err() == nil {
			slog.ErrorContext(ctx, "cancelling a run whose client has left", "run", run.ID, "error", record.Cause(err))
		}
		return err == nil && !followed, nil
	})
}
