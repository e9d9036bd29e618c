package source

import (
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Structure is a table, as something that a driver can make and widen.
type Structure interface {
	// Names are those of its columns. There are none when it does not exist.
	Names() ([]string, error)
	// Create makes it, unless another run just has. keys are places among the columns.
	Create(columns []datatype.Column, keys []int) error
	// Add gives it columns, but for those that another run just has.
	Add(columns []datatype.Column) error
}

// TableBody is what follows the name in CREATE TABLE: the columns' declarations, and any primary key.
func TableBody(declared []string, columns []datatype.Column, keys []int, quote func(string) string) string {
	body := strings.Join(declared, ", ")
	if len(keys) > 0 {
		names := make([]string, len(keys))
		for i, place := range keys {
			names[i] = quote(columns[place].Name)
		}
		body += ", PRIMARY KEY (" + strings.Join(names, ", ") + ")"
	}
	return "(" + body + ")"
}

// Adapts reports whether the table or the rows may be changed to fit the other.
func (t Table) Adapts() bool {
	return t.Create || t.OnNewColumn == v1alpha1.NewColumnAdd || t.OnNewColumn == v1alpha1.NewColumnIgnore
}

// Fit does that, and returns the rows to write. What is still amiss is for the write to report.
func (t Table) Fit(structure Structure, rows datatype.Rows) (datatype.Rows, error) {
	names, err := structure.Names()
	if err == nil && len(names) == 0 && t.Create {
		var keys []int
		if keys, err = t.KeyPlaces(rows.Columns()); err == nil {
			err = structure.Create(rows.Columns(), keys)
		}
		return rows, err
	}
	if err != nil || len(names) == 0 {
		return rows, err
	}
	var known []int
	var fresh []datatype.Column
	for place, column := range rows.Columns() {
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, column.Name) }) {
			known = append(known, place)
		} else {
			fresh = append(fresh, column)
		}
	}
	switch {
	case len(fresh) > 0 && t.OnNewColumn == v1alpha1.NewColumnAdd:
		return spoolDuring(func() error { return structure.Add(fresh) }, rows, roomForColumn)
	case len(fresh) > 0 && len(known) > 0 && t.OnNewColumn == v1alpha1.NewColumnIgnore:
		return datatype.Some(rows, known), nil
	default:
		return rows, nil
	}
}

// KeyPlaces finds a merge's keys among the columns of its rows.
func (t Table) KeyPlaces(columns []datatype.Column) ([]int, error) {
	places := make([]int, len(t.Keys))
	for i, key := range t.Keys {
		places[i] = slices.IndexFunc(columns, func(column datatype.Column) bool { return strings.EqualFold(column.Name, key) })
		if places[i] < 0 {
			return nil, fault.ColumnInvalid.Errorf("the key %q is not among the columns that are written to %s", key, t.Name)
		}
	}
	return places, nil
}

// Strays is the failure of a replace whose rows are not all in its window. They would pile up each
// time that it was run.
func (t Table) Strays(written, inside int64) error {
	if inside >= written {
		return nil
	}
	return fault.RowsInvalid.Errorf("%d of the %d rows for %s do not meet output.where; select only the window's rows", written-inside, written, t.Name)
}
