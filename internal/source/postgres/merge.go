package postgres

import (
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// merge copies the rows into a temporary table with the target's types, and only then takes its turn.
func (tx *transaction) merge(table source.Table, t *target, rows datatype.Rows) (int64, error) {
	if t.policed {
		// A policy hides rows from an UPDATE without a word.
		return 0, fault.WriteFailed.Errorf("%s has row-level security, which could drop a merge's updates: write as its owner, or as a role with BYPASSRLS", table.Name)
	}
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
	if _, err := tx.ask(turnQuery, t.name); err != nil {
		return 0, err
	}
	absent := " FROM " + waiting.name + " m WHERE NOT EXISTS (SELECT FROM " + t.own() + " t WHERE " + m.SameKey() + ")"
	sql := "INSERT INTO " + t.name + " (" + columns + ") OVERRIDING SYSTEM VALUE SELECT " + columns + absent
	if len(m.Others) > 0 {
		// As one statement, both halves see the table as it was.
		sql = "WITH datapipelines_updated AS (UPDATE " + t.own() + " t SET " + source.Each(m.Others, "# = m.#", ", ") +
			" FROM " + waiting.name + " m WHERE " + m.SameKey() + ") " + sql
	}
	if err := tx.run(sql); err != nil || !t.inherited {
		return count, err
	}
	left := tx.conn.ExecParams(tx.ctx, "SELECT 1"+absent+" LIMIT 1", nil, nil, nil, nil).Read()
	if len(left.Rows) > 0 {
		return 0, diverted(table)
	}
	return count, left.Err
}

func texts(row [][]byte) []string {
	spelled := make([]string, len(row))
	for i, value := range row {
		spelled[i] = string(value)
	}
	return spelled
}
