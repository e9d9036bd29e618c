package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// maxBackoff is the longest that a doubled wait grows.
const maxBackoff = 5 * time.Minute

// worker does what the steps of one run say.
type worker struct {
	engine *Engine
	job    *Job
	places *places
	// receipt is that of the run's delivery, once it has been read.
	receipt atomic.Pointer[source.Receipt]
	tables  *tables
}

func (w *worker) work(ctx context.Context, t *task) error {
	if w.job.Plan.Tested != nil {
		return w.try(ctx, t)
	}
	err := w.perform(ctx, t)
	if err == nil {
		w.free(ctx, t)
	}
	return err
}

func (w *worker) perform(ctx context.Context, t *task) error {
	if t.Node != nil {
		runs, err := w.job.Plan.Context.Complete(&t.Step, t.known, t.lacking)
		if t.skipped = !runs && err == nil; !runs {
			return err
		}
	}
	if err := w.tables.claim(t); err != nil {
		return err
	}
	for wait := t.Backoff; ; wait = max(min(2*wait, maxBackoff), wait) {
		t.attempts++
		t.rows.Store(0)
		err := w.attempt(ctx, t)
		if err == nil || t.attempts >= t.Attempts || !t.mayRepeat(err) {
			return err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return fmt.Errorf("%w, while it waited to try again after: %s", source.Cause(ctx), err.Error())
		}
	}
}

// mayRepeat reports whether a failure is known to have changed nothing, and might not come again.
func (t *task) mayRepeat(err error) bool {
	switch fault.CodeOf(err) {
	case fault.ConnectionFailed:
		return t.Atomic && !t.given || t.Action == plan.Execute && t.Child == nil
	case fault.QueryFailed, fault.WriteFailed, fault.QueryTimeout, fault.NodeTimeout:
		return t.Atomic && !t.given
	case fault.ChildFailed:
		return t.Atomic && !t.given && !slices.ContainsFunc(t.children, inexact)
	default:
		return false
	}
}

func (w *worker) attempt(ctx context.Context, t *task) error {
	ctx, cancel := within(ctx, t.Timeout, fault.NodeTimeout, "node")
	defer cancel()
	switch t.Action {
	case plan.Withhold, plan.Supplied:
		return nil
	case plan.Calculate:
		if t.Script != nil {
			return w.provideValue(ctx, t)
		}
		return t.calculate()
	case plan.Execute:
		return w.execute(ctx, t)
	case plan.Stage:
		return w.stage(ctx, t)
	case plan.Write:
		return w.write(ctx, t, t.Datasource)
	case plan.Return:
		return w.give(ctx, t)
	case plan.Provide:
		return w.read(ctx, t, t.Source, t.Statement, func(rows datatype.Rows) (err error) {
			t.provided, err = keysOf(t.Keys, rows)
			return err
		})
	case plan.Discard:
		return w.read(ctx, t, t.Source, t.Statement, discard)
	case plan.Check, plan.Guard:
		return w.read(ctx, t, t.Source, t.Statement, func(rows datatype.Rows) (err error) {
			t.observed, err = judge(&t.Expected, rows)
			return err
		})
	default:
		return fault.Internal.Errorf("this executor does not know the action %q", t.Action)
	}
}

// within adds a layer of timeout, unless it is 0.
func within(ctx context.Context, timeout time.Duration, code fault.Code, what string) (context.Context, context.CancelFunc) {
	if timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, timeout, code.Errorf("the %s took longer than its timeout of %s", what, timeout))
}

// withinStatement gives one operation on a source its timeout and its span, which the cancel ends.
func withinStatement(ctx context.Context, operation, source string, timeout time.Duration) (context.Context, context.CancelFunc) {
	ctx, span := traceStatement(ctx, operation, cmp.Or(source, "child"))
	ctx, cancel := within(ctx, timeout, fault.QueryTimeout, "statement")
	return ctx, func() {
		cancel()
		span.End()
	}
}

func (w *worker) execute(ctx context.Context, t *task) error {
	if t.Child != nil {
		return w.runChild(ctx, t, nil)
	}
	database, err := w.places.named(t.Source)
	if err != nil {
		return err
	}
	ctx, cancel := withinStatement(ctx, "execute", t.Source, t.StatementTimeout)
	defer cancel()
	return t.count(database.Exec(ctx, t.Statement))
}

func (w *worker) stage(ctx context.Context, t *task) error {
	if t.Source != v1alpha1.Scratch {
		return w.write(ctx, t, v1alpha1.Scratch)
	}
	db, err := w.places.scratch()
	if err != nil {
		return err
	}
	ctx, cancel := withinStatement(ctx, "materialize", t.Source, t.StatementTimeout)
	defer cancel()
	return t.count(db.Materialize(ctx, t.Table.Name, t.Statement))
}

func (w *worker) write(ctx context.Context, t *task, target string) error {
	// The write waits on the read, so its timeout must be able to end both.
	ctx, cancel := withinStatement(ctx, "write", target, t.WriteTimeout)
	defer cancel()
	return w.read(ctx, t, t.Source, t.Statement, func(rows datatype.Rows) error {
		database, err := w.places.named(target)
		if err != nil {
			return err
		}
		if t.Publishes {
			return w.publish(ctx, t, database, rows)
		}
		_, err = database.Write(ctx, t.Table, rows)
		return err
	})
}

// give hands the rows to the caller, by way of a scratch table when the plan has one for them.
func (w *worker) give(ctx context.Context, t *task) error {
	from, statement, consume := t.Source, t.Statement, w.job.Result
	if t.Table.Name != "" {
		if err := w.stage(ctx, t); err != nil {
			return err
		}
		from, statement = v1alpha1.Scratch, source.Statement{SQL: "FROM " + t.Table.Name}
		t.rows.Store(0)
	}
	if consume == nil {
		consume = discard
	}
	return w.read(ctx, t, from, statement, func(rows datatype.Rows) error {
		t.given = true
		return consume(rows)
	})
}

// read runs a query, and has its rows consumed while the next are being read.
func (w *worker) read(ctx context.Context, t *task, from string, statement source.Statement, consume func(datatype.Rows) error) error {
	ctx, cancel := withinStatement(ctx, "query", from, t.StatementTimeout)
	defer cancel()
	rows, err := w.query(ctx, t, from, statement)
	if err != nil {
		return err
	}
	defer rows.Close()
	if err := datatype.CheckNames(rows.Columns()); err != nil {
		return err
	}
	t.columns = len(rows.Columns())
	ahead := &ahead{Rows: datatype.First(t.MaxRows, rows), count: &t.rows}
	defer ahead.stop(cancel)
	// A write may wait for a lock before it reads, even for one that this query holds until it ends.
	if t.Action == plan.Write {
		ahead.start()
	}
	return consume(ahead)
}

func (w *worker) query(ctx context.Context, t *task, from string, statement source.Statement) (source.Rows, error) {
	if from == "" && t.Script != nil {
		return w.startScript(ctx, t)
	}
	if from == "" {
		return w.queryChild(ctx, t)
	}
	database, err := w.places.named(from)
	if err != nil {
		return nil, err
	}
	switch {
	case statement.Delivery != nil:
		return w.receive(ctx, database, statement)
	case w.job.Plan.Prune && from != v1alpha1.Scratch && stages(&t.Step):
		return w.pruned(ctx, t, database, statement)
	default:
		return database.Query(ctx, statement)
	}
}

func discard(rows datatype.Rows) error {
	return datatype.Each(rows, func(*datatype.Batch) error { return nil })
}

func (t *task) count(rows int64, err error) error {
	t.rows.Store(rows)
	return err
}
