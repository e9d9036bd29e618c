// Package query reads a SELECT, in any of several dialects, into a small tree, and resolves each
// name in it to the column that it means. Nothing is run.
package query

// Dialect is a database's spelling of SQL, named as dbt names its adapter. One that is not listed
// here is read as DuckDB's.
type Dialect string

// The dialects that have spellings of their own.
const (
	DuckDB    Dialect = "duckdb"
	Postgres  Dialect = "postgres"
	MySQL     Dialect = "mysql"
	SQLite    Dialect = "sqlite"
	Snowflake Dialect = "snowflake"
	BigQuery  Dialect = "bigquery"
	Redshift  Dialect = "redshift"
	Spark     Dialect = "spark"
	Trino     Dialect = "trino"
)

// MacroPrefix starts the name of a function that stands for a macro whose text is not known, as
// in __macro__cents_to_dollars(amount).
const MacroPrefix = "__macro__"

// LoopMark is part of a name that stands for as many names as a loop has turns, which is not known.
const LoopMark = "__each__"

// Query is a whole query, at the top or in brackets. It has one of Select, Set and Values.
type Query struct {
	With   []*CTE
	Select *Select
	Set    *Set
	Values [][]Expr

	OrderBy       []Order
	Limit, Offset Expr

	// Columns are those of the result, with each * expanded as far as it can be. Resolve sets them.
	Columns []*Column
	// Into is set where the query is that of an INSERT or a CREATE.
	Into *Into

	heading *heading
	// statement is set at the top only.
	statement *statement
}

// Into is where a statement puts its query's rows.
type Into struct {
	// Columns are the names that it lists. Query.Columns have them already.
	Columns []string
	// Positional says that it lists none, and fills the table's columns in their order.
	Positional bool
	// After is what follows the query, such as ON CONFLICT, as text.
	After string
}

// CTE is a query that WITH names.
type CTE struct {
	Name string
	// Renames are the names that it gives the query's first columns. Query.Columns have them already.
	Renames []string
	Query   *Query
	// Recursive says that the query reads itself.
	Recursive bool
}

// Set is two or more queries under one set operation.
type Set struct {
	// Op is UNION, INTERSECT or EXCEPT.
	Op string
	// All keeps duplicates, and ByName matches columns by name in place of position.
	All, ByName bool
	Branches    []*Query
}

// Select is one SELECT.
type Select struct {
	Distinct   bool
	DistinctOn []Expr
	Items      []Item
	// From holds the first source, and then each that is joined to those before it.
	From  []*Source
	Where Expr
	// GroupBy holds the keys. Resolve makes a Ref of a position, and fills it in for GROUP BY ALL.
	GroupBy  []Expr
	GroupAll bool
	// GroupingSets lists the places in GroupBy of each set of a ROLLUP, a CUBE or GROUPING SETS.
	GroupingSets    [][]int
	Having, Qualify Expr
	// Sample is set where only some of the rows are read: 10 PERCENT, 500 ROWS.
	Sample string
}

// Item is one entry of a select list.
type Item struct {
	Expr  Expr
	Alias string
}

// Order is one key of an ORDER BY.
type Order struct {
	Expr       Expr
	Descending bool
	// Nulls is FIRST, LAST or empty.
	Nulls string
}

// Source is one entry of a FROM. It has one of Table, CTE, Query, Call, Group and Pivot.
type Source struct {
	Table *Table
	CTE   *CTE
	Query *Query
	// Call is a function that gives rows, such as unnest, or a macro.
	Call *Call
	// Group is sources that are joined in brackets.
	Group []*Source
	Pivot *Pivot

	Alias string
	// Renames are the names that the alias gives the first columns.
	Renames []string
	// Sample is as a Select's.
	Sample string
	// Join says how it is joined to the sources before it. The first has none.
	Join *Join
}

// Name is what the query calls the source, or "" if it calls it nothing.
func (s *Source) Name() string {
	switch {
	case s.Alias != "":
		return s.Alias
	case s.Table != nil:
		return s.Table.Name[len(s.Table.Name)-1]
	case s.CTE != nil:
		return s.CTE.Name
	default:
		return ""
	}
}

// Table is a stored table or view.
type Table struct {
	// Name is its parts, without quotes: database, schema, table.
	Name []string
	// Node is what the Catalog said that it stands for.
	Node string

	// used holds the columns that the statement names, Rest among them if it has a *.
	used map[*Column]bool
	// complete says that it has no Rest, by which a * over it would show.
	complete bool
}

// JoinKind says what becomes of rows without a match.
type JoinKind string

// The kinds of join. A comma is a Cross.
const (
	Inner      JoinKind = "INNER"
	Left       JoinKind = "LEFT"
	Right      JoinKind = "RIGHT"
	Full       JoinKind = "FULL"
	Cross      JoinKind = "CROSS"
	Semi       JoinKind = "SEMI"
	Anti       JoinKind = "ANTI"
	Positional JoinKind = "POSITIONAL"
)

// Join is how a source is matched with those before it.
type Join struct {
	Kind JoinKind
	// On is the condition. Resolve writes that of USING and NATURAL here too.
	On      Expr
	Using   []string
	Natural bool
	// AsOf matches each row with the nearest one only.
	AsOf bool
}

// Pivot turns a source's rows into columns, or as UNPIVOT its columns into rows.
type Pivot struct {
	Source  *Source
	Unpivot bool
	// Values are what a PIVOT works out for each entry. An UNPIVOT has their names only.
	Values []Item
	// For is what a PIVOT tells its entries apart by, or the column in which an UNPIVOT names them.
	For []Item
	// In are a PIVOT's values of For, or the columns that an UNPIVOT takes.
	In []Entry
	// GroupBy names the columns that a PIVOT keeps, where that is not all the others.
	GroupBy []string
	// KeepsNulls is an UNPIVOT's INCLUDE NULLS.
	KeepsNulls bool
}

// Entry is one member of the IN list of a Pivot.
type Entry struct {
	Exprs []Expr
	Alias string
}

// Rest is the name of a Column that stands for all the columns of a table that are not known.
const Rest = "*"

// Column is a column of a table, of a query's result or of a function's rows. It has one of Table,
// Expr and Branches.
type Column struct {
	// Name is as it was written. An expression without an alias has its SQL.
	Name string
	// Table is the table that stores it.
	Table *Table
	// Expr is how it is made. It is a Ref for one that is passed on, by name or by *.
	Expr Expr
	// Branches are the columns that a set operation, VALUES or UNPIVOT puts into it.
	Branches []*Column
	// Query is the query whose result it is part of, if any.
	Query *Query

	// open is set for a Rest.
	open *open
}
