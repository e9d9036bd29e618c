package manifest

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// Encode writes documents as YAML for people to read, which kubectl and Read both read back exactly.
// Fields keep the order of their type, and SQL keeps its lines.
func Encode[T any](documents ...T) ([]byte, error) {
	if len(documents) == 0 {
		return nil, nil
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	for _, document := range documents {
		text, err := json.Marshal(document)
		if err != nil {
			return nil, err
		}
		tokens := json.NewDecoder(bytes.NewReader(text))
		tokens.UseNumber()
		if err := encoder.Encode(nextNode(tokens)); err != nil {
			return nil, err
		}
	}
	err := encoder.Close()
	return out.Bytes(), err
}

// nextNode reads one value of JSON that is known to be valid.
func nextNode(tokens *json.Decoder) *yaml.Node {
	token, _ := tokens.Token()
	switch token := token.(type) {
	case json.Delim:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		if token == '{' {
			node.Kind = yaml.MappingNode
		}
		for tokens.More() {
			node.Content = append(node.Content, nextNode(tokens))
		}
		_, _ = tokens.Token()
		return node
	case string:
		return textNode(token)
	case json.Number:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: token.String()}
	default:
		literal, _ := json.Marshal(token)
		return &yaml.Node{Kind: yaml.ScalarNode, Value: string(literal)}
	}
}

func textNode(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	hidden := strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) && r != '\n' && r != '\t' })
	switch {
	case hidden, text != strings.TrimLeft(text, " \t\n"), text == "<<", truthy.MatchString(text), falsy.MatchString(text):
		node.Style = yaml.DoubleQuotedStyle
	case strings.Contains(text, "\n"):
		node.Style = yaml.LiteralStyle
	}
	return node
}
