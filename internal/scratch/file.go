package scratch

import (
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// OpenFile opens a DuckDB file, as confined as a scratch database: its statements reach no other. A
// process must not have one file open twice.
func OpenFile(path string, readOnly bool, limits Limits) (*DB, error) {
	// A file that we make can be read by an older DuckDB than ours.
	settings := [][2]string{{"storage_compatibility_version", "v1.2.0"}}
	if readOnly {
		settings = append(settings, [2]string{"access_mode", "read_only"})
	}
	return open("", &DB{path: path, fileSettings: settings, limits: limits}, nil)
}

// Declare gives DuckDB's type for a column. One that has none is kept as text.
func Declare(column datatype.Column) string {
	if slices.Contains([]datatype.Layout{datatype.Nothing, datatype.Numeric}, column.Layout) {
		return "VARCHAR"
	}
	if column.Layout == datatype.BigNum {
		return "BIGNUM"
	}
	return declare(column)
}

// Locked reports whether a file could not be opened because another process has it.
func Locked(err error) bool {
	return err != nil && strings.Contains(err.Error(), "Could not set lock on file")
}
