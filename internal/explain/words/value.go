package words

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain/flow"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
)

// What is said of a long CASE or a long list, before the rest is counted.
const (
	maxArms   = 6
	maxListed = 8
	maxDepth  = 3
)

// Value is a noun phrase for an expression.
func (s *Speaker) Value(e query.Expr) string {
	if isCondition(e) {
		return "whether " + s.Condition(e)
	}
	switch e := e.(type) {
	case nil:
		return "missing"
	case *query.Ref:
		return s.ref(e)
	case *query.Literal:
		return literal(e)
	case *query.Param:
		return "the given " + s.Column("", e.Name)
	case *query.Operation:
		return s.operation(e)
	case *query.Call:
		return s.call(e)
	case *query.Case:
		return s.cases(e)
	case *query.Cast:
		return s.cast(e)
	case *query.Subquery:
		return s.lookup(e.Query, true)
	default:
		return s.sql(e)
	}
}

// Values is a List of expressions.
func (s *Speaker) Values(exprs []query.Expr) string { return List(s.parts(exprs, maxListed)) }

// part is a Value within a longer phrase, in brackets where it could be misread without.
func (s *Speaker) part(e query.Expr) string {
	text := s.Value(e)
	// Words that stand in for a name, or that have a comma, may be a whole phrase.
	_, isRef := e.(*query.Ref)
	_, isLiteral := e.(*query.Literal)
	if compound(e) || !isLiteral && strings.Contains(text, ", ") || isRef && s.Inline != nil && wholePhrase.MatchString(text) {
		return "(" + text + ")"
	}
	return text
}

var wholePhrase = regexp.MustCompile(` (plus|minus|times|divided|if|where|for|among|rounded|as|in) `)

func compound(e query.Expr) bool {
	switch e := e.(type) {
	case *query.Operation:
		return e.Op != "INTERVAL" && e.Op != "."
	case *query.Call:
		simple := len(e.Args) <= 1 || slices.Contains([]string{"date_part", "date_trunc"}, e.Name)
		return !simple || e.Over != nil || e.Filter != nil || slices.ContainsFunc(e.Args, compound)
	case *query.Cast:
		return compound(e.Expr) || e.Try
	case *query.Case, *query.Subquery:
		return true
	default:
		return false
	}
}

func literal(e *query.Literal) string {
	switch {
	case e.Kind == query.Null:
		return "missing"
	case e.Kind == query.String && e.Text == "":
		return "blank"
	case e.Kind == query.String && macroText.MatchString(e.Text):
		return "the value of " + macroText.FindStringSubmatch(e.Text)[1] + " in dbt"
	case e.Kind == query.String:
		return "'" + unknowns.Replace(e.Text) + "'"
	default:
		return e.Text
	}
}

// macroText is a text that a macro fills in whole.
var macroText = regexp.MustCompile(`^` + query.MacroPrefix + `(\w+)\(\)$`)

var arithmetic = map[string]string{"+": " plus ", "-": " minus ", "*": " times ", "/": " divided by "}

func (s *Speaker) operation(o *query.Operation) string {
	switch word := arithmetic[o.Op]; {
	case word != "" && len(o.Args) == 1:
		return strings.TrimPrefix(word, " ") + s.part(o.Args[0])
	case word != "":
		if divisor, guarded := nonZero(o.Args[1]); guarded && o.Op == "/" {
			return s.operand(o.Args[0]) + word + s.part(divisor) + ", or missing if that is 0"
		}
		// A run of additions, or of multiplications, reads from left to right as it is.
		if left, is := o.Args[0].(*query.Operation); is && len(left.Args) == 2 && arithmetic[left.Op] != "" && additive(left) == additive(o) {
			if _, guarded := nonZero(left.Args[1]); !guarded {
				return s.Value(left) + word + s.part(o.Args[1])
			}
		}
		return s.operand(o.Args[0]) + word + s.part(o.Args[1])
	case o.Op == "//":
		return s.part(o.Args[0]) + " divided by " + s.part(o.Args[1]) + ", without the remainder"
	case o.Op == "%":
		return "the remainder of " + s.part(o.Args[0]) + " divided by " + s.part(o.Args[1])
	case o.Op == "||":
		return s.joinedText(pieces(o))
	case o.Op == "INTERVAL":
		amount := s.part(o.Args[0])
		if unit := strings.TrimSuffix(text(o.Args[1]), "s"); amount != "1" {
			return amount + " " + unit + "s"
		}
		return amount + " " + text(o.Args[1])
	case o.Op == "." || o.Op == "->" || o.Op == "->>":
		return "the field " + s.part(o.Args[1]) + " of " + s.part(o.Args[0])
	case o.Op == "[]" && len(o.Args) == 2:
		if call, is := o.Args[1].(*query.Call); is && len(call.Args) == 1 && strings.HasSuffix(call.Name, "offset") {
			return "the item at " + s.part(call.Args[0]) + ", counting from 0, in " + s.part(o.Args[0])
		}
		return "the item at " + s.part(o.Args[1]) + " in " + s.part(o.Args[0])
	default:
		return s.sql(o)
	}
}

