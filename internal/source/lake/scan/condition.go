package scan

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Comparison is a column, by its place, compared with a constant of its own type.
type Comparison struct {
	Column int
	// Operator is =, <, <=, > or >=.
	Operator string
	// Constant is DuckDB's text for the value.
	Constant string
}

// Judge reports whether a comparison may hold for some row. In doubt it says so.
type Judge func(Comparison) bool

// Within reports whether the comparison may hold for a value between two bounds, given how each of
// those is ordered against the constant.
func (c Comparison) Within(lower, upper int) bool {
	switch c.Operator {
	case "<":
		return lower < 0
	case "<=":
		return lower <= 0
	case ">":
		return upper > 0
	case ">=":
		return upper >= 0
	default:
		return lower <= 0 && upper >= 0
	}
}

type condition interface{ admits(Judge) bool }

type (
	// allOf, when it is empty, stands for a condition that is not understood.
	allOf []condition
	anyOf []condition
)

func (c Comparison) admits(judge Judge) bool { return judge(c) }

func (all allOf) admits(judge Judge) bool {
	return !slices.ContainsFunc(all, func(c condition) bool { return !c.admits(judge) })
}

func (some anyOf) admits(judge Judge) bool {
	return slices.ContainsFunc(some, func(c condition) bool { return c.admits(judge) })
}

// A backslash may be DuckDB's spelling of another character.
var (
	constantPattern   = regexp.MustCompile(`^(?:'((?:[^'\\]|'')*)'(?:::[A-Z ]+)?|(-?\d+(?:\.\d+)?))$`)
	comparisonPattern = regexp.MustCompile(`^t\d+c(\d+) (=|<=|<|>=|>|IN) (.+)$`)
)

// parse reads a filter as DuckDB prints it, with parentheses around every operation. An optional
// filter is one that the query's own implies.
func parse(filter string) condition {
	if inner, optional := strings.CutPrefix(filter, "optional: "); optional {
		return parse(inner)
	}
	if parts := split(filter, " OR "); len(parts) > 1 {
		return anyOf(parseEach(parts, parse))
	}
	if parts := split(filter, " AND "); len(parts) > 1 {
		return allOf(parseEach(parts, parse))
	}
	if inner, enclosed := enclosure(filter); enclosed {
		return parse(inner)
	}
	parts := comparisonPattern.FindStringSubmatch(filter)
	if parts == nil {
		return allOf{}
	}
	column, _ := strconv.Atoi(parts[1])
	if list, enclosed := enclosure(parts[3]); parts[2] == "IN" && enclosed {
		return anyOf(parseEach(split(list, ", "), func(constant string) condition { return compare(column, "=", constant) }))
	}
	return compare(column, parts[2], parts[3])
}

func parseEach(texts []string, parse func(string) condition) []condition {
	conditions := make([]condition, len(texts))
	for i, text := range texts {
		conditions[i] = parse(text)
	}
	return conditions
}

func compare(column int, operator, constant string) condition {
	parts := constantPattern.FindStringSubmatch(constant)
	if parts == nil || operator == "IN" {
		return allOf{}
	}
	return Comparison{Column: column, Operator: operator, Constant: strings.ReplaceAll(parts[1], "''", "'") + parts[2]}
}

// outside lists the places in a text that are outside all quotes and parentheses.
func outside(text string) (places []int) {
	depth, quote := 0, byte(0)
	for i, c := range []byte(text) {
		if depth == 0 && quote == 0 {
			places = append(places, i)
		}
		switch {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"':
			quote = c
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
	}
	return places
}

func split(text, separator string) (parts []string) {
	start := 0
	for _, i := range outside(text) {
		if i >= start && strings.HasPrefix(text[i:], separator) {
			parts, start = append(parts, text[start:i]), i+len(separator)
		}
	}
	return append(parts, text[start:])
}

// enclosure is what one pair of parentheses around the whole text holds.
func enclosure(text string) (string, bool) {
	if !strings.HasPrefix(text, "(") || !strings.HasSuffix(text, ")") || len(outside(text)) > 1 {
		return "", false
	}
	return text[1 : len(text)-1], true
}
