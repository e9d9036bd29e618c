package postgres

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

func (db *database) Query(ctx context.Context, statement source.Statement) (source.Rows, error) {
	if statement.Split.Parts > 1 {
		return db.split(ctx, statement)
	}
	return source.Stream(ctx, func(ctx context.Context) (source.Cursor, error) {
		b, err := bind(statement)
		if err != nil {
			return nil, fault.QueryFailed.Default(err)
		}
		key := shapeKey(b)
		if c, err := db.repeat(ctx, key, b, statement.Timeout); c != nil || err != nil {
			return c, err
		}
		return db.open(ctx, "READ ONLY", statement, key)
	})
}

// open starts a query in a transaction of its own. Its shape is remembered if it has a key.
func (db *database) open(ctx context.Context, mode string, statement source.Statement, key string) (source.Cursor, error) {
	tx, err := db.begin(ctx, mode, statement.Timeout)
	if err != nil {
		return nil, err
	}
	c := &cursor{tx: tx}
	if err := c.open(statement, key); err != nil {
		defer tx.release()
		return nil, tx.failure(fault.QueryFailed, err)
	}
	return c, nil
}

var errColumnsChanged = errors.New("the query's columns changed while it was starting: run it again")

type cursor struct {
	tx *transaction
	// exchange, for a repeat, has the answers that follow the result.
	exchange *pgconn.MultiResultReader
	result   *pgconn.ResultReader
	columns  []datatype.Column
	decoders []decoder
}

func (c *cursor) open(statement source.Statement, key string) error {
	b, fields, err := c.tx.prepare(statement)
	if err != nil {
		return err
	}
	// This also keeps out COPY to a file or a program, which a read-only transaction allows.
	if len(fields) == 0 {
		return source.ErrNotAQuery
	}
	formats := c.describe(fields)
	c.result = c.tx.conn.ExecPrepared(c.tx.ctx, "", b.values, nil, formats)
	sameType := func(a, b pgconn.FieldDescription) bool { return a.DataTypeOID == b.DataTypeOID }
	if !slices.EqualFunc(fields, c.result.FieldDescriptions(), sameType) {
		if _, err := c.result.Close(); err != nil {
			return err
		}
		return errColumnsChanged
	}
	if key != "" && len(key) <= maxShapeSQL {
		c.tx.db.shapes.Add(key, &shape{key: key, sql: b.sql, types: b.types, origins: b.origins, formats: formats})
	}
	return nil
}

// describe gives the cursor its columns, and returns the formats in which their values must come.
func (c *cursor) describe(fields []pgconn.FieldDescription) []int16 {
	formats := make([]int16, len(fields))
	c.columns, c.decoders = make([]datatype.Column, len(fields)), make([]decoder, len(fields))
	for i, field := range fields {
		c.columns[i], c.decoders[i], formats[i] = reader(field)
		c.columns[i].Native = nativeOf(field)
	}
	return formats
}

func (c *cursor) Columns() []datatype.Column { return c.columns }

func (c *cursor) Next(vectors []datatype.Vector) (size int, err error) {
	if !c.result.NextRow() {
		if _, err := c.result.Close(); err != nil {
			return 0, c.tx.failure(fault.QueryFailed, err)
		}
		return 0, io.EOF
	}
	values := c.result.Values()
	if len(values) != len(vectors) {
		return 0, fault.QueryFailed.Errorf("the server sent a row of %d values for %d columns", len(values), len(vectors))
	}
	for i, value := range values {
		size += len(value)
		if value == nil {
			vectors[i].AppendNull(c.columns[i].Layout)
		} else if err := c.decoders[i](&vectors[i], value); err != nil {
			return 0, datatype.Inexact(c.columns[i].Name, "%v", err)
		}
	}
	return size, nil
}

func (c *cursor) Close() {
	// Release sees what a query that failed has left, but not what failed after the rollback.
	if _, _ = c.result.Close(); c.exchange != nil && c.exchange.Close() != nil && c.tx.conn.TxStatus() == 'I' {
		c.tx.conn.Close()
	}
	c.tx.release()
}
