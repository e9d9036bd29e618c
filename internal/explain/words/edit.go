package words

import (
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// Edit says what an UPDATE or a DELETE of one table does, as a verb in its plain form and what follows
// that. The verb is "" for any other statement.
func (s *Speaker) Edit(node *explain.Node) (verb, rest string) {
	clauses := clausesOf(node)
	table, items := clauses["from"], []string{"1"}
	switch {
	case clauses.are("delete", "from") && strings.TrimSpace(clauses["delete"][0]) == "":
	case clauses.are("update", "set"):
		table, items = clauses["update"], clauses["set"]
	default:
		return "", ""
	}
	// It is read as the query for the rows that it touches, with each assignment as a comparison.
	text := "SELECT " + strings.Join(items, ",") + "\nFROM " + strings.Join(table, ",")
	if where := clauses["where"]; where != nil {
		text += "\nWHERE " + strings.Join(where, ",")
	}
	q, err := query.Parse(node.Dialect, text)
	if err != nil || query.Resolve(q, func([]string) query.Schema { return query.Schema{} }) != nil || q.Select == nil || len(q.Select.From) != 1 {
		return "", ""
	}
	rows := "every row of " + s.Source(q.Select.From[0])
	if q.Select.Where != nil {
		rows = "the rows of " + s.Source(q.Select.From[0]) + " where " + s.Condition(q.Select.Where)
	}
	if clauses["set"] == nil {
		return "delete", rows
	}
	var assignments []string
	for _, item := range q.Select.Items {
		o, is := item.Expr.(*query.Operation)
		if !is || o.Op != "=" {
			return "", ""
		}
		assignments = append(assignments, s.part(o.Args[0])+" to "+s.part(o.Args[1]))
	}
	return "set", List(assignments) + " in " + rows
}

// clauses has the text after each keyword of a statement, cut at its commas.
type clauses map[string][]string

var keywords = []string{"delete", "update", "set", "from", "where", "using", "returning", "order", "limit", "with", "select", "merge", "insert"}

// are reports whether the statement has just these clauses, and perhaps a WHERE.
func (c clauses) are(first, second string) bool {
	return c[first] != nil && c[second] != nil && (len(c) == 2 || len(c) == 3 && c["where"] != nil)
}

func clausesOf(node *explain.Node) clauses {
	tokens, err := sqltext.Scan(v1alpha1.Dialect(node.Dialect), node.SQL)
	if err != nil {
		return nil
	}
	found, depth := clauses{}, 0
	var keyword string
	var part strings.Builder
	end := func() {
		if keyword != "" {
			found[keyword] = append(found[keyword], part.String())
		}
		part.Reset()
	}
	for _, token := range tokens {
		switch {
		case depth == 0 && slices.ContainsFunc(keywords, token.Is):
			end()
			keyword = strings.ToLower(token.Text)
		case depth == 0 && token.Is(","):
			end()
		default:
			if token.Is("(") {
				depth++
			} else if token.Is(")") {
				depth--
			}
			part.WriteString(token.Text)
		}
	}
	end()
	return found
}
