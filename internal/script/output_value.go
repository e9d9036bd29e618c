package script

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/calculator"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

var errTooLarge = fault.ScriptValueTooLarge.Errorf("it takes more than %d MiB", maxValueBytes>>20)

// take appends a value that a script gave. Text may spell any type.
func (f *field) take(v *datatype.Vector, value goja.Value) error {
	var err error
	switch object, isObject := value.(*goja.Object); {
	case isNull(value) && f.required:
		err = errRequired
	case isNull(value):
		v.AppendNull(f.Layout)
	case goja.IsString(value):
		err = f.takeText(v, value.(goja.String))
	case goja.IsNumber(value) && f.declared.IsNumber():
		err = f.takeNumber(v, value.ToFloat())
	case goja.IsBigInt(value) && f.declared.IsNumber():
		err = f.put(v, value.String())
	case isObject && object.ClassName() == "Date" && (f.declared == datatype.Timestamp || f.declared == datatype.Date):
		if instant, valid := object.Export().(time.Time); valid {
			err = f.put(v, instant.UTC().Format(time.RFC3339Nano))
		} else {
			err = errors.New("the Date is invalid")
		}
	case !isObject && f.declared == datatype.Boolean && value.ExportType() == boolType:
		putBool(v, value.ToBoolean())
	default:
		err = fmt.Errorf("the script gave %s, and the contract has %s", describe(value), f.declared)
	}
	if err == nil {
		return nil
	}
	return fault.ScriptValueMismatch.Default(err)
}

var boolType = reflect.TypeFor[bool]()

func (f *field) takeText(v *datatype.Vector, value goja.String) error {
	text := value.String()
	if len(text) > maxValueBytes {
		return errTooLarge
	}
	// Half of a surrogate pair has become the replacement character by now.
	if strings.Contains(text, string(utf8.RuneError)) {
		for i, unit := range utf16.Encode([]rune(text)) {
			if unit != value.CharAt(i) {
				return errors.New("the text has been cut inside a character; cut [...text] instead, which has whole ones")
			}
		}
	}
	return f.put(v, text)
}

func (f *field) takeNumber(v *datatype.Vector, number float64) error {
	scaled := number * math.Pow10(f.Scale)
	units := math.Round(scaled)
	switch {
	case f.Layout == datatype.Float64:
		v.AppendFloat(number)
	case math.IsNaN(number) || math.IsInf(number, 0):
		return fmt.Errorf("the script gave %s, and the contract has %s", datatype.AppendFloat(nil, number, 64), f.TypeName())
	case f.Layout == datatype.Int32 && number == float64(int32(number)):
		v.AppendInt(int64(number))
	case f.declared == datatype.Decimal && math.Abs(units) < math.Pow10(min(f.Precision, 12)) && math.Abs(scaled-units) < 0.499:
		// This far from a tie, the error of the multiplication cannot change the digit.
		v.AppendInt(int64(units))
	case f.declared == datatype.Decimal:
		return f.put(v, calculator.Round(decimal(shortest(number)).Rat(), f.Scale, "half_even"))
	default:
		if _, err := datatype.FromJSON(datatype.BigDecimal, []byte(shortest(number))); err != nil {
			return fault.ScriptPrecisionLost.Errorf("the number %s may have lost digits; give a %s as text, or as a BigInt", datatype.AppendFloat(nil, number, 64), f.declared)
		}
		return f.put(v, shortest(number))
	}
	return nil
}

// valueOf reads the result of a script in value mode, as something that later nodes can bind.
func (s *sandbox) valueOf(shape v1alpha1.Shape, result goja.Value) (datatype.Value, error) {
	f := fieldOf("", shape.ValueType)
	switch {
	case isNull(result) && f.required:
		return datatype.Value{}, fault.ScriptValueMismatch.Default(errRequired)
	case isNull(result):
		return datatype.Value{Type: f.declared, Null: true, List: shape.List}, nil
	case f.declared == Object:
		return s.objectOf(result)
	case !shape.List:
		return f.bindable(result)
	}
	// JSONata gives a sequence of one as that one, so one value is a list too.
	var items []datatype.Value
	f.required = true
	size := 0
	for element := range elements(result) {
		item, err := f.bindable(element)
		if err != nil {
			return item, fmt.Errorf("item %d: %w", len(items)+1, err)
		}
		if items, size = append(items, item), size+len(item.Text)+1; size > maxValueBytes {
			return item, errTooLarge
		}
	}
	return datatype.ListOf(f.declared, items), nil
}

func (f *field) bindable(result goja.Value) (datatype.Value, error) {
	var v datatype.Vector
	if err := f.take(&v, result); err != nil {
		return datatype.Value{}, err
	}
	value, err := datatype.FromText(f.declared, f.at(&v, 0).Text)
	return value, fault.ScriptValueMismatch.Default(err)
}

func (s *sandbox) objectOf(result goja.Value) (datatype.Value, error) {
	encoded, err := s.stringify(goja.Undefined(), result)
	if err != nil {
		return datatype.Value{}, fault.ScriptValueMismatch.Default(thrown(err))
	}
	switch text := encoded.String(); {
	case len(text) > maxValueBytes:
		return datatype.Value{}, errTooLarge
	case !json.Valid([]byte(text)):
		return datatype.Value{}, fault.ScriptValueMismatch.Errorf("it is not JSON, or is nested too deep")
	default:
		return datatype.Value{Type: Object, Text: text}, nil
	}
}
