package jinja

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

var (
	filters   map[string]func(*Call, Value) Value
	functions map[string]Func
)

func init() {
	same := func(_ *Call, v Value) Value { return v }
	text := func(c *Call, v Value) Value { return c.Text(v) }
	length := func(c *Call, v Value) Value { return len(c.Items(v)) }
	filters = map[string]func(*Call, Value) Value{
		"safe": same, "as_native": same, "string": text, "as_text": text, "length": length, "count": length,
		"default": (*Call).orDefault, "d": (*Call).orDefault, "as_bool": (*Call).asBool, "as_number": (*Call).asNumber,
		"map": (*Call).mapped, "sort": (*Call).sorted, "unique": (*Call).unique, "indent": (*Call).indent,
		"list":       func(c *Call, v Value) Value { return NewList(slices.Clone(c.Items(v))...) },
		"first":      func(c *Call, v Value) Value { return c.item(NewList(c.Items(v)...), 0) },
		"last":       func(c *Call, v Value) Value { return c.item(NewList(c.Items(v)...), -1) },
		"min":        func(c *Call, v Value) Value { return c.item(c.plain().sorted(v), 0) },
		"max":        func(c *Call, v Value) Value { return c.item(c.plain().sorted(v), -1) },
		"reverse":    func(c *Call, v Value) Value { return c.slice(v, nil, nil, -1) },
		"join":       func(c *Call, v Value) Value { return c.join(c.members(v, c.Arg(1, "attribute")), c.TextArg(0, "d")) },
		"format":     func(c *Call, v Value) Value { return c.interpolate(c.Text(v), NewList(c.Positional...)) },
		"attr":       func(c *Call, v Value) Value { return attribute(v, c.TextArg(0, "name")) },
		"items":      func(c *Call, v Value) Value { return c.Invoke(attribute(v, "items")) },
		"dictsort":   func(c *Call, v Value) Value { return c.plain(false, false, 0).sorted(c.filter("items", v)) },
		"select":     func(c *Call, v Value) Value { return c.selected(v, true, nil, c.Positional) },
		"reject":     func(c *Call, v Value) Value { return c.selected(v, false, nil, c.Positional) },
		"selectattr": func(c *Call, v Value) Value { return c.selected(v, true, c.Arg(0, ""), c.rest()) },
		"rejectattr": func(c *Call, v Value) Value { return c.selected(v, false, c.Arg(0, ""), c.rest()) },
		"tojson":     func(c *Call, v Value) Value { return c.toJSON(v) },
		"int":        (*Call).toInt,
		"float": func(c *Call, v Value) Value {
			if amount, is := number(c.asNumber(v)); is {
				return amount
			}
			return c.ArgOr(0, "default", 0.0)
		},
		"abs": func(c *Call, v Value) Value {
			if c.order(v, 0) < 0 {
				return c.reckon("-", 0, v)
			}
			return v
		},
		"round": func(c *Call, v Value) Value {
			amount, isFloat := v.(float64)
			if !isFloat {
				return v
			}
			scale := math.Pow10(c.integer(c.ArgOr(0, "precision", 0)))
			if round, directed := map[string]func(float64) float64{"ceil": math.Ceil, "floor": math.Floor}[c.TextArg(1, "method")]; directed {
				return round(amount*scale) / scale
			}
			return math.RoundToEven(amount*scale) / scale
		},
		"sum": func(c *Call, v Value) Value {
			sum := c.ArgOr(1, "start", 0)
			for _, item := range c.members(v, c.Arg(0, "attribute")).Items {
				sum = c.calculate("+", sum, item)
			}
			return sum
		},
	}
	for name, method := range map[string]string{"lower": "lower", "upper": "upper", "capitalize": "capitalize", "title": "title", "trim": "strip", "replace": "replace"} {
		filters[name] = func(c *Call, v Value) Value { return c.onText(textMethods[method], c.Text(v)) }
	}
	dict := func(c *Call) Value { return c.update(c.update(&Dict{}, c.ArgOr(0, "", &Dict{})), &c.Named) }
	functions = map[string]Func{
		"dict": dict, "namespace": dict, "range": (*Call).numbers,
		"zip":    func(c *Call) Value { return c.zip(c.Positional...) },
		"tojson": func(c *Call) Value { return c.filter("tojson", c.Arg(0, "value")) },
		"return": func(c *Call) Value {
			c.flow, c.result = returned, c.Arg(0, "")
			return ""
		},
	}
}

func (c *Call) filter(name string, subject Value) Value {
	c.enter()
	defer c.leave()
	filter, found := filters[name]
	switch {
	case isUnknown(subject):
		return subject
	case !found:
		return c.plain(append([]Value{subject}, c.Positional...)...).Opaque(name)
	}
	return filter(c, subject)
}

