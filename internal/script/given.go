package script

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// In a document, what is left out is null, since an API server forgets a member that is.
func isAbsent(raw []byte) bool { return len(raw) == 0 || string(raw) == "null" }

// Literal reads a value of a contract from JSON.
func Literal(shape v1alpha1.Shape, raw json.RawMessage) (datatype.Value, error) {
	f := fieldOf("", shape.ValueType)
	switch {
	case isAbsent(raw):
		return datatype.Value{Type: f.declared, Null: true, List: shape.List}, nil
	case f.declared == Object:
		return datatype.Value{Type: Object, Text: string(raw)}, nil
	}
	var given []json.RawMessage
	if !shape.List || json.Unmarshal(raw, &given) != nil {
		given = []json.RawMessage{raw}
	}
	var v datatype.Vector
	items := make([]datatype.Value, len(given))
	for i, item := range given {
		if err := f.putJSON(&v, item); err != nil {
			return datatype.Value{}, err
		}
		if items[i] = f.at(&v, i); items[i].Null {
			return datatype.Value{}, errors.New("a list holds no null")
		}
	}
	if shape.List {
		return datatype.ListOf(f.declared, items), nil
	}
	return items[0], nil
}

func (f *field) putJSON(v *datatype.Vector, raw json.RawMessage) error {
	if isAbsent(raw) {
		v.AppendNull(f.Layout)
		return nil
	}
	var text string
	if json.Unmarshal(raw, &text) != nil {
		value, err := datatype.FromJSON(f.declared, raw)
		if text = value.Text; err != nil {
			return err
		}
	}
	return f.put(v, text)
}

// given is a table that was written as JSON: a list of objects.
type given struct {
	fields []field
	rows   []map[string]json.RawMessage
	read   int
}

func newGiven(shape v1alpha1.Shape, raw json.RawMessage) (*given, error) {
	g := &given{fields: fieldsOf(shape.Columns)}
	if !isAbsent(raw) && json.Unmarshal(raw, &g.rows) != nil {
		return nil, errors.New("a table is a list of objects")
	}
	return g, nil
}

func (g *given) Columns() []datatype.Column { return columnsOf(g.fields) }

func (g *given) Read(batch *datatype.Batch) error {
	batch.Reset(len(g.fields))
	for ; g.read < len(g.rows) && batch.Len < datatype.BatchRows; g.read++ {
		row := g.rows[g.read]
		for i := range g.fields {
			f := &g.fields[i]
			if err := f.putJSON(&batch.Vectors[i], row[f.Name]); err != nil {
				return fmt.Errorf("row %d: column %q: %w", g.read+1, f.Name, fault.ScriptInputViolation.Default(err))
			}
			delete(row, f.Name)
		}
		if len(row) > 0 {
			return fault.ScriptInputViolation.Errorf("row %d: the contract has no column %q", g.read+1, slices.Min(slices.Collect(maps.Keys(row))))
		}
		batch.Len++
	}
	if batch.Len == 0 {
		return io.EOF
	}
	return nil
}
