package engine

import (
	"context"
	"errors"
	"io"

	"github.com/google/uuid"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// ChildRun is a finished run that a PIPELINE node made.
type ChildRun struct {
	ID string `json:"id"`
	plan.Child
	// Events are all but those of progress, and have no Children.
	Events []Event `json:"events"`
}

// Outcome is what became of the run.
func (c *ChildRun) Outcome() *v1alpha1.Outcome { return c.Events[len(c.Events)-1].Outcome }

// inexact reports whether a run failed on a value that cannot be carried exactly.
func inexact(run ChildRun) bool {
	failure := run.Outcome().Error
	return failure != nil && fault.Code(failure.Code) == fault.ValueInexact
}

// runChild runs a task's child here, under the task's context, so that it stops with its parent.
func (w *worker) runChild(ctx context.Context, t *task, result func(datatype.Rows) error) error {
	run := ChildRun{ID: uuid.NewString(), Child: *t.Child}
	outcome := w.engine.Run(ctx, Job{Plan: t.Child.Plan, Datasources: w.job.Datasources, Result: result, Observe: func(event Event) {
		t.children, event.Children = append(t.children, event.Children...), nil
		if event.Type != NodeProgress {
			run.Events = append(run.Events, event)
		}
	}})
	// The rows went to the parent, and are not kept as the child's result.
	run.Outcome().Result = nil
	t.children = append(t.children, run)
	if outcome.Error == nil {
		return nil
	}
	code := fault.ChildFailed
	if fault.Code(outcome.Error.Code) == fault.WriteOutcomeUnknown {
		code = fault.WriteOutcomeUnknown
	} else if ctx.Err() != nil {
		return source.Cause(ctx)
	}
	return code.Errorf("%s v%d failed: %s (%s)", run.Pipeline.ID, run.Pipeline.Version, outcome.Error.Describe(), outcome.Error.Code)
}

// childRows streams a child's rows to its parent. They end only when the whole child has succeeded,
// so the parent commits nothing of a child that fails after giving them.
type childRows struct {
	datatype.Rows
	stop context.CancelFunc
	// read tells the child's caller node how the reading ended.
	read chan error
	// ended is closed once err is set.
	ended chan struct{}
	err   error
}

func (w *worker) queryChild(ctx context.Context, t *task) (source.Rows, error) {
	c := &childRows{read: make(chan error, 1), ended: make(chan struct{})}
	ctx, c.stop = context.WithCancel(ctx)
	offered := make(chan datatype.Rows)
	go func() {
		defer close(c.ended)
		c.err = w.runChild(ctx, t, func(rows datatype.Rows) error {
			offered <- rows
			return <-c.read
		})
	}()
	select {
	case c.Rows = <-offered:
		return c, nil
	case <-c.ended:
		c.stop()
		if c.err == nil {
			c.err = fault.ChildFailed.Errorf("%s returned no rows, since its caller node was skipped", t.Child.Pipeline.ID)
		}
		return nil, c.err
	}
}

func (c *childRows) Read(batch *datatype.Batch) error {
	err := c.Rows.Read(batch)
	if err == nil {
		return nil
	}
	if errors.Is(err, io.EOF) {
		c.finish(nil)
	} else {
		c.finish(err)
	}
	if c.err != nil {
		return c.err
	}
	return err
}

func (c *childRows) Close() {
	c.stop()
	c.finish(fault.RunAborted.Errorf("its parent stopped reading"))
}

// finish waits for the child. Only the first call's reason counts.
func (c *childRows) finish(reason error) {
	select {
	case c.read <- reason:
	default:
	}
	<-c.ended
}
