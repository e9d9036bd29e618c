package source

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// ErrTakesNoRows refuses an output to a datasource that can only be changed by its own statements.
var ErrTakesNoRows = fault.WriteFailed.Errorf("Trino takes no output, since it cannot store one in a single transaction: " +
	"write to a lake or a database that Trino reads, or use a DML node with INSERT ... SELECT")

const namePart = "\\s*(`(?:[^`\x00]|``)+`|\"(?:[^\"\x00]|\"\")+\"|[^\\s.`\"\x00]+)\\s*"

var tableName = regexp.MustCompile(`^(?:` + namePart + `\.)?` + namePart + `$`)

// Parts reads the table's name as SQL does, in either kind of quotes. The schema may be empty.
func (t Table) Parts() (schema, table string, valid bool) {
	parts := tableName.FindStringSubmatch(t.Name)
	if parts == nil {
		return "", "", false
	}
	return unquote(parts[1]), unquote(parts[2]), true
}

func unquote(part string) string {
	if part == "" || part[0] != '`' && part[0] != '"' {
		return part
	}
	return strings.ReplaceAll(part[1:len(part)-1], part[:1]+part[:1], part[:1])
}

// Match finds, for each column, its place among the names of the table's columns: by exact
// spelling, or else by the one name that differs only in case.
func (t Table) Match(columns []datatype.Column, names []string) ([]int, error) {
	exact, folded := map[string]int{}, map[string][]int{}
	for place, name := range names {
		lower := strings.ToLower(name)
		exact[name], folded[lower] = place, append(folded[lower], place)
	}
	places := make([]int, len(columns))
	for i, column := range columns {
		place, found := exact[column.Name]
		switch alike := folded[strings.ToLower(column.Name)]; {
		case found:
			places[i] = place
		case len(alike) == 1:
			places[i] = alike[0]
		case len(alike) == 0:
			return nil, fault.WriteTargetMissing.Errorf("table %s has no column %q (it has %s); output.onNewColumn can add or ignore it", t.Name, column.Name, strings.Join(names, ", "))
		default:
			return nil, fault.ColumnInvalid.Errorf("column %q could be %q or %q of table %s: spell it as one of them",
				column.Name, names[alike[0]], names[alike[1]], t.Name)
		}
	}
	return places, nil
}

// Missing is the failure of a write to a table that does not exist.
func (t Table) Missing() error {
	return fault.WriteTargetMissing.Errorf("table %s does not exist: create it first, or give the output create: true", t.Name)
}

// IsView is the refusal to replace a view's rows.
func (t Table) IsView() error {
	return fault.WriteFailed.Errorf("%s is a view, and replacing its rows would change the tables behind it: name a table", t.Name)
}

// Cascades refuses a replace whose deletes a foreign key would carry to rows that must stay. If the
// referrer is the table itself, those are the rows outside a window.
func (t Table) Cascades(referrer string, itself bool) error {
	if itself && t.Window.SQL == "" {
		return nil
	} else if itself {
		referrer = "its rows outside output.where"
	}
	return fault.WriteFailed.Errorf("replacing the rows of %s would change %s, through a foreign key with an ON DELETE action: "+
		"use mode: merge", t.Name, referrer)
}

// Watched remembers a failure of the rows, to tell it from one of the write.
type Watched struct {
	datatype.Rows
	Failure error
}

// Read implements datatype.Rows.
func (w *Watched) Read(batch *datatype.Batch) error {
	err := w.Rows.Read(batch)
	if !errors.Is(err, io.EOF) {
		w.Failure = err
	}
	return err
}
