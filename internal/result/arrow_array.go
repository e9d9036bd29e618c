package result

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// toArray presents a vector as an Arrow array of the given type, sharing its memory where it can.
func toArray(column datatype.Column, v *datatype.Vector, t arrow.DataType) (arrow.Array, error) {
	count := len(v.Null)
	if column.Layout == datatype.Nothing {
		return array.NewNull(count), nil
	}
	if err := checkArrowHolds(column, v); err != nil {
		return nil, err
	}
	buffers := [][]byte{bitmap(v.Null, func(null bool) bool { return !null })}
	switch t.ID() {
	case arrow.BOOL:
		buffers = append(buffers, bitmap(v.Ints, func(n int64) bool { return n != 0 }))
	case arrow.INT32, arrow.DATE32:
		buffers = append(buffers, arrow.GetBytes(narrow[int32](nil, v.Ints)))
	case arrow.FLOAT32:
		buffers = append(buffers, arrow.GetBytes(narrow[float32](nil, v.Floats)))
	case arrow.FLOAT64:
		buffers = append(buffers, arrow.GetBytes(v.Floats))
	case arrow.DECIMAL128:
		buffers = append(buffers, arrow.GetBytes(decimals(column, v, int(t.(*arrow.Decimal128Type).Scale))))
	case arrow.STRING, arrow.BINARY:
		buffers = append(buffers, arrow.GetBytes(narrow([]int32{0}, v.Ends)), v.Bytes)
	default:
		buffers = append(buffers, arrow.GetBytes(v.Ints))
	}
	wrapped := make([]*memory.Buffer, len(buffers))
	for i, buffer := range buffers {
		wrapped[i] = memory.NewBufferBytes(buffer)
	}
	return array.MakeFromData(array.NewData(t, count, wrapped, nil, count-bitutil.CountSetBits(buffers[0], 0, count), 0)), nil
}

// checkArrowHolds refuses the values that Arrow and Parquet have no way to write.
func checkArrowHolds(column datatype.Column, v *datatype.Vector) error {
	has := func(value int64) bool { return slices.Contains(v.Ints, value) || slices.Contains(v.Ints, -value) }
	tooWide := func(w datatype.Wide) bool {
		return !decimal128.New(w.Hi, w.Lo).FitsInPrecision(datatype.MaxDecimal128Digits) || w == leastWide
	}
	var what string
	switch layout := column.Layout; {
	case layout == datatype.Days && has(datatype.InfiniteDays), column.Type() == datatype.Timestamp && has(datatype.InfiniteMicros):
		what = "infinity"
	case layout == datatype.Clock && has(datatype.MicrosPerDay):
		what = "24:00:00"
	case layout == datatype.Int128 && slices.ContainsFunc(v.Wides, tooWide):
		what = "a number of 39 digits"
	default:
		return nil
	}
	return datatype.Inexact(column.Name, "Arrow and Parquet cannot hold %s; ask for JSON or CSV, or cast the column to text", what)
}

// leastWide is its own negation, so it passes for small with a check that takes the absolute value.
var leastWide = datatype.Wide{Hi: -1 << 63}

func bitmap[T any](values []T, set func(T) bool) []byte {
	bits := make([]byte, (len(values)+7)/8)
	for i, value := range values {
		if set(value) {
			bitutil.SetBit(bits, i)
		}
	}
	return bits
}

func narrow[To int32 | float32, From int | int64 | float64](to []To, from []From) []To {
	to = slices.Grow(to, len(from))
	for _, value := range from {
		to = append(to, To(value))
	}
	return to
}

func decimals(column datatype.Column, v *datatype.Vector, scale int) []decimal128.Num {
	numbers := make([]decimal128.Num, len(v.Null))
	for row := range numbers {
		var units datatype.Wide
		switch column.Layout.Storage() {
		case datatype.InInts:
			units = datatype.WideOf(v.Ints[row])
		case datatype.InWides:
			units = v.Wides[row]
		default:
			// The scale was measured on these very values, so each is exact.
			units, _ = datatype.ParseDecimal(v.At(row), scale)
		}
		numbers[row] = decimal128.New(units.Hi, units.Lo)
	}
	return numbers
}
