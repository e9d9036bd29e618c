// Package scratch is a run's private DuckDB database. It reaches no file, network or extension,
// is in UTC, keeps within a memory limit, and spills to a folder that goes with it.
package scratch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

const defaultMaxThreads = 4

// Limits bound one database.
type Limits struct {
	MemoryMb int
	SpillMb  int
	// Threads is 0 for as many as there are cores, 4 at most.
	Threads int
}

func (l Limits) threads() int {
	return cmp.Or(l.Threads, min(runtime.GOMAXPROCS(0), defaultMaxThreads))
}

// DB is one scratch database. It is a source.Database, whose Write makes the table that it fills.
type DB struct {
	handle mapping.Database
	// path and fileSettings are those of a datasource's file.
	path         string
	fileSettings [][2]string
	spill        string
	limits       Limits
	helpers      helpers
	// uses and service tell a Pool whether the database may serve again.
	uses    int
	service service
}

// Open makes an empty database that spills into a new folder below spillDir. Its statements can reach
// that folder and the given files, and no others.
func Open(spillDir string, limits Limits, files ...string) (*DB, error) {
	return openEmpty(spillDir, &DB{limits: limits}, files)
}

func openEmpty(spillDir string, db *DB, files []string) (*DB, error) {
	db, err := open(spillDir, db, files)
	if err != nil {
		return nil, fault.ScratchFailed.Errorf("opening the scratch database: %w", err)
	}
	return db, nil
}

func open(spillDir string, db *DB, files []string) (_ *DB, err error) {
	if db.spill, err = os.MkdirTemp(spillDir, "dp-scratch-"); err != nil {
		return nil, fmt.Errorf("making a folder to spill into: %w", err)
	}
	if err := db.open(files); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

func (db *DB) open(files []string) error {
	var config mapping.Config
	mapping.CreateConfig(&config)
	defer mapping.DestroyConfig(&config)
	for _, setting := range append([][2]string{
		{"temp_directory", db.spill},
		{"memory_limit", strconv.Itoa(db.limits.MemoryMb) + "MiB"},
		{"threads", strconv.Itoa(db.limits.threads())},
		{"external_threads", strconv.Itoa(1 + db.helpers.count)},
		{"autoinstall_known_extensions", "false"},
		{"autoload_known_extensions", "false"},
		{"allow_persistent_secrets", "false"},
	}, db.fileSettings...) {
		if mapping.SetConfig(config, setting[0], setting[1]) == mapping.StateError {
			return fmt.Errorf("DuckDB refuses %s = %s", setting[0], setting[1])
		}
	}
	var message string
	if mapping.OpenExt(db.path, &db.handle, config, &message) == mapping.StateError {
		return errors.New(message)
	}
	s, err := db.connect(context.Background())
	if err != nil {
		return err
	}
	defer s.close()
	if err := s.registerFeed(); err != nil {
		return err
	}
	if len(files) > 0 {
		if err := s.execSQL("SET allowed_paths = " + List(files)); err != nil {
			return err
		}
	}
	// The zone and the calendar would otherwise come from the process's environment. The limit on
	// spilling has no effect unless it is set on an open database.
	return s.execSQL(fmt.Sprintf(
		"SET enable_external_access = false; SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'; "+
			"SET max_temp_directory_size = '%dMiB'; SET lock_configuration = true",
		db.limits.SpillMb))
}

// Folder is the database's own, which is deleted with it.
func (db *DB) Folder() string { return db.spill }

// Close frees the database's memory and deletes what it spilled. No call may be under way.
func (db *DB) Close() {
	db.helpers.dismiss()
	mapping.Close(&db.handle)
	_ = os.RemoveAll(db.spill)
}

// Exec implements source.Database.
func (db *DB) Exec(ctx context.Context, statement source.Statement) (int64, error) {
	db.service.note("", "")
	s, err := db.connect(ctx)
	if err != nil {
		return 0, err
	}
	defer s.close()
	return s.change(statement)
}

// Script runs statements that give no rows, and are not an author's.
func (db *DB) Script(ctx context.Context, sql string) error {
	db.service.note("", "")
	s, err := db.connect(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	return s.execSQL(sql)
}

// Materialize makes a table of a query's rows, which never leave DuckDB and keep its own types.
func (db *DB) Materialize(ctx context.Context, table string, query source.Statement) (int64, error) {
	db.service.note(table, query.SQL)
	s, err := db.connect(ctx)
	if err != nil {
		return 0, err
	}
	defer s.close()
	count, err := s.exec(source.Statement{SQL: "CREATE TABLE " + quoteTable(table) + " AS FROM (" + query.SQL + "\n)", Args: query.Args})
	if err == nil && !s.mayHaveRenamed(table) {
		return count, nil
	}
	// The query alone tells whether two of its columns had one name, and has errors that quote only
	// what the author wrote.
	if described := s.checkNames(query); described != nil && ctx.Err() == nil {
		return 0, described
	}
	return count, err
}

// splitTable reads the name of a scratch table, which has no quotes and may have a schema.
func splitTable(table string) (schema, name string) {
	if schema, name, qualified := strings.Cut(table, "."); qualified {
		return schema, name
	}
	return "main", table
}

func quoteTable(table string) string {
	schema, name := splitTable(table)
	return quote(schema) + "." + quote(name)
}

func quote(name string) string { return sqltext.Quote(v1alpha1.DuckDB, name) }

// Literal spells a text for a place where DuckDB takes no bind, such as a view or a setting.
func Literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// List spells a list of texts likewise. DuckDB parses one long literal much faster than hundreds of short ones.
func List(texts []string) string {
	const separator = "\n"
	if joined := strings.Join(texts, separator); strings.Count(joined, separator) == len(texts)-1 {
		return "string_split(" + Literal(joined) + ", " + Literal(separator) + ")"
	}
	literals := make([]string, len(texts))
	for i, text := range texts {
		literals[i] = Literal(text)
	}
	return "[" + strings.Join(literals, ", ") + "]"
}
