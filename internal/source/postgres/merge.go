package postgres

import (
	"strconv"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// merge copies the rows into a temporary table with the target's types, and only then takes its turn.
func (tx *transaction) merge(table source.Table, t *target, rows datatype.Rows) (int64, error) {
	m, err := table.NewMerge(rows.Columns(), t.quoted())
	if err != nil {
		return 0, err
	}
	waiting, columns := *t, strings.Join(m.Columns, ", ")
	waiting.name = "pg_temp." + source.MergeTable
	if err := tx.run("CREATE TEMPORARY TABLE " + waiting.name + " ON COMMIT DROP AS SELECT " + columns + " FROM " + t.name + " WITH NO DATA"); err != nil {
		return 0, err
	}
	count, _, err := tx.load(&waiting, rows)
	if err != nil {
		return 0, err
	}
	found, err := tx.conn.Exec(tx.ctx, "ANALYZE "+waiting.name+" ("+strings.Join(m.Keys, ", ")+"); "+m.AmbiguousKey(waiting.name)).ReadAll()
	if err != nil {
		return 0, err
	}
	if ambiguous := found[1].Rows; len(ambiguous) > 0 {
		return 0, m.Ambiguous(texts(ambiguous[0]))
	}
	skippers, err := tx.ask(skipperQuery, t.name)
	if err != nil {
		return 0, err
	}
	if _, err := tx.ask(turnQuery, t.name); err != nil {
		return 0, err
	}
	// In one statement, both halves see the table as it was.
	update := "UPDATE " + t.own() + " t SET " + source.Each(m.Others, "# = m.#", ", ") + " FROM " + waiting.name + " m WHERE " + m.SameKey()
	present := "EXISTS (SELECT FROM " + t.own() + " t WHERE " + m.SameKey() + ")"
	insert := "INSERT INTO " + t.name + " (" + columns + ") OVERRIDING SYSTEM VALUE SELECT " + columns + " FROM " + waiting.name + " m WHERE NOT " + present
	switch {
	case len(skippers) > 0 && len(m.Others) > 0:
		return tx.countMerged(update+" RETURNING m.ctid", insert)
	case len(skippers) > 0:
		return tx.countMerged("SELECT m.ctid FROM "+waiting.name+" m WHERE "+present, insert)
	case len(m.Others) > 0:
		return count, tx.run("WITH datapipelines_updated AS (" + update + ") " + insert)
	default:
		return count, tx.run(insert)
	}
}

// skipperQuery finds a BEFORE trigger for each row, which may skip some. Only then is a merge worth counting.
// A table with rules may refuse the RETURNING that this takes.
const skipperQuery = `
SELECT 1 FROM pg_catalog.pg_trigger JOIN pg_catalog.pg_class c ON c.oid = $1::regclass AND NOT c.relhasrules
WHERE tgtype & 3 = 3 AND tgrelid IN (SELECT $1::regclass UNION SELECT relid FROM pg_catalog.pg_partition_tree($1::regclass)) LIMIT 1`

// countMerged counts a waiting row once, however many of the table's rows have its key.
func (tx *transaction) countMerged(matched, insert string) (int64, error) {
	sql := "WITH datapipelines_matched (place) AS (" + matched + "), inserted AS (" + insert + " RETURNING 1) " +
		"SELECT (SELECT count(DISTINCT place) FROM datapipelines_matched) + count(*) FROM inserted"
	counted := tx.conn.ExecParams(tx.ctx, sql, nil, nil, nil, nil).Read()
	if counted.Err != nil {
		return 0, counted.Err
	}
	return strconv.ParseInt(string(counted.Rows[0][0]), 10, 64)
}

func texts(row [][]byte) []string {
	spelled := make([]string, len(row))
	for i, value := range row {
		spelled[i] = string(value)
	}
	return spelled
}
