package manifest

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Aliases let a few lines stand for very many, so a document's size is counted as it is read.
const (
	maxDocumentBytes = 16 << 20
	bytesPerNode     = 16
	maxDepth         = 100
)

// decoder reads YAML along a Go type. Unlike a library's decoder it goes on past a field that it
// cannot read, and knows the line of each.
type decoder struct {
	*Document
	budget, depth int
}

var anything = reflect.TypeFor[any]()

func decode(file string, node *yaml.Node, t reflect.Type) *Document {
	d := decoder{Document: &Document{File: file, lines: map[string]int{"": node.Line}}, budget: maxDocumentBytes}
	d.Object = reflect.New(t).Interface().(v1alpha1.Object)
	encoded, err := json.Marshal(d.value("", node, t))
	if err == nil {
		err = json.Unmarshal(encoded, d.Object)
	}
	if d.budget < 0 {
		d.misread, err = nil, fmt.Errorf("with its aliases, the document is larger than %d MiB or nested more than %d deep", maxDocumentBytes>>20, maxDepth)
	}
	if err != nil {
		d.misread.Add(fault.SyntaxInvalid, "", "%v", err)
		d.muted = []string{"metadata", "spec"}
	}
	return d.Document
}

func (d *decoder) misfit(path, wanted string) any {
	d.misread.Add(fault.FieldInvalid, path, "this must be %s", wanted)
	d.muted = append(d.muted, path)
	return nil
}

func (d *decoder) enter(node *yaml.Node) (*yaml.Node, bool) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	d.budget -= bytesPerNode + len(node.Value)
	if d.depth++; d.depth > maxDepth {
		d.budget = -1
	}
	return node, d.budget >= 0
}

func (d *decoder) value(path string, node *yaml.Node, t reflect.Type) any {
	node, affordable := d.enter(node)
	defer func() { d.depth-- }()
	if !affordable || node.ShortTag() == "!!null" {
		return nil
	}
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		t = anything
	}
	switch kind := t.Kind(); {
	case node.Kind == yaml.MappingNode && (kind == reflect.Struct || kind == reflect.Map || t == anything):
		object := map[string]any{}
		d.mapping(path, node, t, object)
		return object
	case kind == reflect.Struct || kind == reflect.Map:
		return d.misfit(path, "a set of fields, as in {name: value}")
	case node.Kind == yaml.SequenceNode && (kind == reflect.Slice || t == anything):
		return d.sequence(path, node, element(t))
	case kind == reflect.Slice:
		return d.misfit(path, "a list, as in [a, b]")
	case node.Kind != yaml.ScalarNode:
		return d.misfit(path, "a single value; text that starts with { or [ goes in quotes")
	default:
		return d.scalar(path, node, t)
	}
}

func element(t reflect.Type) reflect.Type {
	if t == anything {
		return t
	}
	return t.Elem()
}

func (d *decoder) sequence(path string, node *yaml.Node, t reflect.Type) []any {
	items := make([]any, len(node.Content))
	for i, item := range node.Content {
		at := path + "[" + strconv.Itoa(i) + "]"
		d.lines[at], items[i] = item.Line, d.value(at, item, t)
	}
	return items
}

// mapping adds to object the fields that it does not have yet: a node's own, then those that it merges.
func (d *decoder) mapping(path string, node *yaml.Node, t reflect.Type, object map[string]any) {
	var merged []*yaml.Node
	own := map[string]bool{}
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		name, at := key.Value, strings.TrimPrefix(path+"."+key.Value, ".")
		_, overridden := object[name]
		switch {
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.ShortTag() == "!!merge":
			merged = append(merged, value)
		case own[name]:
			d.misread.Add(fault.FieldUnknown, at, "it is given twice, first on line %d; is a --- missing between two documents?", d.lines[at])
			d.lines[at] = key.Line
		case !overridden:
			own[name], d.lines[at] = true, key.Line
			if fieldType := d.fieldType(path, name, t); fieldType != nil {
				object[name] = d.value(at, value, fieldType)
			}
		}
	}
	for _, other := range merged {
		if other, affordable := d.enter(other); affordable && other.Kind == yaml.MappingNode {
			d.mapping(path, other, t, object)
		} else {
			d.misfit(path+".<<", "an alias of a set of fields")
		}
		d.depth--
	}
}

func (d *decoder) fieldType(path, name string, t reflect.Type) reflect.Type {
	if t.Kind() != reflect.Struct {
		return element(t)
	}
	known := fieldsOf(t)
	if known[name] == nil {
		prefix := strings.TrimPrefix(path+".", ".")
		d.misread.Add(fault.FieldUnknown, prefix+name, "there is no field %q here%s", name, fault.Suggest(name, maps.Keys(known)))
		if meant := fault.Closest(name, maps.Keys(known)); meant != "" {
			d.muted = append(d.muted, prefix+meant)
		}
	}
	return known[name]
}

var (
	// kubectl reads YAML 1.1, where these words are booleans.
	truthy, falsy = regexp.MustCompile(`^(?i:true|yes|y|on)$`), regexp.MustCompile(`^(?i:false|no|n|off)$`)
	leadingZero   = regexp.MustCompile(`^[-+]?0\d`)
)

func (d *decoder) scalar(path string, node *yaml.Node, t reflect.Type) any {
	tag, plain := node.ShortTag(), node.Style == 0
	isNumber, isBoolean := tag == "!!int" || tag == "!!float", plain && (truthy.MatchString(node.Value) || falsy.MatchString(node.Value))
	switch kind := t.Kind(); {
	case kind == reflect.String && (isNumber || tag == "!!bool"):
		return d.misfit(path, "text; put it in quotes, and give a duration its unit, as in 30s")
	case kind == reflect.String, t == anything && !isNumber && !isBoolean:
		return node.Value
	case isBoolean && (kind == reflect.Bool || t == anything):
		return truthy.MatchString(node.Value)
	case kind == reflect.Bool:
		return d.misfit(path, "true or false")
	case leadingZero.MatchString(node.Value):
		return d.misfit(path, "written without a leading zero, which YAML reads as octal, or else in quotes")
	case t == anything && json.Valid([]byte(node.Value)):
		// The digits are kept as written, so that a number too long for a double is refused, not rounded.
		return json.Number(node.Value)
	case t == anything:
		return d.misfit(path, "a plain number, such as 0.5, or else in quotes")
	}
	whole := reflect.New(t)
	if tag != "!!int" || node.Decode(whole.Interface()) != nil {
		return d.misfit(path, fmt.Sprintf("a whole number of at most %d bits, without quotes", t.Bits()))
	}
	return whole.Interface()
}

var structFields sync.Map

// fieldsOf returns a struct's fields by their JSON names, with those of the structs that it inlines.
func fieldsOf(t reflect.Type) map[string]reflect.Type {
	if known, done := structFields.Load(t); done {
		return known.(map[string]reflect.Type)
	}
	known := map[string]reflect.Type{}
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			known[name] = field.Type
		} else if field.Anonymous {
			maps.Copy(known, fieldsOf(field.Type))
		}
	}
	structFields.Store(t, known)
	return known
}
