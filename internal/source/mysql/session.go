package mysql

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	proto "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// sessionSettings make values the same on every server, and have it read SQL as sqltext does. Of
// the server's own modes, only those stay that change what a query means and not how it is read.
// The network timeouts are long because the other end of a stream may stall; the context bounds it.
// GROUP_CONCAT would cut its result; with a limit one higher, MySQL 8.0.19 gives it a width of 0.
const sessionSettings = `SET NAMES utf8mb4, time_zone = '+00:00', autocommit = 0, completion_type = 0, sql_notes = 0,
sql_select_limit = 18446744073709551615, net_read_timeout = 86400, net_write_timeout = 86400,
/*M! idle_transaction_timeout = 0, idle_readonly_transaction_timeout = 0, idle_write_transaction_timeout = 0, */
group_concat_max_len = 1073741823, sql_mode = CONCAT_WS(',', '%s',
	IF(FIND_IN_SET('ONLY_FULL_GROUP_BY', @@sql_mode), 'ONLY_FULL_GROUP_BY', NULL),
	IF(FIND_IN_SET('PIPES_AS_CONCAT', @@sql_mode), 'PIPES_AS_CONCAT', NULL))`

// In a query a division by zero is NULL in either mode, and its warnings would crowd out one of a cut.
const (
	readingMode  = "STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION"
	changingMode = readingMode + ",ERROR_FOR_DIVISION_BY_ZERO"
)

// session is one call's hold on a connection. It ends with release.
type session struct {
	*conn
	db      *database
	ctx     context.Context
	unwatch func() bool
	timeout time.Duration
	started time.Time
	// reusable is set once the call has read all of its answers, and has left only what a reset clears.
	reusable bool
}

func (db *database) begin(ctx context.Context, timeout time.Duration, mode string, statements ...string) (*session, error) {
	s := &session{db: db, ctx: ctx, timeout: timeout, started: time.Now()}
	var err error
	s.conn, err = db.pool.Get(ctx, func(ctx context.Context, c *conn) error {
		defer context.AfterFunc(ctx, func() { c.socket.Close() })()
		for _, sql := range append([]string{c.settings(mode, timeout)}, statements...) {
			if err := c.run(sql); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.unwatch = s.watch(ctx)
	return s, nil
}

func (c *conn) settings(mode string, timeout time.Duration) string {
	sql := fmt.Sprintf(sessionSettings, mode)
	if c.mariaDB {
		sql += fmt.Sprintf(", max_error_count = %d", mostWarnings)
	}
	// A session is idle while a write waits for rows, and while the last rows of a query wait to be read.
	if timeout == 0 {
		return sql + ", wait_timeout = 86400"
	}
	millis := min(timeout.Milliseconds()+1, math.MaxInt32)
	sql += fmt.Sprintf(", wait_timeout = %d", min(millis/1000+1, 86400))
	if c.mariaDB {
		return sql + fmt.Sprintf(", max_statement_time = %.3f", float64(millis)/1000)
	}
	return sql + fmt.Sprintf(", max_execution_time = %d", millis)
}

// interrupted tells whether a statement that reported no error may have been cut short all the same,
// as SLEEP is.
func (s *session) interrupted() error {
	switch {
	case s.ctx.Err() != nil:
		return source.Cause(s.ctx)
	case s.timeout > 0 && time.Since(s.started) >= s.timeout:
		return source.TimedOut(s.timeout)
	default:
		return nil
	}
}

func (s *session) commit(code fault.Code) error {
	if !s.unwatch() {
		return source.Cause(s.ctx)
	}
	ctx, cancel := source.Linger(s.ctx)
	defer cancel()
	s.unwatch = s.watch(ctx)
	defer s.unwatch()
	err := s.run("COMMIT")
	// A deadlock is how a cluster says that it rolled back. No other error promises that.
	if err != nil && !refusedWith(err, proto.ER_LOCK_DEADLOCK) {
		return source.OutcomeUnknown(err)
	}
	return s.failure(code, err)
}

// release rolls back what was not committed, and gives the connection up.
func (s *session) release() {
	if s.unwatch() && s.reusable && s.reset() == nil {
		s.db.pool.Put(s.conn)
	} else {
		s.socket.Close()
	}
}

func (s *session) reset() error {
	_ = s.socket.SetDeadline(time.Now().Add(source.Grace))
	if err := s.command(proto.COM_RESET_CONNECTION, nil); err != nil {
		return err
	}
	if _, err := s.receiveAnswer(); err != nil {
		return err
	}
	s.long, s.out = nil, nil
	return s.socket.SetDeadline(time.Time{})
}

// failure gives err a code.
func (s *session) failure(code fault.Code, err error) error {
	if refused := refusal(err); refused != nil {
		if err = s.interrupted(); err == nil {
			err = fmt.Errorf("%s (error %d)", strings.TrimSuffix(refused.Message, "."), refused.Code)
		}
	}
	return source.Failure(s.ctx, code, err)
}
