package sqlite

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/ncruces/go-sqlite3"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const nativePrefix = "sqlite:"

var (
	// plainType is a declaration that is safe to repeat in a statement.
	plainType   = regexp.MustCompile(`^[A-Z][A-Z0-9 ]*(\( *\d+ *(, *\d+ *)?\))?$`)
	decimalType = regexp.MustCompile(`^(?:DECIMAL|NUMERIC|NUMBER) *(?:\( *(\d{1,2}) *(?:, *(\d{1,2}) *)?\))?$`)
)

// layouts are tried in order against a declared type. The first seven are SQLite's own rules of affinity.
var layouts = []struct {
	part   string
	layout datatype.Layout
}{
	{"INT", datatype.Int64}, {"CHAR", datatype.Text}, {"CLOB", datatype.Text}, {"TEXT", datatype.Text},
	{"REAL", datatype.Float64}, {"FLOA", datatype.Float64}, {"DOUB", datatype.Float64},
	{"BLOB", datatype.Blob}, {"BOOL", datatype.Bool},
	{"DATETIME", datatype.LocalMicros}, {"TIMESTAMP", datatype.LocalMicros}, {"DATE", datatype.Days}, {"TIME", datatype.Clock},
}

// columnOf reads a declared type. The layout is Nothing for one that says nothing of its values.
func columnOf(name, declared string) datatype.Column {
	declared = strings.ToUpper(declared)
	column := datatype.Column{Name: name}
	for _, known := range layouts {
		if strings.Contains(declared, known.part) {
			column.Layout = known.layout
			break
		}
	}
	if digits := decimalType.FindStringSubmatch(declared); digits != nil {
		precision, _ := strconv.Atoi(digits[1])
		scale, _ := strconv.Atoi(digits[2])
		column = datatype.DecimalColumn(name, precision, scale)
	}
	if plainType.MatchString(declared) {
		column.Native = nativePrefix + declared
	}
	return column
}

// cell is one value as SQLite has it.
type cell struct {
	kind    sqlite3.Datatype
	integer int64
	float   float64
	bytes   []byte
}

func (c cell) size() int { return int(unsafe.Sizeof(c)) + len(c.bytes) }

// appendText spells a value. A float has its shortest digits, and no exponent.
func (c cell) appendText(dst []byte) []byte {
	switch c.kind {
	case sqlite3.INTEGER:
		return strconv.AppendInt(dst, c.integer, 10)
	case sqlite3.FLOAT:
		return strconv.AppendFloat(dst, c.float, 'f', -1, 64)
	default:
		return append(dst, c.bytes...)
	}
}

func (c cell) String() string { return strconv.Quote(fault.Cut(string(c.appendText(nil)), 60)) }

// read appends a value to its column's vector, if that holds it exactly.
func (c *cursor) read(column datatype.Column, v *datatype.Vector, value cell) (exact bool) {
	number := value.kind == sqlite3.INTEGER || value.kind == sqlite3.FLOAT
	switch layout := column.Layout; {
	case value.kind == sqlite3.NULL:
		v.AppendNull(layout)
		return true
	case layout == datatype.Int64, layout == datatype.Bool:
		v.AppendInt(value.integer)
		return value.kind == sqlite3.INTEGER && (layout == datatype.Int64 || value.integer == 0 || value.integer == 1)
	case layout == datatype.Float64 && value.kind == sqlite3.INTEGER:
		v.AppendFloat(float64(value.integer))
		return fitsFloat(value.integer)
	case layout == datatype.Float64:
		v.AppendFloat(value.float)
		return number
	case layout == datatype.Blob:
		v.AppendBytes(value.bytes)
		return !number
	case layout == datatype.Text:
		v.Bytes = value.appendText(v.Bytes)
		v.EndBytes()
		return utf8.Valid(value.bytes)
	case layout == datatype.Nothing:
		return false
	default:
		c.text = value.appendText(c.text[:0])
		return column.AppendParsed(v, c.text)
	}
}