// operand is the left side of an operator, which could be taken for the end of "the sum of x" without brackets.
func (s *Speaker) operand(e query.Expr) string {
	text := s.part(e)
	if _, isCall := e.(*query.Call); isCall && strings.Contains(text, " of ") && text[0] != '(' {
		return "(" + text + ")"
	}
	return text
}

func additive(o *query.Operation) bool { return o.Op == "+" || o.Op == "-" }

// nonZero recognises nullif(x, 0).
func nonZero(e query.Expr) (query.Expr, bool) {
	if call, is := e.(*query.Call); is && call.Name == "nullif" && len(call.Args) == 2 && query.SQL(call.Args[1]) == "0" {
		return call.Args[0], true
	}
	return nil, false
}

func pieces(e query.Expr) []query.Expr {
	if o, is := e.(*query.Operation); is && o.Op == "||" {
		return append(pieces(o.Args[0]), pieces(o.Args[1])...)
	}
	return []query.Expr{e}
}

func (s *Speaker) joinedText(parts []query.Expr) string {
	parts, blanks := slices.Clone(parts), ""
	for i, part := range parts {
		if call, is := part.(*query.Call); is && call.Name == "coalesce" && len(call.Args) == 2 && literalText(call.Args[1]) == "blank" {
			parts[i], blanks = call.Args[0], ", with blanks for missing values"
		}
		parts[i] = untexted(parts[i])
	}
	return List(s.parts(parts, 2*maxListed)) + " joined into one text" + blanks
}

// untexted is an expression without its conversion to text.
func untexted(e query.Expr) query.Expr {
	if cast, is := e.(*query.Cast); is && Type(cast.Type) == "text" {
		return cast.Expr
	}
	return e
}

// keyParts recognises the way that dbt's packages make a key: values as text, with something for the missing
// ones, and a dash between each two.
func keyParts(e query.Expr) (parts []query.Expr) {
	all := pieces(untexted(e))
	if call, is := untexted(e).(*query.Call); is && call.Name == "concat" {
		all = call.Args
	}
	for i, piece := range all {
		call, is := piece.(*query.Call)
		switch {
		case i%2 == 1 && literalText(piece) == "'-'":
		case i%2 == 0 && is && call.Name == "coalesce" && len(call.Args) == 2 && literalText(call.Args[1]) != "":
			parts = append(parts, untexted(call.Args[0]))
		default:
			return nil
		}
	}
	return parts
}

// then says a value, and after it what is done to it. A comma sets that off where brackets are not needed.
func (s *Speaker) then(e query.Expr, done string) string {
	text := bracketedIf(s.Value(e))
	if strings.Contains(text, " ") && text[0] != '(' && literalText(e) == "" {
		if _, isRef := e.(*query.Ref); !isRef || wholePhrase.MatchString(text) {
			text += ","
		}
	}
	return text + " " + done
}

// bracketedIf sets off a phrase with a condition in it, of which what follows could be taken to be part.
func bracketedIf(text string) string {
	if strings.Contains(text, " if ") || strings.HasPrefix(text, "whether ") {
		return "(" + text + ")"
	}
	return text
}

// text is the text of a literal, in lower case, or "".
func text(e query.Expr) string {
	if l, is := e.(*query.Literal); is {
		return strings.ToLower(l.Text)
	}
	return ""
}

func (s *Speaker) cases(c *query.Case) string {
	// This is nullif, written out.
	if test, is := c.Whens[0].If.(*query.Operation); is && len(c.Whens) == 1 && test.Op == "=" &&
		literalText(c.Whens[0].Then) == "missing" && query.SQL(test.Args[0]) == query.SQL(c.Else) {
		return s.call(&query.Call{Name: "nullif", Args: test.Args})
	}
	arms := each(c.Whens[:min(len(c.Whens), maxArms+1)], s.Arm)
	if more := len(c.Whens) - maxArms; more > 1 {
		arms[maxArms], s.Cut = fmt.Sprintf("one of %d more cases", more), true
	}
	if len(arms) == 1 {
		return arms[0] + ", otherwise " + s.outcome(c.Else)
	}
	return strings.Join(arms, "; else ") + "; otherwise " + s.outcome(c.Else)
}

