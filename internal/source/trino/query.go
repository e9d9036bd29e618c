package trino

import (
	"cmp"
	"context"
	"database/sql"
	"io"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

func (db *database) Query(ctx context.Context, statement source.Statement) (source.Rows, error) {
	return source.Stream(ctx, func(ctx context.Context) (source.Cursor, error) {
		tx, err := db.pool.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
		if err != nil {
			return nil, source.Failure(ctx, fault.ConnectionFailed, err)
		}
		c := &cursor{ctx: ctx, statement: statement, tx: tx}
		if err := c.start(); err != nil {
			c.Close()
			return nil, c.failure(err)
		}
		return c, nil
	})
}

type cursor struct {
	ctx       context.Context
	statement source.Statement
	tx        *sql.Tx
	rows      *sql.Rows
	columns   []datatype.Column
	// values hold a row, and places point at them.
	values, places []any
}

func (c *cursor) start() (err error) {
	if c.rows, err = c.tx.QueryContext(c.ctx, c.statement.SQL, arguments(c.statement)...); err != nil {
		return err
	}
	types, err := c.rows.ColumnTypes()
	if err != nil {
		return err
	}
	if len(types) == 0 {
		c.rows.Next() // The library keeps a failure to learn the columns until now.
		if err := c.rows.Err(); refusal(c.statement, err) != nil || c.ctx.Err() != nil {
			return err
		}
		return source.ErrNotAQuery
	}
	c.columns, c.values, c.places = make([]datatype.Column, len(types)), make([]any, len(types)), make([]any, len(types))
	for i, described := range types {
		if c.columns[i], err = columnOf(described); err != nil {
			return err
		}
		c.places[i] = &c.values[i]
	}
	return nil
}

func (c *cursor) failure(err error) error {
	return source.Failure(c.ctx, fault.QueryFailed, cmp.Or(refusal(c.statement, err), err))
}

func (c *cursor) Columns() []datatype.Column { return c.columns }

func (c *cursor) Next(vectors []datatype.Vector) (size int, err error) {
	if !c.rows.Next() {
		return 0, cmp.Or(c.failure(cmp.Or(c.rows.Err(), c.ctx.Err())), io.EOF)
	}
	if err := c.rows.Scan(c.places...); err != nil {
		return 0, c.failure(err)
	}
	for i, column := range c.columns {
		before := len(vectors[i].Bytes)
		if err := decode(column, &vectors[i], c.values[i]); err != nil {
			return 0, datatype.Inexact(column.Name, "%v", err)
		}
		size += len(vectors[i].Bytes) - before
	}
	return size, nil
}

func (c *cursor) Close() {
	if c.rows != nil {
		c.rows.Close()
	}
	_ = c.tx.Rollback() // It changed nothing, and Trino ends one that is left open.
}
