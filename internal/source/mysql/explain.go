package mysql

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// unsteady finds, in a plan's Extra, the steps whose order depends on how wide their rows are.
var unsteady = regexp.MustCompile(`filesort|temporary|join buffer|MRR`)

// forwards are the ways to read a table that never run backwards for an ORDER BY. MariaDB drops the ORDER BY
// of a query within another, and its plans, which have no column "filtered", do not show a direction.
var forwards = []string{"ALL", "system", "const", "eq_ref"}

// Explain implements source.Explainer.
func (db *database) Explain(ctx context.Context, statement source.Statement) (steps []string, err error) {
	// MySQL 9.6 gives a tree by default.
	statement.SQL = "EXPLAIN FORMAT = TRADITIONAL " + statement.SQL
	rows, err := db.query(ctx, statement, true)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	lines, err := datatype.Lines(rows)
	for _, line := range lines {
		field := func(name string) string {
			if at := slices.IndexFunc(rows.Columns(), func(column datatype.Column) bool { return column.Name == name }); at >= 0 {
				return line[at]
			}
			return ""
		}
		if field("select_type") != "SIMPLE" || unsteady.MatchString(field("Extra")) || field("filtered") == "" && !slices.Contains(forwards, field("type")) {
			return nil, nil
		}
		steps = append(steps, fmt.Sprintf("%q", []any{field("table"), field("type"), field("key"), strings.Contains(field("Extra"), "Backward")}))
	}
	return steps, err
}
