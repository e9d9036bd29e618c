package query

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// piece is a token, or a group: a pair of brackets, or CASE and END, with all that lies between.
type piece struct {
	sqltext.Token
	// word is a keyword or a symbol in lowercase, and a group's opening. What a rule wrote has none.
	word  string
	inner []piece
	// joined says that no space came before it.
	joined bool
	line   int
}

func (p piece) closing() string {
	switch p.word {
	case "(":
		return ")"
	case "[":
		return "]"
	case "{":
		return "}"
	case "case":
		return "end"
	default:
		return ""
	}
}

func (p piece) is(words ...string) bool { return p.word != "" && slices.Contains(words, p.word) }

func (p piece) isNumber() bool { return p.Kind == sqltext.Word && '0' <= p.Text[0] && p.Text[0] <= '9' }

func (p piece) isName() bool {
	return p.Kind == sqltext.Quoted || p.Kind == sqltext.Word && !p.isNumber() && !reserved[p.word]
}

// endsValue reports whether the piece may be the last of an expression.
func (p piece) endsValue() bool {
	return p.isName() || p.isNumber() || p.Kind == sqltext.Literal || p.Kind == sqltext.Bind || p.closing() != "" || p.is("null", "true", "false")
}

// isQuery reports whether the piece is a query in brackets.
func (p piece) isQuery() bool {
	return p.word == "(" && at(p.inner, 0).is("select", "with", "values", "from")
}

func (p piece) isMacro() bool { return strings.HasPrefix(p.word, MacroPrefix) }

// at is the piece at a place, or an empty one.
func at(pieces []piece, i int) piece {
	if i < 0 || i >= len(pieces) {
		return piece{}
	}
	return pieces[i]
}

// find is the place of the first of some keywords, or else the end.
func find(pieces []piece, words ...string) int {
	if i := slices.IndexFunc(pieces, func(p piece) bool { return p.is(words...) }); i >= 0 {
		return i
	}
	return len(pieces)
}

// split cuts a list at its commas.
func split(pieces []piece) (members [][]piece) {
	for len(pieces) > 0 {
		end := find(pieces, ",")
		members = append(members, pieces[:end:end])
		pieces = pieces[min(end+1, len(pieces)):]
	}
	return members
}

// These make the pieces that rules write.

func verbatim(sql string) piece { return piece{Token: sqltext.Token{Kind: sqltext.Symbol, Text: sql}} }

func identifier(name string) piece {
	return piece{Token: sqltext.Token{Kind: sqltext.Quoted, Text: sqltext.Quote(v1alpha1.DuckDB, name)}}
}

func literal(text string) piece {
	return piece{Token: sqltext.Token{Kind: sqltext.Literal, Text: SQL(&Literal{Kind: String, Text: text})}}
}

func symbol(text string) piece {
	return piece{Token: sqltext.Token{Kind: sqltext.Symbol, Text: text}, word: text}
}

// brackets puts commas between members, and brackets around them.
func brackets(members ...[]piece) piece {
	group := symbol("(")
	for i, member := range members {
		if i > 0 {
			group.inner = append(group.inner, symbol(","))
		}
		group.inner = append(group.inner, member...)
	}
	return group
}

func called(function string, args ...[]piece) []piece {
	return []piece{identifier(function), brackets(args...)}
}

// cut scans a statement, and nests its tokens.
func cut(dialect Dialect, text string) ([]piece, error) {
	tokens, err := sqltext.Scan(v1alpha1.Dialect(dialect), text)
	if err != nil {
		return nil, err
	}
	// The pieces of the groups that are still open lie end to end in pending, each after its opening.
	pending, openings := make([]piece, 0, min(len(tokens), 256)), []int{}
	line, joined := 1, false
	for _, token := range tokens {
		p := piece{Token: token, joined: joined, line: line}
		line += strings.Count(token.Text, "\n")
		if joined = token.Kind != sqltext.Space; !joined {
			continue
		}
		p.word = keyword(token, at(pending, len(pending)-1))
		switch last := len(openings) - 1; {
		case last >= 0 && p.word == pending[openings[last]].closing():
			opening := openings[last]
			pending[opening].inner = slices.Clone(pending[opening+1:])
			pending, openings = pending[:opening+1], openings[:last]
			continue
		case p.is(")", "]", "}"):
			return nil, fmt.Errorf("line %d: %s does not close what was opened last", p.line, p.Text)
		case p.closing() != "":
			if openings = append(openings, len(pending)); len(openings) > MaxDepth {
				return nil, fmt.Errorf("line %d: brackets nest more than %d deep", p.line, MaxDepth)
			}
		}
		pending = append(pending, p)
	}
	if len(openings) > 0 {
		opening := pending[openings[len(openings)-1]]
		return nil, fmt.Errorf("line %d: %s is never closed", opening.line, opening.Text)
	}
	return pending, nil
}

// keyword is a token's text in lowercase, unless its place shows that it is a name.
func keyword(token sqltext.Token, previous piece) string {
	if token.Kind == sqltext.Symbol {
		return token.Text
	}
	if token.Kind != sqltext.Word || previous.word == "." && previous.joined {
		return ""
	}
	word := strings.ToLower(token.Text)
	if previous.word == "as" && (word == "case" || word == "end") {
		return ""
	}
	return word
}

// tokensOf yields the text of each token in turn, with the space before it.
func tokensOf(pieces []piece, yield func(space, text string, line int)) {
	for i, p := range pieces {
		space := " "
		// What a rule wrote has no line and stands apart. Two minus signs would make a comment.
		if previous := at(pieces, i-1); p.joined && previous.line > 0 && (p.word != "-" || previous.word != "-") {
			space = ""
		}
		yield(space, p.Text, p.line)
		if closing := p.closing(); closing != "" {
			tokensOf(p.inner, yield)
			yield(" ", closing, 0)
		}
	}
}

func write(pieces []piece) string {
	var text strings.Builder
	tokensOf(pieces, func(space, token string, _ int) {
		text.WriteString(space)
		text.WriteString(token)
	})
	return text.String()
}

// lineAt is the author's line for a character of what write gives.
func lineAt(pieces []piece, offset int) int {
	found := 1
	tokensOf(pieces, func(space, token string, line int) {
		if offset -= len(space); offset >= 0 && line > 0 {
			found = line
		}
		offset -= utf8.RuneCountInString(token)
	})
	return found
}

var noSpaceAfter, noSpaceBefore = set("( [ < ."), set("( ) [ ] < > . ,")

// canonical writes pieces so that layout and the case of their words make no difference.
func canonical(pieces []piece) string {
	var text strings.Builder
	previous := "("
	tokensOf(pieces, func(_, token string, _ int) {
		if !noSpaceAfter[previous] && !noSpaceBefore[token] {
			text.WriteByte(' ')
		}
		if previous = token; !strings.ContainsAny(token, "'\"`") {
			token = strings.ToUpper(token)
		}
		text.WriteString(token)
	})
	return text.String()
}
