package iceberg

import (
	"cmp"
	"fmt"
	"math/big"
	"reflect"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	ice "github.com/apache/iceberg-go"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

var sqlTypes = map[ice.Type]string{
	ice.BooleanType{}: "BOOLEAN", ice.Int32Type{}: "INTEGER", ice.Int64Type{}: "BIGINT", ice.Float32Type{}: "FLOAT", ice.Float64Type{}: "DOUBLE",
	ice.StringType{}: "VARCHAR", ice.BinaryType{}: "BLOB", ice.UUIDType{}: "UUID", ice.DateType{}: "DATE", ice.TimeType{}: "TIME",
	ice.TimestampType{}: "TIMESTAMP", ice.TimestampTzType{}: "TIMESTAMPTZ", ice.TimestampNsType{}: "TIMESTAMP_NS",
}

// SQLType is DuckDB's for one of Iceberg's, or "" if it has none.
func SQLType(t ice.Type) string {
	var pattern string
	var inner []ice.NestedField
	switch t := t.(type) {
	case ice.DecimalType:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision(), t.Scale())
	case ice.FixedType:
		return "BLOB"
	case *ice.ListType:
		pattern, inner = "%s[]", t.Fields()
	case *ice.MapType:
		pattern, inner = "MAP(%s)", t.Fields()
	case *ice.StructType:
		pattern, inner = "STRUCT(%s)", t.Fields()
	default:
		return sqlTypes[t]
	}
	spelled := make([]string, len(inner))
	for i, field := range inner {
		if spelled[i] = SQLType(field.Type); spelled[i] == "" {
			return ""
		}
		if strings.HasPrefix(pattern, "STRUCT") {
			spelled[i] = sqltext.Quote(v1alpha1.DuckDB, field.Name) + " " + spelled[i]
		}
	}
	return fmt.Sprintf(pattern, strings.Join(spelled, ", "))
}

// TypeOf is Iceberg's for one of DuckDB's that is not nested.
func TypeOf(sqlType string) ice.Type {
	for t, spelled := range sqlTypes {
		if spelled == sqlType {
			return t
		}
	}
	var precision, scale int
	_, _ = fmt.Sscanf(sqlType, "DECIMAL(%d,%d)", &precision, &scale) // No other is left.
	return ice.DecimalTypeOf(precision, scale)
}

// literal reads DuckDB's text for a value. It is nil for floats, whose NaN has no place in an order,
// and for all else that files are not told apart by.
func literal(t ice.Type, text string) ice.Literal {
	var value ice.Literal
	var n int64
	var err error
	switch t := t.(type) {
	case ice.StringType:
		value = ice.StringLiteral(text)
	case ice.BooleanType:
		value = ice.BoolLiteral(text == "true")
	case ice.Int32Type:
		n, err = strconv.ParseInt(text, 10, 32)
		value = ice.Int32Literal(n)
	case ice.Int64Type:
		n, err = strconv.ParseInt(text, 10, 64)
		value = ice.Int64Literal(n)
	case ice.DateType:
		n, err = datatype.ParseInstant(text, datatype.Date)
		value = ice.DateLiteral(n)
	case ice.TimestampType, ice.TimestampTzType:
		n, err = datatype.ParseInstant(text, datatype.Timestamp)
		value = ice.TimestampLiteral(n)
	case ice.DecimalType:
		if units, exact := datatype.ParseDecimal([]byte(text), t.Scale()); exact {
			value = ice.DecimalLiteral{Val: decimal128.New(units.Hi, units.Lo), Scale: t.Scale()}
		}
	}
	if err != nil || t.Type() != "string" && strings.HasSuffix(text, "infinity") {
		return nil
	}
	return value
}

// order compares two values of one type, which may be literals or what those hold.
func order(a, b any) (order int, known bool) {
	if x, y := unitsOf(a), unitsOf(b); x != nil && y != nil {
		return x.Cmp(y), true
	}
	x, y := reflect.ValueOf(a), reflect.ValueOf(b)
	if x.Kind() == reflect.String && y.Kind() == reflect.String {
		return cmp.Compare(x.String(), y.String()), true
	}
	return 0, false
}

func unitsOf(value any) *big.Int {
	switch value := value.(type) {
	case ice.DecimalLiteral:
		return value.Val.BigInt()
	case ice.Decimal:
		return value.Val.BigInt()
	}
	if number := reflect.ValueOf(value); number.CanInt() {
		return big.NewInt(number.Int())
	}
	return nil
}

// sqlText is a partition's value as a text that DuckDB casts to its type.
func sqlText(value any) (text string, known bool) {
	switch value := value.(type) {
	case ice.Date:
		return string(datatype.AppendDate(nil, int64(value))), true
	case ice.Time:
		return string(datatype.AppendClock(nil, int64(value))), true
	case ice.Timestamp:
		return string(datatype.AppendTimestamp(nil, int64(value))), true
	case ice.DecimalLiteral:
		return string(datatype.AppendDecimal(nil, datatype.Wide{Lo: value.Val.LowBits(), Hi: value.Val.HighBits()}, value.Scale)), true
	case string, bool, int, int32, int64, float32, float64, fmt.Stringer:
		return fmt.Sprint(value), true
	default:
		return "", false
	}
}

// Writes reports whether DuckDB writes a column of the type as Iceberg lays it out.
func Writes(t ice.Type) bool {
	switch t.(type) {
	case ice.DecimalType:
		return true
	case ice.NestedType:
		return false
	default:
		return sqlTypes[t] != ""
	}
}
