package datatype

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"
)

// Slot is what a column of a table can hold.
type Slot struct {
	// Type is the database's own name for the column's type.
	Type string
	// Layout is Bool, Int64, Int128, Float32, Float64, Numeric, Text, Blob, Days, Clock or
	// LocalMicros. Numeric stands for any decimal: the database rounds it to the declared scale.
	Layout Layout
	// Min and Max bound a layout that fills Ints, unless Max is 0. An Int128 is unsigned, of 64 bits.
	Min, Max int64
	// Finite is true for a float that cannot be NaN or infinite.
	Finite bool
	// NotNull is true where the database would put something else in place of a NULL.
	NotNull bool
	// MaxChars and MaxBytes bound a Text, unless they are 0.
	MaxChars, MaxBytes int
	// Padded is true where trailing spaces carry no meaning, as in CHAR(n).
	Padded bool
	// NoNUL is true for a Text that cannot hold the character U+0000.
	NoNUL bool
	// Misreads, if set, finds the part of a Text that the database would store as another without a word.
	Misreads func(text []byte) (part []byte, found bool)
}

// IntegerSlot is a column of signed integers of that many bits.
func IntegerSlot(typeName string, bits int) Slot {
	return Slot{Type: typeName, Layout: Int64, Min: -1 << (bits - 1), Max: math.MaxInt64 >> (64 - bits)}
}

// check holds values that have the slot's layout to the slot's bounds.
func (s Slot) check(v *Vector) error {
	row := -1
	switch {
	case s.NotNull && slices.Contains(v.Null, true):
		return errors.New("NULL is not allowed")
	case s.Layout == Text:
		return s.checkText(v)
	case s.Layout == Int128:
		row = slices.IndexFunc(v.Wides, func(w Wide) bool { return w.Hi != 0 })
	case s.Finite:
		row = slices.IndexFunc(v.Floats, func(f float64) bool { return math.IsNaN(f) || math.IsInf(f, 0) })
	case s.Max != 0:
		row = s.outOfRange(v)
	}
	if row >= 0 {
		return fmt.Errorf("%s is out of range", Column{Layout: s.Layout}.AppendText(nil, v, row))
	}
	return nil
}

func (s Slot) outOfRange(v *Vector) int {
	for row, n := range v.Ints {
		if (n < s.Min || n > s.Max) && !v.Null[row] {
			return row
		}
	}
	return -1
}

func (s Slot) checkText(v *Vector) error {
	if s.NoNUL && bytes.IndexByte(v.Bytes, 0) >= 0 {
		return errors.New("a text holds a NUL character")
	}
	if s.MaxChars == 0 && s.MaxBytes == 0 && s.Misreads == nil {
		return nil
	}
	for row := range v.Ends {
		text := v.At(row)
		if s.Misreads != nil && !v.Null[row] {
			if part, found := s.Misreads(text); found {
				return fmt.Errorf("%.80q is not a value", part)
			}
		}
		if s.MaxBytes > 0 && len(text) > s.MaxBytes {
			return fmt.Errorf("a text of %d bytes is too long", len(text))
		}
		if s.MaxChars == 0 || len(text) <= s.MaxChars {
			continue
		}
		if s.Padded {
			text = bytes.TrimRight(text, " ")
		}
		if length := utf8.RuneCount(text); length > s.MaxChars {
			return fmt.Errorf("a text of %d characters is too long", length)
		}
	}
	return nil
}
