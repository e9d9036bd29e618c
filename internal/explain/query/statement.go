package query

import (
	"errors"
	"slices"
)

// unwrap finds the query in a statement, and says where its rows go.
func unwrap(pieces []piece) ([]piece, *Into, error) {
	pieces, err := single(pieces)
	if err != nil {
		return nil, nil, err
	}
	verb := 0
	if pieces[0].is("with") {
		verb = find(pieces, "select", "from", "insert", "update", "delete", "merge")
	}
	switch p := at(pieces, verb); {
	case p.is("insert", "replace"):
		return unwrapInsert(pieces[:verb], pieces[verb:])
	case p.is("create"):
		return unwrapCreate(pieces)
	case p.is("update", "delete", "merge", "truncate", "alter", "drop", "rename", "grant", "revoke", "comment", "call",
		"analyze", "vacuum", "refresh", "do", "set", "show", "explain", "pragma", "describe", "summarize"):
		return nil, nil, ErrNotAQuery
	default:
		return pieces, nil, nil
	}
}

// single drops semicolons, and the temporary functions that a BigQuery model may begin with.
func single(pieces []piece) ([]piece, error) {
	for at(pieces, len(pieces)-1).is(";") {
		pieces = pieces[:len(pieces)-1]
	}
	for end := find(pieces, ";"); end < len(pieces); end = find(pieces, ";") {
		if find(pieces[:end], "function") == end && end > 0 {
			return nil, errors.New("there is more than one statement")
		}
		pieces = pieces[end+1:]
	}
	if len(pieces) == 0 {
		return nil, errors.New("there is no statement")
	}
	return pieces, nil
}

func unwrapInsert(with, insert []piece) ([]piece, *Into, error) {
	start := slices.IndexFunc(insert, func(p piece) bool { return p.is("select", "with", "values", "from") || p.isQuery() })
	if start < 0 || insert[start-1].is("default") {
		return nil, nil, ErrNotAQuery
	}
	head, body := insert[:start], insert[start:]
	into := &Into{Columns: listedColumns(head)}
	into.Positional = into.Columns == nil && !head[start-1].is("name")
	for i, p := range body {
		if p.is("returning") || p.is("on") && at(body, i+1).is("conflict", "duplicate") {
			body, into.After = body[:i], canonical(body[i:])
			break
		}
	}
	if len(with) > 0 && body[0].is("with") {
		body = allOf(brackets(body))
	}
	return slices.Concat(with, body), into, nil
}

func unwrapCreate(create []piece) ([]piece, *Into, error) {
	as := find(create, "as")
	head, body := create[:as], create[min(as+1, len(create)):]
	if find(head, "table", "view") >= find(head, "function", "macro", "procedure", "trigger") || len(body) == 0 {
		return nil, nil, ErrNotAQuery
	}
	into := &Into{Columns: listedColumns(head)}
	if with := 1 + find(body[1:], "with"); at(body, with+1).is("data", "no") {
		body, into.After = body[:with], canonical(body[with:])
	}
	return body, into, nil
}

// listedColumns are the names in the brackets that follow a table's name.
func listedColumns(head []piece) (names []string) {
	list := find(head, "(", "partition", "with", "options")
	if at(head, list).is("(") {
		for _, column := range split(head[list].inner) {
			names = append(names, at(column, 0).Name())
		}
	}
	return names
}

// allOf is SELECT * FROM a source.
func allOf(source ...piece) []piece {
	return append([]piece{symbol("select"), symbol("*"), symbol("from")}, source...)
}

// asQuery makes a query of a macro that stands where one should.
func asQuery(pieces []piece) []piece {
	if len(pieces) == 2 && pieces[0].isMacro() {
		return allOf(pieces...)
	}
	return pieces
}
