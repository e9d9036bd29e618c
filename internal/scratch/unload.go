package scratch

import (
	"math"
	"slices"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// unload copies the rows from start to end of a DuckDB vector into an empty one of ours.
func unload(to *datatype.Vector, name string, stored mapping.Type, from mapping.Vector, start, end int) error {
	valid := validity(from, end)
	for row := start; row < end; row++ {
		to.Null = append(to.Null, stored == mapping.TypeSQLNull || isNull(valid, row))
	}
	switch stored {
	case mapping.TypeTinyInt:
		to.Ints = widen(to.Ints, values[int8](from, end)[start:], to.Null)
	case mapping.TypeUTinyInt:
		to.Ints = widen(to.Ints, values[uint8](from, end)[start:], to.Null)
	case mapping.TypeSmallInt:
		to.Ints = widen(to.Ints, values[int16](from, end)[start:], to.Null)
	case mapping.TypeUSmallInt:
		to.Ints = widen(to.Ints, values[uint16](from, end)[start:], to.Null)
	case mapping.TypeInteger:
		to.Ints = widen(to.Ints, values[int32](from, end)[start:], to.Null)
	case mapping.TypeUInteger:
		to.Ints = widen(to.Ints, values[uint32](from, end)[start:], to.Null)
	case mapping.TypeBigInt:
		to.Ints = widen(to.Ints, values[int64](from, end)[start:], to.Null)
	case mapping.TypeTimestampNS:
		to.Ints = widen(to.Ints, values[int64](from, end)[start:], to.Null)
		return nanosToMicros(name, to.Ints)
	case mapping.TypeFloat:
		to.Floats = widen(to.Floats, values[float32](from, end)[start:], to.Null)
	case mapping.TypeDouble:
		to.Floats = widen(to.Floats, values[float64](from, end)[start:], to.Null)
	case mapping.TypeUBigInt:
		for _, value := range values[uint64](from, end)[start:] {
			to.Wides = append(to.Wides, datatype.Wide{Lo: value})
		}
		zeroNulls(to.Wides, to.Null)
	case mapping.TypeHugeInt:
		to.Wides = append(to.Wides, values[datatype.Wide](from, end)[start:]...)
		zeroNulls(to.Wides, to.Null)
	case mapping.TypeVarchar:
		texts := values[text](from, end)[start:]
		for row, null := range to.Null {
			if !null {
				to.Bytes = append(to.Bytes, texts[row].bytes()...)
			}
			to.Ends = append(to.Ends, len(to.Bytes))
		}
	default:
	}
	return nil
}

func isNull(valid []uint64, row int) bool { return valid != nil && valid[row/64]&(1<<(row%64)) == 0 }

type number interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | float32 | float64
}

func widen[To, From number](to []To, from []From, null []bool) []To {
	to = slices.Grow(to, len(from))[:len(from)]
	convert(to, from)
	zeroNulls(to, null)
	return to
}

func convert[To, From number](to []To, from []From) {
	for row, value := range from {
		to[row] = To(value)
	}
}

// zeroNulls clears what DuckDB leaves where a value is NULL, which may be anything.
func zeroNulls[T any](values []T, null []bool) {
	var zero T
	for row, isNull := range null {
		if isNull {
			values[row] = zero
		}
	}
}

func nanosToMicros(name string, times []int64) error {
	for row, nanos := range times {
		switch {
		case nanos == math.MaxInt64 || nanos == -math.MaxInt64:
		case nanos%1000 != 0:
			return datatype.Inexact(name, "a value has nanoseconds, and times are kept to the microsecond; cast it to TIMESTAMP or TIME")
		default:
			times[row] = nanos / 1000
		}
	}
	return nil
}
