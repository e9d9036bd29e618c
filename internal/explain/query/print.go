package query

import (
	"regexp"
	"strings"
)

// SQL writes an expression in DuckDB's spelling, on one line. Two that differ only in layout,
// comments, needless brackets or the case of keywords give the same text.
func SQL(e Expr) string { return Printer{}.Expr(e) }

// Printer writes a tree as SQL.
type Printer struct {
	// Instead may give the text of an expression, such as a column's full name for a Ref.
	Instead func(Expr) (text string, given bool)
}

// Expr writes an expression.
func (p Printer) Expr(e Expr) string {
	if p.Instead != nil {
		if text, given := p.Instead(e); given {
			return text
		}
	}
	switch e := e.(type) {
	case *Ref:
		return joined(e.Name, ".", quoted)
	case *Star:
		return p.star(e)
	case *Literal:
		if e.Kind == String {
			return "'" + strings.ReplaceAll(e.Text, "'", "''") + "'"
		}
		return e.Text
	case *Param:
		return ":" + e.Name
	case *Operation:
		return p.operation(e)
	case *Call:
		return p.call(e)
	case *Case:
		arms := joined(e.Whens, " ", func(w When) string { return "WHEN " + p.Expr(w.If) + " THEN " + p.Expr(w.Then) })
		return "CASE " + arms + clause(" ELSE ", p.Expr(e.Else)) + " END"
	case *Cast:
		return only(e.Try, "TRY_") + "CAST(" + p.Expr(e.Expr) + " AS " + e.Type + ")"
	case *Subquery:
		if e.Operand != nil {
			return p.operand(e.Operand, comparing) + " " + e.Test + " (" + p.Query(e.Query) + ")"
		}
		return e.Test + only(e.Test != "", " ") + "(" + p.Query(e.Query) + ")"
	case *Lambda:
		return "lambda " + joined(e.Params, ", ", quoted) + ": " + p.Expr(e.Body)
	default:
		return ""
	}
}

// How tightly operators hold their operands, loosest first.
const (
	either = iota
	both
	negating
	comparing
	other
	adding
	multiplying
	signing
	whole
)

func precedence(e Expr) int {
	switch e := e.(type) {
	case *Subquery:
		if e.Operand != nil {
			return comparing
		}
	case *Literal:
		if e.Kind == Number && e.Text[0] == '-' {
			return signing
		}
	case *Operation:
		return operatorPrecedence(e)
	}
	return whole
}

func operatorPrecedence(o *Operation) int {
	switch o.Op {
	case "OR":
		return either
	case "AND":
		return both
	case "NOT":
		return negating
	case "+", "-":
		if len(o.Args) == 1 {
			return signing
		}
		return adding
	case "*", "/", "//", "%":
		return multiplying
	case ".", "[]", "INTERVAL":
		return whole
	case "=", "<>", "<", "<=", ">", ">=":
		return comparing
	}
	if 'A' <= o.Op[0] && o.Op[0] <= 'Z' {
		return comparing
	}
	return other
}

// operand puts brackets around an expression that holds together no more tightly than loose.
func (p Printer) operand(e Expr, loose int) string {
	if precedence(e) <= loose {
		return "(" + p.Expr(e) + ")"
	}
	return p.Expr(e)
}

func (p Printer) operation(o *Operation) string {
	level := min(precedence(o), signing)
	operand := func(e Expr) string { return p.operand(e, level) }
	var first string
	switch {
	case o.Op == "." || o.Op == "INTERVAL":
		first = "(" + p.Expr(o.Args[0]) + ")"
	case len(o.Args) > 1 && other <= level && level <= multiplying:
		first = p.operand(o.Args[0], level-1) // a - b - c is read from the left
	default:
		first = operand(o.Args[0])
	}
	switch rest := o.Args[1:]; {
	case o.Op == "IN" || o.Op == "NOT IN":
		return first + " " + o.Op + " (" + p.list(rest) + ")"
	case o.Op == "BETWEEN" || o.Op == "NOT BETWEEN":
		return first + " " + o.Op + " " + joined(rest, " AND ", operand)
	case o.Op == ".":
		return first + "." + quoted(rest[0].(*Literal).Text)
	case o.Op == "[]":
		return first + "[" + joined(rest, ":", p.Expr) + "]"
	case o.Op == "INTERVAL":
		return "INTERVAL " + first + " " + strings.ToUpper(rest[0].(*Literal).Text)
	case len(rest) > 0:
		return first + " " + o.Op + " " + joined(rest, " "+o.Op+" ", operand)
	case strings.HasPrefix(o.Op, "IS ") || o.Op == "PERCENT":
		return first + " " + o.Op
	default:
		return o.Op + only(o.Op == "NOT", " ") + first
	}
}

