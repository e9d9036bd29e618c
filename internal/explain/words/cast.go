package words

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
)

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
