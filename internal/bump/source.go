package bump

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// held is the comment, on the line of a pin's version, that keeps the pin where it is.
var held = regexp.MustCompile(`^.*#\s*dp:\s*hold\b`)

// flowToken is a quoted string, a comment or a brace: all that it takes to find a closing brace.
var flowToken = regexp.MustCompile(`"(?:[^"\\]|\\(?s:.))*"|[\s,:\[]'(?:[^']|'')*'|\s#.*|[{}]`)

// edit replaces the bytes from start to end.
type edit struct {
	start, end int
	text       string
}

// apply takes edits in any order. One may be given twice, where two documents share an anchor's text.
func apply(text []byte, edits []edit) []byte {
	slices.SortFunc(edits, func(a, b edit) int { return b.start - a.start })
	text = slices.Clone(text)
	for _, e := range slices.Compact(edits) {
		text = slices.Replace(text, e.start, e.end, []byte(e.text)...)
	}
	return text
}

// source finds where things are written in a file. It parses the file when it is first asked.
type source struct {
	text []byte
	json bool

	documents []*yaml.Node
	// lines has the offset at which each line starts.
	lines []int
}

func (s *source) parse() {
	s.lines = []int{len(s.text) - len(bytes.TrimPrefix(s.text, []byte("\uFEFF")))}
	for at, c := range s.text {
		if c == '\n' {
			s.lines = append(s.lines, at+1)
		}
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(s.text)); ; {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return
		}
		s.documents = slices.Concat(s.documents, document.Content, field(document.Content[0], "items").Content)
	}
}

func (s *source) spec(workingCopy v1alpha1.WorkingCopy) *yaml.Node {
	if s.lines == nil {
		s.parse()
	}
	for _, document := range s.documents {
		metadata := field(document, "metadata")
		if field(document, "kind").Value == workingCopy.Family() && field(metadata, "name").Value == workingCopy.GetName() &&
			field(metadata, "namespace").Value == workingCopy.GetNamespace() {
			return field(document, "spec")
		}
	}
	return &yaml.Node{}
}

// field returns a mapping's value, or an empty node.
func field(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return &yaml.Node{}
}

// offset is where a node starts. Its column counts characters.
func (s *source) offset(node *yaml.Node) int {
	if node.Line < 1 || node.Line > len(s.lines) {
		return len(s.text)
	}
	at := s.lines[node.Line-1]
	for range node.Column - 1 {
		_, size := utf8.DecodeRune(s.text[at:])
		at += size
	}
	return at
}

var errNotWrittenOut = errors.New("a version that has to change is not written as a plain number: write it out, with no anchor, alias or merge")

func (s *source) setNumber(node *yaml.Node, to int32) (edit, error) {
	at := s.offset(node)
	if node.Kind != yaml.ScalarNode || !bytes.HasPrefix(s.text[at:], []byte(node.Value)) {
		return edit{}, errNotWrittenOut
	}
	return edit{at, at + len(node.Value), strconv.Itoa(int(to))}, nil
}

// movePin changes each place where a working copy has the pin, unless it is held there.
func (s *source) movePin(workingCopy v1alpha1.WorkingCopy, pin numbered, to int32) (edits []edit, err error) {
	found := false
	for _, node := range pinsInto(pin.kind, "spec", s.spec(workingCopy)) {
		var number int32
		version := field(node, "version")
		if v1alpha1.ID(field(node, "id").Value) != pin.id || version.Decode(&number) != nil || number != pin.version {
			continue
		}
		if found = true; held.Match(s.text[s.offset(version):]) {
			continue
		}
		moved, err := s.setNumber(version, to)
		if err != nil {
			return nil, err
		}
		edits = append(edits, moved)
	}
	if !found {
		return nil, errNotWrittenOut
	}
	return edits, nil
}

// pinsInto lists the mappings below a node that could be pins into a family. A pin's key is its
// family's kind, as in template or pipeline; those under any other key, such as imports, are Templates'.
func pinsInto(kind, key string, node *yaml.Node) (mappings []*yaml.Node) {
	if key == "release" && field(node, "version").Kind == yaml.ScalarNode {
		return nil
	}
	if family, named := v1alpha1.FindFamily(key); family.Kind == kind || !named && kind == v1alpha1.KindTemplate {
		mappings = append(mappings, node)
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 1 {
			key = node.Content[i-1].Value
		}
		if len(child.Content) > 0 {
			mappings = append(mappings, pinsInto(kind, key, child)...)
		}
	}
	return mappings
}

// setRelease changes only the number, unless the old request has more that must go with it.
func (s *source) setRelease(workingCopy v1alpha1.WorkingCopy, release v1alpha1.Release) ([]edit, error) {
	node, old := field(s.spec(workingCopy), "release"), workingCopy.Release()
	number, err := s.setNumber(field(node, "version"), release.Version)
	if err != nil || old.Reason == release.Reason && len(old.Dependencies) == 0 {
		return []edit{number}, err
	}
	text, _ := json.Marshal(release) // It holds a number and text.
	if !s.json && release.Reason == "" {
		text = fmt.Appendf(nil, "{version: %d}", release.Version)
	}
	return []edit{{s.offset(node), s.end(node), string(text)}}, nil
}

// end is where a mapping's text ends.
func (s *source) end(mapping *yaml.Node) int {
	start := s.offset(mapping)
	if mapping.Style&yaml.FlowStyle != 0 {
		depth := 0
		for _, token := range flowToken.FindAllIndex(s.text[start:], -1) {
			if depth += map[byte]int{'{': 1, '}': -1}[s.text[start+token[0]]]; depth == 0 {
				return start + token[1]
			}
		}
	}
	end, at := start, s.lines[mapping.Line-1]
	for line := range bytes.Lines(s.text[at:]) {
		content := bytes.TrimRight(line, " \t\r\n")
		if indent := len(content) - len(bytes.TrimLeft(content, " ")); indent >= mapping.Column-1 {
			end = at + len(content)
		} else if len(content) > 0 && content[indent] != '#' {
			break
		}
		at += len(line)
	}
	return end
}