func (p Printer) call(c *Call) string {
	args := make([]string, len(c.Args))
	for i, arg := range c.Args {
		if args[i] = p.Expr(arg); c.Names != nil && c.Names[i] != "" {
			args[i] = quoted(c.Names[i]) + " := " + args[i]
		}
	}
	text := c.Name + "(" + only(c.Distinct, "DISTINCT ") + strings.Join(args, ", ") +
		clause(" ORDER BY ", p.orders(c.OrderBy)) + only(c.IgnoreNulls, " IGNORE NULLS") + ")"
	if c.Filter != nil {
		text += " FILTER (WHERE " + p.Expr(c.Filter) + ")"
	}
	if w := c.Over; w != nil {
		parts := clause(" PARTITION BY ", p.list(w.PartitionBy)) + clause(" ORDER BY ", p.orders(w.OrderBy))
		if f := w.Frame; f != nil {
			parts += " " + f.Unit + " BETWEEN " + p.bound(f.Start) + " AND " + p.bound(f.End) + clause(" EXCLUDE ", f.Exclude)
		}
		text += " OVER (" + strings.TrimPrefix(parts, " ") + ")"
	}
	return text
}

func (p Printer) bound(b Bound) string {
	if b.Offset != nil {
		return p.Expr(b.Offset) + " " + b.Side
	}
	return only(b.Side != "CURRENT ROW", "UNBOUNDED ") + b.Side
}

func (p Printer) star(s *Star) string {
	if s.Pattern != nil {
		return "COLUMNS(" + p.Expr(s.Pattern) + ")"
	}
	return only(s.Table != "", quoted(s.Table)+".") + "*" + bracketed(" EXCLUDE ", joined(s.Exclude, ", ", quoted)) +
		bracketed(" REPLACE ", p.items(s.Replace)) + bracketed(" RENAME ", p.items(s.Rename))
}

func (p Printer) list(exprs []Expr) string { return joined(exprs, ", ", p.Expr) }

func (p Printer) items(items []Item) string {
	return joined(items, ", ", func(item Item) string { return p.Expr(item.Expr) + alias(item.Alias) })
}

// key keeps a position a number, since the name of its column might mean a source's.
func (p Printer) key(e Expr) string {
	if ref, isRef := e.(*Ref); isRef && ref.place != "" && p.Instead == nil {
		return ref.place
	}
	return p.Expr(e)
}

func (p Printer) orders(orders []Order) string {
	return joined(orders, ", ", func(o Order) string {
		return p.key(o.Expr) + only(o.Descending, " DESC") + clause(" NULLS ", o.Nulls)
	})
}

var plainName = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)

// reserved are the words that DuckDB takes for a name only in quotes.
var reserved = set(`all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by
	case cast check collate collation column concurrently constraint create cross default deferrable desc describe distinct
	do else end except false fetch for foreign freeze from full glob group having ilike in initially inner intersect into is
	isnull join lambda lateral leading left like limit natural not notnull null offset on only or order outer overlaps pivot
	pivot_longer pivot_wider placing positional primary qualify references returning right select semi show similar some
	summarize symmetric table tablesample then to trailing true union unique unpack unpivot using variadic verbose when
	where window with`)

func quoted(name string) string {
	if plainName.MatchString(name) && !reserved[fold(name)] {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

func alias(name string) string { return only(name != "", " AS "+quoted(name)) }

func only(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// clause and bracketed give nothing for an empty text.
func clause(keyword, text string) string    { return only(text != "", keyword+text) }
func bracketed(keyword, text string) string { return only(text != "", keyword+"("+text+")") }

func joined[T any](list []T, separator string, text func(T) string) string {
	texts := make([]string, len(list))
	for i, member := range list {
		texts[i] = text(member)
	}
	return strings.Join(texts, separator)
}
