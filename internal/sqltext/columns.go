package sqltext

import "slices"

var endsSelectList = []string{"from", "where", "group", "having", "order", "limit", "union", "except", "intersect", ";"}

// keepsSelectList are the words after which one of those ends nothing, as in IS DISTINCT FROM and WITHIN GROUP.
var keepsSelectList = []string{"as", "distinct", "within", "."}

// columnsOf finds the names in the outermost SELECT's list: after AS, or of a plain column. An
// expression without AS has none that every database agrees on.
func columnsOf(words []Token) []string {
	var names []string
	depth, start := 0, -1
	for i, word := range append(slices.Clip(words), Token{Kind: Symbol, Text: ";"}) {
		switch {
		case word.Is("(") || word.Is("[") || word.Is("{"):
			depth++
		case word.Is(")") || word.Is("]") || word.Is("}"):
			depth--
		case depth > 0:
		case start < 0 && word.Is("select") || start == i && word.Is("distinct"):
			start = i + 1
		case start < 0 || i > start && slices.ContainsFunc(keepsSelectList, words[i-1].Is):
		case word.Is(",") || slices.ContainsFunc(endsSelectList, word.Is):
			if name, named := nameOf(words[start:i]); named && !slices.Contains(names, name) {
				names = append(names, name)
			}
			if start = i + 1; !word.Is(",") {
				return names
			}
		}
	}
	return names
}

func nameOf(item []Token) (string, bool) {
	if len(item) == 0 {
		return "", false
	}
	last := item[len(item)-1]
	isName := last.Kind == Quoted || last.Kind == Word && !isDigit(last.Text[0])
	qualified := len(item) == 3 && item[1].Is(".")
	return last.Name(), isName && (len(item) == 1 || qualified || item[len(item)-2].Is("as"))
}
