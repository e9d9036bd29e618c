package mysql

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	proto "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// sessionSettings make values the same on every server, and have it read SQL as sqltext does. Of
// the server's own modes, only those stay that change what a query means and not how it is read.
// The network timeouts are long because the other end of a stream may stall; the context bounds it.
// GROUP_CONCAT would cut its result, and MariaDB drop all but 64 warnings.
const sessionSettings = `SET NAMES utf8mb4, time_zone = '+00:00', autocommit = 0, completion_type = 0, sql_notes = 0,
sql_select_limit = 18446744073709551615, net_read_timeout = 86400, net_write_timeout = 86400,
group_concat_max_len = 1073741824, /*M! max_error_count = 65535, */
sql_mode = CONCAT_WS(',', 'STRICT_ALL_TABLES,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION',
	IF(FIND_IN_SET('ONLY_FULL_GROUP_BY', @@sql_mode), 'ONLY_FULL_GROUP_BY', NULL),
	IF(FIND_IN_SET('PIPES_AS_CONCAT', @@sql_mode), 'PIPES_AS_CONCAT', NULL))`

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

func (db *database) begin(ctx context.Context, timeout time.Duration, statements ...string) (*session, error) {
	s := &session{db: db, ctx: ctx, timeout: timeout, started: time.Now()}
	var err error
	s.conn, err = db.pool.Get(ctx, func(ctx context.Context, c *conn) error {
		defer context.AfterFunc(ctx, func() { c.socket.Close() })()
		for _, sql := range append([]string{sessionSettings + c.timeoutSetting(timeout)}, statements...) {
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

func (c *conn) timeoutSetting(timeout time.Duration) string {
	millis := min(timeout.Milliseconds()+1, math.MaxInt32)
	switch {
	case timeout == 0:
		return ""
	case c.mariaDB:
		return fmt.Sprintf(", max_statement_time = %.3f", float64(millis)/1000)
	default:
		return fmt.Sprintf(", max_execution_time = %d", millis)
	}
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

// resultIncomplete is MariaDB's warning that it stopped early, as it does after 1,000 turns of a recursion.
const resultIncomplete = 1931

// incomplete are the warnings that say that rows are missing, or that a value was cut or became NULL.
var incomplete = []int{resultIncomplete, proto.ER_CUT_VALUE_GROUP_CONCAT, proto.ER_WARN_ALLOWED_PACKET_OVERFLOWED}

// requireWhole fails on those. Strict mode makes no errors of them in a query, nor in MariaDB's DELETE.
func (s *session) requireWhole(done answer) error {
	if done.warnings == 0 {
		return nil
	}
	warnings, err := s.ask("SHOW WARNINGS")
	for _, warning := range warnings {
		if code, _ := strconv.Atoi(warning[1]); slices.Contains(incomplete, code) {
			return fmt.Errorf("the server's answer is incomplete: %s (warning %d); raise that limit on the server, or ask for less", warning[2], code)
		}
	}
	return err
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
