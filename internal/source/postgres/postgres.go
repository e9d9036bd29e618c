// Package postgres reads and writes PostgreSQL. Each call is one transaction, which uses only
// unnamed statements and local settings, so a pooler in transaction mode may stand in between.
// Where none does, a session keeps the settings that every transaction would make, and for a moment
// the statements that it runs again and again.
package postgres

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/pgproto3"
	"k8s.io/utils/lru"

	"github.com/datapipelines-dev/datapipelines/internal/source"
)

type database struct {
	pool source.Pool[conn]
	// shapes has a *shape for each shapeKey of late.
	shapes *lru.Cache
}

// Open checks config, and connects when the first call needs it.
func Open(config source.Config) (source.Database, error) {
	settings, err := parseConfig(config)
	if err != nil {
		return nil, err
	}
	settings.RuntimeParams["client_encoding"] = "UTF8"
	settings.RuntimeParams["application_name"] = cmp.Or(settings.RuntimeParams["application_name"], "datapipelines")
	settings.BuildContextWatcherHandler = func(c *pgconn.PgConn) ctxwatch.Handler { return &canceller{conn: c} }
	settings.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		return pgproto3.NewFrontend(bufio.NewReaderSize(r, 128<<10), w)
	}
	db := &database{shapes: lru.New(shapesKept)}
	db.pool.Dial = func(ctx context.Context) (conn, error) {
		c, err := pgconn.ConnectConfig(ctx, settings)
		return conn{c}, err
	}
	return db, nil
}

func (db *database) Close() { db.pool.Close() }

type conn struct{ *pgconn.PgConn }

func (c conn) Close() {
	_ = c.Conn().SetDeadline(time.Now().Add(source.Grace))
	_ = c.PgConn.Close(context.Background())
}

// version is the server's major version, which a pooler passes on.
func (c conn) version() (major int) {
	_, _ = fmt.Sscanf(c.ParameterStatus("server_version"), "%d", &major)
	return major
}

// canceller stops the statement on the server when its context ends, and only then hangs up: a
// pooler forgets whom to cancel once its client has gone.
type canceller struct{ conn *pgconn.PgConn }

func (c *canceller) HandleCancel(context.Context) {
	ctx, cancel := context.WithTimeout(context.Background(), source.Grace)
	defer cancel()
	_ = c.conn.CancelRequest(ctx)
	_ = c.conn.Conn().SetDeadline(time.Now())
}

// HandleUnwatchAfterCancel leaves the deadline in place. A cancel can arrive late and strike the
// next statement, so the connection must not serve another.
func (c *canceller) HandleUnwatchAfterCancel() {}
