package datatype

import (
	"encoding/binary"
	"errors"
	"math"
)

// ErrCorrupt is the failure to decode bytes that AppendBatch or an Encoder did not write.
var ErrCorrupt = errors.New("stored rows are damaged")

// AppendBatch appends a batch in the form that results are stored in: its row count, then each
// column's NULL bitmap and the values that are not NULL.
func AppendBatch(dst []byte, columns []Column, batch *Batch) []byte {
	dst = binary.AppendUvarint(dst, uint64(batch.Len))
	for i, column := range columns {
		v := &batch.Vectors[i]
		bitmap := len(dst)
		dst = append(dst, make([]byte, (batch.Len+7)/8)...)
		storage := column.Layout.Storage()
		for row, null := range v.Null {
			switch {
			case null:
				dst[bitmap+row/8] |= 1 << (row % 8)
			case storage == InInts:
				dst = binary.AppendVarint(dst, v.Ints[row])
			case storage == InWides:
				dst = binary.AppendVarint(binary.AppendVarint(dst, v.Wides[row].Hi), int64(v.Wides[row].Lo))
			case storage == InFloats:
				dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(v.Floats[row]))
			default:
				value := v.At(row)
				dst = append(binary.AppendVarint(dst, int64(len(value))), value...)
			}
		}
	}
	return dst
}

// DecodeBatch resets batch and fills it from what AppendBatch wrote.
func DecodeBatch(data []byte, columns []Column, batch *Batch) error {
	rows, width := binary.Uvarint(data)
	if width <= 0 || rows > BatchRows {
		return ErrCorrupt
	}
	batch.Reset(len(columns))
	batch.Len = int(rows)
	in := cursor{data: data[width:]}
	for i, column := range columns {
		bitmap := in.take(int64(batch.Len+7) / 8)
		if in.failed || int(column.Layout) >= len(storages) {
			return ErrCorrupt
		}
		v, storage := &batch.Vectors[i], column.Layout.Storage()
		for row := range batch.Len {
			switch {
			case bitmap[row/8]&(1<<(row%8)) != 0 || storage == Nowhere:
				v.AppendNull(column.Layout)
			case storage == InInts:
				v.AppendInt(in.varint())
			case storage == InWides:
				v.AppendWide(Wide{Hi: in.varint(), Lo: uint64(in.varint())})
			case storage == InFloats:
				var bits [8]byte
				copy(bits[:], in.take(8))
				v.AppendFloat(math.Float64frombits(binary.LittleEndian.Uint64(bits[:])))
			default:
				v.AppendBytes(in.take(in.varint()))
			}
		}
	}
	if in.failed || len(in.data) > 0 {
		return ErrCorrupt
	}
	return nil
}

// cursor reads bytes in order. Past their end it gives zeros, and remembers that it did.
type cursor struct {
	data   []byte
	failed bool
}

func (c *cursor) varint() int64 {
	n, width := binary.Varint(c.data)
	if width <= 0 {
		c.failed = true
		return 0
	}
	c.data = c.data[width:]
	return n
}

func (c *cursor) take(n int64) []byte {
	if n < 0 || n > int64(len(c.data)) {
		c.failed = true
		return nil
	}
	taken := c.data[:n]
	c.data = c.data[n:]
	return taken
}
