// Package wire is the JSON of REST and MCP: the Go types of the manifests, with their fields renamed
// to snake_case. Map keys, and values that are JSON themselves, stay as they are.
package wire

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Field is one member of a struct's JSON.
type Field struct {
	reflect.StructField
	// Wire is its name here, and Manifest its name in the json tag.
	Wire, Manifest string

	omitEmpty, omitZero bool
}

// Required reports whether the member is always written, and so must be given.
func (f Field) Required() bool { return !f.omitEmpty && !f.omitZero }

var known sync.Map // of []Field, by type

// Fields lists a struct's members, with those of the structs that it inlines.
func Fields(t reflect.Type) []Field {
	if fields, done := known.Load(t); done {
		return fields.([]Field)
	}
	var fields []Field
	for field := range t.Fields() {
		options := strings.Split(field.Tag.Get("json"), ",")
		switch name := options[0]; {
		case name == "" && field.Anonymous:
			for _, inner := range Fields(field.Type) {
				inner.Index = slices.Concat(field.Index, inner.Index)
				fields = append(fields, inner)
			}
		case name != "" && name != "-":
			fields = append(fields, Field{
				StructField: field, Wire: snake(name), Manifest: name,
				omitEmpty: slices.Contains(options[1:], "omitempty"), omitZero: slices.Contains(options[1:], "omitzero"),
			})
		}
	}
	known.Store(t, fields)
	return fields
}

func snake(name string) string {
	var renamed strings.Builder
	for _, c := range name {
		if unicode.IsUpper(c) {
			renamed.WriteByte('_')
		}
		renamed.WriteRune(unicode.ToLower(c))
	}
	return renamed.String()
}

// opaque reports whether a type has a JSON form of its own, which is left alone.
func opaque(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]())
}

// Path renames the fields in a path such as nodes[2].dependsOn, which leads into a value of type t.
// It reports whether t has the first of them.
func Path(t reflect.Type, path string) (renamed string, found bool) {
	segments := strings.Split(path, ".")
	for i, segment := range segments {
		for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
			t = t.Elem()
		}
		if t.Kind() == reflect.Map {
			t = t.Elem()
			continue
		}
		if t.Kind() != reflect.Struct {
			break
		}
		name, _, _ := strings.Cut(segment, "[")
		at := slices.IndexFunc(Fields(t), func(field Field) bool { return field.Manifest == name })
		if at < 0 {
			break
		}
		field := Fields(t)[at]
		segments[i], t, found = field.Wire+segment[len(name):], field.Type, true
	}
	return strings.Join(segments, "."), found
}
