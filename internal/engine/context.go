package engine

import (
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// keysOf makes the columns of a query's one row into values that can be bound.
func keysOf(keys []string, rows datatype.Rows) (map[string]datatype.Value, error) {
	row, err := onlyRow(rows, fault.ContextInvalid)
	if err != nil {
		return nil, err
	}
	values := make(map[string]datatype.Value, len(keys))
	for _, key := range keys {
		// PostgreSQL gives a name that has no quotes in lowercase.
		at := slices.IndexFunc(rows.Columns(), func(column datatype.Column) bool { return strings.EqualFold(column.Name, key) })
		if at < 0 {
			return nil, fault.ContextInvalid.Errorf("the query gave no column %s; name each key with AS, in every branch", key)
		}
		if values[key], err = rows.Columns()[at].Bindable(row[at]); err != nil {
			return nil, datatype.Inexact(key, "the value cannot be bound: %v", err)
		}
	}
	return values, nil
}

func (t *task) calculate() error {
	outputs, err := t.Call.Run()
	t.provided = make(map[string]datatype.Value, len(outputs))
	for i, output := range outputs {
		t.provided[t.Keys[i]] = output
	}
	return err
}

// onlyRow reads a query that must give exactly one, and otherwise fails with code.
func onlyRow(rows datatype.Rows, code fault.Code) (row []datatype.Value, err error) {
	err = datatype.Each(rows, func(batch *datatype.Batch) error {
		if row != nil || batch.Len > 1 {
			return code.Errorf("the query must give one row, and gave more")
		}
		for i, column := range rows.Columns() {
			row = append(row, column.Value(&batch.Vectors[i], 0))
		}
		return nil
	})
	if err == nil && row == nil {
		err = code.Errorf("the query must give one row, and gave none")
	}
	return row, err
}
