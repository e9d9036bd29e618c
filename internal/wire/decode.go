package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// A document of nothing but mistakes is read this far, and each is quoted to this length.
const (
	maxProblems = 100
	maxPath     = 300
)

// maxListed bounds the objects in all of a document's lists. Each takes its struct's whole size,
// which may be a hundred times that of its text.
const maxListed = 50_000

// Unmarshal reads JSON into what a pointer points to, and lists every member that is unknown or of
// the wrong type. A null is the same as no value. An interface that holds no pointer is left empty.
func Unmarshal(text []byte, into any) fault.Problems {
	var d decoder
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
		d.Add(fault.BodyMalformed, "", "this is not JSON: %v", err)
		return d.Problems
	}
	d.value("", bytes.TrimSpace(text), reflect.ValueOf(into))
	return d.Problems
}

// SetText gives a field of a struct the value that a URL or a header spells.
func SetText(object any, field Field, text string) fault.Problems {
	raw := []byte(text)
	if kind := field.Type.Kind(); kind == reflect.String || kind == reflect.Struct {
		raw, _ = json.Marshal(text)
	}
	var d decoder
	d.value(field.Wire, raw, reflect.ValueOf(object).Elem().FieldByIndex(field.Index))
	return d.Problems
}

// Missing lists the required fields of a struct that have no value.
func Missing(object any) (problems fault.Problems) {
	v := reflect.ValueOf(object).Elem()
	for _, field := range Fields(v.Type()) {
		if !field.Required() || !v.FieldByIndex(field.Index).IsZero() {
			continue
		}
		if header := field.Tag.Get("header"); header != "" {
			problems.Add(fault.FieldInvalid, field.Wire, "it is required; REST takes it as the header %s", header)
		} else {
			problems.Add(fault.FieldInvalid, field.Wire, "it is required")
		}
	}
	return problems
}

type decoder struct {
	fault.Problems
	listed int
}

func (d *decoder) value(path string, raw json.RawMessage, v reflect.Value) {
	if string(raw) == "null" || len(d.Problems) >= maxProblems {
		return
	}
	switch kind := v.Kind(); {
	case kind == reflect.Interface && v.IsNil():
	case kind == reflect.Pointer && v.IsNil():
		v.Set(reflect.New(v.Type().Elem()))
		d.value(path, raw, v.Elem())
	case kind == reflect.Pointer, kind == reflect.Interface:
		d.value(path, raw, v.Elem())
	case opaque(v.Type()):
		// Kubernetes reads every number as a double at least, and so could not store one beyond that.
		_ = d.plain(path, raw, new(any), "a value whose numbers fit a double; a string carries any number") &&
			d.plain(path, raw, v.Addr().Interface(), "a time, such as 2026-01-31T08:05:00Z")
	case kind == reflect.Struct:
		d.object(path, raw, v)
	case kind == reflect.Map:
		d.entries(path, raw, v)
	case kind == reflect.Slice:
		d.list(path, raw, v)
	case kind == reflect.String:
		if d.plain(path, raw, v.Addr().Interface(), "a string") && strings.ContainsRune(v.String(), 0) {
			d.misfit(path, "text without a NUL character")
		}
	case kind == reflect.Bool:
		d.plain(path, raw, v.Addr().Interface(), "true or false")
	default:
		d.plain(path, raw, v.Addr().Interface(), fmt.Sprintf("a whole number of at most %d bits", v.Type().Bits()))
	}
}

func (d *decoder) plain(path string, raw json.RawMessage, into any, wanted string) bool {
	err := json.Unmarshal(raw, into)
	if err != nil {
		d.misfit(path, wanted)
	}
	return err == nil
}

func (d *decoder) misfit(path, wanted string) {
	d.Add(fault.FieldInvalid, fault.Cut(path, maxPath), "this must be %s", wanted)
}

// members visits an object's members in the order of their names.
func (d *decoder) members(path string, raw json.RawMessage, visit func(path, name string, raw json.RawMessage)) {
	var members map[string]json.RawMessage
	d.plain(path, raw, &members, "an object")
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if len(d.Problems) < maxProblems {
			visit(strings.TrimPrefix(path+"."+fault.Cut(name, maxPath), "."), name, members[name])
		}
	}
}

func (d *decoder) object(path string, raw json.RawMessage, v reflect.Value) {
	d.members(path, raw, func(path, name string, raw json.RawMessage) {
		if field, found := Find(v.Type(), path, name, &d.Problems); found {
			d.value(path, raw, v.FieldByIndex(field.Index))
		}
	})
}

// Find looks a struct's field up by its name here. If there is none, that is a problem at path.
func Find(t reflect.Type, path, name string, problems *fault.Problems) (Field, bool) {
	var names []string
	for _, field := range Fields(t) {
		if field.Wire == name {
			return field, true
		}
		names = append(names, field.Wire)
	}
	problems.Add(fault.FieldUnknown, fault.Cut(path, maxPath), "there is no such field%s", fault.Suggest(name, slices.Values(names)))
	return Field{}, false
}

func (d *decoder) entries(path string, raw json.RawMessage, v reflect.Value) {
	v.Set(reflect.MakeMap(v.Type()))
	d.members(path, raw, func(path, key string, raw json.RawMessage) {
		entry := reflect.New(v.Type().Elem()).Elem()
		d.value(path, raw, entry)
		v.SetMapIndex(reflect.ValueOf(key), entry)
	})
}

func (d *decoder) list(path string, raw json.RawMessage, v reflect.Value) {
	var items []json.RawMessage
	d.plain(path, raw, &items, "a list")
	if item := v.Type().Elem(); item.Kind() == reflect.Struct && !opaque(item) {
		if d.listed += len(items); d.listed > maxListed {
			d.misfit(path, fmt.Sprintf("shorter: a document's lists may hold %d objects in all", maxListed))
			return
		}
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		d.value(fmt.Sprintf("%s[%d]", path, i), item, v.Index(i))
	}
}
