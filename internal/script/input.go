package script

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// table makes a script's rows of batches. A column that the contract does not name is left out.
type table struct {
	fields []field
	from   []datatype.Column
	// places finds each field's column.
	places  []int
	batches []datatype.Batch
	count   int
}

func newTable(fields []field, from []datatype.Column) (*table, error) {
	t := &table{fields: fields, from: from}
	for _, f := range fields {
		place := slices.IndexFunc(from, func(column datatype.Column) bool { return strings.EqualFold(column.Name, f.Name) })
		if place < 0 {
			return nil, fault.ScriptInputViolation.Errorf("the table has no column %q, which the contract names", f.Name)
		}
		if !Fits(from[place].Type(), f.declared) {
			return nil, fault.ScriptInputViolation.Errorf("column %q is %s, and the contract has %s; cast it in the query", f.Name, from[place].TypeName(), f.declared)
		}
		t.places = append(t.places, place)
	}
	return t, nil
}

// hold takes a batch's rows away from it.
func (t *table) hold(batch *datatype.Batch) {
	t.batches, t.count, *batch = append(t.batches, *batch), t.count+batch.Len, datatype.Batch{}
}

// held is an array of all the rows that the table has taken.
func (t *table) held(s *sandbox) (goja.Value, error) {
	rows := make([]any, 0, t.count)
	for i := range t.batches {
		for at := range t.batches[i].Len {
			row, err := t.row(s, &t.batches[i], at)
			if err != nil {
				return nil, fmt.Errorf("row %d: %w", len(rows)+1, err)
			}
			rows = append(rows, row)
		}
	}
	return s.vm.NewArray(rows...), nil
}

func (t *table) row(s *sandbox, batch *datatype.Batch, at int) (goja.Value, error) {
	row := s.vm.NewObject()
	for i, place := range t.places {
		f := &t.fields[i]
		value, err := s.cell(f, t.from[place], &batch.Vectors[place], at)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", f.Name, fault.ScriptInputViolation.Default(err))
		}
		_ = row.Set(f.Name, value) // A new object takes any member.
	}
	return row, nil
}

// cell is scalar for a vector. It spares the commonest numbers the way through their text.
func (s *sandbox) cell(f *field, from datatype.Column, v *datatype.Vector, at int) (goja.Value, error) {
	whole := from.Layout == datatype.Int32 || from.Layout == datatype.Int64
	sameDigits := f.Precision == 0 || from.Precision > 0 && from.Precision <= f.Precision && from.Scale == f.Scale
	switch {
	case v.Null[at] || !sameDigits:
	case whole && f.declared == datatype.BigInteger:
		return s.vm.ToValue(strconv.FormatInt(v.Ints[at], 10)), nil
	case whole && f.declared != datatype.BigDecimal && v.Ints[at] == int64(int32(v.Ints[at])):
		return s.vm.ToValue(v.Ints[at]), nil
	case f.declared == datatype.Decimal && from.Layout == datatype.Float64:
		return s.vm.ToValue(v.Floats[at]), nil
	case f.declared == datatype.Decimal && from.Layout == datatype.Decimal64 && max(v.Ints[at], -v.Ints[at]) < 1e15:
		// Both numbers are exact as doubles, so their quotient is the nearest there is.
		return s.vm.ToValue(float64(v.Ints[at]) / math.Pow10(from.Scale)), nil
	}
	return s.scalar(f, from.Value(v, at))
}

// scalar gives a script one value: INTEGER and DECIMAL as numbers, and the BIG types and times as text.
func (s *sandbox) scalar(f *field, value datatype.Value) (goja.Value, error) {
	switch {
	case value.Null && f.required:
		return nil, errRequired
	case value.Null:
		return goja.Null(), nil
	case f.declared == Object:
		return s.parse(goja.Undefined(), s.vm.ToValue(value.Text))
	case f.declared == datatype.Boolean:
		return s.vm.ToValue(value.Text == "true"), nil
	case f.declared == datatype.Integer || f.declared == datatype.Decimal:
		number, err := f.float(value.Text)
		return s.vm.ToValue(number), err
	case f.declared.IsNumber():
		text, err := f.exact(value.Text)
		return s.vm.ToValue(text), err
	default:
		return s.vm.ToValue(value.Text), nil
	}
}

// value gives a script an input that is not a table.
func (s *sandbox) value(shape v1alpha1.Shape, value datatype.Value) (goja.Value, error) {
	f := fieldOf("", shape.ValueType)
	switch {
	case !value.Null && !Fits(value.Type, f.declared):
		return nil, fault.ScriptInputViolation.Errorf("it is %s, and the contract has %s", value.Type, f.declared)
	case value.Null || !shape.List && !value.List:
		given, err := s.scalar(&f, value)
		return given, fault.ScriptInputViolation.Default(err)
	case !shape.List:
		return nil, fault.ScriptInputViolation.Errorf("it is a list, and the contract has one %s", f.declared)
	}
	var items []any
	for i, item := range value.Items() {
		given, err := s.scalar(&f, item)
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, fault.ScriptInputViolation.Default(err))
		}
		items = append(items, given)
	}
	return s.vm.NewArray(items...), nil
}
