package datatype

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"unicode/utf8"
)

// Slot is what a column of a table can hold.
type Slot struct {
	// Type is the database's own name for the column's type.
	Type string
	// Layout is Bool, Int64, Int128, Float32, Float64, Numeric, Text, Blob, Days, Clock or
	// LocalMicros. Numeric stands for any decimal: the database rounds it to the declared scale.
	Layout Layout
	// Min and Max bound an Int64. An Int128 is an unsigned integer of 64 bits.
	Min, Max int64
	// MaxChars and MaxBytes bound a Text, unless they are 0.
	MaxChars, MaxBytes int
	// Padded is true where trailing spaces carry no meaning, as in CHAR(n).
	Padded bool
	// NoNUL is true for a Text that cannot hold the character U+0000.
	NoNUL bool
}

// IntegerSlot is a column of signed integers of that many bits.
func IntegerSlot(typeName string, bits int) Slot {
	return Slot{Type: typeName, Layout: Int64, Min: -1 << (bits - 1), Max: math.MaxInt64 >> (64 - bits)}
}

// check holds values that have the slot's layout to the slot's bounds.
func (s Slot) check(v *Vector) error {
	switch s.Layout {
	case Int64:
		for _, n := range v.Ints {
			if n < s.Min || n > s.Max {
				return fmt.Errorf("%d is out of range", n)
			}
		}
	case Int128:
		for _, w := range v.Wides {
			if w.Hi != 0 {
				return fmt.Errorf("%s is out of range", AppendDecimal(nil, w, 0))
			}
		}
	case Text:
		return s.checkText(v)
	default:
	}
	return nil
}

func (s Slot) checkText(v *Vector) error {
	if s.NoNUL && bytes.IndexByte(v.Bytes, 0) >= 0 {
		return errors.New("a text holds a NUL character")
	}
	if s.MaxChars == 0 && s.MaxBytes == 0 {
		return nil
	}
	for row := range v.Ends {
		text := v.At(row)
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
