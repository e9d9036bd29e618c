package datatype

import (
	"errors"
	"io"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// A batch is full at BatchRows rows, which is what a DuckDB vector holds, or once its values take
// BatchBytes, so that memory stays level however long they are.
const (
	BatchRows  = 2048
	BatchBytes = 2 << 20
)

// Rows is a stream of batches.
type Rows interface {
	Columns() []Column
	// Read resets batch and fills it with 1 to BatchRows rows. It returns io.EOF, and no rows, only
	// once the source has confirmed that all of them were sent.
	Read(batch *Batch) error
}

// Batch holds rows column by column. Its zero value is ready for Reset.
type Batch struct {
	Len     int
	Vectors []Vector
}

// Vector holds one column of a batch. Null has an entry for each row, and so has the one other
// field that the column's Layout names: a NULL is a zero there, or no bytes.
type Vector struct {
	Null   []bool
	Ints   []int64
	Wides  []Wide
	Floats []float64
	// Bytes holds the values end to end, and Ends where each one stops.
	Bytes []byte
	Ends  []int
}

// Reset empties the batch for rows of the given width, and keeps its memory.
func (b *Batch) Reset(columns int) {
	b.Len = 0
	if len(b.Vectors) != columns {
		b.Vectors = make([]Vector, columns)
	}
	unused := 0
	for i := range b.Vectors {
		// Where long values come now in one column and now in another, each would keep room for them.
		v := &b.Vectors[i]
		if room := cap(v.Bytes) - len(v.Bytes); unused+room > BatchBytes/2 && room > len(v.Bytes) {
			v.Bytes = nil
		} else {
			unused += room
		}
		v.Reset()
	}
}

// Size is about how many bytes the batch's values take.
func (b *Batch) Size() int {
	size := 0
	for i := range b.Vectors {
		v := &b.Vectors[i]
		size += len(v.Bytes) + 8*(len(v.Ints)+len(v.Floats)) + 16*len(v.Wides) + len(v.Null)
	}
	return size
}

// Keep drops all rows but those from from up to to.
func (b *Batch) Keep(from, to int) {
	for i := range b.Vectors {
		v := &b.Vectors[i]
		if len(v.Ends) > 0 && from > 0 {
			dropped := v.Ends[from-1]
			v.Bytes = append(v.Bytes[:0], v.Bytes[dropped:]...)
			for row := from; row < to; row++ {
				v.Ends[row] -= dropped
			}
		}
		v.Null, v.Ints, v.Wides = keep(v.Null, from, to), keep(v.Ints, from, to), keep(v.Wides, from, to)
		v.Floats, v.Ends = keep(v.Floats, from, to), keep(v.Ends, from, to)
		if len(v.Ends) > 0 {
			v.Bytes = v.Bytes[:v.Ends[len(v.Ends)-1]]
		}
	}
	b.Len = to - from
}

func keep[T any](values []T, from, to int) []T {
	if len(values) == 0 {
		return values
	}
	return append(values[:0], values[from:to]...)
}

// Reset empties the vector and keeps its memory.
func (v *Vector) Reset() {
	*v = Vector{Null: v.Null[:0], Ints: v.Ints[:0], Wides: v.Wides[:0], Floats: v.Floats[:0], Bytes: v.Bytes[:0], Ends: v.Ends[:0]}
}

// AppendInt adds a value to a vector whose layout fills Ints.
func (v *Vector) AppendInt(value int64) {
	v.Null, v.Ints = append(v.Null, false), append(v.Ints, value)
}

// AppendWide adds a value to a vector whose layout fills Wides.
func (v *Vector) AppendWide(value Wide) {
	v.Null, v.Wides = append(v.Null, false), append(v.Wides, value)
}

// AppendFloat adds a value to a vector whose layout fills Floats.
func (v *Vector) AppendFloat(value float64) {
	v.Null, v.Floats = append(v.Null, false), append(v.Floats, value)
}

// AppendBytes adds a copy of value to a vector whose layout fills Bytes.
func (v *Vector) AppendBytes(value []byte) {
	v.Bytes = append(v.Bytes, value...)
	v.EndBytes()
}

// EndBytes makes a value of what was appended to Bytes since the last one.
func (v *Vector) EndBytes() {
	v.Null, v.Ends = append(v.Null, false), append(v.Ends, len(v.Bytes))
}

// AppendNull adds a NULL.
func (v *Vector) AppendNull(layout Layout) {
	v.Null = append(v.Null, true)
	switch layout.Storage() {
	case InInts:
		v.Ints = append(v.Ints, 0)
	case InWides:
		v.Wides = append(v.Wides, Wide{})
	case InFloats:
		v.Floats = append(v.Floats, 0)
	case InBytes:
		v.Ends = append(v.Ends, len(v.Bytes))
	case Nowhere:
	}
}

// At returns a row's value from a vector whose layout fills Bytes. It shares the vector's memory.
func (v *Vector) At(row int) []byte {
	start := 0
	if row > 0 {
		start = v.Ends[row-1]
	}
	return v.Bytes[start:v.Ends[row]]
}

// Storage names the field of Vector that a layout fills.
type Storage uint8

// The fields.
const (
	Nowhere Storage = iota
	InInts
	InWides
	InFloats
	InBytes
)

var storages = [...]Storage{
	Bool: InInts, Int32: InInts, Int64: InInts, Decimal64: InInts, Days: InInts, Clock: InInts, LocalMicros: InInts, UTCMicros: InInts,
	Int128: InWides, Decimal128: InWides,
	Float32: InFloats, Float64: InFloats,
	Numeric: InBytes, BigNum: InBytes, Text: InBytes, Blob: InBytes,
}

// Storage is the field of Vector that the layout fills.
func (l Layout) Storage() Storage { return storages[l] }

// Each reads rows to their end and calls visit with every batch, which is reused for the next.
func Each(rows Rows, visit func(*Batch) error) error {
	var batch Batch
	for {
		if err := rows.Read(&batch); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := visit(&batch); err != nil {
			return err
		}
	}
}

// Inexact is the failure of a value that cannot be carried as it is. It names the column.
func Inexact(column, format string, args ...any) error {
	return fault.ValueInexact.Errorf("column %q: "+format, append([]any{column}, args...)...)
}

// First ends rows after so many. With 0 it gives them all.
func First(count int64, rows Rows) Rows {
	if count == 0 {
		return rows
	}
	return &first{rows, count}
}

type first struct {
	Rows
	left int64
}

func (f *first) Read(batch *Batch) error {
	if f.left == 0 {
		return io.EOF
	}
	if err := f.Rows.Read(batch); err != nil {
		return err
	}
	batch.Keep(0, int(min(f.left, int64(batch.Len))))
	f.left -= int64(batch.Len)
	return nil
}

// Some gives rows with only the columns at some places.
func Some(rows Rows, places []int) Rows {
	s := &some{rows: rows, places: places}
	for _, place := range places {
		s.columns = append(s.columns, rows.Columns()[place])
	}
	return s
}

type some struct {
	rows    Rows
	places  []int
	columns []Column
	whole   Batch
}

func (s *some) Columns() []Column { return s.columns }

func (s *some) Read(batch *Batch) error {
	batch.Reset(len(s.places))
	if err := s.rows.Read(&s.whole); err != nil {
		return err
	}
	for i, place := range s.places {
		batch.Vectors[i], s.whole.Vectors[place] = s.whole.Vectors[place], batch.Vectors[i]
	}
	batch.Len = s.whole.Len
	return nil
}
