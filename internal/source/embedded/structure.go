package embedded

import (
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// Names implements source.Structure.
func (t *target) Names() ([]string, error) {
	described, err := t.Describe(t.schema, t.table)
	return described.Names, err
}

// Create implements source.Structure.
func (t *target) Create(columns []datatype.Column, keys []int) error {
	declared := make([]string, len(columns))
	for i, column := range columns {
		declared[i] = Quote(column.Name) + " " + t.Declare(column)
	}
	if len(keys) > 0 {
		names := make([]string, len(keys))
		for i, place := range keys {
			names[i] = Quote(columns[place].Name)
		}
		declared = append(declared, "PRIMARY KEY ("+strings.Join(names, ", ")+")")
	}
	return t.run("CREATE TABLE " + t.quoted + " (" + strings.Join(declared, ", ") + ")")
}

// Add implements source.Structure.
func (t *target) Add(columns []datatype.Column) error {
	for _, column := range columns {
		if err := t.run("ALTER TABLE " + t.quoted + " ADD COLUMN " + Quote(column.Name) + " " + t.Declare(column)); err != nil {
			return err
		}
	}
	return nil
}
