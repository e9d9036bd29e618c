package result

import (
	"bufio"
	"bytes"
	"regexp"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// csv writes RFC 4180 with a header. As in PostgreSQL's, a NULL is nothing and an empty string is
// "", which encoding/csv cannot tell apart.
type csv struct {
	// forSpreadsheets puts an apostrophe before text that a spreadsheet would run as a formula.
	forSpreadsheets bool
}

func (c csv) write(w *bufio.Writer, rows datatype.Rows) error {
	columns := rows.Columns()
	var header []byte
	for i, column := range columns {
		header = append(c.appendText(header, []byte(column.Name)), after(i, columns))
	}
	if _, err := w.Write(header); err != nil {
		return err
	}
	return eachLine(w, rows, func(dst []byte, batch *datatype.Batch, row int) []byte {
		for i := range columns {
			switch column, v := &columns[i], &batch.Vectors[i]; {
			case v.Null[row]:
			case column.Layout == datatype.Text:
				dst = c.appendText(dst, v.At(row))
			case column.Layout == datatype.Blob:
				dst = c.appendText(dst, column.AppendText(nil, v, row))
			default:
				dst = column.AppendText(dst, v, row)
			}
			dst = append(dst, after(i, columns))
		}
		return dst
	})
}

func after(column int, columns []datatype.Column) byte {
	if column == len(columns)-1 {
		return '\n'
	}
	return ','
}

func (c csv) appendText(dst, text []byte) []byte {
	if c.forSpreadsheets && isFormula(text) {
		text = append([]byte{'\''}, text...)
	}
	// A semicolon or a tab separates fields for some spreadsheets, and \. ends PostgreSQL's COPY.
	if len(text) > 0 && !bytes.ContainsAny(text, ",\"\n\r;\t") && string(text) != `\.` {
		return append(dst, text...)
	}
	return append(append(append(dst, '"'), bytes.ReplaceAll(text, []byte(`"`), []byte(`""`))...), '"')
}

var signedNumber = regexp.MustCompile(`^[-+][\d.]*$`)

func isFormula(text []byte) bool {
	text = bytes.TrimLeft(text, " \t\r\n")
	return len(text) > 0 && strings.IndexByte("=+-@", text[0]) >= 0 && !signedNumber.Match(text)
}
