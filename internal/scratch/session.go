package scratch

import (
	"context"
	"regexp"
	"strings"
	"sync"
	"time"

	bindings "github.com/duckdb/duckdb-go-bindings"
	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
)

// session is a connection that serves one call, and is interrupted when that call's context ends.
type session struct {
	ctx     context.Context
	limits  Limits
	unwatch func() bool

	// mutex keeps an interrupt from reaching a connection that has been freed.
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
	return s, nil
}

// interrupt repeats itself until the session closes, since a statement that starts clears the flag.
func (s *session) interrupt() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.closed {
		mapping.Interrupt(s.handle)
		time.AfterFunc(10*time.Millisecond, s.interrupt)
	}
}

// close rolls back whatever is not committed.
func (s *session) close() {
	s.unwatch()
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

// prepare readies a statement, with its values bound. DuckDB reads some single statements, such as
// PIVOT, as several, of which all but the last only set the stage; those are run here.
func (s *session) prepare(statement source.Statement) (mapping.PreparedStatement, error) {
	var parts mapping.ExtractedStatements
	var prepared mapping.PreparedStatement
	count := mapping.ExtractStatements(s.handle, statement.SQL, &parts)
	defer mapping.DestroyExtracted(&parts)
	if count == 0 {
		return prepared, s.failure(mapping.ExtractStatementsError(parts))
	}
	for part := mapping.IdxT(0); ; part++ {
		var err error
		if mapping.PrepareExtractedStatement(s.handle, parts, part, &prepared) == mapping.StateError {
			err = s.failure(mapping.PrepareError(prepared))
		} else if part < count-1 {
			_, err = s.run(prepared)
		} else {
			bind(prepared, statement.Args)
			return prepared, nil
		}
		mapping.DestroyPrepare(&prepared)
		if err != nil {
			return prepared, err
		}
	}
}

// bind gives each value as text, which the statement casts. A failure shows when it is run.
func bind(prepared mapping.PreparedStatement, values []datatype.Value) {
	for i, value := range values {
		if place := mapping.IdxT(i + 1); value.Null {
			mapping.BindNull(prepared, place)
		} else {
			mapping.BindVarcharLength(prepared, place, value.Text, mapping.IdxT(len(value.Text)))
		}
	}
}

func (s *session) run(prepared mapping.PreparedStatement) (changed int64, err error) {
	var result mapping.Result
	defer mapping.DestroyResult(&result)
	if bindings.ExecutePrepared(prepared, &result) == mapping.StateError {
		return 0, s.failure(mapping.ResultError(&result))
	}
	return int64(mapping.RowsChanged(&result)), nil
}

func (s *session) exec(statement source.Statement) (changed int64, err error) {
	// Without values there is nothing to prepare for, and DuckDB then plans only once.
	if len(statement.Args) == 0 {
		var result mapping.Result
		defer mapping.DestroyResult(&result)
		if mapping.Query(s.handle, statement.SQL, &result) == mapping.StateError {
			return 0, s.failure(mapping.ResultError(&result))
		}
		return int64(mapping.RowsChanged(&result)), nil
	}
	prepared, err := s.prepare(statement)
	if err != nil {
		return 0, err
	}
	defer mapping.DestroyPrepare(&prepared)
	return s.run(prepared)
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
	for column := range mapping.TableDescriptionGetColumnCount(description) {
		if renamed.MatchString(mapping.TableDescriptionGetColumnName(description, column)) {
			return true
		}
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
