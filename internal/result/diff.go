package result

import (
	"crypto/sha256"
	"io"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// Difference is how one result differs from another. Rows are compared on the columns that both
// have, by name, and in any order.
type Difference struct {
	// Lost and Gained are the columns that only one has. One whose type has changed is in both.
	Lost, Gained []datatype.Column
	// Same rows are in both, Removed only before, and Added only after.
	Same, Removed, Added int64
	// Sample holds the first few of those, as text: a column of - or +, then the shared columns.
	Sample Source
}

// side is one result, with the places of the shared columns in it.
type side struct {
	source Source
	places []int
}

// Compare reads before twice and after once. It keeps a digest of each distinct row, and up to
// shown rows of each kind.
func Compare(before, after Source, shown int) (*Difference, error) {
	d := &Difference{}
	old, updated := side{source: before}, side{source: after}
	names, err := d.matchColumns(&old, &updated)
	if err != nil {
		return nil, err
	}
	surplus := map[[sha256.Size]byte]int64{}
	var sample [][]datatype.Value
	note := func(mark string, count *int64, row []datatype.Value) {
		if *count++; *count <= int64(shown) {
			sample = append(sample, append([]datatype.Value{{Text: mark}}, row...))
		}
	}
	passes := []struct {
		side
		visit func(digest [sha256.Size]byte, row []datatype.Value)
	}{
		{old, func(digest [sha256.Size]byte, _ []datatype.Value) { surplus[digest]++ }},
		{updated, func(digest [sha256.Size]byte, row []datatype.Value) {
			if surplus[digest] == 0 {
				note("+", &d.Added, row)
				return
			}
			surplus[digest]--
			d.Same++
		}},
		{old, func(digest [sha256.Size]byte, row []datatype.Value) {
			if surplus[digest] > 0 {
				surplus[digest]--
				note("-", &d.Removed, row)
			}
		}},
	}
	for _, pass := range passes {
		if err := pass.each(pass.visit); err != nil {
			return nil, err
		}
	}
	// By the first shared column, so that a row that has changed stands as - and + side by side.
	slices.SortStableFunc(sample, func(a, b []datatype.Value) int {
		if len(names) > 0 && a[1].Text != b[1].Text {
			return strings.Compare(a[1].Text, b[1].Text)
		}
		return strings.Compare(b[0].Text, a[0].Text)
	})
	d.Sample = func() (datatype.Rows, error) {
		return &textRows{names: append([]string{"±"}, names...), rows: sample}, nil
	}
	return d, nil
}

func (d *Difference) matchColumns(old, updated *side) (names []string, err error) {
	before, err := old.source()
	if err != nil {
		return nil, err
	}
	after, err := updated.source()
	if err != nil {
		return nil, err
	}
	d.Gained = slices.Clone(after.Columns())
	for i, column := range before.Columns() {
		at := slices.IndexFunc(after.Columns(), func(other datatype.Column) bool { return other.Name == column.Name })
		if at >= 0 {
			old.places, updated.places, names = append(old.places, i), append(updated.places, at), append(names, column.Name)
		}
		if at < 0 || after.Columns()[at].Type() != column.Type() {
			d.Lost = append(d.Lost, column)
		} else {
			d.Gained = slices.DeleteFunc(d.Gained, func(other datatype.Column) bool { return other.Name == column.Name })
		}
	}
	return names, nil
}

func (s side) each(visit func([sha256.Size]byte, []datatype.Value)) error {
	rows, err := s.source()
	if err != nil {
		return err
	}
	columns, row := rows.Columns(), make([]datatype.Value, len(s.places))
	return datatype.Each(rows, func(batch *datatype.Batch) error {
		for at := range batch.Len {
			for i, place := range s.places {
				row[i] = columns[place].Value(&batch.Vectors[place], at)
			}
			visit(sha256.Sum256([]byte(datatype.Key(row))), row)
		}
		return nil
	})
}

// textRows are values that are already spelled.
type textRows struct {
	names []string
	rows  [][]datatype.Value
}

func (t *textRows) Columns() []datatype.Column {
	columns := make([]datatype.Column, len(t.names))
	for i, name := range t.names {
		columns[i] = datatype.Column{Name: name, Layout: datatype.Text}
	}
	return columns
}

func (t *textRows) Read(batch *datatype.Batch) error {
	batch.Reset(len(t.names))
	if len(t.rows) == 0 {
		return io.EOF
	}
	batch.Len = min(len(t.rows), datatype.BatchRows)
	for _, row := range t.rows[:batch.Len] {
		for i, value := range row {
			if value.Null {
				batch.Vectors[i].AppendNull(datatype.Text)
			} else {
				batch.Vectors[i].AppendBytes([]byte(value.Text))
			}
		}
	}
	t.rows = t.rows[batch.Len:]
	return nil
}
