package sqltext

import (
	"errors"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// Statement is one statement, with the dialect's own placeholders where its values go.
type Statement struct {
	SQL  string
	Args []datatype.Value
	// words are the statement's tokens, less space and comments.
	words []Token
}

// ErrEmpty is the failure to render a template that gives no statement for these values.
var ErrEmpty = errors.New("there is no statement")

// single drops what follows the statement's last word, and refuses a second statement.
func single(tokens []Token) ([]Token, error) {
	for len(tokens) > 0 && (tokens[len(tokens)-1].Kind == Space || tokens[len(tokens)-1].Is(";")) {
		tokens = tokens[:len(tokens)-1]
	}
	words := significant(tokens)
	if len(words) == 0 {
		return nil, ErrEmpty
	}
	depth := 0
	for _, word := range words {
		switch {
		case word.Is("("):
			depth++
		case word.Is(")"):
			depth--
		case word.Is("begin") && words[0].Is("create") && words[len(words)-1].Is("end"):
			return tokens, nil // the body of a routine or a trigger
		case word.Is(";") && depth == 0:
			return nil, errors.New("there is more than one statement; give each a node of its own")
		}
	}
	return tokens, nil
}

// Verb returns the statement's first word, in lowercase.
func (s Statement) Verb() string {
	if first := slices.IndexFunc(s.words, func(t Token) bool { return t.Kind == Word }); first >= 0 {
		return strings.ToLower(s.words[first].Text)
	}
	return ""
}

// Changes reports whether the statement plainly changes rows or structure. One that does so less
// plainly is stopped by the read-only transaction that a query runs in.
func (s Statement) Changes() bool {
	return slices.Contains([]string{
		"insert", "update", "delete", "merge", "replace", "truncate", "create", "alter", "drop", "rename", "grant", "revoke",
	}, s.Verb())
}

// OnlyAffectsSession reports whether all that the statement does ends with its connection.
func (s Statement) OnlyAffectsSession() bool {
	verb := s.Verb()
	if verb == "create" {
		object := slices.IndexFunc(s.words[1:], func(t Token) bool { return !t.Is("or") && !t.Is("replace") })
		return object >= 0 && (s.words[1+object].Is("temp") || s.words[1+object].Is("temporary"))
	}
	return slices.Contains([]string{"begin", "start", "commit", "rollback", "savepoint", "set", "reset", "use", "prepare", "lock"}, verb)
}

// MayCopy reports whether a statement of DuckDB's names a file to write, or runs SQL that it is given as text.
func MayCopy(sql string) bool {
	tokens, err := Scan(v1alpha1.DuckDB, sql)
	words := significant(tokens)
	for i := 1; i < len(words); i++ {
		if called := strings.ToLower(words[i-1].Name()); words[i].Is("(") && (called == "query" || called == "json_execute_serialized_sql") {
			return true
		}
	}
	return err != nil || usesFiles(words)
}

// WithoutReturning drops the RETURNING clause of a valid statement of DuckDB's.
func WithoutReturning(sql string) string {
	tokens, _ := Scan(v1alpha1.DuckDB, sql)
	var previous Token
	depth, length := 0, 0
	for _, token := range tokens {
		switch {
		case token.Is("("):
			depth++
		case token.Is(")"):
			depth--
		case token.Is("returning") && depth == 0 && !previous.Is(".") && !previous.Is("as"):
			return sql[:length]
		}
		// The point of 1. is part of the number.
		inNumber := token.Is(".") && previous.Kind == Word && '0' <= previous.Text[0] && previous.Text[0] <= '9'
		if length += len(token.Text); token.Kind != Space && !inNumber {
			previous = token
		}
	}
	return sql
}

// usesFiles finds the statements that could fill scratch's spill folder, past its limit. DuckDB
// keeps them out of every other folder, and must let them into that one.
func usesFiles(words []Token) bool {
	for i, word := range words {
		leads := i == 0 || words[0].Is("explain") || i > 1 && words[i-1].Is("(") && (words[i-2].Is("as") || words[i-2].Is("materialized"))
		if leads && slices.ContainsFunc([]string{"copy", "export", "import", "attach"}, word.Is) {
			return true
		}
	}
	return false
}

// awaitsRows finds a COPY that PostgreSQL would have the client send rows for.
func awaitsRows(tokens []Token) bool {
	if first := slices.IndexFunc(tokens, func(t Token) bool { return t.Kind != Space }); !tokens[first].Is("copy") {
		return false
	}
	words := significant(tokens)
	from := slices.IndexFunc(words, func(t Token) bool { return t.Is("from") })
	// The server takes either word for the client.
	return from > 1 && from+1 < len(words) && !words[1].Is("(") && (words[from+1].Is("stdin") || words[from+1].Is("stdout"))
}
