package explain

import (
	"math"
	"slices"
	"strings"
)

// Hit is a node, or a column of one, that a search found.
type Hit struct {
	Node        string `json:"node"`
	Kind        Kind   `json:"kind"`
	Column      string `json:"column,omitempty"`
	Description string `json:"description,omitempty"`
}

// How well something matches, best first.
const (
	isTheName = iota
	startsTheName
	inTheName
	inTheWords
	noMatch
)

// searchable is a Hit, with its names spaced and the rest of its words in lowercase.
type searchable struct {
	Hit
	name, whole, words string
}

// Search finds the nodes and columns that have every word of a text: by name first, and then by
// label, description and glossary. A node comes before a column that matches as well. It gives the first so many.
func (outlines Outlines) Search(text string, most int) []Hit {
	phrase := spaced(text)
	if phrase == "" {
		return []Hit{}
	}
	var ranked [noMatch][]Hit
	words, seen := strings.Fields(phrase), map[ColumnID]bool{}
	consider := func(entries []searchable) {
		for i := range entries {
			entry := &entries[i]
			if rank := entry.rank(phrase, words); rank < noMatch && len(ranked[rank]) < most {
				if id := (ColumnID{entry.Node, entry.Column}).key(); !seen[id] {
					ranked[rank], seen[id] = append(ranked[rank], entry.Hit), true
				}
			}
		}
	}
	for _, o := range outlines {
		consider(o.nodes)
	}
	for _, o := range outlines {
		consider(o.columns)
	}
	hits := slices.Concat(ranked[:]...)
	return append([]Hit{}, hits[:min(most, len(hits))]...)
}

// Search is that of the graph's outline.
func (g *Graph) Search(text string) []Hit { return Outlines{g.Outline()}.Search(text, math.MaxInt) }

func (s *searchable) rank(phrase string, words []string) int {
	hasAll := func(also string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(s.whole, word) && !strings.Contains(also, word) })
	}
	switch {
	case s.name == phrase || s.whole == phrase:
		return isTheName
	case strings.HasPrefix(s.name, phrase):
		return startsTheName
	case hasAll(""):
		return inTheName
	case hasAll(s.words):
		return inTheWords
	default:
		return noMatch
	}
}

// spaced makes order_id, order-id and "Order ID" the same.
func spaced(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(c rune) bool { return strings.ContainsRune(" \t\n_-./:", c) }), " ")
}