// plain begins another call.
func (c *Call) plain(args ...Value) *Call { return &Call{run: c.run, Args: Args{Positional: args}} }

// rest is the arguments after the first.
func (c *Call) rest() []Value { return c.Positional[min(1, len(c.Positional)):] }

func (c *Call) orDefault(v Value) Value {
	if is[Undefined](v) || c.True(c.Arg(1, "boolean")) && !c.True(v) {
		return c.ArgOr(0, "default_value", "")
	}
	return v
}

func (c *Call) asBool(v Value) Value {
	if truth, is := keywords[strings.TrimSpace(c.Text(v))].(bool); is {
		return truth
	}
	return v
}

func (c *Call) asNumber(v Value) Value {
	text := strings.TrimSpace(c.Text(v))
	if whole, err := strconv.Atoi(text); err == nil {
		return whole
	}
	if amount, err := strconv.ParseFloat(text, 64); err == nil {
		return amount
	}
	return v
}

func (c *Call) toInt(v Value) Value {
	if v = c.asNumber(v); is[int](v) {
		return v
	}
	if amount, is := number(v); is {
		return int(amount)
	}
	return c.ArgOr(0, "default", 0)
}

func (c *Call) indent(v Value) Value {
	margin := strings.Repeat(" ", c.times(1, c.ArgOr(0, "width", 4)))
	return c.plain("\n", "\n"+margin).replace(c.Text(v))
}

// member follows a path such as config.tags into an item. No path gives the item itself.
func (r *run) member(item, path Value) Value {
	if path == nil {
		return item
	}
	if is[int](path) {
		return r.item(item, path)
	}
	for name := range strings.SplitSeq(r.Text(path), ".") {
		item = r.item(item, name)
	}
	return item
}

func (r *run) members(items, path Value) *List {
	members := NewList()
	for _, item := range r.Items(items) {
		members.Items = append(members.Items, r.member(item, path))
	}
	return members
}

func (c *Call) mapped(v Value) Value {
	path, _ := c.Named.Attr("attribute")
	mapped := c.members(v, path)
	for i, item := range mapped.Items {
		if otherwise, given := c.Named.Attr("default"); given && is[Undefined](item) {
			mapped.Items[i] = otherwise
		} else if path == nil {
			mapped.Items[i] = c.plain(c.rest()...).filter(c.TextArg(0, ""), item)
		}
	}
	return mapped
}

// selected keeps the items whose member passes a test, or fails it. The test is its name and operand.
func (c *Call) selected(v Value, passing bool, path Value, test []Value) Value {
	return NewList(slices.DeleteFunc(slices.Clone(c.Items(v)), func(item Value) bool {
		verdict := c.member(item, path)
		if len(test) > 0 {
			verdict = c.test(c.Text(test[0]), verdict, c.plain(test...).Arg(1, ""))
		}
		return c.True(verdict) != passing
	})...)
}

// sortKey is what sort and unique tell items apart by. Their arguments for it start at a position.
func (c *Call) sortKey(item Value, at int) Value {
	key := c.member(item, c.Arg(at+1, "attribute"))
	if is[string](key) && !c.True(c.Arg(at, "case_sensitive")) {
		return strings.ToLower(c.Text(key))
	}
	return key
}

func (c *Call) sorted(v Value) Value {
	items, descending := slices.Clone(c.Items(v)), c.True(c.Arg(0, "reverse"))
	slices.SortStableFunc(items, func(a, b Value) int {
		if descending {
			a, b = b, a
		}
		return c.order(c.sortKey(a, 1), c.sortKey(b, 1))
	})
	return NewList(items...)
}

func (c *Call) unique(v Value) Value {
	seen := map[Value]bool{}
	return NewList(slices.DeleteFunc(slices.Clone(c.Items(v)), func(item Value) bool {
		key := c.key(c.sortKey(item, 0))
		repeated := seen[key]
		seen[key] = true
		return repeated
	})...)
}

func (c *Call) numbers() Value {
	if unknown, is := firstUnknown(c.Positional...); is {
		return unknown
	}
	from, to, step := 0, c.integer(c.Arg(0, "")), c.integer(c.ArgOr(2, "", 1))
	if len(c.Positional) > 1 {
		from, to = to, c.integer(c.Positional[1])
	}
	numbers := NewList()
	for ; step > 0 && from < to || step < 0 && from > to; from += step {
		c.Spend(20)
		numbers.Items = append(numbers.Items, from)
	}
	return numbers
}
