package mysql

import (
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

func (db *database) Query(ctx context.Context, statement source.Statement) (source.Rows, error) {
	return db.query(ctx, statement, false)
}

// query is told of an EXPLAIN of our own, whose columns MySQL does not give before it runs.
func (db *database) query(ctx context.Context, statement source.Statement, explains bool) (source.Rows, error) {
	return source.Stream(ctx, func(ctx context.Context) (source.Cursor, error) {
		// The whole session is read-only, since DDL would end a mere transaction and then run.
		s, err := db.begin(ctx, statement.Timeout, readingMode, "SET SESSION TRANSACTION READ ONLY")
		if err != nil {
			return nil, err
		}
		c := &cursor{session: s, sql: statement.SQL}
		if err := c.open(statement, explains); err != nil {
			defer s.release()
			return nil, s.failure(fault.QueryFailed, err)
		}
		return c, nil
	})
}

// cursor reads rows in the binary protocol, the only one in which a FLOAT keeps all of its bits.
type cursor struct {
	session  *session
	sql      string
	columns  []datatype.Column
	decoders []decoder
	// rest is what is left of the row. As a local it would be allocated for each one.
	rest payload
}

func (c *cursor) open(statement source.Statement, explains bool) error {
	prepared, err := c.session.prepareFor(statement)
	if err != nil {
		return err
	}
	// This also keeps out SELECT INTO OUTFILE and SET GLOBAL, which a read-only session allows.
	if len(prepared.columns) == 0 && !explains {
		return source.ErrNotAQuery
	}
	if err := c.session.executeWith(prepared, statement.Args); err != nil {
		return err
	}
	reply, err := c.session.receiveAnswer()
	if err == nil && reply.fields == nil {
		return source.ErrNotAQuery
	}
	for i, field := range reply.fields {
		if len(prepared.columns) == len(reply.fields) && strings.Contains(field.name, "CAST(? AS ") {
			field.name = prepared.columns[i].name
		}
		column, decode := reader(field)
		column.Native = nativeOf(field)
		c.columns, c.decoders = append(c.columns, column), append(c.decoders, decode)
	}
	return err
}

func (c *cursor) Columns() []datatype.Column { return c.columns }

func (c *cursor) Next(vectors []datatype.Vector) (size int, err error) {
	p, err := c.session.receive()
	if err != nil {
		return 0, c.session.failure(fault.QueryFailed, err)
	}
	if p.isEOF() {
		return 0, c.end(endOfRows(p))
	}
	// After a header byte come the NULL bits, of which the first two are not used.
	const unused = 2
	nullsEnd := 1 + (len(vectors)+unused+7)/8
	if len(p) < nullsEnd {
		return 0, fault.QueryFailed.Default(errMalformed)
	}
	nulls := p[1:nullsEnd]
	c.rest = p[nullsEnd:]
	for i := range vectors {
		if bit := uint(i + unused); nulls[bit/8]&(1<<(bit%8)) != 0 {
			vectors[i].AppendNull(c.columns[i].Layout)
		} else if err := c.decoders[i](&vectors[i], &c.rest); err != nil {
			return 0, datatype.Inexact(c.columns[i].Name, "%v", err)
		}
	}
	if c.rest == nil || len(c.rest) > 0 {
		return 0, fault.QueryFailed.Default(errMalformed)
	}
	return len(p), nil
}

// end gives io.EOF if the rows were all that the query asked for.
func (c *cursor) end(done answer) error {
	err := c.session.failure(fault.QueryFailed, c.session.requireWhole(c.sql, done.warnings))
	c.session.reusable = err == nil
	return cmp.Or(c.session.interrupted(), err, io.EOF)
}

func (c *cursor) Close() { c.session.release() }
