package sqlite

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/internal/source/embedded"
)

func (db database) Write(ctx context.Context, table source.Table, rows datatype.Rows) (count int64, err error) {
	spooled, err := source.Spool(rows)
	if err != nil {
		return 0, err
	}
	defer spooled.Close()
	flags := sqlite3.OPEN_READWRITE
	if table.Create {
		flags |= sqlite3.OPEN_CREATE
	}
	s, err := db.connect(ctx, flags)
	if err != nil {
		return 0, err
	}
	defer s.close()
	defer s.settle(fault.WriteFailed, &err)
	if err := s.conn.Exec("BEGIN IMMEDIATE; PRAGMA defer_foreign_keys = ON"); err != nil {
		return 0, err
	}
	if count, err = embedded.Write(s, table, spooled); err != nil {
		return 0, err
	}
	return count, s.conn.Exec("COMMIT")
}

// describeQuery gives each column's name and type, and with each whether the table is a view, and
// a table to which a delete from it is carried.
const describeQuery = `
SELECT c.name, c.type, t.type = 'view', (
	SELECT coalesce(max(nullif(o.name, t.name)), max(o.name)) FROM sqlite_schema o, pragma_foreign_key_list(o.name) f
	WHERE o.type = 'table' AND f."table" = t.name COLLATE NOCASE AND f.on_delete NOT IN ('NO ACTION', 'RESTRICT'))
FROM sqlite_schema t, pragma_table_info(t.name) c WHERE lower(?1) IN ('', 'main') AND t.name = ?2 COLLATE NOCASE ORDER BY c.cid`

func (s *session) Describe(schema, table string) (described embedded.Description, err error) {
	lines, err := s.Ask(source.Statement{SQL: describeQuery, Args: []datatype.Value{{Type: datatype.String, Text: schema}, {Type: datatype.String, Text: table}}})
	for _, line := range lines {
		described.Names, described.Types = append(described.Names, line[0]), append(described.Types, line[1])
		described.View, described.Cascades = line[2] == "1", line[3]
	}
	return described, err
}

// What SQLite has no number for is declared TEXT, which keeps every digit.
var declarations = map[datatype.Layout]string{
	datatype.Bool: "BOOLEAN", datatype.Int32: "INT", datatype.Int64: "BIGINT", datatype.Float32: "REAL", datatype.Float64: "REAL",
	datatype.Blob: "BLOB", datatype.Days: "DATE", datatype.Clock: "TIME", datatype.LocalMicros: "DATETIME", datatype.UTCMicros: "DATETIME",
}

func (s *session) Declare(column datatype.Column) string {
	if native, ours := strings.CutPrefix(column.Native, nativePrefix); ours {
		return native
	}
	if column.Layout == datatype.Decimal64 && column.Type() == datatype.Decimal {
		return fmt.Sprintf("DECIMAL(%d,%d)", column.Precision, column.Scale)
	}
	return cmp.Or(declarations[column.Layout], "TEXT")
}

func (s *session) Slot(declared string, from datatype.Column) datatype.Slot {
	slot := datatype.Slot{Type: cmp.Or(declared, "a column with no type"), Layout: columnOf("", declared).Layout}
	if slot.Layout == datatype.Nothing {
		// It takes the value as a column that was made for it would.
		from.Native = ""
		if slot.Layout = columnOf("", s.Declare(from)).Layout; declared != "" && !strings.EqualFold(declared, "ANY") {
			slot.Misreads = func(text []byte) ([]byte, bool) { return text, takenForNumber(text) }
		}
	}
	if slot.Layout == datatype.Decimal64 || slot.Layout == datatype.Decimal128 {
		slot.Layout = datatype.Numeric
	}
	// SQLite would store NULL for a NaN.
	slot.Finite = slot.Layout == datatype.Float64
	return slot
}

func (s *session) Load(table string, columns, _ []string, rows datatype.Rows) (count int64, err error) {
	// OR ABORT overrides a table's own ON CONFLICT, by which a row would be dropped, or take another's place.
	sql := "INSERT OR ABORT INTO " + table + " (" + strings.Join(columns, ", ") + ") VALUES (" + source.Each(columns, "?", ", ") + ")"
	prepared, err := s.prepare(source.Statement{SQL: sql})
	if err != nil {
		return 0, err
	}
	defer prepared.Close()
	in := inserter{Stmt: prepared}
	err = datatype.Each(rows, func(batch *datatype.Batch) error {
		for row := range batch.Len {
			for i, column := range rows.Columns() {
				if err := in.bind(i+1, column, &batch.Vectors[i], row); err != nil {
					return err
				}
			}
			if err := in.Exec(); err != nil {
				return err
			}
		}
		count += int64(batch.Len)
		return nil
	})
	return count, err
}
