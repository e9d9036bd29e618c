package query

import (
	"regexp"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// DuckDB's parser is the only one, so other dialects are first put into its words. What it has no
// words for is carried through it as a call of one of these, or as OPERATOR("name".+), and the
// builder takes it out again: no meaning is lost on the way.
const (
	intervalMark = "__interval" // (amount, 'unit')
	namedMark    = "__named"    // ('name', argument)
	arrayMark    = "__array"    // ((query))
	// plainMark comes before the name of a function to which DuckDB's parser would give its own rules.
	plainMark = "__plain_"
)

// speller rewrites one list of pieces. It moves them from ahead to done.
type speller struct {
	dialect     Dialect
	done, ahead []piece
	// clause is the keyword of the clause that it is in.
	clause string
	// limit is what a TOP said, which goes at the end.
	limit []piece
}

// respell applies a set of rules at each piece, and then within each group.
func respell(dialect Dialect, pieces []piece, rules func(*speller) bool) []piece {
	s := speller{dialect: dialect, ahead: pieces, done: make([]piece, 0, len(pieces))}
	for len(s.ahead) > 0 {
		if p := s.ahead[0]; p.is("select", "from", "where", "group", "having", "qualify", "window", "order", "limit") && !s.last().is("distinct") {
			s.clause = p.word
		}
		if !rules(&s) {
			s.replace(1, s.ahead[0])
		}
	}
	s.done = append(s.done, s.limit...)
	for i, p := range s.done {
		if len(p.inner) > 0 {
			s.done[i].inner = respell(dialect, p.inner, rules)
		}
	}
	return s.done
}

func (s *speller) peek(i int) piece { return at(s.ahead, i) }
func (s *speller) last() piece      { return at(s.done, len(s.done)-1) }

func (s *speller) speaks(dialects ...Dialect) bool { return slices.Contains(dialects, s.dialect) }

// replace takes some pieces from those ahead and writes others. It reports true, as a rule that applies does.
func (s *speller) replace(taken int, written ...piece) bool {
	s.done, s.ahead = append(s.done, written...), s.ahead[min(taken, len(s.ahead)):]
	return true
}

// takeBack removes the last piece that was written.
func (s *speller) takeBack() { s.done = s.done[:len(s.done)-1] }

// rewrite applies the rule for the next piece, if there is one.
func (s *speller) rewrite() bool {
	switch p := s.peek(0); {
	case p.Kind == sqltext.Bind:
		return s.replace(1, piece{Token: sqltext.Token{Kind: sqltext.Placeholder, Text: "$" + p.Text[1:]}})
	case p.Kind == sqltext.Literal:
		return s.quotation()
	case p.Kind == sqltext.Quoted:
		return s.structFields() || s.quotation()
	case p.isNumber():
		return s.number()
	case p.Kind == sqltext.Word:
		return s.structFields() || s.source() || s.keyword() || s.wordOperator() || s.call() || s.name()
	default:
		return s.symbols()
	}
}

// quotation respells a string or a name in quotes.
func (s *speller) quotation() bool {
	p := s.peek(0)
	if p.Kind == sqltext.Quoted {
		return p.Text[0] != '"' && s.replace(1, s.requoted(p))
	}
	return s.speaks(MySQL, BigQuery, Spark, Snowflake, Redshift) && s.replace(1, literal(unescape(p.Text)))
}

var escapes = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, `\n`, "\n", `\r`, "\r", `\t`, "\t")

// unescape reads a string of a dialect that has backslashes.
func unescape(token string) string {
	if token[0] == '$' {
		tag := strings.IndexByte(token[1:], '$') + 2
		return token[tag : len(token)-tag]
	}
	start := strings.IndexAny(token, `'"`)
	prefix, quote := strings.ToLower(token[:start]), token[start:start+1]
	if triple := strings.Repeat(quote, 3); len(token) >= start+6 && strings.HasPrefix(token[start:], triple) && strings.HasSuffix(token, triple) {
		quote = triple
	}
	text := token[start+len(quote) : len(token)-len(quote)]
	if strings.Contains(prefix, "r") {
		return text
	}
	return escapes.Replace(strings.ReplaceAll(text, quote+quote, quote))
}

// requoted respells a name in other quotes. In BigQuery one pair may hold a whole path.
func (s *speller) requoted(p piece) piece {
	if s.dialect != BigQuery {
		return identifier(p.Name())
	}
	return verbatim(joined(strings.Split(p.Name(), "."), ".", func(part string) string { return identifier(part).Text }))
}

