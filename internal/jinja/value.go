package jinja

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Value is nil, a bool, an int, a float64, a string, a *List, a *Dict, a Func, Undefined, Unknown, or a
// pointer that is an Object or a Callable.
type Value = any

// Object is a value with attributes. One that is a fmt.Stringer can be printed.
type Object interface {
	Attr(name string) (Value, bool)
}

// Undefined is the value of a name that nothing has set. It is false, and prints as nothing.
type Undefined struct{ Name string }

// Unknown is a value that only running the project would give. So is whatever is made from it.
type Unknown struct {
	// Origin is the macro or the variable that it came from.
	Origin string
	// Text is how it prints.
	Text string
}

func isUnknown(value Value) bool { return is[Unknown](value) }

func firstUnknown(values ...Value) (Value, bool) {
	if at := slices.IndexFunc(values, isUnknown); at >= 0 {
		return values[at], true
	}
	return nil, false
}

// List is a list or a tuple.
type List struct {
	Items         []Value
	tuple, frozen bool
}

// NewList makes a list.
func NewList(items ...Value) *List { return &List{Items: items} }

// Texts makes a list of strings.
func Texts(texts []string) *List {
	items := make([]Value, len(texts))
	for i, text := range texts {
		items[i] = text
	}
	return NewList(items...)
}

// Dict is a dictionary that keeps the order of its keys. A nil one is empty.
type Dict struct {
	keys, values []Value
	// index is kept once there are more keys than are quick to search.
	index  map[Value]int
	frozen bool
}

// NewDict makes a dictionary of keys and values in turn.
func NewDict(pairs ...Value) *Dict {
	d := &Dict{}
	for pair := range slices.Chunk(pairs, 2) {
		d.Set(pair[0], pair[1])
	}
	return d
}

func (d *Dict) find(key Value) int {
	if d == nil {
		return -1
	}
	if d.index == nil {
		return slices.Index(d.keys, key)
	}
	return d.index[key] - 1
}

// Attr implements Object.
func (d *Dict) Attr(name string) (Value, bool) { return d.lookUp(name) }

func (d *Dict) lookUp(key Value) (Value, bool) {
	if at := d.find(key); at >= 0 {
		return d.values[at], true
	}
	return nil, false
}

// Set adds a key, or gives it another value.
func (d *Dict) Set(key, value Value) {
	const few = 16
	if at := d.find(key); at >= 0 {
		d.values[at] = value
		return
	}
	d.keys, d.values = append(d.keys, key), append(d.values, value)
	if len(d.keys) > few && d.index == nil {
		d.index = map[Value]int{}
	}
	for d.index != nil && len(d.index) < len(d.keys) {
		d.index[d.keys[len(d.index)]] = len(d.index) + 1
	}
}

// All gives the keys and values in order.
func (d *Dict) All() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		for i := 0; d != nil && i < len(d.keys); i++ {
			if !yield(d.keys[i], d.values[i]) {
				return
			}
		}
	}
}

// Freeze makes a value safe to share between evaluations: no template can change it.
func Freeze(value Value) Value {
	var inner []Value
	if list, is := value.(*List); is && !list.frozen {
		inner, list.frozen = list.Items, true
	} else if dict, is := value.(*Dict); is && dict != nil && !dict.frozen {
		inner, dict.frozen = dict.values, true
	}
	for _, item := range inner {
		Freeze(item)
	}
	return value
}

func (r *run) change(frozen bool) {
	if frozen {
		r.Fail("the project's own lists and dictionaries cannot be changed: copy() first")
	}
}

// key makes a value fit to be a dictionary's key.
func (r *run) key(value Value) Value {
	switch key := value.(type) {
	case Func, *List:
		return r.repr(value)
	case string:
		r.spendText(len(key))
	}
	return value
}

// True is a value's truth.
func (r *run) True(value Value) bool {
	switch value := value.(type) {
	case nil, Undefined:
		return false
	case Unknown:
		r.assume(value)
	case bool:
		return value
	case int:
		return value != 0
	case float64:
		return value != 0
	case string:
		return value != ""
	case *List:
		return len(value.Items) > 0
	case *Dict:
		return len(value.keys) > 0
	}
	return true
}

// Items are what a loop over the value goes through. They are not the caller's to change.
func (r *run) Items(value Value) (items []Value) {
	switch value := value.(type) {
	case Undefined:
	case Unknown:
		return r.turns(value, "item")
	case *List:
		items = value.Items
	case *Dict:
		items = value.keys
	case string:
		r.Spend(len(value) * 4)
		items = Texts(strings.Split(value, "")).Items
	default:
		r.Fail("%.40s is no list", r.repr(value))
	}
	r.Spend(len(items))
	return items
}

// Text is how a value prints.
func (r *run) Text(value Value) (text string) {
	switch value := value.(type) {
	case Undefined:
	case string:
		text = value
	case Unknown:
		text = value.Text
	case fmt.Stringer:
		text = value.String()
	default:
		return r.repr(value)
	}
	r.spendText(len(text))
	return text
}

// repr writes a value as Python does.
func (r *run) repr(value Value) string {
	r.enter()
	defer r.leave()
	r.Spend(4)
	var parts []string
	switch value := value.(type) {
	case nil:
		return "None"
	case bool:
		return map[bool]string{true: "True", false: "False"}[value]
	case int:
		return strconv.Itoa(value)
	case float64:
		return formatFloat(value)
	case string:
		r.spendText(len(value))
		if strings.Contains(value, "'") && !strings.Contains(value, `"`) {
			return `"` + escapes.Replace(value) + `"`
		}
		return "'" + strings.ReplaceAll(escapes.Replace(value), "'", `\'`) + "'"
	case *List:
		for _, item := range value.Items {
			parts = append(parts, r.repr(item))
		}
		if value.tuple {
			return "(" + strings.Join(parts, ", ") + strings.Repeat(",", 1-min(max(len(parts)-1, 0), 1)) + ")"
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case *Dict:
		for key, item := range value.All() {
			parts = append(parts, r.repr(key)+": "+r.repr(item))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case Undefined, Unknown, fmt.Stringer:
		return r.Text(value)
	}
	return "<object>"
}

var escapes = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\t", `\t`)

func formatFloat(number float64) string {
	if size := math.Abs(number); size >= 1e16 || size != 0 && size < 1e-4 {
		return strconv.FormatFloat(number, 'e', -1, 64)
	}
	text := strconv.FormatFloat(number, 'f', -1, 64)
	if number == math.Trunc(number) {
		text += ".0"
	}
	return text
}
