// Package datatype defines the 11 types that values have on every surface, and the column batches
// in which rows travel from any reader to any writer.
package datatype

import (
	"fmt"
	"math"
)

// Type is what a caller sees of a value. It alone decides the value's JSON form.
type Type string

// The 11 types.
const (
	Null       Type = "NULL"
	Boolean    Type = "BOOLEAN"
	Integer    Type = "INTEGER"
	BigInteger Type = "BIGINTEGER"
	Decimal    Type = "DECIMAL"
	BigDecimal Type = "BIGDECIMAL"
	String     Type = "STRING"
	Binary     Type = "BINARY"
	Date       Type = "DATE"
	Time       Type = "TIME"
	Timestamp  Type = "TIMESTAMP"
)

// Layout is how a column's values are held in a Vector. Each layout belongs to one Type, but for
// the decimals, whose precision decides.
type Layout uint8

// The layouts, with the field of Vector that each one fills.
const (
	Nothing     Layout = iota // none: every value is NULL
	Bool                      // Ints: 0 or 1
	Int32                     // Ints
	Int64                     // Ints
	Int128                    // Wides
	Float32                   // Floats, widened exactly
	Float64                   // Floats
	Decimal64                 // Ints, in units of 10^-Scale; Precision is 1 to 18
	Decimal128                // Wides, in units of 10^-Scale; Precision is 19 to 38
	Numeric                   // Bytes: a finite decimal of any size, as -?digits(.digits)?
	BigNum                    // Bytes: an integer of any size, as -?digits
	Text                      // Bytes: UTF-8
	Blob                      // Bytes
	Days                      // Ints: days since 1970-01-01, or ±InfiniteDays
	Clock                     // Ints: microseconds since midnight, up to and including 24:00:00
	LocalMicros               // Ints: a clock reading with no zone, in microseconds since 1970, or ±InfiniteMicros
	UTCMicros                 // Ints: an instant, in microseconds since 1970 UTC, or ±InfiniteMicros
)

// The values that stand for infinity. Their negations stand for -infinity.
const (
	InfiniteDays   = math.MaxInt32
	InfiniteMicros = math.MaxInt64
)

// MicrosPerDay is the length of a day in the unit of Clock and of the timestamps.
const MicrosPerDay = 86_400_000_000

// The largest precisions of the decimal layouts, and of the DECIMAL type, whose JSON is a number.
const (
	MaxDecimal64Digits  = 18
	MaxDecimal128Digits = 38
	MaxNumberDigits     = 15
)

// Column describes one column of rows.
type Column struct {
	Name   string `json:"name"`
	Layout Layout `json:"layout"`
	// Precision and Scale are a decimal's declared digits. Precision is 0 when none was declared.
	Precision int `json:"precision,omitempty"`
	Scale     int `json:"scale,omitempty"`
	// Native is a driver's own note of the column's type, with which it can make a table like its source.
	Native string `json:"-"`
}

// DecimalColumn describes a decimal in the narrowest layout that holds it. A precision of 0 means
// that none was declared.
func DecimalColumn(name string, precision, scale int) Column {
	// PostgreSQL allows a scale below zero or above the precision.
	precision, scale = max(precision, precision-scale, scale), max(scale, 0)
	column := Column{Name: name, Layout: Numeric, Precision: precision, Scale: scale}
	switch {
	case precision == 0 || precision > MaxDecimal128Digits:
	case precision <= MaxDecimal64Digits:
		column.Layout = Decimal64
	default:
		column.Layout = Decimal128
	}
	return column
}

var layoutTypes = [...]Type{
	Nothing: Null, Bool: Boolean, Int32: Integer, Int64: BigInteger, Int128: BigInteger, BigNum: BigInteger,
	Float32: Decimal, Float64: Decimal, Decimal64: BigDecimal, Decimal128: BigDecimal, Numeric: BigDecimal,
	Text: String, Blob: Binary, Days: Date, Clock: Time, LocalMicros: Timestamp, UTCMicros: Timestamp,
}

// Type is the type that a caller sees.
func (c Column) Type() Type {
	if c.Layout == Decimal64 && c.Precision <= MaxNumberDigits {
		return Decimal
	}
	return layoutTypes[c.Layout]
}

// TypeName is the column's type as a message gives it, such as DECIMAL(12,2).
func (c Column) TypeName() string {
	if c.Precision > 0 {
		return fmt.Sprintf("%s(%d,%d)", c.Type(), c.Precision, c.Scale)
	}
	return string(c.Type())
}

// Field is a column as a caller sees it.
type Field struct {
	Name      string `json:"name"`
	Type      Type   `json:"type"`
	Precision *int   `json:"precision,omitempty"`
	Scale     *int   `json:"scale,omitempty"`
}

// Schema describes columns to a caller.
func Schema(columns []Column) []Field {
	fields := make([]Field, len(columns))
	for i, column := range columns {
		fields[i] = Field{Name: column.Name, Type: column.Type()}
		if column.Precision > 0 {
			fields[i].Precision, fields[i].Scale = &column.Precision, &column.Scale
		}
	}
	return fields
}
