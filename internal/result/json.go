package result

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// writeJSON writes {"schema": [...], "rows": [[...]]}, a row to a line.
func writeJSON(w *bufio.Writer, rows datatype.Rows) error {
	columns := rows.Columns()
	schema, err := json.Marshal(datatype.Schema(columns))
	if err != nil {
		return err
	}
	fmt.Fprintf(w, `{"schema":%s,"rows":[`, schema)
	separator := "\n"
	err = eachLine(w, rows, func(dst []byte, batch *datatype.Batch, row int) []byte {
		dst = AppendJSONRow(append(dst, separator...), columns, batch, row)
		separator = ",\n"
		return dst
	})
	if err != nil {
		return err
	}
	_, err = w.WriteString("\n]}\n")
	return err
}

// AppendJSONRow appends one row as an array.
func AppendJSONRow(dst []byte, columns []datatype.Column, batch *datatype.Batch, row int) []byte {
	dst = append(dst, '[')
	for i := range columns {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = AppendJSONValue(dst, &columns[i], &batch.Vectors[i], row)
	}
	return append(dst, ']')
}

// AppendJSONValue appends one cell. A value's type decides its form, never its size.
func AppendJSONValue(dst []byte, column *datatype.Column, v *datatype.Vector, row int) []byte {
	switch {
	case v.Null[row]:
		return append(dst, "null"...)
	case column.Layout == datatype.Text:
		return appendJSONString(dst, v.At(row))
	case isBare(column, v, row):
		return column.AppendText(dst, v, row)
	default:
		return append(column.AppendText(append(dst, '"'), v, row), '"')
	}
}

func isBare(column *datatype.Column, v *datatype.Vector, row int) bool {
	if column.Layout.Storage() == datatype.InFloats {
		return !math.IsNaN(v.Floats[row]) && !math.IsInf(v.Floats[row], 0)
	}
	t := column.Type()
	return t == datatype.Boolean || t == datatype.Integer || t == datatype.Decimal
}

func appendJSONString(dst, text []byte) []byte {
	for _, c := range text {
		if c < ' ' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(string(text))
			return append(dst, quoted...)
		}
	}
	return append(append(append(dst, '"'), text...), '"')
}
