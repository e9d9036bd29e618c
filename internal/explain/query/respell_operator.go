package query

import (
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// operator is one that DuckDB does not have.
func operator(name string) piece { return verbatim("OPERATOR(" + identifier(name).Text + ".+)") }

// spelled reports whether the next symbols, with no space between them, are those of text.
func (s *speller) spelled(text string) bool {
	for i := range len(text) {
		if p := s.peek(i); p.word != text[i:i+1] || i > 0 && !p.joined {
			return false
		}
	}
	return true
}

// symbolOperators are the operators that a dialect writes in its own way, the longer ones first.
var symbolOperators = map[Dialect][][2]string{
	Postgres: {{"->>"}, {"->"}, {"#>>"}, {"#>"}, {"#-"}, {"#"}, {"?|"}, {"?&"}, {"?"}, {"@?"}},
	MySQL:    {{"->>"}, {"->"}, {"<=>", "IS NOT DISTINCT FROM"}, {"||", "OR"}, {"&&", "AND"}, {"^", "XOR"}},
	SQLite:   {{"->>"}, {"->"}},
	Spark:    {{"<=>", "IS NOT DISTINCT FROM"}, {"^", "XOR"}},
	BigQuery: {{"^", "XOR"}},
}

func (s *speller) symbols() bool {
	for _, spelling := range symbolOperators[s.dialect] {
		switch written, meant := spelling[0], spelling[1]; {
		case !s.spelled(written):
		case meant == "":
			return s.replace(len(written), operator(written))
		case meant == "XOR":
			return s.replace(len(written), operator(meant))
		default:
			return s.replace(len(written), verbatim(meant))
		}
	}
	switch p, next := s.peek(0), s.peek(1); {
	case p.is(":") && s.speaks(Snowflake, Spark) && (next.Kind == sqltext.Word || next.Kind == sqltext.Quoted):
		return s.replace(2, verbatim("["+literal(next.Name()).Text+"]")) // a path into JSON
	case p.is("@") && s.speaks(BigQuery, MySQL) && next.Kind == sqltext.Word:
		return s.replace(2, verbatim("$"+next.Text))
	case p.is("::") && next.isMacro():
		return s.replace(3, p, identifier(canonical(s.ahead[1:min(3, len(s.ahead))])))
	case p.is("::") && s.peek(2).is("(") && s.dialect != DuckDB && !plainType(s.ahead[1:3]):
		return s.replace(3, p, identifier(canonical(s.ahead[1:3])))
	case p.is(".") && next.is("*") && s.last().is("(", "["):
		return s.valueFields()
	default:
		return false
	}
}

// valueFields respells the .* after a select list's expression, such as f(x).*.
func (s *speller) valueFields() bool {
	start := len(s.done)
	for start > 0 && !s.done[start-1].is(",", "select", "distinct") {
		start--
	}
	value := called(fieldsOf, s.done[start:])
	s.done = s.done[:start]
	return s.replace(2, value...)
}

// wordOperator respells the operators that are words.
func (s *speller) wordOperator() bool {
	p, next := s.peek(0), s.peek(1)
	switch {
	case p.is("in") && next.is("unnest") && s.peek(2).is("("):
		return s.replace(3, p, brackets(s.ahead[1:3]))
	case p.is("like", "ilike") && next.is("any", "all", "some") && s.peek(2).is("("):
		return s.replace(2, p, identifier(next.word))
	case p.is("rlike", "regexp") && s.last().is("not"):
		s.takeBack()
		return s.replace(1, operator("NOT "+strings.ToUpper(p.word)))
	case !s.speaks(MySQL, SQLite, Spark, Snowflake) || !s.last().endsValue() || next.is(",", "from") || len(s.ahead) == 1:
		return false
	case p.is("rlike", "regexp", "xor"):
		return s.replace(1, operator(strings.ToUpper(p.word)))
	case p.is("div"):
		return s.replace(1, verbatim("//"))
	case p.is("mod"):
		return s.replace(1, verbatim("%"))
	default:
		return false
	}
}

// dateParts are the units of time that are written as bare words.
var dateParts = set(`century decade year years yy yyyy isoyear quarter quarters qtr month months mm mon week weeks wk isoweek
	day days dd d dayofweek dayofyear dow doy hour hours hh minute minutes mi second seconds ss millisecond milliseconds ms
	microsecond microseconds nanosecond epoch year_month day_hour day_minute day_second hour_minute hour_second minute_second`)

// interval keeps an amount and its unit together, where DuckDB would write them as calls and casts.
func (s *speller) interval() bool {
	if s.last().is("::", "as") || s.peek(1).Kind == sqltext.Symbol && !s.peek(1).is("(", "-", "+", "@") {
		return false
	}
	for i := 2; i < len(s.ahead) && !s.peek(i-1).is(",", "interval"); i++ {
		before := s.peek(i - 1)
		if dateParts[s.peek(i).word] && before.endsValue() {
			amount, end := s.ahead[1:i], i+1
			if s.peek(end).is("to") {
				end = min(end+2, len(s.ahead))
			}
			return s.replace(end, called(intervalMark, amount, []piece{literal(strings.ToLower(canonical(s.ahead[i:end])))})...)
		}
		if before.Kind == sqltext.Literal || before.closing() == "" && reserved[before.word] {
			break
		}
	}
	return false
}

// plainType reports whether DuckDB can read a type: it is a word, and perhaps some numbers in brackets.
func plainType(pieces []piece) bool {
	sized := len(pieces) == 2 && pieces[1].is("(") &&
		!slices.ContainsFunc(pieces[1].inner, func(p piece) bool { return !p.isNumber() && !p.is(",") })
	return (len(pieces) == 1 || sized) && !pieces[0].isMacro() && !reserved[pieces[0].word]
}