var (
	plainNumber = regexp.MustCompile(`(?i)^[\d_]+(e\d*)?$`)
	sparkNumber = regexp.MustCompile(`(?i)^(\d+)(l|s|y|d|f|bd)$`)
)

// number keeps DuckDB from reading 0x1F, 10L or a name such as 2fa as a number and an alias.
func (s *speller) number() bool {
	switch p := s.peek(0); {
	case s.dialect == DuckDB || plainNumber.MatchString(p.Text):
		return false
	case strings.HasPrefix(p.word, "0x"):
		return s.replace(1, verbatim("x'"+p.Text[2:]+"'"))
	case s.dialect == Spark && sparkNumber.MatchString(p.Text):
		p.Text = sparkNumber.ReplaceAllString(p.Text, "$1")
		return s.replace(1, p)
	default:
		return s.replace(1, identifier(p.Text))
	}
}

// freeWords are reserved in DuckDB, and names in some other dialect.
var freeWords = set(`analyse analyze asymmetric authorization check collation column columns concurrently constraint deferrable
	describe do end foreign freeze generated glob initially lambda map placing positional primary references show struct summarize
	symmetric table tuple unique unpack variadic verbose`)

// name quotes a word that DuckDB would take for a keyword.
func (s *speller) name() bool {
	p, next := s.peek(0), s.peek(1)
	free := freeWords[p.word] && !next.is("(", "{", "<") ||
		p.word == "offset" && s.dialect == BigQuery && s.clause != "limit" ||
		p.word == "at" && !next.is("time", "(")
	isAlias := dateParts[p.word] && s.clause == "select" && s.last().endsValue() && (next.is(",", "from") || len(s.ahead) == 1)
	return (free && s.dialect != DuckDB || isAlias) && s.replace(1, identifier(p.Text))
}

// keyword respells the words of a SELECT.
func (s *speller) keyword() bool {
	switch p, next := s.peek(0), s.peek(1); p.word {
	case "interval":
		return s.interval()
	case "except":
		return s.last().is("*") && next.is("(") && !next.isQuery() && s.replace(1, verbatim("EXCLUDE"))
	case "minus":
		return (next.is("select") || next.isQuery()) && s.replace(1, symbol("except"))
	case "top":
		if s.last().is("select", "distinct") && next.isNumber() {
			s.limit = []piece{verbatim("LIMIT"), next}
			return s.replace(2)
		}
	case "limit":
		if s.peek(2).is(",") && len(s.ahead) == 4 { // LIMIT offset, count
			s.ahead = []piece{s.peek(3), verbatim("OFFSET"), next}
			return s.replace(0, p)
		}
	case "as":
		return s.as()
	case "with":
		return s.clause == "group" && next.is("rollup", "cube") && s.rollup()
	case "for":
		return next.is("update", "share") && s.replace(len(s.ahead)) // a lock changes no row
	case "straight_join", "sql_calc_found_rows", "sql_no_cache", "sql_big_result", "sql_small_result", "high_priority":
		return s.clause == "select" && s.dialect == MySQL && s.replace(1)
	}
	return false
}

// as handles SELECT AS STRUCT, whose fields count as its columns, and a macro that is a CTE's query.
func (s *speller) as() bool {
	switch next := s.peek(1); {
	case s.last().is("select", "distinct") && next.is("struct"):
		return s.replace(2)
	case s.last().is("select", "distinct") && next.is("value"):
		end := find(s.ahead, "from")
		return s.replace(end, called(fieldsOf, s.ahead[2:end])...)
	case next.is("("):
		s.ahead[1].inner = asQuery(next.inner)
	}
	return false
}

// rollup turns GROUP BY a, b WITH ROLLUP into GROUP BY ROLLUP (a, b).
func (s *speller) rollup() bool {
	start := len(s.done)
	for start > 0 && !s.done[start-1].is("by") {
		start--
	}
	keys := brackets(s.done[start:])
	s.done = s.done[:start]
	return s.replace(2, s.peek(1), keys)
}

// fieldsOf is the function that stands for all the fields of a struct.
const fieldsOf = "fields_of"

// structFields makes one name of the path in a.b.*, which DuckDB lets have one part only.
func (s *speller) structFields() bool {
	if !s.peek(1).is(".") || s.last().is(".") {
		return false
	}
	var path []string
	for i := 0; s.peek(i + 1).is("."); i += 2 {
		if path = append(path, s.peek(i).Name()); s.peek(i + 2).is("*") {
			return len(path) > 1 && s.replace(i+1, identifier(strings.Join(path, ".")))
		}
	}
	return false
}

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}
