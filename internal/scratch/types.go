package scratch

import (
	"fmt"
	"unsafe"

	bindings "github.com/duckdb/duckdb-go-bindings"
	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// native is how a DuckDB type is read.
type native struct {
	layout datatype.Layout
	// stored is the type whose memory the values have, when it is not the type itself.
	stored mapping.Type
	// cast is set for a type that is read by way of another.
	cast string
}

var natives = map[mapping.Type]native{
	mapping.TypeSQLNull:     {layout: datatype.Nothing},
	mapping.TypeBoolean:     {layout: datatype.Bool, stored: mapping.TypeUTinyInt},
	mapping.TypeTinyInt:     {layout: datatype.Int32},
	mapping.TypeUTinyInt:    {layout: datatype.Int32},
	mapping.TypeSmallInt:    {layout: datatype.Int32},
	mapping.TypeUSmallInt:   {layout: datatype.Int32},
	mapping.TypeInteger:     {layout: datatype.Int32},
	mapping.TypeUInteger:    {layout: datatype.Int64},
	mapping.TypeBigInt:      {layout: datatype.Int64},
	mapping.TypeUBigInt:     {layout: datatype.Int128},
	mapping.TypeHugeInt:     {layout: datatype.Int128},
	mapping.TypeUHugeInt:    {layout: datatype.BigNum, cast: "VARCHAR"},
	mapping.TypeBigNum:      {layout: datatype.BigNum, cast: "VARCHAR"},
	mapping.TypeFloat:       {layout: datatype.Float32},
	mapping.TypeDouble:      {layout: datatype.Float64},
	mapping.TypeVarchar:     {layout: datatype.Text},
	mapping.TypeBlob:        {layout: datatype.Blob, stored: mapping.TypeVarchar},
	mapping.TypeDate:        {layout: datatype.Days, stored: mapping.TypeInteger},
	mapping.TypeTime:        {layout: datatype.Clock, stored: mapping.TypeBigInt},
	mapping.TypeTimeNS:      {layout: datatype.Clock, stored: mapping.TypeTimestampNS},
	mapping.TypeTimestamp:   {layout: datatype.LocalMicros, stored: mapping.TypeBigInt},
	mapping.TypeTimestampS:  {layout: datatype.LocalMicros, stored: mapping.TypeBigInt, cast: "TIMESTAMP"},
	mapping.TypeTimestampMS: {layout: datatype.LocalMicros, stored: mapping.TypeBigInt, cast: "TIMESTAMP"},
	mapping.TypeTimestampNS: {layout: datatype.LocalMicros},
	mapping.TypeTimestampTZ: {layout: datatype.UTCMicros, stored: mapping.TypeBigInt},
	// Parquet files from pandas have it, and the driver has no name for it.
	bindings.TypeTimestampTZNS: {layout: datatype.UTCMicros, stored: mapping.TypeTimestampNS},
}

// describe says how a column of this type is read, and frees the type. Lists, structs, intervals,
// enums, UUIDs and any type that is yet to come are read as DuckDB's text for them.
func describe(name string, logical mapping.LogicalType) (datatype.Column, native) {
	defer mapping.DestroyLogicalType(&logical)
	id := mapping.GetTypeId(logical)
	if id == mapping.TypeDecimal {
		column := datatype.DecimalColumn(name, int(mapping.DecimalWidth(logical)), int(mapping.DecimalScale(logical)))
		return column, native{layout: column.Layout, stored: mapping.DecimalInternalType(logical)}
	}
	read, known := natives[id]
	switch {
	case !known:
		read = native{layout: datatype.Text, stored: mapping.TypeVarchar, cast: "VARCHAR"}
	case read.stored != mapping.TypeInvalid:
	case read.cast == "VARCHAR":
		read.stored = mapping.TypeVarchar
	default:
		read.stored = id
	}
	return datatype.Column{Name: name, Layout: read.layout}, read
}

// staging has the type that each layout is staged as, but for the decimals.
var staging = map[datatype.Layout]struct {
	id   mapping.Type
	name string
}{
	datatype.Nothing: {mapping.TypeSQLNull, `"NULL"`}, datatype.Bool: {mapping.TypeBoolean, "BOOLEAN"},
	datatype.Int32: {mapping.TypeInteger, "INTEGER"}, datatype.Int64: {mapping.TypeBigInt, "BIGINT"},
	datatype.Int128: {mapping.TypeHugeInt, "HUGEINT"}, datatype.BigNum: {mapping.TypeHugeInt, "HUGEINT"},
	datatype.Float32: {mapping.TypeFloat, "FLOAT"}, datatype.Float64: {mapping.TypeDouble, "DOUBLE"},
	datatype.Text: {mapping.TypeVarchar, "VARCHAR"}, datatype.Blob: {mapping.TypeBlob, "BLOB"},
	datatype.Days: {mapping.TypeDate, "DATE"}, datatype.Clock: {mapping.TypeTime, "TIME"},
	datatype.LocalMicros: {mapping.TypeTimestamp, "TIMESTAMP"}, datatype.UTCMicros: {mapping.TypeTimestampTZ, "TIMESTAMPTZ"},
}

// declare spells the type that a column is staged as.
func declare(column datatype.Column) string {
	if fixed, is := staging[column.Layout]; is {
		return fixed.name
	}
	return fmt.Sprintf("DECIMAL(%d,%d)", column.Precision, column.Scale)
}

// logicalType is that type, which is to be destroyed.
func logicalType(column datatype.Column) mapping.LogicalType {
	if fixed, is := staging[column.Layout]; is {
		return mapping.CreateLogicalType(fixed.id)
	}
	return mapping.CreateDecimalType(uint8(column.Precision), uint8(column.Scale))
}

// text is duckdb_string_t. Up to 12 bytes lie in the struct itself; a longer value has its first
// four there, and then a pointer to all of it.
type text struct {
	length uint32
	inline [12]byte
}

// pointer is where a longer value's address lies. It is an integer to Go, which must not take the
// bytes of a short value for an address.
func (t *text) pointer() *uintptr { return (*uintptr)(unsafe.Pointer(&t.inline[4])) }

func (t *text) bytes() []byte {
	if int(t.length) <= len(t.inline) {
		return t.inline[:t.length]
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(t.pointer())), t.length)
}

// values is the memory of a DuckDB vector.
func values[T any](vector mapping.Vector, count int) []T {
	return unsafe.Slice((*T)(mapping.VectorGetData(vector)), count)
}

// validity has a bit for each row, which is clear for a NULL. It is nil when there is none.
func validity(vector mapping.Vector, count int) []uint64 {
	if bits := mapping.VectorGetValidity(vector); bits != nil {
		return unsafe.Slice((*uint64)(bits), (count+63)/64)
	}
	return nil
}
