package review

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain/words"
)

// difference is a field that differs between two manifests. A value is nil where the field is not set.
type difference struct {
	// pattern is the field's path, with a * for each of names: parameters.*.default.
	pattern  string
	names    []string
	old, new any
}

// named puts the names along the path into a phrase.
func (d difference) named(phrase string) string {
	var pairs []string
	for i, name := range d.names {
		pairs = append(pairs, "$"+strconv.Itoa(i+1), name)
	}
	return strings.NewReplacer(pairs...).Replace(phrase)
}

// numbered is a pattern as a phrase, with $1 for its first name.
func numbered(pattern string) string {
	for i := 1; strings.Contains(pattern, "*"); i++ {
		pattern = strings.Replace(pattern, "*", "$"+strconv.Itoa(i), 1)
	}
	return pattern
}

// empty reports whether all that differs is how nothing is written.
func (d difference) empty() bool {
	old, wasOrder := d.old.([]string)
	updated, _ := d.new.([]string)
	return wasOrder && slices.Equal(old, updated)
}

// keyed are the maps whose keys are the author's names.
var keyed = []string{"parameters", "inputs", "contextKeys", "values", "caller"}

// atomic are the fields that are told as a whole.
var atomic = []string{"default", "template", "pipeline", "parameterSet", "visualization", "expected", "fromCaller", "format", "output"}

// differences lists every field that differs, so that one which has no words of its own is still reported.
func differences(at difference) (found []difference) {
	if reflect.DeepEqual(at.old, at.new) {
		return nil
	}
	field := at.pattern[strings.LastIndex(at.pattern, ".")+1:]
	old, oldOrder, wasNamed := members(at.old, field)
	updated, order, isNamed := members(at.new, field)
	named := wasNamed || isNamed
	if old == nil && at.old != nil || updated == nil && at.new != nil || slices.Contains(atomic, field) || field == "*" && (at.old == nil || at.new == nil) {
		return []difference{at}
	}
	keys := slices.Concat(order, slices.DeleteFunc(slices.Clone(oldOrder), func(key string) bool { return slices.Contains(order, key) }))
	for _, key := range keys {
		inner := difference{strings.TrimPrefix(at.pattern+"."+key, "."), at.names, old[key], updated[key]}
		if named {
			inner.pattern, inner.names = at.pattern+".*", append(slices.Clip(at.names), key)
		}
		found = append(found, differences(inner)...)
	}
	shared := func(keys []string) []string {
		return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return old[key] == nil || updated[key] == nil })
	}
	if a, b := shared(oldOrder), shared(order); !slices.Equal(a, b) || found == nil {
		found = append(found, difference{at.pattern + ".order", at.names, a, b})
	}
	return found
}

// members gives those of a map, or of a list of maps by their ids, names or places.
func members(value any, field string) (byKey map[string]any, order []string, named bool) {
	switch value := value.(type) {
	case map[string]any:
		return value, slices.Sorted(maps.Keys(value)), slices.Contains(keyed, field)
	case []any:
		byKey = map[string]any{}
		for i, item := range value {
			fields, isMap := item.(map[string]any)
			key, _ := cmp.Or(scalar(fields["id"]), scalar(fields["name"]), scalar(fields["value"])).(string)
			if key = cmp.Or(key, strconv.Itoa(i+1)); !isMap || byKey[key] != nil {
				return nil, nil, false
			}
			byKey[key], order = item, append(order, key)
		}
		return byKey, order, true
	default:
		return nil, nil, false
	}
}

func scalar(value any) any {
	if text, is := value.(string); is {
		return text
	}
	return nil
}

// fields compares two manifests, or two sets of a dbt model's settings.
func (c *comparison) fields(old, updated any, skipped ...string) {
	plain := func(value any) any {
		fields, _ := words.Plain(value).(map[string]any)
		if fields == nil {
			fields = map[string]any{}
		}
		for _, name := range skipped {
			delete(fields, name)
		}
		return fields
	}
	for _, d := range differences(difference{old: plain(old), new: plain(updated)}) {
		c.field(d)
	}
}

// field tells one difference, by the first of the ways that fits it.
func (c *comparison) field(d difference) {
	if !c.special(d) {
		c.phrased(d, phraseOf(d))
	}
}

func (c *comparison) phrased(d difference, phrase phrase) {
	subject := words.Capital(d.named(phrase.subject))
	was, is := words.Setting(d.old), words.Setting(d.new)
	switch on, _ := d.new.(bool); {
	case phrase.on != "" && on:
		c.find(phrase.topic, d.named(phrase.on))
	case phrase.on != "":
		c.find(phrase.topic, d.named(phrase.off))
	case len(was)+len(is) > brief || strings.Contains(was+is, "\n"):
		c.add(Finding{Topic: phrase.topic, Text: subject + " changed.", Diff: lineDiff(longText(d.old), longText(d.new))})
	case d.new == nil:
		c.find(phrase.topic, subject+" is no longer set; it was "+was+".")
	default:
		c.find(phrase.topic, subject+" is now "+is+"; it was "+was+".")
	}
}

func longText(value any) string {
	if text, is := value.(string); is || value == nil {
		return text
	}
	return strings.ReplaceAll(words.Setting(value), ", ", ",\n")
}
