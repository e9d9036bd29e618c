package jinja

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// The tables are filled in init, since what is in them evaluates in turn.
var (
	textMethods map[string]func(*Call, string) Value
	listMethods map[string]func(*Call, *List) Value
	dictMethods map[string]func(*Call, *Dict) Value
)

func init() {
	textMethods = map[string]func(*Call, string) Value{
		"lower":        func(_ *Call, text string) Value { return strings.ToLower(text) },
		"upper":        func(_ *Call, text string) Value { return strings.ToUpper(text) },
		"capitalize":   func(_ *Call, text string) Value { return capitalize(text) },
		"title":        func(_ *Call, text string) Value { return letters.ReplaceAllStringFunc(text, capitalize) },
		"strip":        func(c *Call, text string) Value { return strings.TrimFunc(text, c.stripped()) },
		"lstrip":       func(c *Call, text string) Value { return strings.TrimLeftFunc(text, c.stripped()) },
		"rstrip":       func(c *Call, text string) Value { return strings.TrimRightFunc(text, c.stripped()) },
		"startswith":   func(c *Call, text string) Value { return c.affixed(text, strings.HasPrefix) },
		"endswith":     func(c *Call, text string) Value { return c.affixed(text, strings.HasSuffix) },
		"removeprefix": func(c *Call, text string) Value { return strings.TrimPrefix(text, c.TextArg(0, "")) },
		"removesuffix": func(c *Call, text string) Value { return strings.TrimSuffix(text, c.TextArg(0, "")) },
		"count":        func(c *Call, text string) Value { return strings.Count(text, c.TextArg(0, "")) },
		"isdigit":      func(_ *Call, text string) Value { return text != "" && strings.TrimFunc(text, unicode.IsDigit) == "" },
		"join":         func(c *Call, text string) Value { return c.join(c.Arg(0, ""), text) },
		"replace":      (*Call).replace,
		"split":        (*Call).split,
		"format":       (*Call).format,
		"zfill": func(c *Call, text string) Value {
			return strings.Repeat("0", c.times(1, c.integer(c.Arg(0, ""))-len([]rune(text)))) + text
		},
		"find": func(c *Call, text string) Value {
			if before, _, found := strings.Cut(text, c.TextArg(0, "")); found {
				return len([]rune(before))
			}
			return -1
		},
	}
	listMethods = map[string]func(*Call, *List) Value{
		"append": func(c *Call, l *List) Value { return c.splice(l, len(l.Items), 0, c.Arg(0, "")) },
		"extend": func(c *Call, l *List) Value {
			return c.splice(l, len(l.Items), 0, slices.Clone(c.Items(c.Arg(0, "")))...)
		},
		"insert": func(c *Call, l *List) Value {
			return c.splice(l, min(c.integer(c.Arg(0, "")), len(l.Items)), 0, c.Arg(1, ""))
		},
		"remove": func(c *Call, l *List) Value { return c.splice(l, c.index(l), 1) },
		"index":  func(c *Call, l *List) Value { return c.index(l) },
		"copy":   func(c *Call, l *List) Value { return c.filter("list", l) },
		"pop": func(c *Call, l *List) Value {
			at := c.integer(c.ArgOr(0, "", -1))
			popped := c.item(l, at)
			c.splice(l, at, 1)
			return popped
		},
	}
	dictMethods = map[string]func(*Call, *Dict) Value{
		"keys":   func(c *Call, d *Dict) Value { return c.filter("list", d) },
		"values": func(_ *Call, d *Dict) Value { return &List{Items: slices.Clip(d.values), frozen: true} },
		"items":  func(c *Call, d *Dict) Value { return c.zip(d, NewList(d.values...)) },
		"copy":   func(c *Call, d *Dict) Value { return c.update(&Dict{}, d) },
		"get":    (*Call).get,
		"update": func(c *Call, d *Dict) Value { //nolint:unparam // It gives None, as in Python.
			c.update(c.update(d, c.ArgOr(0, "", &Dict{})), &c.Named)
			return nil
		},
		"setdefault": func(c *Call, d *Dict) Value {
			c.update(d, NewDict(c.key(c.Arg(0, "")), c.get(d)))
			return c.get(d)
		},
		"pop": func(c *Call, d *Dict) Value {
			popped, kept := c.get(d), c.zip(d, NewList(d.values...))
			if at := d.find(c.key(c.Arg(0, ""))); at >= 0 {
				c.change(d.frozen)
				c.splice(kept, at, 1)
				*d = *c.update(&Dict{}, kept)
			}
			return popped
		},
	}
}

func (c *Call) onText(method func(*Call, string) Value, text string) Value {
	c.spendText(len(text))
	result := method(c, text)
	unknown, partly := firstUnknown(c.Positional...)
	switch made, isText := result.(string); {
	case partly && isText:
		return Unknown{Origin: unknown.(Unknown).Origin, Text: made}
	case partly:
		return unknown
	}
	return result
}

var letters = regexp.MustCompile(`\pL+`)

func capitalize(text string) string {
	lower := []rune(strings.ToLower(text))
	if len(lower) > 0 {
		lower[0] = unicode.ToUpper(lower[0])
	}
	return string(lower)
}

