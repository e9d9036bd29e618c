package datatype

import (
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Convert returns rows as a table's columns hold them, one slot for each column. Where a value
// would lose anything, Read fails and names the column.
//
// Each column comes out in its slot's layout, except that a Numeric slot also takes a Decimal64 or an Int64.
func Convert(rows Rows, slots []Slot) (Rows, error) {
	c := &converter{rows: rows, casts: make([]cast, len(slots)), columns: make([]Column, len(slots))}
	for i, from := range rows.Columns() {
		to, value, possible := route(from, slots[i].Layout)
		if !possible {
			return nil, Inexact(from.Name, "a %s cannot be stored as %s: cast it in the query", from.TypeName(), slots[i].Type)
		}
		c.columns[i], c.casts[i] = to, cast{from: from, slot: slots[i], value: value}
	}
	return c, nil
}

type converter struct {
	rows    Rows
	columns []Column
	casts   []cast
}

func (c *converter) Columns() []Column { return c.columns }

func (c *converter) Read(batch *Batch) error {
	if err := c.rows.Read(batch); err != nil {
		return err
	}
	for i := range c.casts {
		cast := &c.casts[i]
		if err := cast.apply(&batch.Vectors[i], batch.Len); err != nil {
			return Inexact(cast.from.Name, "%v for %s: change it in the query, or change the column's type", err, cast.slot.Type)
		}
	}
	return nil
}

// cast converts one column.
type cast struct {
	from Column
	slot Slot
	// value is nil when the vector is right as it stands.
	value castValue
	out   Vector
	// text and digits are space to work in.
	text, digits []byte
}

// castValue appends the value of a row that is not NULL to c.out, if it can do so exactly.
type castValue func(c *cast, v *Vector, row int) (exact bool)

func (c *cast) apply(v *Vector, rows int) error {
	if c.value == nil {
		return c.slot.check(v)
	}
	c.out.Reset()
	for row := range rows {
		if v.Null[row] {
			c.out.AppendNull(c.slot.Layout)
		} else if !c.value(c, v, row) {
			return fmt.Errorf("%q has no exact form", fault.Cut(string(c.from.AppendText(nil, v, row)), 80))
		}
	}
	*v, c.out = c.out, *v
	return c.slot.check(v)
}

// route decides how a column reaches a layout.
func route(from Column, layout Layout) (to Column, value castValue, possible bool) {
	to = Column{Name: from.Name, Layout: layout}
	switch held := from.Layout; {
	case held == layout, held == Text && layout == Blob, held == Float32 && layout == Float64, held == BigNum && layout == Numeric,
		held == UTCMicros && layout == LocalMicros, (held == Bool || held == Int32) && layout == Int64:
		return to, nil, true
	case layout == Numeric && (held == Int32 || held == Decimal64):
		return Column{Name: from.Name, Layout: Decimal64, Precision: MaxDecimal64Digits, Scale: from.Scale}, nil, true
	case layout == Numeric && held == Int64: // It may have a digit too many for a Decimal64.
		return Column{Name: from.Name, Layout: Int64}, nil, true
	case held == Nothing, layout == Text:
		return to, (*cast).toText, true
	}
	casts := map[Layout]castValue{
		Bool: (*cast).toBool, Int64: (*cast).toInteger, Int128: (*cast).toInteger, Float32: (*cast).toFloat, Float64: (*cast).toFloat,
		Numeric: (*cast).toNumeric, Days: (*cast).toDate, Clock: (*cast).toClock, LocalMicros: (*cast).toTimestamp,
	}
	return to, casts[layout], from.Layout == Text || kindOf(from.Layout) == kindOf(layout)
}

// kindOf groups the layouts between which a value can keep its meaning.
func kindOf(layout Layout) Type {
	switch kind := layoutTypes[layout]; kind {
	case Boolean, Integer, BigInteger, BigDecimal:
		return Decimal
	case Date:
		return Timestamp
	default:
		return kind
	}
}

func (c *cast) toText(v *Vector, row int) bool {
	if c.from.Layout == Blob {
		c.out.AppendBytes(v.At(row))
		return utf8.Valid(v.At(row))
	}
	c.out.Bytes = c.from.AppendText(c.out.Bytes, v, row)
	c.out.EndBytes()
	return true
}

func (c *cast) toTimestamp(v *Vector, row int) bool {
	if c.from.Layout == Text {
		return c.parsed(ParseInstant(string(v.At(row)), Timestamp))
	}
	days := v.Ints[row]
	if days == InfiniteDays || days == -InfiniteDays {
		c.out.AppendInt(days / InfiniteDays * InfiniteMicros)
		return true
	}
	c.out.AppendInt(days * MicrosPerDay)
	return max(days, -days) <= math.MaxInt64/MicrosPerDay
}

func (c *cast) toDate(v *Vector, row int) bool {
	if c.from.Layout == Text {
		return c.parsed(ParseInstant(string(v.At(row)), Date))
	}
	micros := v.Ints[row]
	if micros == InfiniteMicros || micros == -InfiniteMicros {
		c.out.AppendInt(micros / InfiniteMicros * InfiniteDays)
		return true
	}
	days, clock := SplitTimestamp(micros)
	c.out.AppendInt(days)
	return clock == 0
}

func (c *cast) toClock(v *Vector, row int) bool { return c.parsed(ParseClock(string(v.At(row)))) }

func (c *cast) parsed(n int64, err error) bool {
	c.out.AppendInt(n)
	return err == nil
}
