package jinja

import (
	"encoding/json"
	"strings"
)

// toJSON writes a value as Python's json.dumps does.
func (r *run) toJSON(value Value) string {
	r.enter()
	defer r.leave()
	var parts []string
	switch value := value.(type) {
	case nil:
		return "null"
	case bool, int, float64:
		return strings.ToLower(r.repr(value))
	case *List:
		for _, item := range r.Items(value) {
			parts = append(parts, r.toJSON(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case *Dict:
		for i, key := range r.Items(value) {
			parts = append(parts, r.toJSON(r.Text(key))+": "+r.toJSON(value.values[i]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(r.Text(value)) // Every string has a JSON form.
	return strings.TrimSpace(quoted.String())
}

// Copy gives a value that can be changed, though the original is frozen.
func (r *run) Copy(value Value) Value {
	r.enter()
	defer r.leave()
	switch value := value.(type) {
	case *List:
		copied := &List{Items: make([]Value, len(value.Items))}
		for i, item := range r.Items(value) {
			copied.Items[i] = r.Copy(item)
		}
		return copied
	case *Dict:
		copied := &Dict{keys: make([]Value, 0, len(value.keys)), values: make([]Value, 0, len(value.keys))}
		for i, key := range r.Items(value) {
			copied.Set(key, r.Copy(value.values[i]))
		}
		return copied
	}
	return value
}
