package sqltext

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"text/template"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

// functions are what a template may call besides the builtins in functionNames. They replace the
// builtins that could make text without bound, or would compare decimals and dates as strings.
func (r *rendering) functions() template.FuncMap {
	return template.FuncMap{
		bindFunction: r.bind,
		stepFunction: r.step,
		"ident":      ident,
		"given":      given,
		"list":       func(items ...any) []any { return items },
		"dict":       dict,
		"printf":     r.printf,
		"eq":         equalsAny,
		"ne":         func(a, b any) (bool, error) { same, err := equalsAny(a, b); return !same, err },
		"lt":         ordering(func(order int) bool { return order < 0 }),
		"le":         ordering(func(order int) bool { return order <= 0 }),
		"gt":         ordering(func(order int) bool { return order > 0 }),
		"ge":         ordering(func(order int) bool { return order >= 0 }),
	}
}

// functionNames are all that the parser lets a template call.
var functionNames = func() map[string]any {
	names := map[string]any{"and": true, "or": true, "not": true, "len": true, "index": true, "slice": true}
	for name := range new(rendering).functions() {
		if name != bindFunction && name != stepFunction {
			names[name] = true
		}
	}
	return names
}()

// typed carries a value that Go has no type for.
type typed struct{ value datatype.Value }

// falsy carries a NULL or a decimal zero, which `if` must read as false while they keep their
// types. Only an empty collection is false to text/template, so the value rests past the length.
type falsy []datatype.Value

func toOperand(value datatype.Value) any {
	switch n, err := strconv.ParseInt(value.Text, 10, 64); {
	case value.Null:
		return falsy{value}[:0]
	case value.List:
		var items []any
		for _, item := range value.Items() {
			items = append(items, toOperand(item))
		}
		return items
	case value.Type == datatype.String:
		return value.Text
	case value.Type == datatype.Boolean:
		return value.Text == "true"
	case value.Type == datatype.Integer:
		return int(n)
	case value.Type == datatype.BigInteger && err == nil:
		return n
	case value.Type.IsNumber() && value.Rat().Sign() == 0:
		return falsy{value}[:0]
	default:
		return typed{value}
	}
}

func toValue(operand any) (datatype.Value, error) {
	switch operand := operand.(type) {
	case nil:
		return datatype.Value{Type: datatype.Null, Null: true}, nil
	case typed:
		return operand.value, nil
	case falsy:
		return operand[:1][0], nil
	case string:
		return datatype.FromText(datatype.String, operand)
	case bool:
		return datatype.FromText(datatype.Boolean, strconv.FormatBool(operand))
	case int:
		if operand != int(int32(operand)) {
			return toValue(int64(operand))
		}
		return datatype.Value{Type: datatype.Integer, Text: strconv.Itoa(operand)}, nil
	case int64:
		return datatype.Value{Type: datatype.BigInteger, Text: strconv.FormatInt(operand, 10)}, nil
	case float64:
		return datatype.FromJSON(datatype.Decimal, strconv.AppendFloat(nil, operand, 'f', -1, 64))
	default:
		return datatype.Value{}, errors.New("this is not a single value; bind a list as IN (:name), or go through it with range")
	}
}

// given tells a NULL from false, zero and the empty string, all of which `if` reads as false.
func given(operand any) (bool, error) {
	if _, isList := operand.([]any); isList {
		return true, nil
	}
	value, err := toValue(operand)
	return !value.Null, err
}

func dict(pairs ...any) (map[string]any, error) {
	entries := make(map[string]any, len(pairs)/2)
	for ; len(pairs) > 0; pairs = pairs[2:] {
		key, isText := pairs[0].(string)
		if !isText || len(pairs) == 1 {
			return nil, errors.New("it takes a name and a value, then another name and value, and so on")
		}
		entries[key] = pairs[1]
	}
	return entries, nil
}

var (
	// A format's width is the size of what it makes, and an index repeats an argument.
	unboundedFormat = regexp.MustCompile(`%[-+# \d.]*(\d{3}|[*\[])`)
	// fmt complains in its output.
	formatComplaint = regexp.MustCompile(`%!\w?\(`)
)

func (r *rendering) printf(format string, operands ...any) (string, error) {
	if unboundedFormat.MatchString(format) {
		return "", errors.New("a format cannot have a width over 99, a * or an argument index")
	}
	size := len(format)
	for i, operand := range operands {
		value, err := toValue(operand)
		if err != nil {
			return "", err
		}
		switch operand.(type) {
		case typed, falsy, nil:
			operands[i] = value.Text
		}
		size += len(value.Text)
	}
	if err := r.spend(size); err != nil {
		return "", err
	}
	text := fmt.Sprintf(format, operands...)
	if formatComplaint.MatchString(text) && !formatComplaint.MatchString(fmt.Sprint(operands...)) {
		return "", fmt.Errorf("the format %q does not fit its values; %%v fits any", format)
	}
	return text, r.spend(max(len(text)-size, 0))
}

func equalsAny(operand any, others ...any) (bool, error) {
	for _, other := range others {
		a, b, err := alike(operand, other)
		if err != nil {
			return false, err
		}
		if a.Null == b.Null && (a.Null || datatype.Compare(a, b) == 0) {
			return true, nil
		}
	}
	return false, nil
}

// ordering makes a comparison that is false for a NULL, as it is in SQL.
func ordering(holds func(order int) bool) func(a, b any) (bool, error) {
	return func(left, right any) (bool, error) {
		a, b, err := alike(left, right)
		return err == nil && !a.Null && !b.Null && holds(datatype.Compare(a, b)), err
	}
}

// alike makes two operands comparable. A string is read as a value of the other's type.
func alike(left, right any) (a, b datatype.Value, err error) {
	a, errA := toValue(left)
	b, errB := toValue(right)
	switch err = cmp.Or(errA, errB); {
	case err != nil || a.Null || b.Null || a.Type == b.Type || a.Type.IsNumber() && b.Type.IsNumber():
	case a.Type == datatype.String:
		a, err = datatype.FromText(b.Type, a.Text)
	case b.Type == datatype.String:
		b, err = datatype.FromText(a.Type, b.Text)
	default:
		err = fmt.Errorf("a %s cannot be compared with a %s", a.Type, b.Type)
	}
	return a, b, err
}