// Arm is one case of a CASE, or its ELSE if it has no condition.
func (s *Speaker) Arm(arm query.When) string {
	if arm.If == nil {
		return "otherwise " + s.outcome(arm.Then)
	}
	return s.outcome(arm.Then) + " if " + s.Condition(arm.If)
}

func (s *Speaker) outcome(e query.Expr) string {
	if o, is := e.(*query.Operation); is && arithmetic[o.Op] != "" {
		return s.Value(e)
	}
	return s.part(e)
}

var (
	decimalType = regexp.MustCompile(`^(?:DECIMAL|NUMERIC|NUMBER)\(\d+, ?(\d+)\)$`)
	typeWords   = []struct {
		pattern *regexp.Regexp
		words   string
	}{
		{regexp.MustCompile(`\[\]$`), "a list"},
		{regexp.MustCompile(`^(VARCHAR|TEXT|STRING|N?CHAR|NVARCHAR|BPCHAR)`), "text"},
		{regexp.MustCompile(`^(U?(TINY|SMALL|BIG|HUGE)?INT(EGER|\d+)?|SIGNED|UNSIGNED)$`), "a whole number"},
		{regexp.MustCompile(`^(DECIMAL|(BIG)?NUMERIC|NUMBER)`), "a number"},
		{regexp.MustCompile(`^(DOUBLE|FLOAT|REAL)`), "an approximate number"},
		{regexp.MustCompile(`^(TIMESTAMP|DATETIME)`), "a date and time"},
		{regexp.MustCompile(`^DATE$`), "a date"},
		{regexp.MustCompile(`^TIME$`), "a time of day"},
		{regexp.MustCompile(`^BOOL`), "true or false"},
	}
)

// Type is a noun phrase for a type of SQL's, or of a parameter's.
func Type(name string) string {
	name = strings.ToUpper(name)
	if match := decimalType.FindStringSubmatch(name); match != nil {
		places, _ := strconv.Atoi(match[1]) // The pattern admits only digits.
		return "a number with " + Count(places, "decimal place")
	}
	for _, known := range typeWords {
		if known.pattern.MatchString(strings.NewReplacer("BIGINTEGER", "INTEGER", "BIGDECIMAL", "DECIMAL").Replace(name)) {
			return known.words
		}
	}
	return "the type " + name
}

func (s *Speaker) cast(c *query.Cast) string {
	kind := Type(c.Type)
	if l, is := c.Expr.(*query.Literal); is {
		switch {
		case l.Kind == query.Null, strings.Contains(l.Text, query.MacroPrefix), l.Kind == query.String && kind == "text", l.Kind == query.Number && strings.Contains(kind, "number") && !strings.Contains(l.Text, "."):
			return literal(l)
		case l.Kind == query.String && (strings.HasPrefix(kind, "a date") || c.Type == "INTERVAL"):
			return l.Text
		}
	}
	if c.Try {
		return s.then(c.Expr, "as "+kind) + ", or missing if it is not one"
	}
	return s.then(c.Expr, "as "+kind)
}

// lookup is a noun phrase for the values of a subquery, or just for its rows.
func (s *Speaker) lookup(q *query.Query, values bool) string {
	f := s.flows.Of(q)
	if s.depth++; s.depth > maxDepth {
		s.Cut, s.depth = true, s.depth-1
		return "a further look-up in " + s.Rows(f)
	}
	defer func() { s.depth-- }()
	var conditions, rest []string
	rows := s.Rows(&flow.Flow{Ops: f.Ops[:1]})
	if q.Select != nil && len(q.Select.From) > 0 {
		rows = s.Source(q.Select.From[0])
	}
	for _, op := range f.Ops {
		switch {
		case op.Query != q && q.Select != nil && len(q.Select.From) > 0 && q.Select.From[0].CTE != nil:
		case op.Kind == flow.Join:
			rows += " with " + s.Source(op.Source)
		case op.Kind == flow.Filter:
			conditions = append(conditions, s.term(op.Exprs[0]))
		case op.Kind == flow.Group && len(op.Exprs) > 0:
			rest = append(rest, "for each "+s.Values(op.Exprs))
		case op.Kind == flow.Sort:
			rest = append(rest, "by "+s.Order(op.Query.OrderBy))
		case op.Kind == flow.Limit:
			rest = append(rest, "taking only "+s.Limit(op))
		}
	}
	rows += prefixed(" where ", strings.Join(conditions, " and ")) + prefixed(", ", strings.Join(rest, ", "))
	if !values {
		return rows
	}
	return List(each(q.Columns, func(c *query.Column) string { return cmp.Or(s.made(c), s.Column("", c.Name)) })) + " in " + rows
}

func (s *Speaker) made(c *query.Column) string {
	if c.Expr == nil {
		return ""
	}
	return s.part(c.Expr)
}
