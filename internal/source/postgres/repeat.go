package postgres

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// So many queries' shapes are remembered for each database, if their text is no longer than this.
const shapesKept, maxShapeSQL = 256, 16 << 10

// A connection that the server had closed says so within deadAnswerTime.
const deadAnswerTime = time.Second

// shape is what preparing a query has taught: its parameters' types, and its columns' formats. With
// that, the whole transaction of a repeat goes out in one exchange instead of four.
type shape struct {
	key     string
	sql     string
	types   []uint32
	origins []int
	formats []int16
}

// staleShape are the refusals that a changed table or a lost statement can cause.
var staleShape = []string{syntaxOrAccess, protocolViolation, notSupported, unknownStatement}

// shapeKey is all of a query that its shape depends on, but for the database's own tables.
func shapeKey(b *bound) string {
	key := []byte(b.sql)
	for _, oid := range b.types {
		key = strconv.AppendUint(append(key, 0), uint64(oid), 10)
	}
	return string(key)
}

// repeat opens a query in one exchange. It gives neither a cursor nor an error when the query has
// to be prepared: it is new, or its shape no longer holds, or no connection is known to be there.
func (db *database) repeat(ctx context.Context, key string, b *bound, timeout time.Duration) (*cursor, error) {
	remembered, known := db.shapes.Get(key)
	if ctx.Err() != nil {
		return nil, source.Cause(ctx)
	} else if !known {
		return nil, nil
	}
	conn, found := db.pool.Awake()
	if !found {
		return nil, nil
	}
	s, values := remembered.(*shape), slices.Clip(b.values)
	for _, origin := range s.origins {
		values = append(values, values[origin])
	}
	var batch pgconn.Batch
	session := conn.session(ctx)
	first := session.opening(timeout)
	session.queueAll(ctx, &batch, first)
	session.queue(ctx, &batch, s, values)
	session.queueAll(ctx, &batch, closing)
	c := &cursor{tx: &transaction{db: db, conn: conn, ctx: ctx, timeout: timeout, started: time.Now()}, exchange: conn.ExecBatch(ctx, &batch)}
	if c.skip(len(first)) && slices.Equal(c.describe(c.result.FieldDescriptions()), s.formats) {
		return c, nil
	}
	db.shapes.Remove(key)
	err := c.exchange.Close()
	session.expire()
	c.tx.release()
	// It changed nothing, so it may run again if the shape or a dead connection can be to blame.
	wasDead := refusal(err) == nil && time.Since(c.tx.started) < deadAnswerTime
	if err == nil || wasDead || slices.ContainsFunc(staleShape, func(code string) bool { return refusedWith(err, code) }) {
		return nil, nil
	}
	return nil, c.tx.failure(fault.QueryFailed, err)
}

// skip passes over the answers to the statements that open the transaction, and reports whether the query's follows.
func (c *cursor) skip(statements int) bool {
	for range statements {
		if !c.exchange.NextResult() {
			return false
		}
		if _, err := c.exchange.ResultReader().Close(); err != nil {
			return false
		}
	}
	if !c.exchange.NextResult() {
		return false
	}
	c.result = c.exchange.ResultReader()
	return true
}
