// Package result writes rows in the formats that callers ask for.
package result

import (
	"bufio"
	"io"
	"sync"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Source starts reading the rows from the first. A format may read them twice.
type Source func() (datatype.Rows, error)

// Format is one way to write rows.
type Format struct {
	Name      string
	MediaType string
	// Binary formats are not for a terminal.
	Binary bool
	write  func(*bufio.Writer, Source) error
}

// Formats are all there are.
var Formats = []Format{
	{Name: "table", MediaType: "text/plain; charset=utf-8", write: once(writeTable)},
	{Name: "json", MediaType: "application/json", write: once(writeJSON)},
	{Name: "csv", MediaType: "text/csv; charset=utf-8", write: once(csv{forSpreadsheets: true}.write)},
	{Name: "csv-raw", MediaType: "text/csv; charset=utf-8", write: once(csv{}.write)},
	{Name: "arrow", MediaType: "application/vnd.apache.arrow.stream", Binary: true, write: writeArrow},
	{Name: "parquet", MediaType: "application/vnd.apache.parquet", Binary: true, write: writeParquet},
}

// Names lists the formats, for a message or a flag's help.
const Names = "table, json, csv, csv-raw, arrow or parquet"

// Named finds a format.
func Named(name string) (Format, error) {
	for _, format := range Formats {
		if format.Name == name {
			return format, nil
		}
	}
	return Format{}, fault.FormatUnsupported.Errorf("%q is not a format; use %s", name, Names)
}

// Making a buffer costs more than writing a small result.
var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 256<<10) }}

// Write writes all of the rows.
func (f Format) Write(w io.Writer, source Source) error {
	// The formats leave a failure to write for the buffer to remember.
	buffered := buffers.Get().(*bufio.Writer)
	defer func() {
		buffered.Reset(nil)
		buffers.Put(buffered)
	}()
	buffered.Reset(w)
	if err := f.write(buffered, source); err != nil {
		return err
	}
	return buffered.Flush()
}

func once(write func(*bufio.Writer, datatype.Rows) error) func(*bufio.Writer, Source) error {
	return func(w *bufio.Writer, source Source) error {
		rows, err := source()
		if err != nil {
			return err
		}
		return write(w, rows)
	}
}

// eachLine writes what line appends for each row.
func eachLine(w *bufio.Writer, rows datatype.Rows, line func(dst []byte, batch *datatype.Batch, row int) []byte) error {
	var text []byte
	return datatype.Each(rows, func(batch *datatype.Batch) error {
		text = text[:0]
		for row := range batch.Len {
			text = line(text, batch, row)
		}
		_, err := w.Write(text)
		return err
	})
}

// None is the result of a pipeline that returns nothing to its caller.
type None struct{}

// Columns implements datatype.Rows.
func (None) Columns() []datatype.Column { return nil }

// Read implements datatype.Rows.
func (None) Read(*datatype.Batch) error { return io.EOF }
