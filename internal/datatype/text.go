package datatype

import (
	"encoding/base64"
	"math"
	"strconv"
	"time"
)

// AppendText appends the public spelling of a row's value, which is its JSON without the quotes.
// The value is not NULL.
func (c Column) AppendText(dst []byte, v *Vector, row int) []byte {
	switch c.Layout {
	case Bool:
		return strconv.AppendBool(dst, v.Ints[row] != 0)
	case Int32, Int64:
		return strconv.AppendInt(dst, v.Ints[row], 10)
	case Decimal64:
		return AppendDecimal(dst, WideOf(v.Ints[row]), c.Scale)
	case Int128, Decimal128:
		return AppendDecimal(dst, v.Wides[row], c.Scale)
	case Float32:
		return AppendFloat(dst, v.Floats[row], 32)
	case Float64:
		return AppendFloat(dst, v.Floats[row], 64)
	case Numeric, BigNum, Text:
		return append(dst, v.At(row)...)
	case Blob:
		return base64.StdEncoding.AppendEncode(dst, v.At(row))
	case Days:
		return AppendDate(dst, v.Ints[row])
	case Clock:
		return AppendClock(dst, v.Ints[row])
	case LocalMicros, UTCMicros:
		return AppendTimestamp(dst, v.Ints[row])
	default:
		return dst
	}
}

// AppendFloat appends the shortest digits that read back as the same float of 32 or 64 bits.
func AppendFloat(dst []byte, f float64, bits int) []byte {
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.AppendFloat(dst, f, 'e', -1, bits)
	default:
		return strconv.AppendFloat(dst, f, 'f', -1, bits)
	}
}

// AppendDate appends a date as ISO 8601 does, where 1 BC is the year 0000 and 2 BC is -0001.
func AppendDate(dst []byte, days int64) []byte {
	if days == InfiniteDays || days == -InfiniteDays {
		return appendInfinity(dst, days)
	}
	year, month, day := time.Unix(days*86400, 0).UTC().Date()
	if year < 0 {
		dst, year = append(dst, '-'), -year
	}
	dst = appendPadded(dst, uint64(year), 4)
	dst = appendPair(append(dst, '-'), int64(month))
	return appendPair(append(dst, '-'), int64(day))
}

// AppendClock appends a time of day with all six digits of its microseconds.
func AppendClock(dst []byte, micros int64) []byte {
	seconds, fraction := micros/1e6, micros%1e6
	dst = appendPair(dst, seconds/3600)
	dst = appendPair(append(dst, ':'), seconds/60%60)
	dst = appendPair(append(dst, ':'), seconds%60)
	return appendPair(appendPair(appendPair(append(dst, '.'), fraction/1e4), fraction/100%100), fraction%100)
}

// AppendTimestamp appends a timestamp, such as 2026-01-31T08:05:00.000000Z.
func AppendTimestamp(dst []byte, micros int64) []byte {
	if micros == InfiniteMicros || micros == -InfiniteMicros {
		return appendInfinity(dst, micros)
	}
	days, clock := SplitTimestamp(micros)
	return append(AppendClock(append(AppendDate(dst, days), 'T'), clock), 'Z')
}

// SplitTimestamp separates a finite timestamp into its day and its time of day.
func SplitTimestamp(micros int64) (days, clock int64) {
	days, clock = micros/MicrosPerDay, micros%MicrosPerDay
	if clock < 0 {
		return days - 1, clock + MicrosPerDay
	}
	return days, clock
}

func appendInfinity(dst []byte, sign int64) []byte {
	if sign < 0 {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}

func appendPair(dst []byte, n int64) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

// Lines reads rows to their end, and spells each value. NULL is empty.
func Lines(rows Rows) (lines [][]string, err error) {
	err = Each(rows, func(batch *Batch) error {
		for row := range batch.Len {
			line := make([]string, len(batch.Vectors))
			for i, column := range rows.Columns() {
				if v := &batch.Vectors[i]; !v.Null[row] {
					line[i] = string(column.AppendText(nil, v, row))
				}
			}
			lines = append(lines, line)
		}
		return nil
	})
	return lines, err
}
