package query

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/duckdb/duckdb-go/v2"
)

// The limits of what is read.
const (
	// MaxBytes is how long a statement may be.
	MaxBytes = 1 << 20
	// MaxDepth is how deep its brackets and CASEs may nest.
	MaxDepth = 200
	// MaxChain is how many joins and set operations may follow one another.
	MaxChain = 2000
	// MaxRun is how many tokens may follow one another without a comma, an AND, an OR or a new clause.
	MaxRun = 5000
	// MaxColumns is how many columns its queries may have in all, with each * expanded.
	MaxColumns = 200_000
)

// ErrNotAQuery is Parse's answer to a statement that holds no query, such as an UPDATE.
var ErrNotAQuery = errors.New("the statement is not a query")

// statement is what is known of a statement as a whole.
type statement struct {
	dialect Dialect
	tables  []*Table
	// deciding are the expressions that decide which rows there are.
	deciding []Expr
	// columns counts those that its queries make.
	columns int
	// unsure says that it may take a column without spelling its name, other than by a *.
	unsure bool
}

// Parse reads a SELECT, or the one in an INSERT or a CREATE. It is safe for concurrent use.
func Parse(dialect Dialect, text string) (*Query, error) { return parse(dialect, text, treeOf) }

func parse(dialect Dialect, text string, treeOf func(string) ([]byte, error)) (_ *Query, err error) {
	defer contain(&err)
	switch {
	case len(text) > MaxBytes:
		return nil, fmt.Errorf("the statement has %d bytes; the most is %d", len(text), MaxBytes)
	case !utf8.ValidString(text) || strings.IndexByte(text, 0) >= 0:
		return nil, errors.New("the statement is not text in UTF-8")
	}
	dialect = dialect.family()
	pieces, err := cut(dialect, strings.TrimPrefix(text, "\uFEFF"))
	if err != nil {
		return nil, err
	}
	pieces, into, err := unwrap(pieces)
	if err != nil {
		return nil, err
	}
	if err := refuseCostly(pieces); err != nil {
		return nil, err
	}
	tree, err := serialize(respell(dialect, asQuery(pieces), (*speller).rewrite), treeOf)
	if err != nil {
		return nil, err
	}
	b := builder{dialect: dialect, ctes: map[string]*CTE{}}
	q := b.query(tree)
	if b.err != nil {
		return nil, b.err
	}
	q.Into, q.statement = into, &statement{dialect: dialect}
	return q, nil
}

// errBroken is the failure of this package itself.
var errBroken = errors.New("the reader failed on it")

// contain keeps a statement that this package did not foresee from taking the others down with it.
func contain(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w: %v", errBroken, cause)
	}
}

// family is the dialect whose spellings this one has.
func (d Dialect) family() Dialect {
	switch d := Dialect(strings.ToLower(string(d))); d {
	case Postgres, MySQL, SQLite, Snowflake, BigQuery, Redshift, Spark, Trino:
		return d
	case "databricks", "hive", "glue":
		return Spark
	case "athena", "presto", "starburst":
		return Trino
	case "mariadb", "singlestore", "starrocks", "doris":
		return MySQL
	case "postgresql", "alloydb", "materialize", "greenplum":
		return Postgres
	default:
		return DuckDB
	}
}

// Known reports whether the reader has rules for the dialect. It takes any other for DuckDB's.
func (d Dialect) Known() bool {
	return d.family() != DuckDB || strings.EqualFold(string(d), string(DuckDB))
}

// UsesBackticks reports whether names are quoted with those, so that double quotes make a string.
func (d Dialect) UsesBackticks() bool {
	family := d.family()
	return family == BigQuery || family == MySQL || family == Spark
}

// parser is a DuckDB that holds nothing and reaches nothing. A statement is only ever a value to it.
var parser = sync.OnceValues(func() (*sql.Stmt, error) {
	connector, err := duckdb.NewConnector("?threads=1&enable_external_access=false&autoload_known_extensions=false&autoinstall_known_extensions=false", nil)
	if err != nil {
		return nil, err
	}
	const kept = 8
	db := sql.OpenDB(connector)
	db.SetMaxIdleConns(kept)
	return db.Prepare("SELECT json_serialize_sql($1::VARCHAR, skip_null := true, skip_empty := true, skip_default := true)::VARCHAR")
})

// treeOf gives DuckDB's tree of a statement, or its complaint, as JSON.
func treeOf(statement string) (tree []byte, err error) {
	prepared, err := parser()
	if err != nil {
		return nil, fmt.Errorf("opening DuckDB's parser: %w", err)
	}
	err = prepared.QueryRow(statement).Scan(&tree)
	return tree, err
}

func serialize(pieces []piece, treeOf func(string) ([]byte, error)) (*rawQuery, error) {
	text, err := treeOf(write(pieces))
	if err != nil {
		return nil, err
	}
	var answer struct {
		Message    string         `json:"error_message"`
		Position   string         `json:"position"`
		Statements []rawStatement `json:"statements"`
	}
	if err := json.Unmarshal(text, &answer); err != nil {
		return nil, fmt.Errorf("DuckDB's tree of the statement is not as expected: %w", err)
	}
	if len(answer.Statements) == 1 {
		return answer.Statements[0].Node, nil
	}
	message, _, _ := strings.Cut(cmp.Or(answer.Message, "there is no statement"), "\n")
	if strings.HasPrefix(message, "Only SELECT") {
		message = "only a SELECT can be read, and a PIVOT only if it lists its values"
	}
	if offset, err := strconv.Atoi(answer.Position); err == nil {
		return nil, fmt.Errorf("line %d: %s", lineAt(pieces, offset), message)
	}
	return nil, errors.New(message)
}
