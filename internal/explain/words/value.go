package words

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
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
