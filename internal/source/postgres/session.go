package postgres

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// A session prepares a statement that it has run hotRuns times within hotTime, and drops them all when
// that is over. So only a quick query ever gets a generic plan, and no type that was inferred stays for long.
const (
	hotRuns = 3
	hotTime = time.Second
)

// sessionKey is where a connection keeps its session.
const sessionKey = "session"

// session is what repeats keep on a connection. For a small query, settings and planning are most of
// the server's work.
type session struct {
	conn conn
	// ours is false behind a pooler, where nothing may outlast a transaction.
	ours bool

	// statements has those that were run since then, by their shapes' keys. prepared counts those with names.
	since      time.Time
	statements map[string]statement
	prepared   int
}

type statement struct {
	runs int
	name string
}

// session makes the settings at its first call, unless a pooler gives itself away by a process id that is not the server's.
func (c conn) session(ctx context.Context) *session {
	if known, is := c.CustomData()[sessionKey].(*session); is {
		return known
	}
	server := c.ExecParams(ctx, "SELECT pg_catalog.pg_backend_pid()", nil, nil, nil, nil).Read()
	direct := len(server.Rows) == 1 && string(server.Rows[0][0]) == strconv.FormatUint(uint64(c.PID()), 10)
	s := &session{conn: c, ours: direct && c.Exec(ctx, "SET "+strings.Join(textSettings, "; SET ")).Close() == nil, statements: map[string]statement{}}
	c.CustomData()[sessionKey] = s
	return s
}

// forgetSession is for when the session's state is discarded. It reports whether that had our settings.
func (c conn) forgetSession() (had bool) {
	s, known := c.CustomData()[sessionKey].(*session)
	delete(c.CustomData(), sessionKey)
	return known && s.ours
}

// opening is that of a repeat's transaction.
func (s *session) opening(timeout time.Duration) []string {
	if !s.ours {
		return opening("READ ONLY", textSettings, timeout)
	}
	statements := opening("READ ONLY", nil, timeout)
	if time.Since(s.since) > hotTime {
		if s.prepared > 0 {
			statements = append(statements, "DEALLOCATE ALL")
		}
		s.since, s.prepared = time.Now(), 0
		clear(s.statements)
	}
	return statements
}

// expire has the next repeat start afresh.
func (s *session) expire() { s.since = time.Time{} }

// queueAll adds statements that have neither parameters nor rows that are read.
func (s *session) queueAll(ctx context.Context, batch *pgconn.Batch, statements []string) {
	for _, sql := range statements {
		s.queue(ctx, batch, &shape{key: sql, sql: sql}, nil)
	}
}

func (s *session) queue(ctx context.Context, batch *pgconn.Batch, of *shape, values [][]byte) {
	if name := s.name(ctx, of); name != "" {
		batch.ExecPrepared(name, values, nil, of.formats)
	} else {
		batch.ExecParams(of.sql, values, of.types, nil, of.formats)
	}
}

// name counts a run, and is empty unless the statement is prepared. If that fails, the run says why.
func (s *session) name(ctx context.Context, of *shape) string {
	if !s.ours {
		return ""
	}
	known := s.statements[of.key]
	if known.runs++; known.runs == hotRuns {
		s.prepared++
		if prepared, err := s.conn.Prepare(ctx, "dp_"+strconv.Itoa(s.prepared), of.sql, of.types); err == nil {
			known.name = prepared.Name
		}
	}
	s.statements[of.key] = known
	return known.name
}
