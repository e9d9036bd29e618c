package script

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// field is a column or a value of a contract, with the layout that holds it.
type field struct {
	datatype.Column
	declared datatype.Type
	required bool
}

var layouts = map[datatype.Type]datatype.Layout{
	datatype.Boolean: datatype.Bool, datatype.Integer: datatype.Int32, datatype.BigInteger: datatype.Int128,
	datatype.Decimal: datatype.Float64, datatype.BigDecimal: datatype.Numeric, datatype.String: datatype.Text,
	datatype.Date: datatype.Days, datatype.Time: datatype.Clock, datatype.Timestamp: datatype.UTCMicros,
}

func fieldOf(name string, t v1alpha1.ValueType) field {
	f := field{declared: datatype.Type(t.Type), required: t.Required}
	if f.Column = (datatype.Column{Name: name, Layout: layouts[f.declared]}); t.Precision != nil {
		f.Column = datatype.DecimalColumn(name, int(*t.Precision), int(*t.Scale))
	}
	return f
}

func fieldsOf(columns []v1alpha1.ScriptColumn) []field {
	fields := make([]field, len(columns))
	for i, column := range columns {
		fields[i] = fieldOf(column.Name, column.ValueType)
	}
	return fields
}

func columnsOf(fields []field) []datatype.Column {
	columns := make([]datatype.Column, len(fields))
	for i := range fields {
		columns[i] = fields[i].Column
	}
	return columns
}

var errRequired = errors.New("it is null, and the contract requires a value")

// exact respells a number as the field has it, if that loses nothing.
func (f *field) exact(text string) (string, error) {
	value, err := datatype.FromText(f.declared, text)
	if err != nil || f.Precision == 0 {
		return value.Text, err
	}
	value, err = value.WithScale(f.Precision, f.Scale)
	return value.Text, fault.ScriptPrecisionLost.Default(err)
}

// float reads a DECIMAL as the double that gives the same digits back.
func (f *field) float(text string) (float64, error) {
	if number, special := map[string]float64{"NaN": math.NaN(), "Infinity": math.Inf(1), "-Infinity": math.Inf(-1)}[text]; special && f.Layout == datatype.Float64 {
		return number, nil
	}
	text, err := f.exact(text)
	if err != nil {
		return 0, err
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || decimal(text).Rat().Cmp(decimal(shortest(number)).Rat()) != 0 {
		return 0, fault.ScriptPrecisionLost.Errorf("%s has more digits than a script's numbers keep; declare a BIGDECIMAL", fault.Cut(text, 60))
	}
	return number, nil
}

func decimal(text string) datatype.Value { return datatype.Value{Type: datatype.Decimal, Text: text} }

func shortest(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

// put appends the value that a text spells. After a failure the vector is not fit for use.
func (f *field) put(v *datatype.Vector, text string) error {
	switch f.Layout {
	case datatype.Text:
		v.Bytes = append(v.Bytes, text...)
		v.EndBytes()
		return nil
	case datatype.Float64:
		number, err := f.float(text)
		v.AppendFloat(number)
		return err
	case datatype.Days, datatype.Clock, datatype.UTCMicros:
		n, err := datatype.ParseTemporal(f.declared, text)
		if v.AppendInt(n); err != nil {
			return fmt.Errorf("%q is not a valid %s: %w", fault.Cut(text, 60), f.declared, err)
		}
		return nil
	case datatype.Int128:
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			v.AppendWide(datatype.WideOf(n))
			return nil
		}
	default:
	}
	text, err := f.exact(text)
	switch units, _ := datatype.ParseDecimal([]byte(text), f.Scale); {
	case f.Layout == datatype.Bool:
		putBool(v, text == "true")
	case f.Layout.Storage() == datatype.InInts:
		v.AppendInt(int64(units.Lo))
	case f.Layout.Storage() == datatype.InWides:
		v.AppendWide(units)
	default:
		v.AppendBytes([]byte(text))
	}
	return err
}

func putBool(v *datatype.Vector, truth bool) {
	if truth {
		v.AppendInt(1)
	} else {
		v.AppendInt(0)
	}
}

// at is a value of the field, with the type that the contract gives it.
func (f *field) at(v *datatype.Vector, row int) datatype.Value {
	value := f.Value(v, row)
	value.Type = f.declared
	return value
}
