package scratch

import (
	"context"
	"errors"
	"io"
	"regexp"
	"strings"
	"sync"
	"time"

	bindings "github.com/duckdb/duckdb-go-bindings"
	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// session is a connection that serves one call, and is interrupted when that call's context ends.
type session struct {
	ctx     context.Context
	limits  Limits
	unwatch func() bool
	slow    *time.Timer
	begun   bool

	// mutex keeps timers from reaching a connection or a database that has been freed.
	mutex  sync.Mutex
	handle mapping.Connection
	closed bool
}

func (db *DB) connect(ctx context.Context) (*session, error) {
	if ctx.Err() != nil {
		return nil, source.Cause(ctx)
	}
	s := &session{ctx: ctx, limits: db.limits}
	if mapping.Connect(db.handle, &s.handle) == mapping.StateError {
		return nil, fault.ScratchFailed.Errorf("the scratch database takes no more connections")
	}
	s.unwatch = context.AfterFunc(ctx, s.interrupt)
	s.slow = time.AfterFunc(helpAfter, func() { s.whileOpen(db.callHelpers) })
	return s, nil
}

// interrupt repeats itself until the session closes, since a statement that starts clears the flag.
func (s *session) interrupt() {
	s.whileOpen(func() {
		mapping.Interrupt(s.handle)
		time.AfterFunc(10*time.Millisecond, s.interrupt)
	})
}

// whileOpen does nothing once the session is closed, and otherwise keeps it from closing meanwhile.
func (s *session) whileOpen(do func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.closed {
		do()
	}
}

// begin starts a transaction, unless there is one.
func (s *session) begin() error {
	if s.begun {
		return nil
	}
	s.begun = true
	return s.execSQL("BEGIN")
}

func (s *session) commit() error {
	if !s.unwatch() {
		return source.Cause(s.ctx)
	}
	s.ctx = context.WithoutCancel(s.ctx)
	return s.execSQL("COMMIT")
}

// close rolls back whatever is not committed.
func (s *session) close() {
	s.unwatch()
	s.slow.Stop()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.closed = true
	mapping.Disconnect(&s.handle)
}

// failure turns a message of DuckDB's into an error with a code.
func (s *session) failure(message string) error {
	switch first, _, _ := strings.Cut(message, "\n"); {
	case s.ctx.Err() != nil:
		return source.Cause(s.ctx)
	case strings.Contains(first, "Out of Memory Error") || strings.Contains(first, "failed to offload data block"):
		// The rest of the message advises settings that are locked here.
		return fault.ScratchExhausted.Errorf("the scratch database is full, with %d MiB of memory and %d MiB to spill to; "+
			"raise settings.tempdb.config.maxMemoryMb or maxSpillMb (%s)", s.limits.MemoryMb, s.limits.SpillMb, first)
	default:
		return fault.QueryFailed.Errorf("%s", strings.TrimSpace(message))
	}
}

// prepare readies a statement, and binds each value as text, which the statement casts. A value
// that cannot be bound shows as a failure when the statement runs.
func (s *session) prepare(statement source.Statement) (mapping.PreparedStatement, error) {
	var prepared mapping.PreparedStatement
	if mapping.Prepare(s.handle, statement.SQL, &prepared) == mapping.StateError {
		defer mapping.DestroyPrepare(&prepared)
		return mapping.PreparedStatement{}, s.failure(mapping.PrepareError(prepared))
	}
	for i, value := range statement.Args {
		if place := mapping.IdxT(i + 1); value.Null {
			mapping.BindNull(prepared, place)
		} else {
			mapping.BindVarcharLength(prepared, place, value.Text, mapping.IdxT(len(value.Text)))
		}
	}
	return prepared, nil
}

// exec runs statements that give no rows.
func (s *session) exec(statement source.Statement) (changed int64, err error) {
	var result mapping.Result
	defer mapping.DestroyResult(&result)
	var state mapping.State
	if len(statement.Args) == 0 {
		// With nothing to bind, DuckDB need plan only once.
		state = mapping.Query(s.handle, statement.SQL, &result)
	} else {
		prepared, err := s.prepare(statement)
		if err != nil {
			return 0, err
		}
		defer mapping.DestroyPrepare(&prepared)
		state = bindings.ExecutePrepared(prepared, &result)
	}
	if state == mapping.StateError {
		return 0, s.failure(mapping.ResultError(&result))
	}
	return int64(mapping.RowsChanged(&result)), nil
}

// change runs one statement, and counts the rows that it changed or gives. None is kept.
func (s *session) change(statement source.Statement) (count int64, err error) {
	// The statement is first judged whole, since the start of one that is wrong may be valid.
	prepared, err := s.prepare(statement)
	if shorter := sqltext.WithoutReturning(statement.SQL); err == nil && shorter != statement.SQL {
		// DuckDB would gather the rows of that clause outside its memory limit.
		mapping.DestroyPrepare(&prepared)
		prepared, err = s.prepare(source.Statement{SQL: shorter, Args: statement.Args})
	}
	if err != nil {
		return 0, err
	}
	defer mapping.DestroyPrepare(&prepared)
	r := &rows{session: s}
	defer r.free()
	if bindings.ExecutePreparedStreaming(prepared, &r.result) == mapping.StateError {
		return 0, s.failure(mapping.ResultError(&r.result))
	}
	if bindings.ResultReturnType(r.result) != bindings.ResultTypeQueryResult {
		return int64(mapping.RowsChanged(&r.result)), nil
	}
	for err = r.fetch(); err == nil; err = r.fetch() {
		count += int64(r.size)
	}
	if errors.Is(err, io.EOF) {
		return count, nil
	}
	return 0, err
}

func (s *session) execSQL(sql string) error {
	_, err := s.exec(source.Statement{SQL: sql})
	return err
}

// DuckDB gives the second of two columns with one name a suffix, and says nothing.
var renamed = regexp.MustCompile(`[_:]\d+$`)

func (s *session) mayHaveRenamed(table string) bool {
	var description mapping.TableDescription
	defer mapping.TableDescriptionDestroy(&description)
	schema, name := splitTable(table)
	if mapping.TableDescriptionCreate(s.handle, schema, name, &description) == mapping.StateError {
		return true
	}
	earlier := map[string]bool{}
	for column := range mapping.TableDescriptionGetColumnCount(description) {
		name := strings.ToLower(mapping.TableDescriptionGetColumnName(description, column))
		if earlier[renamed.ReplaceAllString(name, "")] {
			return true
		}
		earlier[name] = true
	}
	return false
}

// checkNames refuses a query that is faulty, or whose columns cannot be told apart.
func (s *session) checkNames(query source.Statement) error {
	r, err := s.query(query)
	if err != nil {
		return err
	}
	defer r.free()
	return datatype.CheckNames(r.columns)
}
