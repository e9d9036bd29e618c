package postgres

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// fit changes the table in a transaction of its own, so that its lock is not held while rows load.
func (db *database) fit(ctx context.Context, table source.Table, rows datatype.Rows) (datatype.Rows, error) {
	tx, err := db.begin(ctx, "ISOLATION LEVEL READ COMMITTED", table.Timeout)
	if err != nil {
		return nil, err
	}
	defer tx.release()
	spelled, err := tx.ask(nameQuery, table.Name)
	if err == nil {
		rows, err = table.Fit(structure{tx, string(spelled[0][0])}, rows)
	}
	if err != nil {
		return nil, tx.failure(fault.WriteFailed, err)
	}
	return rows, nil
}

// nameQuery has the server read a table's name and quote it anew. Runs that would change the same
// table then take turns.
const nameQuery = `
SELECT name, pg_catalog.pg_advisory_xact_lock(pg_catalog.hashtext('datapipelines structure'), pg_catalog.hashtext(name))
FROM (SELECT pg_catalog.string_agg(pg_catalog.quote_ident(part), '.') AS name FROM pg_catalog.unnest(pg_catalog.parse_ident($1)) part) parts`

type structure struct {
	tx   *transaction
	name string
}

func (s structure) Names() (names []string, err error) {
	found, err := s.tx.ask("SELECT attname FROM pg_catalog.pg_attribute WHERE attrelid = pg_catalog.to_regclass($1) AND attnum > 0 AND NOT attisdropped", s.name)
	for _, row := range found {
		names = append(names, string(row[0]))
	}
	return names, err
}

func (s structure) Create(columns []datatype.Column, keys []int) error {
	declared, err := s.declare(columns)
	if err != nil {
		return err
	}
	return s.change("CREATE TABLE IF NOT EXISTS " + s.name + " " + source.TableBody(declared, columns, keys, quote))
}

func (s structure) Add(columns []datatype.Column) error {
	declared, err := s.declare(columns)
	if err != nil {
		return err
	}
	return s.change("ALTER TABLE " + s.name + " ADD IF NOT EXISTS " + strings.Join(declared, ", ADD IF NOT EXISTS "))
}

// change commits at once, so that its lock is not held while rows are awaited.
func (s structure) change(sql string) error {
	if err := s.tx.run(sql); err != nil {
		return err
	}
	return s.tx.commit(fault.WriteFailed)
}

var declarations = map[datatype.Layout]string{
	datatype.Nothing: "text", datatype.Bool: "boolean", datatype.Int32: "integer", datatype.Int64: "bigint",
	datatype.Int128: "numeric(39,0)", datatype.BigNum: "numeric", datatype.Numeric: "numeric",
	datatype.Float32: "real", datatype.Float64: "double precision", datatype.Text: "text", datatype.Blob: "bytea",
	datatype.Days: "date", datatype.Clock: "time", datatype.LocalMicros: "timestamp", datatype.UTCMicros: "timestamptz",
}

const (
	nativePrefix = "postgres:"
	// The types below this have the same numbers on every server.
	firstAssignedOID = 10_000
	nativeQuery      = `SELECT pg_catalog.format_type(oid, ($1::int8[])[2]::int) FROM pg_catalog.pg_type WHERE oid = ($1::int8[])[1] AND typtype <> 'p'`
)

// nativeOf notes a field's built-in type, as the argument of nativeQuery.
func nativeOf(field pgconn.FieldDescription) string {
	if field.DataTypeOID >= firstAssignedOID {
		return ""
	}
	return fmt.Sprintf("%s{%d,%d}", nativePrefix, field.DataTypeOID, field.TypeModifier)
}

// nativeFor drops a numeric's digits if a server of that version cannot declare them.
func nativeFor(version int, native string) string {
	var oid uint32
	var modifier int32
	_, _ = fmt.Sscanf(native, "{%d,%d}", &oid, &modifier)
	precision, scale := numericDigits(modifier)
	if version < 15 && (oid == pgtype.NumericOID || oid == pgtype.NumericArrayOID) && (scale < 0 || scale > precision) {
		return fmt.Sprintf("{%d,-1}", oid)
	}
	return native
}

func (s structure) declare(columns []datatype.Column) ([]string, error) {
	declared := make([]string, len(columns))
	for i, column := range columns {
		kind := declarations[column.Layout]
		if column.Precision > 0 {
			kind = fmt.Sprintf("numeric(%d,%d)", column.Precision, column.Scale)
		}
		if native, ours := strings.CutPrefix(column.Native, nativePrefix); ours {
			found, err := s.tx.ask(nativeQuery, nativeFor(s.tx.conn.version(), native))
			if err != nil {
				return nil, err
			}
			if len(found) > 0 {
				kind = string(found[0][0])
			}
		}
		declared[i] = quote(column.Name) + " " + kind
	}
	return declared, nil
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
