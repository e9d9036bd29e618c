package source

import (
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// MergeTable is the temporary table in which a merge's rows wait.
const MergeTable = "datapipelines_merge"

// Merge holds the pieces of SQL that a merge is made of in every dialect. They call the table t,
// and the rows that wait m.
//
// A merge updates and then inserts. An upsert would need a unique index on the keys, and on MySQL
// would also act on every other unique index.
type Merge struct {
	// Columns, Keys and Others are quoted names.
	Columns, Keys, Others []string
}

// NewMerge takes the quoted names that the rows' columns have in the table.
func (t Table) NewMerge(columns []datatype.Column, quoted []string) (Merge, error) {
	keys, err := t.KeyPlaces(columns)
	m := Merge{Columns: quoted}
	for place, name := range quoted {
		if slices.Contains(keys, place) {
			m.Keys = append(m.Keys, name)
		} else {
			m.Others = append(m.Others, name)
		}
	}
	return m, err
}

// Each spells a pattern for each name, which stands where the pattern has a #, and joins them.
func Each(names []string, pattern, separator string) string {
	spelled := make([]string, len(names))
	for i, name := range names {
		spelled[i] = strings.ReplaceAll(pattern, "#", name)
	}
	return strings.Join(spelled, separator)
}

// SameKey is the condition on which two rows are one.
func (m Merge) SameKey() string { return Each(m.Keys, "t.# = m.#", " AND ") }

// AmbiguousKey is a query for one key that is NULL in part, or that several of the rows have.
func (m Merge) AmbiguousKey(waiting string) string {
	keys := strings.Join(m.Keys, ", ")
	return "SELECT count(*), " + keys + " FROM " + waiting + " GROUP BY " + keys +
		" HAVING count(*) > 1 OR " + Each(m.Keys, "# IS NULL", " OR ") + " LIMIT 1"
}

// Ambiguous is the failure for that query's row.
func (m Merge) Ambiguous(row []string) error {
	keys := strings.Join(m.Keys, ", ")
	if row[0] == "1" {
		return fault.RowsInvalid.Errorf("a row has a NULL in its key (%s), so it cannot be merged", keys)
	}
	return fault.RowsInvalid.Errorf("%s rows have the key (%s) = (%s), and a merge cannot choose among them",
		row[0], keys, fault.Cut(strings.Join(row[1:], ", "), 200))
}
