package postgres

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// textSettings make text forms the same on every server, and have it read SQL as sqltext does.
var textSettings = []string{
	"client_encoding = 'UTF8'", "standard_conforming_strings = on", "TimeZone = 'UTC'", "DateStyle = 'ISO'", "IntervalStyle = 'postgres'",
	"extra_float_digits = 3", "bytea_output = 'hex'", "array_nulls = on",
}

// opening begins a transaction, in which the settings that the session lacks hold.
func opening(mode string, lacking []string, timeout time.Duration) []string {
	statements := []string{"BEGIN " + mode}
	for _, setting := range lacking {
		statements = append(statements, "SET LOCAL "+setting)
	}
	if timeout > 0 {
		statements = append(statements, fmt.Sprintf("SET LOCAL statement_timeout = %d", min(timeout.Milliseconds()+1, math.MaxInt32)))
	}
	return statements
}

// closing ends a transaction that is not committed. A rollback undoes settings and temporary tables,
// but not a session's advisory locks.
var closing = []string{"ROLLBACK", "SELECT pg_catalog.pg_advisory_unlock_all()"}

// transaction is one call's hold on a connection. It ends with release.
type transaction struct {
	db      *database
	conn    conn
	ctx     context.Context
	opening string
	timeout time.Duration
	started time.Time
}

func (db *database) begin(ctx context.Context, mode string, timeout time.Duration) (*transaction, error) {
	tx := &transaction{db: db, ctx: ctx, opening: strings.Join(opening(mode, textSettings, timeout), "; "), timeout: timeout, started: time.Now()}
	var err error
	tx.conn, err = db.pool.Get(ctx, func(ctx context.Context, c conn) error { return c.Exec(ctx, tx.opening).Close() })
	return tx, err
}

func (tx *transaction) run(sql string) error { return tx.conn.Exec(tx.ctx, sql).Close() }

// ask runs a query of the catalog, and returns its rows as text.
func (tx *transaction) ask(sql, argument string) ([][][]byte, error) {
	result := tx.conn.ExecParams(tx.ctx, sql, [][]byte{[]byte(argument)}, nil, nil, nil).Read()
	return result.Rows, result.Err
}

// commit also discards the session's state. Both go in one exchange, or a pooler could hand the
// session to another client between them.
func (tx *transaction) commit(code fault.Code) error {
	if tx.ctx.Err() != nil {
		return source.Cause(tx.ctx)
	}
	ctx, cancel := source.Linger(tx.ctx)
	defer cancel()
	tx.conn.forgetSession()
	var batch pgconn.Batch
	batch.ExecParams("COMMIT", nil, nil, nil, nil)
	batch.ExecParams("DISCARD ALL", nil, nil, nil, nil)
	results, err := tx.conn.ExecBatch(ctx, &batch).ReadAll()
	switch committed := len(results) > 0 && results[0].Err == nil; {
	case committed && err != nil:
		tx.conn.Close()
	case err != nil && refusal(err) == nil:
		return source.OutcomeUnknown(err)
	case err != nil:
		// The server skipped what followed the commit that it refused.
		if tx.conn.Exec(ctx, "DISCARD ALL").Close() != nil {
			tx.conn.Close()
		}
		return tx.failure(code, err)
	}
	return nil
}

// release rolls back what was not committed, and gives the connection up.
func (tx *transaction) release() {
	ctx, cancel := context.WithTimeout(tx.ctx, source.Grace)
	defer cancel()
	clean := !tx.conn.IsClosed() && (tx.conn.TxStatus() == 'I' || tx.conn.Exec(ctx, strings.Join(closing, "; ")).Close() == nil)
	if clean && ctx.Err() == nil {
		tx.db.pool.Put(tx.conn)
	} else {
		tx.conn.Close()
	}
}

// refusal returns the server's error, if it is one after which the session goes on.
func refusal(err error) *pgconn.PgError {
	if refused, found := errors.AsType[*pgconn.PgError](err); found && refused.SeverityUnlocalized == "ERROR" {
		return refused
	}
	return nil
}

// The SQLSTATE codes and classes that are acted on.
const (
	protocolViolation      = "08P01"
	notSupported           = "0A000"
	dataException          = "22"
	activeTransaction      = "25001"
	unknownStatement       = "26000"
	invalidTermination     = "2D000"
	syntaxOrAccess         = "42"
	invalidName            = "42602"
	ambiguousParameter     = "42P08"
	indeterminateParameter = "42P18"
	lockNotAvailable       = "55P03"
	queryCanceled          = "57014"
)

func refusedWith(err error, prefix string) bool {
	refused := refusal(err)
	return refused != nil && strings.HasPrefix(refused.Code, prefix)
}

// failure gives err a code, and all that the server said of it.
func (tx *transaction) failure(code fault.Code, err error) error {
	if refusedWith(err, queryCanceled) && tx.timeout > 0 && time.Since(tx.started) >= tx.timeout {
		err = source.TimedOut(tx.timeout)
	} else if refused := refusal(err); refused != nil {
		said := []string{fmt.Sprintf("%s (SQLSTATE %s)", refused.Message, refused.Code), refused.Detail, refused.Hint, refused.Where}
		err = errors.New(strings.Join(slices.DeleteFunc(said, func(part string) bool { return part == "" }), "; "))
	}
	return source.Failure(tx.ctx, code, err)
}
