package scratch

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/source"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

const (
	maxSpares = 4
	// A database that served for longer is closed, which gives its memory back and costs its run little.
	maxService = 2 * time.Second
	maxUses    = 100
)

// Pool saves short runs the opening of a database, which is most of what they cost. A database serves
// one run at a time, and another only if it can hold nothing of the last: that run made tables, which
// are dropped, and otherwise only read.
type Pool struct {
	// SpillDir is as for Open.
	SpillDir string

	mutex  sync.Mutex
	spares []*DB
	// used is false until a database has come back. A process that makes one run keeps none.
	used bool
	// stateful has the words without which a query cannot leave anything behind.
	stateful map[string]bool
}

// service is what a database has been asked since it was last empty.
type service struct {
	mutex   sync.Mutex
	since   time.Time
	tables  []string
	queries []string
	// changed is true after a statement that is not a query.
	changed bool
}

// note is called before each statement, with the table that it makes and the query that it runs. One
// that has neither may do anything.
func (s *service) note(table, query string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.changed = s.changed || table+query == ""
	s.queries = append(s.queries, query)
	if table != "" {
		s.tables = append(s.tables, table)
	}
}

// Open returns an empty database. Give it to Return instead of closing it.
func (p *Pool) Open(limits Limits) (db *DB, err error) {
	p.mutex.Lock()
	if at := slices.IndexFunc(p.spares, func(spare *DB) bool { return spare.limits == limits }); at >= 0 {
		db = p.spares[at]
		p.spares = slices.Delete(p.spares, at, at+1)
	}
	p.mutex.Unlock()
	if db == nil {
		if db, err = openEmpty(p.SpillDir, &DB{limits: limits, helpers: helpers{count: limits.threads() - 1}}, nil); err != nil {
			return nil, err
		}
	}
	db.uses++
	db.service = service{since: time.Now()}
	return db, nil
}

// Return takes a database back. No call may be under way.
func (p *Pool) Return(db *DB) {
	if p.empty(db) {
		db.helpers.dismiss()
		p.mutex.Lock()
		if p.spares, db = append(p.spares, db), nil; len(p.spares) > maxSpares {
			db, p.spares = p.spares[0], p.spares[1:]
		}
		p.mutex.Unlock()
	}
	if db != nil {
		db.Close()
	}
}

// Close closes the spares.
func (p *Pool) Close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, db := range p.spares {
		db.Close()
	}
	p.spares = nil
}

// empty drops a database's tables, and reports whether it is then as good as new.
func (p *Pool) empty(db *DB) bool {
	if db.service.changed || db.uses >= maxUses || time.Since(db.service.since) > maxService {
		return false
	}
	stateful := p.statefulWords()
	if stateful == nil || slices.ContainsFunc(db.service.queries, func(query string) bool { return mentions(query, stateful) }) {
		return false
	}
	var drops strings.Builder
	for _, table := range db.service.tables {
		drops.WriteString("DROP TABLE IF EXISTS " + quoteTable(table) + ";")
	}
	// Any statement fails if DuckDB has given the database up.
	err := db.Script(context.Background(), cmp.Or(drops.String(), "SELECT 1"))
	spilled, _ := os.ReadDir(db.spill)
	return err == nil && len(spilled) == 0
}

// mentions looks in strings and comments too, and takes an escape for any word: it errs only towards closing.
func mentions(sql string, words map[string]bool) bool {
	sql = strings.ToLower(sql)
	return strings.Contains(sql, `\`) || strings.Contains(sql, "uescape") ||
		slices.ContainsFunc(sqltext.Words(sql), func(word string) bool { return words[word] })
}

// statefulQuery asks DuckDB itself, so a function that a later version adds is counted.
const statefulQuery = `
	SELECT lower(function_name) FROM duckdb_functions()
	WHERE (has_side_effects OR function_type IN ('table', 'table_macro', 'pragma'))
	  AND function_name NOT IN ('range', 'generate_series', 'unnest', 'repeat')
	UNION SELECT unnest(['create', 'alter', 'drop', 'comment', 'attach', 'detach', 'import', 'pragma', 'call', 'set', 'reset', 'load', 'install',
	                     'pivot', 'pivot_wider'])`

// statefulWords is nil the first time, and if they cannot be read.
func (p *Pool) statefulWords() map[string]bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.used && p.stateful == nil {
		p.stateful, _ = readWords(p.SpillDir)
	}
	p.used = true
	return p.stateful
}

func readWords(spillDir string) (map[string]bool, error) {
	db, err := Open(spillDir, Limits{MemoryMb: 64, Threads: 1})
	if err != nil {
		return nil, err
	}
	defer db.Close()
	rows, err := db.Query(context.Background(), source.Statement{SQL: statefulQuery})
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	words := map[string]bool{}
	err = datatype.Each(rows, func(batch *datatype.Batch) error {
		for row := range batch.Len {
			words[string(batch.Vectors[0].At(row))] = true
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return words, nil
}
