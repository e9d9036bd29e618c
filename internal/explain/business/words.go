package business

import (
	"slices"
	"strings"
	"unicode"
)

// layers begin the names of models to say where they stand in a project, which a reader has no use for.
var layers = []string{"stg", "int", "fct", "fact", "dim", "base", "src", "mart"}

// initials are written in capitals.
var initials = []string{"id", "url", "uuid", "sku", "usd", "eur", "gbp", "vat", "utc", "api", "ip", "npi", "icd"}

// Column is the business's name for a column of a table, which may be "".
func (b *Book) Column(table, column string) string {
	for _, name := range []string{table + "." + column, column} {
		if term, found := b.Term(name); found {
			return term.Label
		}
	}
	return Humanize(column)
}

// Tables gives the business's names for tables that are spoken of together. Where two would have the
// same, each keeps more of its own name.
func (b *Book) Tables(names []string) map[string]string {
	labels, users := map[string]string{}, map[string]int{}
	for _, name := range names {
		if _, seen := labels[name]; !seen {
			labels[name] = b.table(name)
			users[labels[name]]++
		}
	}
	for name, label := range labels {
		if users[label] > 1 && !b.hasTerm(name) {
			labels[name] = Humanize(name)
		}
	}
	return labels
}

func (b *Book) table(name string) string {
	short := name[strings.LastIndexAny(name, "./")+1:]
	for _, name := range []string{name, short} {
		if term, found := b.Term(name); found {
			return term.Label
		}
	}
	if i := strings.LastIndex(short, "__"); i >= 0 && i+2 < len(short) {
		short = short[i+2:]
	}
	if layer, rest, _ := strings.Cut(short, "_"); rest != "" && slices.Contains(layers, strings.ToLower(layer)) {
		short = rest
	}
	return Humanize(short)
}

// Humanize turns a name in snake_case or camelCase into words.
func Humanize(name string) string {
	var spaced strings.Builder
	var last rune
	for _, r := range name {
		if unicode.IsLower(last) && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	words := strings.FieldsFunc(spaced.String(), func(r rune) bool { return strings.ContainsRune(" _./", r) })
	for i, word := range words {
		if slices.Contains(initials, word) {
			words[i] = strings.ToUpper(word)
		}
	}
	// A column such as _2015 must not read as a number.
	if len(words) == 0 || len(words) == 1 && unicode.IsDigit(rune(words[0][0])) {
		return name
	}
	return strings.Join(words, " ")
}
