package dbt

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/datapipelines-dev/datapipelines/internal/jinja"
)

// maxValues bounds what a file's aliases may expand to.
const maxValues = 2_000_000

func parseYAML(text string) (*jinja.Dict, error) {
	value, err := parseValue(text)
	if value != nil && dict(value) == nil {
		return nil, errors.New("it is no YAML mapping")
	}
	return dict(value), err
}

// parseValue reads YAML into the values that templates work with. As in dbt, the last of two equal
// keys wins.
func parseValue(text string) (jinja.Value, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil || len(document.Content) == 0 {
		return nil, err
	}
	var c converter
	value := c.convert(document.Content[0], 0)
	if c.values > maxValues {
		return nil, fmt.Errorf("its aliases expand to more than %d values", maxValues)
	}
	return jinja.Freeze(value), nil
}

type converter struct{ values int }

func (c *converter) convert(node *yaml.Node, depth int) jinja.Value {
	const maxDepth = 200
	if c.values++; c.values > maxValues || depth > maxDepth {
		c.values = maxValues + 1
		return nil
	}
	switch node.Kind {
	case yaml.AliasNode:
		return c.convert(node.Alias, depth+1)
	case yaml.SequenceNode:
		list := jinja.NewList()
		for _, item := range node.Content {
			list.Items = append(list.Items, c.convert(item, depth+1))
		}
		return list
	case yaml.MappingNode:
		mapping := &jinja.Dict{}
		for i := 0; i < len(node.Content); i += 2 {
			if key, value := node.Content[i], c.convert(node.Content[i+1], depth+1); key.Tag == "!!merge" {
				merge(mapping, value)
			} else {
				mapping.Set(key.Value, value)
			}
		}
		return mapping
	default:
		return scalar(node)
	}
}

func merge(into *jinja.Dict, from jinja.Value) {
	for _, other := range items(from) {
		for key, value := range dict(other).All() {
			if _, set := into.Attr(text(key)); !set {
				into.Set(key, value)
			}
		}
	}
}

func scalar(node *yaml.Node) jinja.Value {
	var value any
	if node.Tag == "!!str" || node.Decode(&value) != nil {
		return node.Value
	}
	switch value.(type) {
	case nil, bool, int, float64:
		return value
	}
	return node.Value
}

// at follows keys into a value, and gives nil where one is missing.
func at(value jinja.Value, keys ...string) jinja.Value {
	for _, key := range keys {
		value, _ = dict(value).Attr(key)
	}
	return value
}

// dict is nil, and so empty, for a value that is no mapping.
func dict(value jinja.Value) *jinja.Dict {
	mapping, _ := value.(*jinja.Dict)
	return mapping
}

// items reads a list, which may be written as its only item.
func items(value jinja.Value) []jinja.Value {
	switch value := value.(type) {
	case nil:
		return nil
	case *jinja.List:
		return value.Items
	}
	return []jinja.Value{value}
}

// text is empty for a value that is no scalar.
func text(value jinja.Value) string {
	switch value := value.(type) {
	case string:
		return value
	case int, float64, bool:
		return fmt.Sprint(value)
	}
	return ""
}

func texts(value jinja.Value) (all []string) {
	for _, item := range items(value) {
		if one := text(item); one != "" {
			all = append(all, one)
		}
	}
	return all
}

// isFalse knows the spellings of dbt's YAML 1.1.
func isFalse(value jinja.Value) bool {
	said := strings.ToLower(strings.TrimSpace(text(value)))
	return said == "false" || said == "no" || said == "off"
}

// plain turns a mapping, which must not hold itself, into Go's own maps and slices.
func plain(mapping *jinja.Dict) map[string]any {
	if mapping == nil {
		return nil
	}
	converted := map[string]any{}
	for key, value := range mapping.All() {
		converted[text(key)] = plainValue(value)
	}
	return converted
}

func plainValue(value jinja.Value) any {
	switch value := value.(type) {
	case *jinja.Dict:
		return plain(value)
	case *jinja.List:
		converted := make([]any, len(value.Items))
		for i, item := range value.Items {
			converted[i] = plainValue(item)
		}
		return converted
	case string, int, float64, bool:
		return value
	case jinja.Unknown:
		return asCall.Replace(value.Text)
	}
	return nil
}
