package source

import "github.com/datapipelines-dev/datapipelines/internal/datatype"

// RowEncoder appends one row in the form that a server's bulk load takes.
type RowEncoder func(dst []byte, vectors []datatype.Vector, row int) ([]byte, error)

// Encode sends rows to their end in pieces of 1 to size bytes, and returns how many rows.
func Encode(rows datatype.Rows, size int, send func([]byte) error, encode RowEncoder) (count int64, err error) {
	var data []byte
	err = datatype.Each(rows, func(batch *datatype.Batch) (err error) {
		for row := range batch.Len {
			if data, err = encode(data, batch.Vectors, row); err != nil {
				return err
			}
			sent := 0
			for ; len(data)-sent >= size; sent += size {
				if err := send(data[sent : sent+size]); err != nil {
					return err
				}
			}
			if sent > 0 {
				data = append(data[:0], data[sent:]...)
			}
		}
		count += int64(batch.Len)
		return nil
	})
	if err == nil && len(data) > 0 {
		err = send(data)
	}
	return count, err
}

var escapes = [256]byte{'\\': '\\', '\t': 't', '\n': 'n', '\r': 'r'}

// AppendEscaped appends a value as a field of tab-separated text, which COPY and LOAD DATA read alike.
func AppendEscaped(dst, value []byte) []byte {
	start := 0
	for i, c := range value {
		if escaped := escapes[c]; escaped != 0 {
			dst = append(append(dst, value[start:i]...), '\\', escaped)
			start = i + 1
		}
	}
	return append(dst, value[start:]...)
}
