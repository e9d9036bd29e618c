package sqlite

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/ncruces/go-sqlite3"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// maxHeld is how many bytes of rows may wait while the types of their columns are found.
const maxHeld = 16 << 20

func (db database) Query(ctx context.Context, statement source.Statement) (source.Rows, error) {
	return source.Stream(ctx, func(ctx context.Context) (source.Cursor, error) {
		s, err := db.connect(ctx, sqlite3.OPEN_READONLY)
		if err != nil {
			return nil, err
		}
		c := &cursor{session: s}
		if err := c.start(statement); err != nil {
			s.close()
			return nil, err
		}
		return c, nil
	})
}

type cursor struct {
	*session
	statement *sqlite3.Stmt
	columns   []datatype.Column
	// held are the values of all the rows, if surveyed is true. Otherwise they come from the statement.
	held     []cell
	surveyed bool
	text     []byte
}

func (c *cursor) start(statement source.Statement) (err error) {
	defer c.settle(fault.QueryFailed, &err)
	// A statement that runs twice sees the same rows.
	if err := c.conn.Exec("BEGIN"); err != nil {
		return err
	}
	if c.statement, err = c.prepare(statement); err != nil {
		return err
	}
	if !c.statement.ReadOnly() || c.statement.ColumnCount() == 0 {
		return source.ErrNotAQuery
	}
	var untyped []int
	for i := range c.statement.ColumnCount() {
		c.columns = append(c.columns, columnOf(c.statement.ColumnName(i), c.statement.ColumnDeclType(i)))
		if c.columns[i].Layout == datatype.Nothing {
			untyped = append(untyped, i)
		}
	}
	if len(untyped) == 0 {
		return nil
	}
	return c.survey(untyped)
}

// survey runs the statement to its end, since in SQLite an expression has no type but that of its
// values. A result that is too large to hold is then run again.
func (c *cursor) survey(untyped []int) error {
	size := 0
	for c.statement.Step() {
		for _, i := range untyped {
			c.columns[i].Layout = widen(c.columns[i].Layout, c.statement.ColumnType(i))
		}
		for i := 0; i < len(c.columns) && size <= maxHeld; i++ {
			value := c.cell(i)
			value.bytes = bytes.Clone(value.bytes)
			c.held, size = append(c.held, value), size+value.size()
		}
	}
	if err := c.statement.Err(); err != nil {
		return err
	}
	if c.surveyed = size <= maxHeld; !c.surveyed {
		c.held = nil
	}
	return c.statement.Reset()
}

// widen gives the layout that holds a column's values so far, and one of another kind.
func widen(layout datatype.Layout, kind sqlite3.Datatype) datatype.Layout {
	order := []datatype.Layout{datatype.Nothing, datatype.Int64, datatype.Float64, datatype.Text, datatype.Blob}
	// The kinds count from 1 in the same order, and NULL comes last.
	return order[max(slices.Index(order, layout), int(kind)%len(order))]
}

func (c *cursor) cell(i int) cell {
	value := cell{kind: c.statement.ColumnType(i)}
	switch value.kind {
	case sqlite3.INTEGER:
		value.integer = c.statement.ColumnInt64(i)
	case sqlite3.FLOAT:
		value.float = c.statement.ColumnFloat(i)
	case sqlite3.TEXT:
		value.bytes = c.statement.ColumnRawText(i)
	case sqlite3.BLOB:
		value.bytes = c.statement.ColumnRawBlob(i)
	case sqlite3.NULL:
	}
	return value
}

func (c *cursor) Columns() []datatype.Column { return c.columns }

func (c *cursor) Next(vectors []datatype.Vector) (size int, err error) {
	size, more, err := c.next(vectors)
	if err == nil && !more {
		err = io.EOF
	}
	return size, err
}

func (c *cursor) next(vectors []datatype.Vector) (size int, more bool, err error) {
	defer c.settle(fault.QueryFailed, &err)
	if c.surveyed && len(c.held) == 0 || !c.surveyed && !c.statement.Step() {
		return 0, false, c.statement.Err()
	}
	for i, column := range c.columns {
		var value cell
		if c.surveyed {
			value, c.held = c.held[0], c.held[1:]
		} else {
			value = c.cell(i)
		}
		if !c.read(column, &vectors[i], value) {
			return 0, false, datatype.Inexact(column.Name, "%s is not a %s, which SQLite does not enforce: cast or round the column in the query",
				value, column.TypeName())
		}
		size += len(value.bytes)
	}
	return size, true, nil
}

func (c *cursor) Close() { c.close() }
