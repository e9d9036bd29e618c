package wire

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Marshal writes a value on one line. A list or a map that is nil is written as an empty one.
func Marshal(value any) []byte { return appendValue(nil, reflect.ValueOf(value)) }

func appendValue(out []byte, v reflect.Value) []byte {
	switch kind := v.Kind(); {
	case kind == reflect.Invalid:
		return append(out, "null"...)
	case kind == reflect.Pointer, kind == reflect.Interface:
		return appendValue(out, v.Elem())
	case opaque(v.Type()):
		return appendPlain(out, v)
	case kind == reflect.Struct:
		return appendStruct(out, v)
	case kind == reflect.Map:
		return appendMap(out, v)
	case kind == reflect.Slice:
		out = append(out, '[')
		for i := range v.Len() {
			out = appendValue(separate(out), v.Index(i))
		}
		return append(out, ']')
	default:
		return appendPlain(out, v)
	}
}

func appendStruct(out []byte, v reflect.Value) []byte {
	out = append(out, '{')
	for _, field := range Fields(v.Type()) {
		if member := v.FieldByIndex(field.Index); !field.omits(member) {
			out = appendValue(append(strconv.AppendQuote(separate(out), field.Wire), ':'), member)
		}
	}
	return append(out, '}')
}

func (f Field) omits(v reflect.Value) bool {
	if kind := v.Kind(); f.omitEmpty && (kind == reflect.Slice || kind == reflect.Map) {
		return v.Len() == 0
	}
	return !f.Required() && v.IsZero()
}

func appendMap(out []byte, v reflect.Value) []byte {
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	out = append(out, '{')
	for _, key := range keys {
		out = appendValue(append(appendPlain(separate(out), key), ':'), v.MapIndex(key))
	}
	return append(out, '}')
}

// separate adds a comma, unless a list or an object has just been opened.
func separate(out []byte) []byte {
	if last := out[len(out)-1]; last == '[' || last == '{' {
		return out
	}
	return append(out, ',')
}

// appender lets an encoder, which unlike json.Marshal can leave < and > as they are, write in place.
type appender struct{ out []byte }

func (a *appender) Write(text []byte) (int, error) {
	a.out = append(a.out, text...)
	return len(text), nil
}

func appendPlain(out []byte, v reflect.Value) []byte {
	text := appender{out}
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v.Interface()); err != nil {
		panic(fmt.Sprintf("wire: a %s has no JSON form: %v", v.Type(), err))
	}
	return text.out[:len(text.out)-len("\n")]
}
