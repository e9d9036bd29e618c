package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/script"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// scriptRows are a script's rows. They end only when its rejects have been stored too.
type scriptRows struct {
	*script.Process
	stop context.CancelCauseFunc
	// storing is over once storeErr is set.
	storing  sync.WaitGroup
	storeErr error
}

func (w *worker) startScript(ctx context.Context, t *task) (*scriptRows, error) {
	ctx, stop := context.WithCancelCause(ctx)
	job := *t.Script
	job.Read = func(input string, consume func(datatype.Rows) error) error {
		// Validation lets a table's name have only letters, digits and underscores.
		rows, err := w.query(ctx, t, v1alpha1.Scratch, source.Statement{SQL: `FROM "` + plan.ScriptTable(t.Node, input) + `"`})
		if err != nil {
			return err
		}
		defer rows.Close()
		return consume(rows)
	}
	process, err := script.Start(ctx, job)
	if err != nil {
		stop(nil)
		return nil, err
	}
	s := &scriptRows{Process: process, stop: stop}
	if output := t.Node.Output; output != nil && output.Rejects != "" {
		s.storing.Go(func() {
			if s.storeErr = w.store(ctx, output.Rejects, process.Rejects()); s.storeErr != nil {
				stop(s.storeErr)
			}
		})
	}
	return s, nil
}

func (w *worker) store(ctx context.Context, table string, rows datatype.Rows) error {
	db, err := w.places.scratch()
	if err == nil {
		_, err = db.Write(ctx, source.Table{Name: table}, rows)
	}
	return err
}

func (s *scriptRows) Read(batch *datatype.Batch) error {
	err := s.Process.Read(batch)
	if errors.Is(err, io.EOF) {
		s.storing.Wait()
		return cmp.Or(s.storeErr, err)
	}
	return err
}

func (s *scriptRows) Close() {
	s.stop(nil)
	s.Process.Close()
	s.storing.Wait()
}

// provideValue runs a script in value mode.
func (w *worker) provideValue(ctx context.Context, t *task) error {
	running, err := w.startScript(ctx, t)
	if err != nil {
		return err
	}
	defer running.Close()
	value, err := running.Value()
	t.provided = map[string]datatype.Value{t.Keys[0]: value}
	return err
}

// try runs a step of a plan that tests a script, or evaluates it.
func (w *worker) try(ctx context.Context, t *task) error {
	template := w.job.Plan.Tested
	test := &template.Tests[slices.IndexFunc(template.Tests, func(test v1alpha1.ScriptTest) bool { return test.Name == t.ID })]
	if t.IsCheck() {
		return script.Test(ctx, template, test)
	}
	evaluation, err := script.Evaluate(ctx, template, test)
	if err != nil {
		return err
	}
	answer, err := json.Marshal(evaluation.Result())
	if err != nil {
		return err
	}
	t.given, t.columns = true, 1
	t.rows.Store(1)
	return w.job.Result(&oneText{text: answer})
}

// oneText is a result of one row and one column.
type oneText struct{ text []byte }

func (*oneText) Columns() []datatype.Column {
	return []datatype.Column{{Name: "result", Layout: datatype.Text}}
}

func (o *oneText) Read(batch *datatype.Batch) error {
	if batch.Reset(1); o.text == nil {
		return io.EOF
	}
	batch.Vectors[0].AppendBytes(o.text)
	batch.Len, o.text = 1, nil
	return nil
}
