package postgres

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// The kinds of relation that replace tells apart.
const (
	view        = "v"
	partitioned = "p"
)

// target is a table, with those of its columns that are written, in the order of the rows' own.
type target struct {
	// name is quoted by the server.
	name string
	kind string
	// inherited is true if other tables inherit from it.
	inherited bool
	// policed is true if row-level security binds this user, and readable if it may select.
	policed, readable bool
	// binary is true when COPY can take the rows in its binary form.
	binary  bool
	columns []targetColumn
}

type targetColumn struct {
	name string
	slot datatype.Slot
	// encode is nil for a type that is only known by its text.
	encode encoder
	// comma is set for a number that the server will read with a decimal comma.
	comma bool
}

// tableQuery also asks whether every column's type has a binary form, which COPY wants even of
// those that it does not fill.
const tableQuery = `
SELECT c.oid::regclass, c.relkind, NOT EXISTS (
	SELECT FROM pg_catalog.pg_attribute a JOIN pg_catalog.pg_type t ON t.oid = a.atttypid WHERE a.attrelid = c.oid AND t.typreceive::oid = 0),
	c.relkind <> 'p' AND EXISTS (SELECT FROM pg_catalog.pg_inherits WHERE inhparent = c.oid),
	pg_catalog.row_security_active(c.oid), pg_catalog.has_table_privilege(c.oid, 'SELECT')
FROM pg_catalog.pg_class c WHERE c.oid = pg_catalog.to_regclass($1)`

// describe has the server read the table's name, as a value, so that it can never be anything else.
func (tx *transaction) describe(table source.Table, columns []datatype.Column) (*target, error) {
	found, err := tx.ask(tableQuery, table.Name)
	if refusedWith(err, invalidName) || err == nil && len(found) == 0 {
		return nil, table.Missing()
	} else if err != nil {
		return nil, err
	}
	facts := texts(found[0])
	t := &target{name: facts[0], kind: facts[1], binary: facts[2] == "t", inherited: facts[3] == "t", policed: facts[4] == "t", readable: facts[5] == "t"}
	// This needs no right to read, sees through domains, and keeps the table from being altered.
	description, err := tx.conn.Prepare(tx.ctx, "", "TABLE "+t.name, nil)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(description.Fields))
	for i, field := range description.Fields {
		names[i] = field.Name
	}
	places, err := table.Match(columns, names)
	if err != nil {
		return nil, err
	}
	for i, place := range places {
		field, column := description.Fields[place], targetColumn{name: names[place]}
		column.slot, column.encode = writer(field, tx.conn.version())
		if field.DataTypeOID == moneyOID && slices.Contains(fractional, columns[i].Type()) {
			if column.comma, err = tx.moneyHasComma(); err != nil {
				return nil, err
			}
		}
		t.columns, t.binary = append(t.columns, column), t.binary && column.encode != nil
	}
	return t, nil
}

// own names the table without those that inherit from it, which are other tables. Its partitions are not.
func (t *target) own() string {
	if t.kind == partitioned {
		return t.name
	}
	return "ONLY " + t.name
}

func (t *target) quoted() []string {
	names := make([]string, len(t.columns))
	for i, column := range t.columns {
		names[i] = quote(column.name)
	}
	return names
}

func (t *target) slots() []datatype.Slot {
	slots := make([]datatype.Slot, len(t.columns))
	for i, column := range t.columns {
		slots[i] = column.slot
	}
	return slots
}

// writer says what a field can hold on a server of that version, and how that is written in binary.
func writer(field pgconn.FieldDescription, version int) (datatype.Slot, encoder) {
	text := datatype.Slot{Type: "text", Layout: datatype.Text, NoNUL: true}
	switch oid := field.DataTypeOID; oid {
	case pgtype.BoolOID:
		return datatype.Slot{Type: "boolean", Layout: datatype.Bool}, encodeBool
	case pgtype.Int2OID:
		return datatype.IntegerSlot("smallint", 16), encodeInt2
	case pgtype.Int4OID:
		return datatype.IntegerSlot("integer", 32), encodeInt4
	case pgtype.Int8OID:
		return datatype.IntegerSlot("bigint", 64), encodeInt8
	case pgtype.OIDOID, pgtype.XIDOID, pgtype.CIDOID:
		// From their text, the server would wrap -1 around, and may read 010 as octal.
		return datatype.Slot{Type: "an unsigned 32-bit identifier", Layout: datatype.Int64, Max: math.MaxUint32}, encodeInt4
	case pgtype.XID8OID:
		return datatype.Slot{Type: "xid8", Layout: datatype.Int128}, nil
	case pgtype.Float4OID:
		return datatype.Slot{Type: "real", Layout: datatype.Float32}, encodeFloat4
	case pgtype.Float8OID:
		return datatype.Slot{Type: "double precision", Layout: datatype.Float64}, encodeFloat8
	case pgtype.NumericOID:
		return datatype.Slot{Type: "numeric", Layout: datatype.Numeric}, encodeNumeric
	case pgtype.ByteaOID:
		return datatype.Slot{Type: "bytea", Layout: datatype.Blob}, encodeBytes
	case pgtype.DateOID:
		return datatype.Slot{Type: "date", Layout: datatype.Days}, encodeDate
	case pgtype.TimeOID:
		return datatype.Slot{Type: "time", Layout: datatype.Clock}, encodeInt8
	case pgtype.TimestampOID, pgtype.TimestamptzOID:
		return datatype.Slot{Type: "timestamp", Layout: datatype.LocalMicros}, encodeTimestamp
	case pgtype.VarcharOID, pgtype.BPCharOID:
		// The server would cut trailing spaces without a word.
		if length := int(field.TypeModifier) - 4; length > 0 {
			text.Type, text.MaxChars, text.Padded = fmt.Sprintf("a column of %d characters", length), length, oid == pgtype.BPCharOID
		}
		return text, encodeBytes
	case pgtype.TextOID, pgtype.JSONOID:
		return text, encodeBytes
	case pgtype.JSONBOID:
		return text, encodeJSONB
	case pgtype.UUIDOID:
		return text, encodeUUID
	case moneyOID:
		// The server reads a text with no digits as zero.
		text.Type, text.Misreads = "money", func(text []byte) ([]byte, bool) { return text, !bytes.ContainsAny(text, "0123456789") }
	case pgtype.NameOID:
		text.Type, text.MaxBytes = "name", 63
	case pgtype.QCharOID:
		// The server keeps a text's first byte, unless it knows the escape in which it gives a high one.
		text.Type, text.Misreads = `"char"`, func(text []byte) ([]byte, bool) {
			return text, len(text) > 1 && (version < 15 || !highByte.Match(text))
		}
	case pgtype.OIDArrayOID, oidVectorOID, pgtype.TIDOID:
		text.Type, text.Misreads = "unsigned identifiers", negativeMember
	}
	return text, nil
}

const oidVectorOID = 30

var highByte = regexp.MustCompile(`^\\[23][0-7][0-7]$`)

// negativeMember passes over an array's bounds, as in [-1:0]={1,2}.
func negativeMember(text []byte) ([]byte, bool) {
	return text, bytes.LastIndexByte(text, '-') > bytes.IndexByte(text, '=')
}
