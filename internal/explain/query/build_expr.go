package query

import (
	"regexp"
	"strconv"
	"strings"
)

// operators are the kinds of DuckDB's expressions that are an Operation of their operands.
var operators = map[string]string{
	"COMPARE_EQUAL": "=", "COMPARE_NOTEQUAL": "<>", "COMPARE_LESSTHAN": "<", "COMPARE_GREATERTHAN": ">",
	"COMPARE_LESSTHANOREQUALTO": "<=", "COMPARE_GREATERTHANOREQUALTO": ">=",
	"COMPARE_DISTINCT_FROM": "IS DISTINCT FROM", "COMPARE_NOT_DISTINCT_FROM": "IS NOT DISTINCT FROM",
	"COMPARE_IN": "IN", "COMPARE_NOT_IN": "NOT IN", "COMPARE_BETWEEN": "BETWEEN", "COMPARE_NOT_BETWEEN": "NOT BETWEEN",
	"CONJUNCTION_AND": "AND", "CONJUNCTION_OR": "OR", "OPERATOR_IS_NULL": "IS NULL", "OPERATOR_IS_NOT_NULL": "IS NOT NULL",
	"ARRAY_EXTRACT": "[]", "ARRAY_SLICE": "[]", "STRUCT_EXTRACT": ".",
}

// functions are those that are a Call.
var functions = map[string]string{
	"OPERATOR_COALESCE": "coalesce", "OPERATOR_NULLIF": "nullif", "OPERATOR_TRY": "try", "OPERATOR_UNPACK": "unpack",
	"GROUPING_FUNCTION": "grouping", "ARRAY_CONSTRUCTOR": "list_value",
}

func operation(op string, args ...Expr) *Operation { return &Operation{Op: op, Args: args} }

func text(s string) *Literal { return &Literal{Kind: String, Text: s} }

func (b *builder) expr(raw *rawExpr) Expr {
	if raw == nil {
		return nil
	}
	switch raw.Type {
	case "COLUMN_REF":
		return &Ref{Name: raw.Column}
	case "POSITIONAL_REFERENCE":
		return &Ref{Name: []string{"#" + strconv.Itoa(raw.Index)}}
	case "VALUE_CONSTANT":
		return constant(raw.Literal.Kind, raw.Literal.Text)
	case "VALUE_PARAMETER":
		return &Param{Name: raw.Identifier}
	case "STAR":
		return b.star(raw)
	case "FUNCTION":
		return b.function(raw)
	case "OPERATOR_NOT":
		return negate(b.expr(raw.Children[0]))
	case "OPERATOR_CAST":
		return cast(b.expr(raw.Child), b.typeName(raw.To), raw.Try)
	case "CASE_EXPR":
		c := &Case{Else: unlessNull(b.expr(raw.Else))}
		for _, when := range raw.Whens {
			c.Whens = append(c.Whens, When{If: b.expr(when.If), Then: b.expr(when.Then)})
		}
		return c
	case "COLLATE":
		return operation("COLLATE", b.expr(raw.Child), &Ref{Name: strings.Split(raw.Collation, "."), Local: true})
	case "SUBQUERY":
		return b.subquery(raw)
	case "LAMBDA":
		return b.lambda(raw)
	}
	operands := append(each(raw.Children, b.expr), present(b.expr(raw.Left), b.expr(raw.Right), b.expr(raw.Input), b.expr(raw.Lower), b.expr(raw.Upper))...)
	switch {
	case operators[raw.Type] != "":
		return operation(operators[raw.Type], operands...)
	case functions[raw.Type] != "":
		return &Call{Name: functions[raw.Type], Args: operands}
	case raw.Start != "":
		return b.windowed(raw)
	default:
		b.refuse("this kind of expression (" + raw.Type + ")")
		return constant("NULL_LITERAL", "")
	}
}

func constant(kind, written string) Expr {
	switch kind {
	case "NULL_LITERAL":
		return &Literal{Kind: Null, Text: "NULL"}
	case "BOOLEAN":
		return &Literal{Kind: Boolean, Text: written}
	case "INTEGER", "NUMERIC":
		return &Literal{Kind: Number, Text: written}
	case "STRING":
		return text(written)
	default:
		return &Cast{Expr: text(written), Type: kind}
	}
}

func unlessNull(e Expr) Expr {
	if l, isLiteral := e.(*Literal); isLiteral && l.Kind == Null {
		return nil
	}
	return e
}

