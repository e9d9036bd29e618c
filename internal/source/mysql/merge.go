package mysql

import (
	"strings"

	proto "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// merge loads the rows into a temporary table with the target's types, and only then takes its turn.
func (s *session) merge(table source.Table, t *target, rows datatype.Rows) (int64, error) {
	m, err := table.NewMerge(rows.Columns(), t.columns)
	if err != nil {
		return 0, err
	}
	waiting, columns := *t, strings.Join(m.Columns, ", ")
	waiting.name = t.qualifier + source.MergeTable
	// Its index keeps the joins below from being quadratic when the target has none on the keys.
	// A server with sql_require_primary_key wants one even here.
	create := "CREATE TEMPORARY TABLE " + waiting.name + " (datapipelines_row BIGINT AUTO_INCREMENT PRIMARY KEY"
	like := ") SELECT " + columns + " FROM " + t.name + " LIMIT 0"
	err = s.run(create + ", INDEX (" + strings.Join(m.Keys, ", ") + ")" + like)
	if refusedWith(err, proto.ER_BLOB_KEY_WITHOUT_LENGTH, proto.ER_TOO_LONG_KEY) {
		err = s.run(create + like)
	}
	if err != nil {
		return 0, err
	}
	count, err := s.fill(&waiting, rows)
	if err != nil {
		return 0, err
	}
	if ambiguous, err := s.ask(m.AmbiguousKey(waiting.name)); err != nil {
		return 0, err
	} else if len(ambiguous) > 0 {
		return 0, m.Ambiguous(ambiguous[0])
	}
	matched := waiting.name + " m JOIN " + t.name + " t ON " + m.SameKey()
	statements := []string{t.turn()}
	if len(m.Others) > 0 {
		statements = append(statements, "UPDATE "+matched+" SET "+source.Each(m.Others, "t.# = m.#", ", "))
	}
	// An alias could not be deleted from unless the connection had a default database.
	sameKey := source.Each(m.Keys, "t.# = "+source.MergeTable+".#", " AND ")
	return count, s.runAll(append(statements,
		"DELETE "+waiting.name+" FROM "+waiting.name+" JOIN "+t.name+" t ON "+sameKey,
		"INSERT INTO "+t.name+" ("+columns+") SELECT "+columns+" FROM "+waiting.name)...)
}
