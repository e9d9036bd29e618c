package result

import (
	"bufio"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// A Parquet row group is held in memory until it has this many rows, or this many bytes.
const (
	rowGroupRows  = 60 * datatype.BatchRows
	rowGroupBytes = 64 << 20
)

// writeArrow writes Arrow's streaming format.
func writeArrow(w *bufio.Writer, source Source) error {
	schema, err := arrowSchema(source)
	if err != nil {
		return err
	}
	stream := ipc.NewWriter(w, ipc.WithSchema(schema))
	if err := eachRecord(source, schema, func(record arrow.RecordBatch, _ int) error { return stream.Write(record) }); err != nil {
		return err
	}
	return stream.Close()
}

func writeParquet(w *bufio.Writer, source Source) error {
	schema, err := arrowSchema(source)
	if err != nil || schema.NumFields() == 0 {
		return err
	}
	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy), parquet.WithMaxRowGroupLength(rowGroupRows))
	file, err := pqarrow.NewFileWriter(schema, w, properties, pqarrow.DefaultWriterProps())
	if err != nil {
		return err
	}
	held := 0
	err = eachRecord(source, schema, func(record arrow.RecordBatch, size int) error {
		if held += size; held > rowGroupBytes {
			held = size
			file.NewBufferedRowGroup()
		}
		return file.WriteBuffered(record)
	})
	if err != nil {
		return err
	}
	return file.Close()
}

var arrowTypes = map[datatype.Layout]arrow.DataType{
	datatype.Nothing: arrow.Null, datatype.Bool: arrow.FixedWidthTypes.Boolean,
	datatype.Int32: arrow.PrimitiveTypes.Int32, datatype.Int64: arrow.PrimitiveTypes.Int64,
	datatype.Int128:  &arrow.Decimal128Type{Precision: datatype.MaxDecimal128Digits},
	datatype.Float32: arrow.PrimitiveTypes.Float32, datatype.Float64: arrow.PrimitiveTypes.Float64,
	datatype.Text: arrow.BinaryTypes.String, datatype.Blob: arrow.BinaryTypes.Binary,
	datatype.Days: arrow.FixedWidthTypes.Date32, datatype.Clock: arrow.FixedWidthTypes.Time64us,
	datatype.LocalMicros: &arrow.TimestampType{Unit: arrow.Microsecond},
	datatype.UTCMicros:   &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"},
}

func isSpelled(column datatype.Column) bool {
	return column.Layout == datatype.Numeric || column.Layout == datatype.BigNum
}

// arrowSchema reads the rows through if it must, to learn the scale of a decimal that declares none.
// One that needs more than 38 digits is written as its exact text.
func arrowSchema(source Source) (*arrow.Schema, error) {
	rows, err := source()
	if err != nil {
		return nil, err
	}
	columns := rows.Columns()
	extents := make([]datatype.Extent, len(columns))
	if slices.ContainsFunc(columns, isSpelled) {
		err = datatype.Each(rows, func(batch *datatype.Batch) error {
			for i, column := range columns {
				if isSpelled(column) {
					extents[i].Measure(&batch.Vectors[i])
				}
			}
			return nil
		})
	}
	fields := make([]arrow.Field, len(columns))
	for i, column := range columns {
		fields[i] = arrow.Field{Name: column.Name, Type: arrowTypes[column.Layout], Nullable: true}
		switch scale, fits := extents[i].Scale(); {
		case fields[i].Type != nil:
		case !isSpelled(column):
			fields[i].Type = &arrow.Decimal128Type{Precision: int32(column.Precision), Scale: int32(column.Scale)}
		case fits:
			fields[i].Type = &arrow.Decimal128Type{Precision: datatype.MaxDecimal128Digits, Scale: int32(scale)}
		default:
			fields[i].Type = arrow.BinaryTypes.String
		}
	}
	return arrow.NewSchema(fields, nil), err
}

// eachRecord gives each batch as Arrow, with about how many bytes it has.
func eachRecord(source Source, schema *arrow.Schema, write func(arrow.RecordBatch, int) error) error {
	rows, err := source()
	if err != nil {
		return err
	}
	columns := rows.Columns()
	arrays := make([]arrow.Array, len(columns))
	// A record shares its batch's memory, which both writers have copied by the time they return.
	return datatype.Each(rows, func(batch *datatype.Batch) (err error) {
		for i, column := range columns {
			if arrays[i], err = toArray(column, &batch.Vectors[i], schema.Field(i).Type); err != nil {
				return err
			}
		}
		return write(array.NewRecordBatch(schema, arrays, int64(batch.Len)), batch.Size())
	})
}
