package query

import "strings"

// Expr is a *Ref, *Star, *Literal, *Param, *Operation, *Call, *Case, *Cast, *Subquery or *Lambda.
type Expr interface {
	// Operands are the expressions directly within it, short of those in a subquery.
	Operands() []Expr
}

// Ref is a name that stands for a value.
type Ref struct {
	// Name is its parts as they were written, without quotes.
	Name []string

	// Column is what it means, or nil if that is not known. Resolve sets it and those below.
	Column *Column
	// Source is the entry of a FROM that has Column. There is none for an alias of the select list,
	// or for the merged column of a FULL JOIN with USING.
	Source *Source
	// Fields are the last parts of Name, which lead into a struct.
	Fields []string
	// Local says that it means no column: it is a lambda's parameter, or a word such as current_date.
	Local bool

	// doubtful says that it was taken for an alias, and that a table of unknown columns may have the name too.
	doubtful bool
	// place is the number that was written in its stead, in GROUP BY or ORDER BY.
	place string
}

func (ref *Ref) last() string { return ref.Name[len(ref.Name)-1] }

// Star is *, or table.*.
type Star struct {
	Table   string
	Exclude []string
	Replace []Item
	// Rename holds a Ref and its new name.
	Rename []Item
	// Pattern picks the columns, as in COLUMNS('price_.*'), so that they are not known.
	Pattern Expr

	// covers holds what it stands for, where it is part of an expression.
	covers []*Ref
}

// LiteralKind is the type of a Literal.
type LiteralKind uint8

// The kinds of literal.
const (
	Null LiteralKind = iota
	Boolean
	Number
	String
)

// Literal is a constant. Its Text is NULL, true or false, the digits, or a string without its quotes.
type Literal struct {
	Kind LiteralKind
	Text string
}

// Param is a bind, written :name.
type Param struct{ Name string }

// Operation is an operator with its operands.
//
//	AND, OR                                  two or more
//	NOT, -, IS NULL, IS NOT NULL, PERCENT    one
//	= <> < <= > >= + - * / // % ||           two, as are [NOT] LIKE, [NOT] ILIKE, IS [NOT] DISTINCT FROM, COLLATE and other symbols
//	IN, NOT IN                               the value, and then the list
//	BETWEEN, NOT BETWEEN                     the value and its bounds
//	.                                        a struct, and its field's name as a string
//	[]                                       a list, and an index or the bounds of a slice
//	INTERVAL                                 an amount, and its unit as a string: day, month
type Operation struct {
	Op   string
	Args []Expr
}

// Call is a call of a function. count(*) has a *Star for its argument, and EXTRACT(year FROM d) is
// date_part('year', d). A date part that a dialect writes as a bare word is a string.
type Call struct {
	// Name is in lowercase.
	Name string
	Args []Expr
	// Names, if there are any, has an entry for each argument: a struct's fields, or name => value.
	Names       []string
	Distinct    bool
	IgnoreNulls bool
	Filter      Expr
	OrderBy     []Order
	Over        *Window
}

// Macro returns the name of the macro that the call stands for, if it stands for one.
func (c *Call) Macro() (name string, is bool) { return strings.CutPrefix(c.Name, MacroPrefix) }

// Window is what follows OVER. A named window is written out.
type Window struct {
	PartitionBy []Expr
	OrderBy     []Order
	// Frame is nil for the default one.
	Frame *Frame
}

// Frame is the rows of a window that a function sees.
type Frame struct {
	// Unit is ROWS, RANGE or GROUPS.
	Unit       string
	Start, End Bound
	// Exclude is CURRENT ROW, GROUP, TIES or empty.
	Exclude string
}

// Bound is one end of a Frame.
type Bound struct {
	// Side is PRECEDING, FOLLOWING or CURRENT ROW.
	Side string
	// Offset is nil for UNBOUNDED, and for CURRENT ROW.
	Offset Expr
}

// Case is a CASE. In CASE x WHEN 1 each condition is written out, as x = 1.
type Case struct {
	Whens []When
	// Else is nil where it is NULL.
	Else Expr
}

// When is one arm of a Case.
type When struct{ If, Then Expr }

// Cast is a conversion. DATE '2026-01-31' is one too.
type Cast struct {
	Expr Expr
	// Type is in uppercase: DECIMAL(12, 2).
	Type string
	// Try gives NULL in place of an error.
	Try bool
}

// Subquery is a query in an expression.
type Subquery struct {
	// Test is empty for a value, or else EXISTS, ARRAY, IN, or a comparison and ANY, such as "> ANY".
	// NOT IN, NOT EXISTS and ALL are a NOT around one of those.
	Test string
	// Operand is what IN or ANY compares.
	Operand Expr
	Query   *Query
}

// Lambda is a function that is written in place, as in x -> x + 1.
type Lambda struct {
	Params []string
	Body   Expr
}
