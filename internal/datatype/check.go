package datatype

import (
	"strings"
	"unicode/utf8"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// CheckNames refuses columns that cannot be told apart by name, whatever the letter case.
func CheckNames(columns []Column) error {
	seen := make(map[string]int, len(columns))
	for i, column := range columns {
		folded := strings.ToLower(column.Name)
		if first, taken := seen[folded]; taken {
			return fault.ColumnInvalid.Errorf("columns %d and %d are both named %q; give one of them another name with AS", first+1, i+1, column.Name)
		}
		if folded == "" || !utf8.ValidString(column.Name) || strings.ContainsRune(folded, 0) {
			return fault.ColumnInvalid.Errorf("column %d has no name that can be used; give it one with AS", i+1)
		}
		seen[folded] = i
	}
	return nil
}

// CheckText refuses a batch in which a value of a Text column is not UTF-8.
func CheckText(columns []Column, batch *Batch) error {
	for i, column := range columns {
		if column.Layout != Text {
			continue
		}
		// The values are checked end to end, and then that none starts inside another's character.
		v := &batch.Vectors[i]
		valid := utf8.Valid(v.Bytes)
		for _, end := range v.Ends {
			valid = valid && (end == len(v.Bytes) || utf8.RuneStart(v.Bytes[end]))
		}
		if !valid {
			return Inexact(column.Name, "a value is not valid UTF-8; read the column as binary")
		}
	}
	return nil
}
