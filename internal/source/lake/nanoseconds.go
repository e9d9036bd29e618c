package lake

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// cutByDuckDB tells, in parquet_schema, the times that may have nanoseconds and that DuckDB reads in
// microseconds without a word: Spark's and Hive's INT96, and times of day that are said to be in UTC.
const cutByDuckDB = `type = 'INT96' OR logical_type LIKE '%NanoSeconds()%' AND duckdb_type NOT LIKE '%\_NS' ESCAPE '\'`

var errNanoseconds = errors.New("it has nanoseconds")

// checkTimes reads the wanted leaves of that kind itself, and fails if DuckDB would cut one of their values.
func (p *part) checkTimes(ctx context.Context, wants wanted) (err error) {
	if len(p.cut) == 0 {
		return nil
	}
	unreadable := func(cause any) error {
		return fault.LakeTableUnavailable.Errorf("the times of %s cannot be read: %v", p.Key, fmt.Sprint(cause))
	}
	defer func() {
		if broken := recover(); broken != nil { // The library panics at some bytes.
			err = unreadable(broken)
		}
	}()
	reader, err := file.OpenParquetFile(p.path, false)
	if err != nil {
		return unreadable(err)
	}
	defer reader.Close()
	for _, leaf := range p.cut {
		root := reader.MetaData().Schema.ColumnRoot(leaf)
		for group := 0; group < reader.NumRowGroups() && wants(root.Name(), int(max(root.FieldID(), 0))); group++ {
			switch err := checkChunk(reader.RowGroup(group), leaf); {
			case errors.Is(err, errNanoseconds):
				return datatype.Inexact(root.Name(), "%s has a time with digits past the microsecond: have the file written in microseconds, or leave the column out", p.Key)
			case err != nil:
				return unreadable(err)
			case ctx.Err() != nil:
				return source.Cause(ctx)
			}
		}
	}
	return nil
}

func checkChunk(group *file.RowGroupReader, leaf int) error {
	chunk, err := group.Column(leaf)
	if err != nil {
		return err
	}
	defer chunk.Close()
	switch chunk := chunk.(type) {
	case *file.Int96ColumnChunkReader:
		// It is the nanoseconds of the day, and then the day.
		return checkValues(chunk, chunk.ReadBatch, func(at parquet.Int96) bool { return int64(binary.LittleEndian.Uint64(at[:]))%1000 != 0 })
	case *file.Int64ColumnChunkReader:
		return checkValues(chunk, chunk.ReadBatch, func(at int64) bool { return at%1000 != 0 })
	default:
		return errors.New("they are not integers")
	}
}

func checkValues[T any](chunk file.ColumnChunkReader, read func(int64, []T, []int16, []int16) (int64, int, error), hasNanoseconds func(T) bool) error {
	values, definitions, repetitions := make([]T, datatype.BatchRows), make([]int16, datatype.BatchRows), make([]int16, datatype.BatchRows)
	for chunk.HasNext() {
		levels, count, err := read(datatype.BatchRows, values, definitions, repetitions)
		if err != nil || levels == 0 {
			return cmp.Or(err, errors.New("a page ends early"))
		}
		if slices.ContainsFunc(values[:count], hasNanoseconds) {
			return errNanoseconds
		}
	}
	return chunk.Err()
}
