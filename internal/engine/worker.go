package engine

import (
	"context"
	"time"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// worker does what the steps of one run say.
type worker struct {
	places *places
	result func(datatype.Rows) error
}

func (w *worker) work(ctx context.Context, t *task) error {
	ctx, cancel := within(ctx, t.Timeout, fault.NodeTimeout, "node")
	defer cancel()
	switch t.Action {
	case plan.Withhold:
		return nil
	case plan.Execute:
		return w.execute(ctx, t)
	case plan.Stage:
		return w.stage(ctx, t)
	case plan.Write:
		return w.write(ctx, t, t.Datasource)
	case plan.Return:
		return w.give(ctx, t)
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

func withinStatement(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return within(ctx, timeout, fault.QueryTimeout, "statement")
}

func (w *worker) execute(ctx context.Context, t *task) error {
	database, err := w.places.named(t.Source)
	if err != nil {
		return err
	}
	ctx, cancel := withinStatement(ctx, t.StatementTimeout)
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
	ctx, cancel := withinStatement(ctx, t.StatementTimeout)
	defer cancel()
	return t.count(db.Materialize(ctx, t.Table.Name, t.Statement))
}

func (w *worker) write(ctx context.Context, t *task, target string) error {
	// The write waits on the read, so its timeout must be able to end both.
	ctx, cancel := withinStatement(ctx, t.WriteTimeout)
	defer cancel()
	return w.read(ctx, t, t.Source, t.Statement, func(rows datatype.Rows) error {
		database, err := w.places.named(target)
		if err != nil {
			return err
		}
		_, err = database.Write(ctx, t.Table, rows)
		return err
	})
}

// give hands the rows to the caller, by way of a scratch table when a check wants to read them too.
func (w *worker) give(ctx context.Context, t *task) error {
	from, statement, consume := t.Source, t.Statement, w.result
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
	return w.read(ctx, t, from, statement, consume)
}

// read runs a query, and has its rows consumed while the next are being read.
func (w *worker) read(ctx context.Context, t *task, from string, statement source.Statement, consume func(datatype.Rows) error) error {
	database, err := w.places.named(from)
	if err != nil {
		return err
	}
	ctx, cancel := withinStatement(ctx, t.StatementTimeout)
	defer cancel()
	rows, err := database.Query(ctx, statement)
	if err != nil {
		return err
	}
	defer rows.Close()
	if err := datatype.CheckNames(rows.Columns()); err != nil {
		return err
	}
	t.columns = len(rows.Columns())
	ahead := readAhead(rows, &t.rows)
	defer ahead.stop(cancel)
	return consume(ahead)
}

func discard(rows datatype.Rows) error {
	return datatype.Each(rows, func(*datatype.Batch) error { return nil })
}

func (t *task) count(rows int64, err error) error {
	t.rows.Store(rows)
	return err
}
