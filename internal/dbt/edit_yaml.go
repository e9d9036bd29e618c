package dbt

import (
	"errors"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// step goes to a mapping's key or, if it has a name, to the list's item that has the name under that key.
type step struct{ key, name string }

// leadsTo reports whether an item has the name, itself or through an alias.
func (s step) leadsTo(item *yaml.Node) bool {
	return strings.EqualFold(text(at(new(converter).convert(item, 0), s.key)), s.name)
}

// setting is a text to be put at a place in a YAML file. What is missing of the way there is made.
type setting struct {
	steps []step
	value string
}

// apply splices the value into the file's text. It tries the spellings from the plainest on, and
// takes the first after which the file says just what it said, and the value.
func (s setting) apply(content string) (string, error) {
	body, marked := strings.CutPrefix(content, bom)
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(body), &document); err != nil {
		return "", err
	}
	wanted, err := meaning(body)
	if err != nil {
		return "", err
	}
	wanted = s.put(wanted, s.steps)
	for _, quoted := range []bool{false, true} {
		edited := (&splicer{source: newSource(body), setting: s, quoted: quoted}).splice(&document)
		if said, err := meaning(edited); err == nil && reflect.DeepEqual(said, wanted) {
			return map[bool]string{true: bom}[marked] + edited, nil
		}
	}
	return "", errors.New("this cannot be changed without changing something else, as where an anchor shares it; edit the file itself")
}

// meaning is what a file says, with no heed to the line end that closes a block of text.
func meaning(content string) (any, error) {
	value, err := parseValue(content)
	return trimmed(plainValue(value)), err
}

func trimmed(value any) any {
	switch value := value.(type) {
	case string:
		return strings.TrimRight(value, "\n")
	case []any:
		for i := range value {
			value[i] = trimmed(value[i])
		}
	case map[string]any:
		for key := range value {
			value[key] = trimmed(value[key])
		}
	}
	return value
}

// put makes the change in what a file says.
func (s setting) put(into any, steps []step) any {
	if len(steps) == 0 {
		return s.value
	}
	next := steps[0]
	if next.name == "" {
		mapping, _ := into.(map[string]any)
		if mapping == nil {
			mapping = map[string]any{}
		}
		mapping[next.key] = s.put(mapping[next.key], steps[1:])
		return mapping
	}
	list, _ := into.([]any)
	for _, item := range list {
		if mapping, _ := item.(map[string]any); strings.EqualFold(text(mapping[next.key]), next.name) {
			s.put(mapping, steps[1:])
			return list
		}
	}
	return append(list, s.put(map[string]any{next.key: next.name}, steps[1:]))
}

// splicer makes the change in a file's text.
type splicer struct {
	*source
	setting
	// quoted writes every text in double quotes, in which all can be said.
	quoted bool
}

func member(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == name {
			key, value = mapping.Content[i], mapping.Content[i+1]
		}
	}
	return key, value
}

func (s *splicer) splice(document *yaml.Node) string {
	if len(document.Content) == 0 || document.Content[0].Tag == "!!null" {
		separator := map[bool]string{true: "\n"}[s.text != "" && !strings.HasSuffix(s.text, "\n")]
		return s.replace(len(s.text), len(s.text), separator+s.block(s.steps, 0)[1:]+"\n")
	}
	var key *yaml.Node
	node := document.Content[0]
	for i, next := range s.steps {
		var found *yaml.Node
		if next.name == "" {
			if its, value := member(node, next.key); value != nil {
				key, found = its, value
			}
		} else if at := slices.IndexFunc(node.Content, next.leadsTo); at >= 0 {
			found = node.Content[at]
		}
		if found == nil {
			return s.add(key, node, s.steps[i:])
		}
		node = found
	}
	return s.rewrite(key, node)
}

