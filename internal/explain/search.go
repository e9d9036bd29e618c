package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
)

// Hit is a node, or a column of one, that a search found.
type Hit struct {
	Node        string `json:"node"`
	Kind        Kind   `json:"kind"`
	Column      string `json:"column,omitempty"`
	Description string `json:"description,omitempty"`

	rank int
}

// How well something matches, best first.
const (
	isTheName = iota
	startsTheName
	inTheName
	inTheWords
	noMatch
)

// Search finds the nodes and columns that have every word of a text: by name first, and then by
// label, description and glossary. A node comes before a column that matches as well.
func (g *Graph) Search(text string) []Hit {
	phrase, hits := spaced(text), []Hit{}
	if phrase == "" {
		return hits
	}
	words := strings.Fields(phrase)
	consider := func(hit Hit, name, whole, label string) {
		term, _ := g.Project.Business.Term(name)
		if hit.rank = rank(phrase, words, spaced(name), spaced(whole), label, term.Label, term.Definition, hit.Description); hit.rank < noMatch {
			hits = append(hits, hit)
		}
	}
	for _, node := range g.order {
		consider(Hit{Node: node.Name, Kind: node.Kind, Description: node.Description}, cmp.Or(node.Short, node.Name), node.Name, node.Label)
	}
	for _, node := range g.order {
		for _, column := range g.Columns(node.Name) {
			if column.Name != query.Rest {
				consider(Hit{Node: node.Name, Kind: node.Kind, Column: column.Name, Description: column.Description}, column.Name, column.Name, column.Label)
			}
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(a.rank, b.rank) })
	return hits
}

func rank(phrase string, words []string, name, whole string, texts ...string) int {
	hasAll := func(text string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	}
	switch {
	case name == phrase || whole == phrase:
		return isTheName
	case strings.HasPrefix(name, phrase):
		return startsTheName
	case hasAll(whole):
		return inTheName
	case hasAll(whole + " " + strings.ToLower(strings.Join(texts, " "))):
		return inTheWords
	default:
		return noMatch
	}
}

// spaced makes order_id, order-id and "Order ID" the same.
func spaced(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(c rune) bool { return strings.ContainsRune(" \t\n_-./:", c) }), " ")
}
