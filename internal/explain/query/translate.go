package query

import (
	"slices"
	"strconv"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// Translate writes a query so that DuckDB can run it: its strings, names and types, and the calls in
// the tables below. The rest stays as it is written, but for its comments and a closing semicolon.
func Translate(dialect Dialect, text string) (_ string, err error) {
	defer contain(&err)
	dialect = dialect.family()
	pieces, err := cut(dialect, text)
	if err == nil {
		pieces, err = single(pieces)
	}
	if dialect != DuckDB {
		pieces = respell(dialect, pieces, (*speller).translate)
	}
	return write(pieces), err
}

// translate has those of the reader's rules that leave no mark, and its own.
func (s *speller) translate() bool {
	switch p := s.peek(0); {
	case p.Kind == sqltext.Literal || p.Kind == sqltext.Quoted:
		return s.quotation()
	case p.is("except", "minus", "top", "limit", "with"):
		return s.keyword()
	case p.is("cast", "try_cast", "safe_cast") && s.peek(1).is("("):
		return s.translateCast()
	case p.is("::"):
		to, known := s.ownType(s.ahead[1:])
		return known && s.replace(2, p, to)
	case p.Kind == sqltext.Word:
		return s.translateCall() || s.name()
	default:
		// DuckDB has the operators of these two, and MySQL's arrows.
		return !s.speaks(Postgres, SQLite) && !s.spelled("->") && s.symbols()
	}
}

// bareDecimals is what NUMERIC means without a size, where DuckDB would round to three places.
// PostgreSQL's has any number of them.
var bareDecimals = map[Dialect]string{
	Postgres: "38,12", SQLite: "38,12", BigQuery: "38,9", Snowflake: "38,0", Trino: "38,0", Redshift: "18,0", Spark: "10,0", MySQL: "10,0",
}

// ownType is DuckDB's word for the one that a type starts with, where that is another.
func (s *speller) ownType(written []piece) (_ piece, known bool) {
	switch name, sized := at(written, 0), at(written, 1).is("("); {
	case name.is("numeric", "decimal", "number") && !sized:
		return verbatim("DECIMAL(" + bareDecimals[s.dialect] + ")"), true
	case name.is("number"):
		return verbatim("DECIMAL"), true
	case name.is("float64"), name.is("float") && !sized && !s.speaks(Spark, MySQL), name.is("real", "float4") && s.speaks(Snowflake, SQLite):
		return verbatim("DOUBLE"), true
	case name.is("int", "integer", "smallint") && s.speaks(BigQuery, Snowflake, SQLite), name.is("signed") && len(written) == 1:
		return verbatim("BIGINT"), true
	case name.is("timestamp_ntz"):
		return verbatim("TIMESTAMP"), true
	case name.is("timestamp_tz", "timestamp_ltz"):
		return verbatim("TIMESTAMPTZ"), true
	default:
		return piece{}, false
	}
}

func (s *speller) translateCast() bool {
	name, args := s.peek(0), s.peek(1)
	if name.is("safe_cast") {
		name = verbatim("TRY_CAST")
	}
	as := min(find(args.inner, "as")+1, len(args.inner))
	if to, known := s.ownType(args.inner[as:]); known {
		args.inner[as] = to
	}
	return s.replace(2, name, args)
}

// translatedCalls has DuckDB's form of a call, by its name and its number of arguments. A u marks a
// unit of the calendar. No argument stands twice, so the text cannot multiply.
var translatedCalls = map[Dialect]map[string]string{
	BigQuery: {
		"safe_divide/2": "($1 / nullif($2, 0))", "regexp_contains/2": "regexp_matches($1, $2)",
		"regexp_replace/3": "regexp_replace($1, $2, $3, 'g')",
		"date_trunc/2":     "CAST(date_trunc($2u, $1) AS DATE)", "timestamp_trunc/2": "date_trunc($2u, $1)", "datetime_trunc/2": "date_trunc($2u, $1)",
		"date_diff/3": "date_diff($3u, $2, $1)", "date_add/2": "CAST($1 + $2 AS DATE)", "date_sub/2": "CAST($1 - $2 AS DATE)",
		"timestamp_add/2": "($1 + $2)", "timestamp_sub/2": "($1 - $2)", "date/3": "make_date($1, $2, $3)",
		"format_date/2": "strftime($2, $1)", "parse_date/2": "CAST(strptime($2, $1) AS DATE)",
		"logical_or/1": "bool_or($1)", "logical_and/1": "bool_and($1)", "current_timestamp/0": "now()",
	},
	Snowflake: snowflakeCalls,
	Redshift:  snowflakeCalls,
}

var snowflakeCalls = map[string]string{
	"iff/3": "if($1, $2, $3)", "nvl/2": "coalesce($1, $2)", "nvl2/3": "if($1 IS NOT NULL, $2, $3)",
	"zeroifnull/1": "coalesce($1, 0)", "nullifzero/1": "nullif($1, 0)", "to_date/1": "CAST($1 AS DATE)",
	"regexp_replace/3": "regexp_replace($1, $2, $3, 'g')",
	"dateadd/3":        "($3 + $2 * CAST('1 ' || $1u AS INTERVAL))", "datediff/3": "date_diff($1u, $2, $3)", "date_trunc/2": "date_trunc($1u, $2)",
	"current_timestamp/0": "now()",
}

func (s *speller) translateCall() bool {
	if !s.peek(1).is("(") || s.last().is(".") {
		return false
	}
	args := split(s.peek(1).inner)
	if s.peek(0).is("concat") && !s.speaks(Postgres, SQLite) {
		return s.translateConcat(args)
	}
	form := translatedCalls[s.dialect][s.peek(0).word+"/"+strconv.Itoa(len(args))]
	if form == "" {
		return false
	}
	parts := strings.Split(form, "$")
	written := []piece{verbatim(parts[0])}
	for _, part := range parts[1:] {
		arg := args[part[0]-'1']
		rest, isUnit := strings.CutPrefix(part[1:], "u")
		if isUnit {
			// Weeks are left out, since they start on other days.
			unit := strings.ToLower(strings.Trim(canonical(arg), "'"))
			if !slices.Contains([]string{"year", "quarter", "month", "day"}, unit) {
				return false
			}
			arg = []piece{literal(unit)}
		}
		written = append(written, brackets(arg), verbatim(rest))
	}
	return s.replace(2, written...)
}

// translateConcat keeps a NULL, which DuckDB's concat would pass over.
func (s *speller) translateConcat(args [][]piece) bool {
	chain := []piece{verbatim("''")}
	for _, arg := range args {
		chain = append(chain, verbatim("||"), brackets(arg))
	}
	return s.replace(2, brackets(chain))
}
