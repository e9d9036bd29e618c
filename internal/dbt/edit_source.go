package dbt

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// source is a YAML file's text. The parser tells where a node starts; this finds where it ends.
type source struct {
	text string
	// starts has the offset of each line.
	starts []int
}

func newSource(text string) *source {
	s := &source{text: text, starts: []int{0}}
	for line := range strings.Lines(text) {
		s.starts = append(s.starts, s.starts[len(s.starts)-1]+len(line))
	}
	return s
}

// replace gives the new text the file's own line ends.
func (s *source) replace(start, end int, with string) string {
	if first, _, _ := strings.Cut(s.text, "\n"); strings.HasSuffix(first, "\r") {
		with = strings.ReplaceAll(with, "\n", "\r\n")
	}
	return s.text[:start] + with + s.text[max(start, end):]
}

// from is the text from the start of a line, counted from 1.
func (s *source) from(line int) string { return s.text[s.starts[min(max(line, 1), len(s.starts))-1]:] }

func (s *source) start(node *yaml.Node) int {
	rest, column := s.from(node.Line), 1
	for offset := range rest {
		if column == node.Column {
			return len(s.text) - len(rest) + offset
		}
		column++
	}
	return len(s.text)
}

func (s *source) lineEnd(at int) int {
	if length := strings.IndexAny(s.text[at:], "\r\n"); length >= 0 {
		return at + length
	}
	return len(s.text)
}

// after is the end of the next occurrence of a word.
func (s *source) after(at int, word string) int {
	if distance := strings.Index(s.text[at:], word); distance >= 0 {
		return at + distance + len(word)
	}
	return at
}

func (s *source) afterColon(key *yaml.Node) int { return s.after(s.end(nil, key), ":") }

var (
	inQuotes    = regexp.MustCompile(`^[^"']*(?:"(?:[^"\\]|\\[\s\S])*"|'(?:[^']|'')*')`)
	flowCloser  = regexp.MustCompile(`^(?:#[^\n]*|[^\]}#])*[\]}]`)
	indentation = regexp.MustCompile(`^(?: *\r?\n)*( *)`)
)

// end is the offset after a node's last character. A value that is left out ends with its key's colon.
func (s *source) end(key, node *yaml.Node) int {
	start := s.start(node)
	switch {
	case node.Style&yaml.FlowStyle != 0:
		last := max(start, s.lastEnd(node))
		return last + len(flowCloser.FindString(s.text[last:]))
	case len(node.Content) > 0:
		return s.lastEnd(node)
	case node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		return start + len(inQuotes.FindString(s.text[start:]))
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		start = s.lineEnd(start)
	case node.Value == "" && key != nil:
		return s.afterColon(key)
	}
	// Whatever folding does to the spaces, the words stand in the text as they do in the value.
	for word := range strings.FieldsSeq(node.Value) {
		start = s.after(start, word)
	}
	return start
}

// lastEnd is the end of a collection's last entry.
func (s *source) lastEnd(collection *yaml.Node) int {
	switch last := len(collection.Content) - 1; {
	case last < 0:
		return 0
	case collection.Kind == yaml.MappingNode:
		return s.end(collection.Content[last-1], collection.Content[last])
	default:
		return s.end(nil, collection.Content[last])
	}
}

func (s *source) blockIndent(scalar *yaml.Node) int {
	return len(indentation.FindStringSubmatch(s.from(scalar.Line + 1))[1])
}

// dashColumn counts the spaces before a list's dashes.
func (s *source) dashColumn(list *yaml.Node) int {
	dash := strings.LastIndex(s.text[:s.start(list.Content[0])], "-")
	return max(dash-strings.LastIndex(s.text[:max(dash, 0)], "\n")-1, 0)
}

// gap is an empty line if there is one before a list's last item.
func (s *source) gap(list *yaml.Node) string {
	above, _, _ := strings.Cut(s.from(list.Content[len(list.Content)-1].Line-1), "\n")
	if len(list.Content) > 1 && strings.TrimSpace(above) == "" {
		return "\n"
	}
	return ""
}
