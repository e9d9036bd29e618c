package script

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"sync"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// maxEvaluatedBytes bounds the rows of an evaluation, which are held outside the script's process.
const maxEvaluatedBytes = 2 << 20

// Evaluation is what a script made of an input that was written as JSON.
type Evaluation struct {
	contract      *v1alpha1.Contract
	value         datatype.Value
	rows, rejects [][]datatype.Value
}

// Evaluate runs a script as a node would, invariants included, on a test's input and clock.
func Evaluate(ctx context.Context, template *v1alpha1.TemplateDefinition, test *v1alpha1.ScriptTest) (*Evaluation, error) {
	now, err := Clock(test)
	if err != nil {
		return nil, err
	}
	job, err := jobOf(template, test.Input, now)
	if err != nil {
		return nil, err
	}
	process, err := Start(ctx, job)
	if err != nil {
		return nil, err
	}
	e := &Evaluation{contract: &template.Contract}
	var reading sync.WaitGroup
	var rejectsErr error
	reading.Go(func() {
		if e.rejects, rejectsErr = collect(fieldsOf(rejectColumns), process.Rejects()); rejectsErr != nil {
			process.stop(rejectsErr)
		}
	})
	e.rows, err = collect(fieldsOf(template.Contract.Output.Columns), process)
	process.Close()
	reading.Wait()
	e.value = process.value
	return e, cmp.Or(err, rejectsErr)
}

func jobOf(template *v1alpha1.TemplateDefinition, input map[string]apiextensionsv1.JSON, now time.Time) (Job, error) {
	shapes, tables := template.Contract.Inputs, map[string]*given{}
	job := Job{Template: template, Values: map[string]datatype.Value{}, Now: now, CallTimeout: shortCall}
	job.Read = func(name string, consume func(datatype.Rows) error) error { return consume(tables[name]) }
	for _, name := range slices.Sorted(maps.Keys(input)) {
		if _, declared := shapes[name]; !declared {
			return job, fault.ScriptInputViolation.Errorf("the contract has no input %q%s", name, fault.Suggest(name, maps.Keys(shapes)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		var err error
		if shapes[name].IsTable() {
			tables[name], err = newGiven(shapes[name], input[name].Raw)
		} else {
			job.Values[name], err = Literal(shapes[name], input[name].Raw)
		}
		if err != nil {
			return job, fmt.Errorf("input %s: %w", name, fault.ScriptInputViolation.Default(err))
		}
	}
	return job, nil
}

func collect(fields []field, rows datatype.Rows) (all [][]datatype.Value, err error) {
	size := 0
	err = datatype.Each(rows, func(batch *datatype.Batch) error {
		if size += batch.Size(); size > maxEvaluatedBytes {
			return fault.ScriptValueTooLarge.Errorf("the rows take more than %d MiB; a node of a pipeline has no such limit", maxEvaluatedBytes>>20)
		}
		for at := range batch.Len {
			row := make([]datatype.Value, len(fields))
			for i := range fields {
				row[i] = fields[i].at(&batch.Vectors[i], at)
			}
			all = append(all, row)
		}
		return nil
	})
	return all, err
}

// Result is an evaluation as a caller sees it.
type Result struct {
	// Output is the list of rows, or the value, as a test would expect it.
	Output  json.RawMessage `json:"output"`
	Rejects []Reject        `json:"rejects,omitempty"`
}

// Reject is a row that a script has set aside.
type Reject struct {
	Reason string          `json:"reason"`
	Data   json.RawMessage `json:"data,omitempty"`
}

// Result spells the evaluation in JSON.
func (e *Evaluation) Result() Result {
	result := Result{Output: jsonOf(e.value)}
	if columns := e.contract.Output.Columns; len(columns) > 0 {
		rows := make([]map[string]json.RawMessage, len(e.rows))
		for i, row := range e.rows {
			rows[i] = map[string]json.RawMessage{}
			for j, column := range columns {
				rows[i][column.Name] = jsonOf(row[j])
			}
		}
		result.Output, _ = json.Marshal(rows) // It is made of JSON.
	}
	for _, reject := range e.rejects {
		result.Rejects = append(result.Rejects, Reject{Reason: reject[0].Text, Data: json.RawMessage(reject[1].Text)})
	}
	return result
}

// jsonOf spells a value as every surface does.
func jsonOf(value datatype.Value) json.RawMessage {
	switch {
	case value.Null:
	case value.List:
		items := []json.RawMessage{}
		for _, item := range value.Items() {
			items = append(items, jsonOf(item))
		}
		encoded, _ := json.Marshal(items) // It is made of JSON.
		return encoded
	case value.Type == Object, value.Type == datatype.Boolean, value.Type == datatype.Integer, value.Type == datatype.Decimal && isFinite(value):
		return json.RawMessage(value.Text)
	}
	return value.JSON()
}

func isFinite(number datatype.Value) bool {
	parsed, err := strconv.ParseFloat(number.Text, 64)
	return err != nil || !math.IsNaN(parsed) && !math.IsInf(parsed, 0)
}
