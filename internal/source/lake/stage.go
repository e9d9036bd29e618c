package lake

import (
	"fmt"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// The rows are staged in the first of these, and the second is a view of them in the table's columns.
const stagedTable, typedView = "staged", "typed"

// Names implements source.Structure. A table is changed only by the write's own files, or its commit.
func (w *write) Names() ([]string, error) {
	names := make([]string, len(w.columns))
	for i, c := range w.columns {
		names[i] = c.name
	}
	return names, nil
}

// Create implements source.Structure.
func (w *write) Create(columns []datatype.Column, _ []int) error {
	err := w.Add(columns)
	w.columns = overlay(w.columns, columnsOf(declared(w.spec))...)
	return err
}

// Add implements source.Structure. A decimal with no precision gets its type once its values are known.
func (w *write) Add(columns []datatype.Column) error {
	for i, c := range columnsOf(columns) {
		switch columns[i].Layout {
		case datatype.Nothing:
			c.sqlType = "VARCHAR"
		case datatype.Int128, datatype.BigNum:
			c.sqlType = "DECIMAL(38,0)"
		case datatype.Numeric:
			c.sqlType = ""
		default:
		}
		w.columns = append(w.columns, c)
	}
	return nil
}

// stage takes in all the rows, and makes the view of them. columns are the table's, if it exists.
func (w *write) stage(columns []column) (err error) {
	w.columns = columns
	if w.rows, err = w.Fit(w, w.rows); err != nil {
		return err
	}
	if len(w.columns) == 0 {
		return w.Missing()
	}
	names, _ := w.Names()
	if w.given, err = w.Match(w.rows.Columns(), names); err != nil {
		return err
	}
	for place, c := range w.columns {
		if c.required && !slices.Contains(w.given, place) {
			return fault.WriteFailed.Errorf("column %q is required, and the rows lack it", c.name)
		}
	}
	slots := make([]datatype.Slot, len(w.given))
	for i, place := range w.given {
		slots[i] = slotOf(w.columns[place])
	}
	converted, err := datatype.Convert(w.rows, slots)
	if err != nil {
		return err
	}
	if w.count, err = w.db.Write(w.ctx, source.Table{Name: stagedTable}, converted); err != nil {
		return err
	}
	return w.retype()
}

// slotOf leaves infinities and 24:00 out, which other programs would read as other values. What a
// slot does not check, retype does.
func slotOf(c column) datatype.Slot {
	slot := datatype.Slot{Type: c.sqlType, Layout: datatype.Text, NotNull: c.required}
	switch name, _, _ := strings.Cut(c.sqlType, "("); name {
	case "BOOLEAN":
		slot.Layout = datatype.Bool
	case "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER":
		slot.Layout = datatype.Int64
	case "", "DECIMAL", "UBIGINT":
		slot.Layout = datatype.Numeric
	case "FLOAT":
		slot.Layout = datatype.Float32
	case "DOUBLE":
		slot.Layout = datatype.Float64
	case "BLOB":
		slot.Layout = datatype.Blob
	case "DATE":
		slot.Layout, slot.Min, slot.Max = datatype.Days, 1-datatype.InfiniteDays, datatype.InfiniteDays-1
	case "TIME":
		slot.Layout, slot.Max = datatype.Clock, datatype.MicrosPerDay-1
	case "TIMESTAMP", "TIMESTAMPTZ", "TIMESTAMP_NS", "TIMESTAMPTZ_NS":
		slot.Layout, slot.Min, slot.Max = datatype.LocalMicros, 1-datatype.InfiniteMicros, datatype.InfiniteMicros-1
	}
	return slot
}

// retype makes the view, once every value is known to be the same in its column's type.
func (w *write) retype() error {
	staged, err := w.ask("SELECT column_name, column_type FROM (DESCRIBE " + stagedTable + ")")
	if err != nil {
		return err
	}
	values := slices.Repeat([]string{"NULL"}, len(w.columns))
	for i, place := range w.given {
		c, own := &w.columns[place], staged[i][1].Text
		if values[place] = quote(staged[i][0].Text); c.sqlType == "" {
			_, scale, _ := strings.Cut(own, ",")
			c.sqlType = fmt.Sprintf("DECIMAL(%d,%s", datatype.MaxDecimal128Digits, scale)
		}
		if own == c.sqlType || c.sqlType == "TIMESTAMPTZ" {
			continue
		}
		odd, err := w.ask("SELECT " + values[place] + " FROM " + stagedTable + " WHERE NOT (" + survives(values[place], own, c.sqlType) + ") LIMIT 1")
		if err != nil {
			return err
		} else if len(odd) > 0 {
			return datatype.Inexact(c.name, "%q has no exact form for %s: round or change it in the query", fault.Cut(odd[0][0].Text, 80), c.sqlType)
		}
	}
	return w.exec("CREATE VIEW " + typedView + " AS " + selectList(w.columns, func(place int) string { return cast(values[place], w.columns[place].sqlType) }) + " FROM " + stagedTable)
}
