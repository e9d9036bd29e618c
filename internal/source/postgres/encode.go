package postgres

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// encoder appends the binary form of a value that datatype.Convert has fitted to its column.
type encoder func(dst []byte, column *datatype.Column, v *datatype.Vector, row int) ([]byte, error)

func encodeBool(dst []byte, _ *datatype.Column, v *datatype.Vector, row int) ([]byte, error) {
	return append(dst, byte(v.Ints[row])), nil
}

func encodeInt2(dst []byte, _ *datatype.Column, v *datatype.Vector, row int) ([]byte, error) {
	return wire.AppendUint16(dst, uint16(v.Ints[row])), nil
}

func encodeInt4(dst []byte, _ *datatype.Column, v *datatype.Vector, row int) ([]byte, error) {
	return wire.AppendUint32(dst, uint32(v.Ints[row])), nil
}

func encodeInt8(dst []byte, _ *datatype.Column, v *datatype.Vector, row int) ([]byte, error) {
	return wire.AppendUint64(dst, uint64(v.Ints[row])), nil
}

func encodeFloat4(dst []byte, _ *datatype.Column, v *datatype.Vector, row int) ([]byte, error) {
	return wire.AppendUint32(dst, math.Float32bits(float32(v.Floats[row]))), nil
}

func encodeFloat8(dst []byte, _ *datatype.Column, v *datatype.Vector, row int) ([]byte, error) {
	return wire.AppendUint64(dst, math.Float64bits(v.Floats[row])), nil
}

func encodeNumeric(dst []byte, column *datatype.Column, v *datatype.Vector, row int) ([]byte, error) {
	if column.Layout != datatype.Numeric {
		return appendDecimal64(dst, v.Ints[row], column.Scale), nil
	}
	return appendNumeric(dst, v.At(row))
}

func encodeBytes(dst []byte, _ *datatype.Column, v *datatype.Vector, row int) ([]byte, error) {
	return append(dst, v.At(row)...), nil
}

func encodeJSONB(dst []byte, _ *datatype.Column, v *datatype.Vector, row int) ([]byte, error) {
	const version = 1
	return append(append(dst, version), v.At(row)...), nil
}

func encodeUUID(dst []byte, _ *datatype.Column, v *datatype.Vector, row int) (_ []byte, err error) {
	start := len(dst)
	for digits := range bytes.SplitSeq(bytes.Trim(v.At(row), "{}"), []byte("-")) {
		if dst, err = hex.AppendDecode(dst, digits); err != nil {
			break
		}
	}
	if err != nil || len(dst)-start != 16 {
		return nil, fmt.Errorf("%q is not a uuid", fault.Cut(string(v.At(row)), 80))
	}
	return dst, nil
}

func encodeDate(dst []byte, _ *datatype.Column, v *datatype.Vector, row int) ([]byte, error) {
	days := v.Ints[row]
	switch {
	case days == datatype.InfiniteDays:
	case days == -datatype.InfiniteDays:
		days = math.MinInt32
	case days <= math.MinInt32+epochDays:
		return nil, fmt.Errorf("%s is out of range for date", datatype.AppendDate(nil, days))
	default:
		days -= epochDays
	}
	return wire.AppendUint32(dst, uint32(days)), nil
}

func encodeTimestamp(dst []byte, _ *datatype.Column, v *datatype.Vector, row int) ([]byte, error) {
	micros := v.Ints[row]
	switch {
	case micros == datatype.InfiniteMicros:
	case micros == -datatype.InfiniteMicros:
		micros = math.MinInt64
	case micros <= math.MinInt64+epochMicros:
		return nil, fmt.Errorf("%s is out of range for timestamp", datatype.AppendTimestamp(nil, micros))
	default:
		micros -= epochMicros
	}
	return wire.AppendUint64(dst, uint64(micros)), nil
}