func (c *Call) stripped() func(rune) bool {
	set, given := c.Arg(0, "chars").(string)
	if !given {
		return unicode.IsSpace
	}
	return func(r rune) bool {
		c.Spend(len(set) / 64)
		return strings.ContainsRune(set, r)
	}
}

func (c *Call) affixed(text string, has func(text, affix string) bool) bool {
	return slices.ContainsFunc(spread(c.Arg(0, "")), func(affix Value) bool { return has(text, c.Text(affix)) })
}

// spread reads what may be one value or a list of them.
func spread(value Value) []Value {
	if list, is := value.(*List); is {
		return list.Items
	}
	return []Value{value}
}

func (r *run) join(items Value, separator string) string {
	var parts []string
	for _, item := range r.Items(items) {
		r.spendText(len(separator))
		parts = append(parts, r.Text(item))
	}
	return strings.Join(parts, separator)
}

func (c *Call) replace(text string) Value {
	old, replacement := c.TextArg(0, "old"), c.TextArg(1, "new")
	c.spendText(strings.Count(text, old) * len(replacement))
	return strings.Replace(text, old, replacement, c.integer(c.ArgOr(2, "count", -1)))
}

func (c *Call) split(text string) Value {
	c.Spend(len(text))
	separator, given := c.Arg(0, "sep").(string)
	if !given {
		return Texts(strings.Fields(text))
	}
	parts := -1
	if most := c.integer(c.ArgOr(1, "maxsplit", -1)); most >= 0 {
		parts = min(most, len(text)) + 1
	}
	return Texts(strings.SplitN(text, separator, parts))
}

var (
	braceField   = regexp.MustCompile(`\{\{|\}\}|\{\w*(:\d{0,3}(\.\d{1,2})?[sdf])?\}`)
	percentField = regexp.MustCompile(`%[-0]?\d{0,3}(\.\d{1,2})?[sdf%]`)
)

func (c *Call) format(text string) Value {
	next := 0
	return braceField.ReplaceAllStringFunc(text, func(field string) string {
		if field == "{{" || field == "}}" {
			return field[:1]
		}
		name, form, _ := strings.Cut(field[1:len(field)-1], ":")
		at, err := strconv.Atoi(name)
		if name == "" {
			at, next = next, next+1
		} else if err != nil {
			at = len(c.Positional)
		}
		return c.formatted("%"+form, c.Arg(at, name))
	})
}

func (r *run) interpolate(text string, values Value) string {
	rest := spread(values)
	return percentField.ReplaceAllStringFunc(r.Text(text), func(field string) string {
		if field == "%%" {
			return "%"
		}
		if len(rest) == 0 {
			r.Fail("there are too few values for %.40q", text)
		}
		value := rest[0]
		rest = rest[1:]
		return r.formatted(field, value)
	})
}

func (r *run) formatted(form string, value Value) string {
	text := r.Text(value)
	switch amount, isNumber := number(value); {
	case isNumber && strings.HasSuffix(form, "f"):
		text = fmt.Sprintf(form, amount)
	case is[int](value) && strings.HasSuffix(form, "d"):
		text = fmt.Sprintf(form, value)
	case strings.HasSuffix(form, "s"):
		text = fmt.Sprintf(form, text)
	}
	return r.Text(text)
}

// splice replaces some of a list's items. A position below 0 counts from the end.
func (c *Call) splice(l *List, at, removed int, added ...Value) Value {
	c.change(l.frozen)
	if at < 0 {
		at += len(l.Items)
	}
	if at < 0 || at > len(l.Items)-removed {
		c.Fail("the list has no such item")
	}
	c.Spend(len(l.Items) - at + len(added))
	l.Items = slices.Replace(l.Items, at, at+removed, added...)
	return nil
}

func (c *Call) index(l *List) int {
	at := c.position(l, c.Arg(0, ""))
	if at < 0 {
		c.Fail("%.40s is not in the list", c.repr(c.Arg(0, "")))
	}
	return at
}

func (c *Call) get(d *Dict) Value {
	key := c.key(c.Arg(0, ""))
	if value, found := d.lookUp(key); found {
		return value
	}
	if isUnknown(key) {
		return key
	}
	return c.Arg(1, "default")
}

// update sets the keys of another dictionary, or of a list of pairs.
func (r *run) update(d *Dict, from Value) *Dict {
	r.change(d.frozen)
	other, isDict := from.(*Dict)
	for i, item := range r.Items(from) {
		r.Spend(8)
		if isDict {
			d.Set(item, other.values[i])
		} else {
			d.Set(r.key(r.item(item, 0)), r.item(item, 1))
		}
	}
	return d
}

func (r *run) zip(lists ...Value) *List {
	zipped := NewList()
	for i, list := range lists {
		items := r.Items(list)
		r.Spend(8 * len(items))
		if i > 0 {
			zipped.Items = zipped.Items[:min(len(items), len(zipped.Items))]
		}
		for at, item := range items {
			if i == 0 {
				zipped.Items = append(zipped.Items, &List{Items: []Value{item}, tuple: true})
			} else if at < len(zipped.Items) {
				row := zipped.Items[at].(*List)
				row.Items = append(row.Items, item)
			}
		}
	}
	return zipped
}
