package words

import (
	"regexp"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain/flow"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
)

// comparisons has the words for numbers, and then those for dates and times.
var comparisons = map[string][2]string{
	"=": {"is", "is"}, "<>": {"is not", "is not"},
	"<": {"is less than", "is before"}, "<=": {"is at most", "is on or before"},
	">": {"is more than", "is after"}, ">=": {"is at least", "is on or after"},
	"IS NOT DISTINCT FROM": {"is the same as", "is the same as"}, "IS DISTINCT FROM": {"differs from", "differs from"},
}

// opposites pairs each operator that says no with the one that says yes.
var opposites = map[string]string{
	"<>": "=", "NOT IN": "IN", "IS NOT NULL": "IS NULL", "NOT LIKE": "LIKE", "NOT ILIKE": "ILIKE", "NOT BETWEEN": "BETWEEN",
	"IS DISTINCT FROM": "IS NOT DISTINCT FROM",
}

func isCondition(e query.Expr) bool {
	switch e := e.(type) {
	case *query.Subquery:
		return e.Test != "" && e.Test != "ARRAY"
	case *query.Operation:
		return comparisons[e.Op][0] != "" || opposites[e.Op] != "" ||
			slices.Contains([]string{"AND", "OR", "NOT", "IN", "IS NULL", "LIKE", "ILIKE", "BETWEEN"}, e.Op)
	case *query.Call:
		return tests[e.Name] != "" && len(e.Args) == 2
	default:
		return false
	}
}

// tests are the functions of two values that say yes or no.
var tests = map[string]string{
	"starts_with": "starts with", "startswith": "starts with", "ends_with": "ends with", "endswith": "ends with", "contains": "contains",
	"regexp_contains": "contains the pattern", "regexp_matches": "contains the pattern", "regexp_like": "fits the pattern",
	"contains_substr":   "contains, in any letter case,",
	"regexp_full_match": "fits the pattern",
}

// Condition is a clause that holds when an expression is true.
func (s *Speaker) Condition(e query.Expr) string {
	if !isCondition(e) {
		return s.part(e) + " is true"
	}
	switch e := e.(type) {
	case *query.Subquery:
		return s.test(e, false)
	case *query.Call:
		return s.part(e.Args[0]) + " " + tests[e.Name] + " " + s.part(e.Args[1])
	}
	o := e.(*query.Operation)
	subject, not := func() string { return s.part(o.Args[0]) }, ""
	if strings.Contains(o.Op, "NOT ") {
		not = "not "
	}
	switch o.Op {
	case "AND", "OR":
		terms, word := each(o.Args, s.term), " "+strings.ToLower(o.Op)+" "
		if slices.ContainsFunc(terms, func(term string) bool { return strings.Contains(term, " or ") && term[0] != '(' }) {
			word = "," + word
		}
		return strings.Join(terms, word)
	case "NOT":
		return s.negation(o.Args[0])
	case "IS NULL":
		return subject() + " is missing"
	case "IS NOT NULL":
		return subject() + " has a value"
	case "IN", "NOT IN":
		return subject() + s.among(o.Args[1:], not)
	case "BETWEEN", "NOT BETWEEN":
		return subject() + " is " + not + "from " + s.part(o.Args[1]) + " to " + s.part(o.Args[2])
	case "LIKE", "NOT LIKE":
		return subject() + " " + s.pattern(o.Args[1], not != "")
	case "ILIKE", "NOT ILIKE":
		return subject() + " " + s.pattern(o.Args[1], not != "") + " in any letter case"
	default:
		return s.comparison(o)
	}
}

// among is what follows the subject of an IN. A NULL in its list matches nothing, and lets no row through NOT IN.
func (s *Speaker) among(list []query.Expr, not string) string {
	values := slices.DeleteFunc(slices.Clone(list), func(e query.Expr) bool { return literalText(e) == "missing" })
	if len(values) == 0 || not != "" && len(values) < len(list) {
		return " is compared with a missing value in a list, which is never true"
	}
	return " is " + not + Either(s.parts(values, maxListed))
}

// term is a Condition among others, in brackets if it has several parts.
func (s *Speaker) term(e query.Expr) string {
	if o, is := e.(*query.Operation); is && (o.Op == "AND" || o.Op == "OR") {
		return "(" + s.Condition(e) + ")"
	}
	return s.Condition(e)
}

// Conditions is a clause that holds when all the terms are true.
func (s *Speaker) Conditions(terms []query.Expr) string {
	if len(terms) == 1 {
		return s.Condition(terms[0])
	}
	return strings.Join(each(terms, s.term), " and ")
}

func (s *Speaker) comparison(o *query.Operation) string {
	left, right := o.Args[0], o.Args[1]
	if literalText(right) == "missing" && !strings.HasPrefix(o.Op, "IS") {
		return s.part(left) + " is compared with a missing value, which is never true"
	}
	// Columns of two tables are told apart by them.
	if a, b := flow.Refs(left), flow.Refs(right); len(a) > 0 && len(b) > 0 && a[0].Source != b[0].Source && a[0].Source != nil && b[0].Source != nil && !s.bySource && s.attached == nil {
		s.bySource = true
		defer func() { s.bySource = false }()
	}
	choice := 0
	if temporal(left) || temporal(right) {
		choice = 1
	}
	first, second := s.part(left), s.part(right)
	if first == second && first != literalText(left) {
		second = "that of the other row"
	}
	return first + " " + comparisons[o.Op][choice] + " " + second
}

