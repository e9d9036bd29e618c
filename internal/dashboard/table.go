package dashboard

import (
	"encoding/json"
	"slices"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/result"
)

// The most that one run may give. More is an error: a chart of some of the rows would mislead.
const (
	maxRows  = 50_000
	maxBytes = 4 << 20
)

// table is a run's rows, column by column, each value in its exact JSON.
type table struct {
	columns []datatype.Column
	cells   []cells
	rows    int
}

// cells are a column's values, end to end. A slice for each would take ten times the text of a small number.
type cells struct {
	text []byte
	ends []int32
}

func (c cells) at(row int) json.RawMessage {
	if row == 0 {
		return c.text[:c.ends[0]]
	}
	return c.text[c.ends[row-1]:c.ends[row]]
}

func tableOf(rows datatype.Rows) (*table, error) {
	t, size := &table{columns: rows.Columns(), cells: make([]cells, len(rows.Columns()))}, 0
	return t, datatype.Each(rows, func(batch *datatype.Batch) error {
		t.rows += batch.Len
		for i := range t.columns {
			column := &t.cells[i]
			for row := range batch.Len {
				start := len(column.text)
				column.text = result.AppendJSONValue(column.text, &t.columns[i], &batch.Vectors[i], row)
				if size += len(column.text) - start + len(","); size > maxBytes || t.rows > maxRows {
					return fault.SourceTooLarge.Errorf("it gives more than %d rows or %d MiB: aggregate, or select less", maxRows, maxBytes>>20)
				}
				column.ends = append(column.ends, int32(len(column.text)))
			}
		}
		return nil
	})
}

// place is that of the column with a name, or -1.
func (t *table) place(name string) int {
	return slices.IndexFunc(t.columns, func(column datatype.Column) bool { return column.Name == name })
}

func (t *table) names() []string {
	names := make([]string, len(t.columns))
	for i, column := range t.columns {
		names[i] = column.Name
	}
	return names
}

// byRow gives each row as a JSON array.
func (t *table) byRow() []json.RawMessage {
	size := t.rows * (len(t.cells) + len("[]"))
	for _, column := range t.cells {
		size += len(column.text)
	}
	rows, text := make([]json.RawMessage, t.rows), make([]byte, 0, size)
	for row := range rows {
		start := len(text)
		text = append(text, '[')
		for i, column := range t.cells {
			if i > 0 {
				text = append(text, ',')
			}
			text = append(text, column.at(row)...)
		}
		text = append(text, ']')
		rows[row] = text[start:]
	}
	return rows
}

// textOf is a cell's public spelling. It reports false for a NULL.
func textOf(cell json.RawMessage) (text string, present bool) {
	if json.Unmarshal(cell, &text) != nil {
		return string(cell), true // A number or a boolean is spelled as its JSON is.
	}
	return text, string(cell) != "null"
}