// negate folds NOT into the operators that have it in their middle.
func negate(e Expr) Expr {
	if o, is := e.(*Operation); is && (o.Op == "IN" || o.Op == "BETWEEN" || o.Op == "LIKE" || o.Op == "ILIKE") {
		return operation("NOT "+o.Op, o.Args...)
	}
	return operation("NOT", e)
}

var amountAndUnit = regexp.MustCompile(`^\s*(-?\d+)\s*([A-Za-z]+)\s*$`)

func cast(e Expr, to string, try bool) Expr {
	if l, isLiteral := e.(*Literal); isLiteral && to == "INTERVAL" && !try {
		if parts := amountAndUnit.FindStringSubmatch(l.Text); parts != nil && dateParts[strings.ToLower(parts[2])] {
			return interval(text(parts[1]), parts[2])
		}
	}
	return &Cast{Expr: e, Type: to, Try: try}
}

// interval makes the same of INTERVAL 3 DAY, INTERVAL '3' DAY and INTERVAL '3 days'.
func interval(amount Expr, unit string) Expr {
	if l, isLiteral := amount.(*Literal); isLiteral {
		if _, err := strconv.Atoi(l.Text); err == nil {
			amount = &Literal{Kind: Number, Text: l.Text}
		}
	}
	if unit = strings.ToLower(unit); len(unit) > len("ms") {
		unit = strings.TrimSuffix(unit, "s")
	}
	return operation("INTERVAL", amount, text(unit))
}

func (b *builder) typeName(raw *rawExpr) string {
	switch {
	case raw == nil:
		b.refuse("this kind of cast")
		return ""
	case raw.Type != "TYPE":
		return SQL(b.expr(raw))
	}
	name := strings.ToUpper(strings.Join(raw.Name.Path, "."))
	parts := each(raw.Children, func(part *rawExpr) string { return only(part.Alias != "", quoted(part.Alias)+" ") + b.typeName(part) })
	if (name == "LIST" || name == "ARRAY") && len(parts) > 0 {
		return parts[0] + "[" + strings.Join(parts[1:], "") + "]"
	}
	return name + bracketed("", strings.Join(parts, ", "))
}

func (b *builder) star(raw *rawExpr) Expr {
	star := &Star{Table: raw.Relation, Exclude: raw.Exclude}
	for _, column := range raw.Qualified {
		star.Exclude = append(star.Exclude, column.Table+"."+column.Column)
	}
	for _, replaced := range raw.Replace {
		star.Replace = append(star.Replace, Item{Expr: b.expr(replaced.Expr), Alias: replaced.Name})
	}
	for _, renamed := range raw.Rename {
		star.Rename = append(star.Rename, Item{Expr: &Ref{Name: []string{renamed.From.Column}}, Alias: renamed.To})
	}
	switch {
	case raw.Expr != nil:
		return &Star{Pattern: b.expr(raw.Expr)}
	case raw.Columns:
		return &Star{Pattern: star}
	default:
		return star
	}
}

func (b *builder) subquery(raw *rawExpr) Expr {
	s := &Subquery{Query: b.query(raw.Subquery.Node), Operand: b.expr(raw.Child)}
	switch {
	case raw.Test == "SCALAR":
	case raw.Test == "EXISTS":
		s.Test = "EXISTS"
	case raw.Test == "ANY" && raw.Comparison == "COMPARE_EQUAL":
		s.Test = "IN"
	case raw.Test == "ANY" && operators[raw.Comparison] != "":
		s.Test = operators[raw.Comparison] + " ANY"
	default:
		b.refuse("this kind of subquery (" + raw.Test + ")")
	}
	return s
}

// lambda tells x -> x + 1 from a step into JSON, such as doc -> 'key', which DuckDB's parser does not.
func (b *builder) lambda(raw *rawExpr) Expr {
	left, body := b.expr(raw.Params), b.expr(raw.Expr)
	params := []Expr{left}
	if row, isCall := left.(*Call); isCall && row.Name == "row" {
		params = row.Args
	}
	lambda := &Lambda{Body: body}
	for _, param := range params {
		if ref, isRef := param.(*Ref); isRef && len(ref.Name) == 1 {
			lambda.Params = append(lambda.Params, ref.Name[0])
		}
	}
	if len(lambda.Params) == len(params) && (raw.Syntax != "SINGLE_ARROW" || b.dialect != DuckDB || mentions(body, lambda.Params...)) {
		return lambda
	}
	return operation("->", left, body)
}

// mentions reports whether an expression has one of some names in it.
func mentions(e Expr, names ...string) bool {
	return contains(e, func(e Expr) bool {
		ref, isRef := e.(*Ref)
		return isRef && hasName(names, ref.Name[0])
	})
}