// add writes the rest of the way into the last node that there is of it.
func (s *splicer) add(key, node *yaml.Node, rest []step) string {
	_, name := member(node, "name")
	switch flow := node.Style&yaml.FlowStyle != 0; {
	case node.Kind == yaml.AliasNode && rest[0].name == "":
		// What it stands for is merged in, so that the others who share that keep theirs.
		start, end := s.start(node), s.lineEnd(s.start(node))
		return s.replace(start, end, "<<: "+s.text[start:end]+s.block(rest, node.Column-1))
	case len(node.Content) == 0 && key != nil:
		// An empty value, or an empty list, gives way to a block below its key.
		colon, end := s.afterColon(key), s.end(key, node)
		return s.replace(colon, s.lineEnd(end), s.text[end:s.lineEnd(end)]+s.block(rest, key.Column+1))
	case len(node.Content) == 0:
		return s.text
	case flow:
		end := s.lastEnd(node)
		return s.replace(end, end, ", "+s.flow(rest))
	case name != nil && rest[0].key == "description":
		end := s.lineEnd(s.end(nil, name))
		return s.replace(end, end, s.block(rest, node.Content[0].Column-1))
	case node.Kind == yaml.MappingNode:
		end := s.lineEnd(s.lastEnd(node))
		return s.replace(end, end, s.block(rest, node.Content[0].Column-1))
	}
	end := s.lineEnd(s.lastEnd(node))
	return s.replace(end, end, s.gap(node)+s.block(rest, s.dashColumn(node)))
}

// block writes steps as lines, each with the line end before it.
func (s *splicer) block(steps []step, indent int) string {
	next, margin := steps[0], "\n"+strings.Repeat(" ", indent)
	switch {
	case next.name != "":
		return margin + "- " + next.key + ": " + nameText(next.name) + s.block(steps[1:], indent+2)
	case len(steps) > 1:
		return margin + next.key + ":" + s.block(steps[1:], indent+2)
	case s.needsBlock():
		return margin + next.key + ": |-" + s.lines(indent+2)
	}
	return margin + next.key + ": " + s.inline(s.value, 0)
}

func (s *splicer) flow(steps []step) string {
	switch next := steps[0]; {
	case next.name != "":
		return "{" + next.key + ": " + nameText(next.name) + ", " + s.flow(steps[1:]) + "}"
	case len(steps) > 1:
		return next.key + ": [" + s.flow(steps[1:]) + "]"
	default:
		return next.key + ": " + s.inline(s.value, 0)
	}
}

// rewrite replaces a value, in the style that it has where the new one allows that.
func (s *splicer) rewrite(key, node *yaml.Node) string {
	start, end := s.start(node), s.end(key, node)
	if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		header := s.text[start:s.lineEnd(start)]
		if s.quoted || s.value == "" {
			return s.replace(start, end, s.inline(s.value, 0)+strings.TrimLeft(header, "|>+-123456789"))
		}
		if s.needsBlock() {
			header = "|" + header[1:]
		}
		return s.replace(start, end, header+s.lines(max(s.blockIndent(node), key.Column)))
	}
	space := ""
	if node.Value == "" && node.Style == 0 {
		start, space = end, " "
	}
	if s.needsBlock() {
		return s.replace(start, s.lineEnd(end), space+"|-"+s.text[end:s.lineEnd(end)]+s.lines(key.Column+1))
	}
	return s.replace(start, end, space+s.inline(s.value, node.Style))
}

func (s *splicer) needsBlock() bool { return !s.quoted && strings.Contains(s.value, "\n") }

func (s *splicer) lines(indent int) (block string) {
	for line := range strings.SplitSeq(s.value, "\n") {
		if block += "\n"; line != "" {
			block += strings.Repeat(" ", indent) + line
		}
	}
	return block
}

// notPlain matches what dbt's YAML 1.1 may take for something else than text.
var notPlain = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off|true|false|null)$|^[^\pL_]|^$|\t`)

func nameText(name string) string {
	if sqlName(name) != name || notPlain.MatchString(name) {
		return strconv.Quote(name)
	}
	return name
}

func (s *splicer) inline(value string, style yaml.Style) string {
	switch {
	case !s.quoted && style == yaml.SingleQuotedStyle:
		return "'" + strings.ReplaceAll(value, "'", "''") + "'"
	case s.quoted || style == yaml.DoubleQuotedStyle || notPlain.MatchString(value):
		return strconv.Quote(value)
	}
	return value
}