func literalText(e query.Expr) string {
	if l, is := e.(*query.Literal); is {
		return literal(l)
	}
	return ""
}

var (
	temporalName = regexp.MustCompile(`(?i)(^|_)(date|datetime|timestamp|ts|dt)$|_(at|on)$`)
	temporalText = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
)

// temporal reports whether something is plainly a date or a time. It only chooses between words for the
// same order, such as lowest and earliest.
func temporal(e query.Expr) bool {
	switch e := e.(type) {
	case *query.Ref:
		return temporalName.MatchString(e.Name[len(e.Name)-1])
	case *query.Param:
		return temporalName.MatchString(e.Name)
	case *query.Literal:
		return temporalText.MatchString(e.Text)
	case *query.Cast:
		return strings.HasPrefix(Type(e.Type), "a date")
	case *query.Call:
		return moments[e.Name] != "" || e.Name == "date_trunc" || slices.Contains([]string{"min", "max", "coalesce"}, e.Name) && len(e.Args) > 0 && temporal(e.Args[0])
	default:
		return false
	}
}

func (s *Speaker) pattern(e query.Expr, not bool) string {
	verb, object := [2]string{"fits the pattern", "does not fit the pattern"}, s.part(e)
	if l, is := e.(*query.Literal); is && l.Kind == query.String {
		core, open := strings.CutPrefix(l.Text, "%")
		core, ended := strings.CutSuffix(core, "%")
		if core != "" && !strings.ContainsAny(core, `%_\`) {
			object, verb = "'"+core+"'", map[[2]bool][2]string{
				{true, true}: {"contains", "does not contain"}, {true, false}: {"ends with", "does not end with"},
				{false, true}: {"starts with", "does not start with"}, {false, false}: {"is", "is not"},
			}[[2]bool{open, ended}]
		}
	}
	if not {
		return verb[1] + " " + object
	}
	return verb[0] + " " + object
}

func (s *Speaker) negation(e query.Expr) string {
	switch e := e.(type) {
	case *query.Subquery:
		if e.Test == "EXISTS" || e.Test == "IN" {
			return s.test(e, true)
		}
	case *query.Operation:
		for no, yes := range opposites {
			if e.Op == no || e.Op == yes {
				return s.Condition(&query.Operation{Op: map[string]string{no: yes, yes: no}[e.Op], Args: e.Args})
			}
		}
	}
	if !isCondition(e) {
		return s.part(e) + " is false"
	}
	return "it is false that " + s.term(e)
}

func (s *Speaker) test(e *query.Subquery, not bool) string {
	switch {
	case e.Test == "EXISTS" && not:
		return "there is no row in " + s.lookup(e.Query, false)
	case e.Test == "EXISTS":
		return "there is a row in " + s.lookup(e.Query, false)
	case e.Test == "IN" && not:
		return s.part(e.Operand) + " is not among the values of " + s.lookup(e.Query, true) + " (which is never true if one of those is missing)"
	case e.Test == "IN":
		return s.part(e.Operand) + " is among the values of " + s.lookup(e.Query, true)
	}
	if word := comparisons[strings.TrimSuffix(e.Test, " ANY")][0]; word != "" {
		return s.part(e.Operand) + " " + word + " some value of " + s.lookup(e.Query, true)
	}
	return s.sql(e) + " is true"
}

// Exclusion gives the clause for the rows that a term leaves out, where it is written as one that says no.
// Those for which the term is neither true nor false are among them, which is easily overlooked.
func (s *Speaker) Exclusion(term query.Expr) (clause string, is bool) {
	o, isOperation := term.(*query.Operation)
	if !isOperation {
		return "", false
	}
	if ref, isRef := o.Args[0].(*query.Ref); isRef && o.Op == "NOT" {
		return s.ref(ref) + " is true or missing", true
	}
	yes, saysNo := opposites[o.Op]
	constant := func(e query.Expr) bool { return literalText(e) != "" && literalText(e) != "missing" }
	if !saysNo || slices.ContainsFunc(o.Args[1:], func(e query.Expr) bool { return !constant(e) }) {
		return "", false
	}
	clause = s.Condition(&query.Operation{Op: yes, Args: o.Args})
	if strings.HasPrefix(o.Op, "IS ") || neverMissing(o.Args[0]) {
		return clause, true
	}
	return clause + " (or is missing)", true
}

func neverMissing(e query.Expr) bool {
	if origin, traced := flow.OriginOf(e); traced && len(origin.Joins) == 0 {
		e = origin.Column.Expr
	}
	call, isCall := e.(*query.Call)
	return isCall && (slices.Contains([]string{"count", "row_number", "rank", "dense_rank"}, call.Name) || call.Name == "coalesce" && !slices.Contains([]string{"", "missing"}, literalText(call.Args[len(call.Args)-1])))
}
