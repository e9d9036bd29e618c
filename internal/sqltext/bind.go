package sqltext

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// MaxBinds is how many values a statement may bind, which is what the databases' protocols can count.
const MaxBinds = 65_535

// maxTokens stops a list that is written many times, whose placeholders repeat and so are not counted.
const maxTokens = MaxRenderedBytes

var errTooManyBinds = fmt.Errorf("the statement binds more than %d values", MaxBinds)

// printed is what a template's action gave: a value to bind, or else the parts of a name to quote.
type printed struct {
	use
	name []string
}

// scanned is rendered text that is one statement, of a kind that a node may run.
type scanned struct {
	dialect v1alpha1.Dialect
	text    string
	tokens  []Token
}

func scanStatement(dialect v1alpha1.Dialect, text string) (*scanned, error) {
	tokens, err := Scan(dialect, text)
	if err != nil {
		return nil, err
	}
	if tokens, err = single(tokens); err != nil {
		return nil, err
	}
	if dialect == v1alpha1.DuckDB && usesFiles(significant(tokens)) {
		return nil, errors.New("DuckDB reaches no files here; rows come and go through nodes' sources and outputs")
	}
	if dialect == v1alpha1.Postgres && awaitsRows(tokens) {
		return nil, errors.New("COPY FROM STDIN would wait for rows that never come; write them with a node's output")
	}
	return &scanned{dialect, text, tokens}, nil
}

// assemble makes the statement. Slots are filled only now, after the scan, so
// that nothing in a value or a name can change where a string or a comment ends.
func (s *scanned) assemble(slots []printed, values map[string]datatype.Value) (Statement, error) {
	dialect, tokens := s.dialect, s.tokens
	b := binder{dialect: dialect, tokens: make([]Token, 0, len(tokens)), numbers: map[use]int{}}
	for i, token := range tokens {
		switch {
		case token.Kind == Placeholder:
			return Statement{}, fmt.Errorf("%s is a placeholder; write a parameter as :name", token.Text)
		case token.Kind == Bind:
			value, declared := values[token.Text[1:]]
			if !declared {
				return Statement{}, UnknownName{fmt.Errorf("%s is not a declared parameter", token.Text), token.Text[1:]}
			}
			if !value.List {
				b.bind(token.Text, value)
			} else if err := b.expand(token.Text, value, tokens[i+1:]); err != nil {
				return Statement{}, err
			}
		case token.Kind == slot && (i > 0 && joins(tokens[i-1]) || i+1 < len(tokens) && joins(tokens[i+1])):
			return Statement{}, errors.New(`an action cannot be part of a word; build the whole name, as in {{ ident (printf "sales_%d" .year) }}`)
		case token.Kind == slot:
			number, _ := strconv.Atoi(strings.Trim(token.Text, string(slotMark)))
			b.fill(slots[number])
		case strings.IndexByte(token.Text, slotMark) < 0:
			b.add(token)
		case token.Kind == Space:
			b.add(Token{Kind: Space, Text: " "})
		default:
			return Statement{}, errors.New("an action stands inside quotes; remove them, since a value is bound and a name is quoted by ident")
		}
	}
	if len(b.args) > MaxBinds {
		return Statement{}, errTooManyBinds
	}
	var sql strings.Builder
	for _, token := range b.tokens {
		sql.WriteString(token.Text)
	}
	return Statement{SQL: sql.String(), Args: b.args, words: significant(b.tokens)}, nil
}

func joins(neighbour Token) bool { return neighbour.Kind != Space && neighbour.Kind != Symbol }

type binder struct {
	dialect v1alpha1.Dialect
	tokens  []Token
	args    []datatype.Value
	// numbers gives what is bound twice one placeholder, so that the database can tell that an
	// expression in SELECT is the one in GROUP BY.
	numbers map[use]int
}

// use is a value together with how the template spelled it. Two parameters that happen to be equal
// stay apart, since the database may read one as a uuid and the other as text.
type use struct {
	spelling string
	value    datatype.Value
}

func (b *binder) add(token Token) { b.tokens = append(b.tokens, token) }

func (b *binder) fill(slot printed) {
	if slot.name == nil {
		b.bind(slot.spelling, slot.value)
	}
	for i, part := range slot.name {
		if i > 0 {
			b.add(Token{Kind: Symbol, Text: "."})
		}
		b.add(Token{Kind: Quoted, Text: Quote(b.dialect, part)})
	}
}

func (b *binder) bind(spelling string, value datatype.Value) {
	number, seen := b.numbers[use{spelling, value}]
	if !seen || b.dialect == v1alpha1.MySQL || b.dialect == v1alpha1.Trino {
		b.args = append(b.args, value)
		number = len(b.args)
		b.numbers[use{spelling, value}] = number
	}
	text := "$" + strconv.Itoa(number)
	switch b.dialect {
	case v1alpha1.MySQL:
		text = "?"
	case v1alpha1.DuckDB:
		text = withType(text, value, duckDBTypes)
	case v1alpha1.SQLite:
		text = "?" + text[1:]
	case v1alpha1.Trino:
		// LIMIT takes a bare placeholder only, and a whole number is sent as one.
		if text = "?"; value.Type != datatype.Integer || value.Null {
			text = withType(text, value, trinoTypes)
		}
	default:
	}
	b.add(Token{Kind: Placeholder, Text: text})
}

// Each dialect's own names for the types that it does not spell as we do. BIGINTEGER is one past 64 bits.
var (
	duckDBTypes = map[datatype.Type]string{datatype.BigInteger: "HUGEINT"}
	trinoTypes  = map[datatype.Type]string{
		datatype.BigInteger: "DECIMAL(38,0)", datatype.String: "VARCHAR", datatype.Time: "TIME(6)", datatype.Timestamp: "TIMESTAMP(6)",
	}
)

// withType gives a placeholder its value's type. DuckDB and Trino are sent a value as its text, and
// would otherwise not know a NULL's type, or a query's columns before it runs. A string is left
// bare, so that it compares with a date or an enum as a literal would.
func withType(placeholder string, value datatype.Value, names map[datatype.Type]string) string {
	native := cmp.Or(names[value.Type], string(value.Type))
	switch value.Type {
	case datatype.Null:
		return placeholder
	case datatype.String:
		if !value.Null {
			return placeholder
		}
	case datatype.Binary:
		return "from_base64(" + placeholder + ")"
	case datatype.BigInteger:
		if _, err := strconv.ParseInt(cmp.Or(value.Text, "0"), 10, 64); err == nil {
			native = "BIGINT"
		}
	case datatype.Decimal, datatype.BigDecimal:
		if value.Float {
			native = "DOUBLE"
			break
		}
		whole, fraction := value.Digits()
		precision := max(whole+fraction, datatype.MaxNumberDigits)
		if value.Type == datatype.BigDecimal {
			precision = max(precision, datatype.MaxDecimal64Digits)
		}
		native = fmt.Sprintf("DECIMAL(%d,%d)", precision, fraction)
	default:
	}
	return "CAST(" + placeholder + " AS " + native + ")"
}
