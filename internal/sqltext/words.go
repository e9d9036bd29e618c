package sqltext

import (
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// Words lists, in lowercase and once each, the runs of letters, digits and underscores in a text. It
// takes no notice of strings, quotes or comments.
func Words(sql string) []string {
	words := strings.FieldsFunc(strings.ToLower(sql), func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	slices.Sort(words)
	return slices.Compact(words)
}

// Names lists, in lowercase, all that may be a name in a statement of DuckDB's.
func Names(sql string) (names []string) {
	tokens, _ := Scan(v1alpha1.DuckDB, sql)
	for _, token := range tokens {
		if token.Kind == Word || token.Kind == Quoted {
			names = append(names, strings.ToLower(token.Name()))
		}
	}
	return names
}

// Fills reports whether a statement of DuckDB's changes a table or makes it anew.
func Fills(sql, table string) bool {
	tokens, _ := Scan(v1alpha1.DuckDB, sql)
	tables := tablesOf(significant(tokens))
	return slices.Contains(tables.Changes, table) || slices.Contains(tables.Creates, table)
}
