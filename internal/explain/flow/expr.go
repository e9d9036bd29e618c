package flow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
)

// Terms splits a condition at its ANDs.
func Terms(e query.Expr) []query.Expr { return split(e, "AND") }

func split(e query.Expr, op string) (terms []query.Expr) {
	o, isOperation := e.(*query.Operation)
	switch {
	case e == nil:
		return nil
	case !isOperation || o.Op != op:
		return []query.Expr{e}
	}
	for _, arg := range o.Args {
		terms = append(terms, split(arg, op)...)
	}
	return terms
}

// Refs lists the names of columns in an expression.
func Refs(e query.Expr) []*query.Ref {
	return slices.DeleteFunc(find[*query.Ref](e), func(ref *query.Ref) bool { return ref.Local })
}

func find[T query.Expr](e query.Expr) (found []T) {
	query.Walk(e, func(e query.Expr) bool {
		if match, is := e.(T); is {
			found = append(found, match)
		}
		return true
	})
	return found
}

// Shape is all of an expression but its operands.
func Shape(e query.Expr) string {
	switch e := e.(type) {
	case *query.Operation:
		return fmt.Sprint(e.Op, len(e.Args))
	case *query.Subquery:
		return "subquery " + e.Test
	case *query.Star:
		bare := *e
		bare.Table = ""
		return strings.ToLower(query.SQL(&bare))
	case *query.Call:
		if CountsRows(e) {
			bare := *e
			bare.Args = nil
			return outline(&bare)
		}
	}
	return outline(e)
}

func outline(e query.Expr) string {
	return query.Printer{Instead: func(inner query.Expr) (string, bool) { return "_", inner != e && inner != nil }}.Expr(e)
}

// Directions is all of an ORDER BY but its expressions.
func Directions(orders []query.Order) (text string) {
	for _, order := range orders {
		text += fmt.Sprint(order.Descending, " ", order.Nulls, ",")
	}
	return text
}

// CountsRows reports whether a call is count(*), or count(1), which is the same.
func CountsRows(c *query.Call) bool {
	if c.Name != "count" || c.Distinct || len(c.Args) > 1 {
		return false
	}
	if len(c.Args) == 0 {
		return true
	}
	switch arg := c.Args[0].(type) {
	case *query.Star:
		return arg.Table == "" && arg.Pattern == nil
	case *query.Literal:
		return arg.Kind != query.Null
	default:
		return false
	}
}

// Amendments lists the stars of a SELECT that leave columns out, or replace, rename or pick some.
func Amendments(s *query.Select) (stars []*query.Star) {
	for _, item := range s.Items {
		if star, is := item.Expr.(*query.Star); is && Shape(star) != "*" {
			stars = append(stars, star)
		}
	}
	return stars
}

// Origin is where a column that is passed on comes from.
type Origin struct {
	// Column is stored in a table, worked out, or put together from branches.
	Column *query.Column
	// Joins are the sources that it was attached by, outermost first.
	Joins []*query.Source
	// MadeBy is the function or the pivot that gives the column, if one does.
	MadeBy *query.Source
}

// Formula is the expression that works the column out, or nil if it has none of its own.
func (o Origin) Formula() query.Expr {
	if o.MadeBy != nil || OneOfSeveral(o.Column) {
		return nil
	}
	return o.Column.Expr
}

// Trace follows a column through the steps that only pass it on.
func Trace(c *query.Column) Origin {
	var o Origin
	for {
		o.Column = c
		ref, passed := c.Expr.(*query.Ref)
		if !passed || ref.Column == nil || len(ref.Fields) > 0 {
			return o
		}
		if c = ref.Column; ref.Source != nil && ref.Source.Join != nil {
			o.Joins = append(o.Joins, ref.Source)
		}
		if ref.Source != nil && (ref.Source.Call != nil || ref.Source.Pivot != nil && c.Table == nil) {
			o.Column, o.MadeBy = c, ref.Source
			return o
		}
	}
}

// OriginOf traces an expression that is just the name of a column.
func OriginOf(e query.Expr) (Origin, bool) {
	ref, isRef := e.(*query.Ref)
	if !isRef || ref.Column == nil || len(ref.Fields) > 0 {
		return Origin{}, false
	}
	return Trace(&query.Column{Name: ref.Column.Name, Expr: ref}), true
}

// Top is a filter that keeps the first rows of each group, by their numbers or ranks in a window.
type Top struct {
	Call *query.Call
	// Count is how many it keeps, as digits.
	Count string
}

// Single reports whether exactly one row of each group is left.
func (t Top) Single() bool { return t.Count == "1" && t.Call.Name == "row_number" }

// TopOf recognises a term such as row_number() OVER (...) = 1, also where the number is a column.
func TopOf(term query.Expr) (Top, bool) {
	o, isOperation := term.(*query.Operation)
	if !isOperation || len(o.Args) != 2 {
		return Top{}, false
	}
	number := o.Args[0]
	if origin, traced := OriginOf(number); traced {
		if len(origin.Joins) > 0 {
			return Top{}, false
		}
		number = origin.Column.Expr
	}
	call, isCall := number.(*query.Call)
	bound, isLiteral := o.Args[1].(*query.Literal)
	if !isCall || !isLiteral || call.Over == nil || !slices.Contains([]string{"row_number", "rank", "dense_rank"}, call.Name) || call.Name == "dense_rank" && bound.Text != "1" {
		return Top{}, false
	}
	return Top{call, bound.Text}, bound.Kind == query.Number && (o.Op == "<=" || o.Op == "=" && bound.Text == "1")
}

// Aggregates reports whether an expression sums up the rows of a group.
func Aggregates(e query.Expr) bool {
	return slices.ContainsFunc(find[*query.Call](e), (*query.Call).Aggregates)
}

// Operands are those of an expression, without the argument of a count of rows.
func Operands(e query.Expr) []query.Expr {
	if call, is := e.(*query.Call); is && CountsRows(call) {
		return call.Operands()[len(call.Args):]
	}
	return e.Operands()
}

// Excluded lists the columns that are left out by the stars that pass a Rest on.
func Excluded(rest *query.Column) (names []string) {
	for c := rest; c != nil && c.Query != nil && c.Query.Select != nil; {
		for _, star := range Amendments(c.Query.Select) {
			names = append(names, star.Exclude...)
		}
		ref, passed := c.Expr.(*query.Ref)
		if !passed {
			break
		}
		c = ref.Column
	}
	return names
}
