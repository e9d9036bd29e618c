package datatype

import (
	"encoding/json"
	"strconv"
)

// ListOf makes one value of several, none of which is NULL or a list. They are kept as JSON so that
// a Value can be compared with ==.
func ListOf(t Type, items []Value) Value {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.Text
	}
	encoded, _ := json.Marshal(texts) // They are only text.
	return Value{Type: t, List: true, Text: string(encoded)}
}

// Items returns a list's values. A NULL has none, and any other value is its own one item.
func (v Value) Items() []Value {
	switch {
	case v.Null:
		return nil
	case !v.List:
		return []Value{v}
	}
	var texts []string
	_ = json.Unmarshal([]byte(v.Text), &texts) // ListOf wrote it.
	items := make([]Value, len(texts))
	for i, text := range texts {
		items[i] = Value{Type: v.Type, Text: text}
	}
	return items
}

// JSON spells the value so that it reads back exactly: as null, a string, or a list of strings.
func (v Value) JSON() []byte {
	switch {
	case v.Null:
		return []byte("null")
	case v.List:
		return []byte(v.Text)
	}
	encoded, _ := json.Marshal(v.Text) // It is only text.
	return encoded
}

// Bindable is a cell of the column, as Value gave it, in the form in which it can be bound.
func (c Column) Bindable(cell Value) (Value, error) {
	if cell.Null {
		return cell, nil
	}
	if c.Layout == Float32 {
		// Databases widen a real to compare it, and 0.1 is then 0.10000000149011612.
		narrow, _ := strconv.ParseFloat(cell.Text, 32)
		cell.Text = string(AppendFloat(nil, narrow, 64))
	}
	value, err := FromText(cell.Type, cell.Text)
	value.Float = c.Layout.Storage() == InFloats
	return value, err
}

// Value is one cell of a column.
func (c Column) Value(v *Vector, row int) Value {
	if v.Null[row] {
		return Value{Type: c.Type(), Null: true}
	}
	return Value{Type: c.Type(), Text: string(c.AppendText(nil, v, row))}
}
