package duckdb

import (
	"context"
	"math"
	"regexp"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/scratch"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/internal/source/embedded"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// arrivals is the temporary table that has the rows in their own types.
const arrivals = "temp.datapipelines_rows"

func (db database) Write(ctx context.Context, table source.Table, rows datatype.Rows) (count int64, err error) {
	if sqltext.MayCopy(table.Window.SQL) {
		return 0, errCopies
	}
	spooled, err := source.Spool(rows)
	if err != nil {
		return 0, err
	}
	defer spooled.Close()
	how := writing
	if table.Create {
		how = making
	}
	err = db.change(ctx, how, func(tx *scratch.Transaction) error {
		count, err = embedded.Write(transaction{tx}, table, spooled)
		return err
	})
	if fault.CodeOf(err) == fault.QueryFailed {
		err = fault.WriteFailed.Errorf("%s", err.Error())
	}
	return count, err
}

type transaction struct{ *scratch.Transaction }

func (tx transaction) Ask(statement source.Statement) ([][]string, error) {
	rows, err := tx.Query(statement)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	return datatype.Lines(rows)
}

// No table cascades: DuckDB's foreign keys have no ON DELETE action.
const describeQuery = `
SELECT column_name, data_type, table_oid IN (SELECT view_oid FROM duckdb_views()) FROM duckdb_columns()
WHERE database_name = current_database() AND lower(schema_name) = lower(coalesce(nullif($1, ''), 'main')) AND lower(table_name) = lower($2)
ORDER BY column_index`

func (tx transaction) Describe(schema, table string) (described embedded.Description, err error) {
	lines, err := tx.Ask(source.Statement{SQL: describeQuery, Args: []datatype.Value{{Type: datatype.String, Text: schema}, {Type: datatype.String, Text: table}}})
	for _, line := range lines {
		described.Names, described.Types, described.View = append(described.Names, line[0]), append(described.Types, line[1]), line[2] == "true"
	}
	return described, err
}

func (transaction) Declare(column datatype.Column) string {
	if native, ours := strings.CutPrefix(column.Native, nativePrefix); ours && column.Layout != datatype.Nothing {
		return native
	}
	return scratch.Declare(column)
}

var slots = map[string]datatype.Slot{
	"BOOLEAN": {Layout: datatype.Bool}, "BLOB": {Layout: datatype.Blob},
	"TINYINT": datatype.IntegerSlot("", 8), "SMALLINT": datatype.IntegerSlot("", 16),
	"INTEGER": datatype.IntegerSlot("", 32), "BIGINT": datatype.IntegerSlot("", 64),
	"UTINYINT": {Layout: datatype.Int64, Max: math.MaxUint8}, "USMALLINT": {Layout: datatype.Int64, Max: math.MaxUint16},
	"UINTEGER": {Layout: datatype.Int64, Max: math.MaxUint32}, "UBIGINT": {Layout: datatype.Int128},
	"FLOAT": {Layout: datatype.Float32}, "DOUBLE": {Layout: datatype.Float64},
	"DATE": {Layout: datatype.Days}, "TIME": {Layout: datatype.Clock},
	"TIMESTAMP": {Layout: datatype.LocalMicros}, "TIMESTAMP WITH TIME ZONE": {Layout: datatype.LocalMicros},
	"TIMESTAMP_S": {Layout: datatype.LocalMicros}, "TIMESTAMP_MS": {Layout: datatype.LocalMicros}, "TIMESTAMP_NS": {Layout: datatype.LocalMicros},
}

// Slot leaves it to DuckDB to read the text of any other type.
func (transaction) Slot(declared string, _ datatype.Column) datatype.Slot {
	slot, known := slots[declared]
	switch {
	case known:
	case isDecimal(declared):
		slot.Layout = datatype.Numeric
	default:
		slot.Layout = datatype.Text
	}
	slot.Type = declared
	return slot
}

func isDecimal(declared string) bool {
	return strings.HasPrefix(declared, "DECIMAL(") && strings.HasSuffix(declared, ")")
}

func (tx transaction) Load(table string, columns, declared []string, rows datatype.Rows) (int64, error) {
	count, err := tx.Write(arrivals, rows)
	if err != nil {
		return 0, err
	}
	for i, column := range rows.Columns() {
		if err := tx.checkFit(column.Name, declared[i]); err != nil {
			return 0, err
		}
	}
	_, err = tx.Exec(source.Statement{SQL: "INSERT INTO " + table + " (" + strings.Join(columns, ", ") + ") FROM " + arrivals})
	return count, err
}

var nested = regexp.MustCompile(`]$|^(STRUCT|MAP|UNION)\(`)

// checkFit finds a value that its slot let through, and that DuckDB would refuse without naming the
// column, or would round without a word.
func (tx transaction) checkFit(name, declared string) error {
	misfit := "v IS NOT NULL AND TRY_CAST(v AS " + declared + ") IS NULL"
	switch _, known := slots[declared]; {
	case strings.HasPrefix(declared, "TIMESTAMP_"):
		misfit = "v IS DISTINCT FROM TRY_CAST(v AS " + declared + ")::TIMESTAMP"
	case declared == "HUGEINT", declared == "UHUGEINT", declared == "BIGNUM":
		misfit += ` OR NOT regexp_full_match(v, '-?\d+(\.0*)?')`
	case nested.MatchString(declared):
		misfit += ` OR translate(v, $$ "'$$, '') <> translate(TRY_CAST(v AS ` + declared + `)::VARCHAR, $$ "'$$, '')`
	case known, declared == "VARCHAR":
		return nil
	}
	found, err := tx.Ask(source.Statement{SQL: "SELECT v::VARCHAR FROM (SELECT " + embedded.Quote(name) + " AS v FROM " + arrivals + ") WHERE " + misfit + " LIMIT 1"})
	if len(found) > 0 {
		return datatype.Inexact(name, "%q has no exact form as %s: change it in the query, or change the column's type", fault.Cut(found[0][0], 80), declared)
	}
	return err
}
