package words

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
)

// Plain turns a value into the maps, lists and scalars of its JSON, with every digit kept.
func Plain(value any) (plain any) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return fmt.Sprint(value)
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	_ = decoder.Decode(&plain) // It was encoded a moment ago.
	return plain
}

// Setting writes a value of a manifest.
func Setting(value any) string {
	switch value := Plain(value).(type) {
	case nil:
		return "not set"
	case string:
		return "'" + value + "'"
	case []any:
		return cmp.Or(List(each(value, Setting)), "an empty list")
	case map[string]any:
		return "(" + strings.Join(each(slices.Sorted(maps.Keys(value)), func(key string) string { return key + ": " + Setting(value[key]) }), ", ") + ")"
	default:
		return fmt.Sprint(value)
	}
}

// Arguments says what a node is given, by name. A $key or a ${key} is one of the run's own values.
func Arguments(values map[string]apiextensionsv1.JSON) string {
	return List(each(slices.Sorted(maps.Keys(values)), func(name string) string {
		if text, _ := Plain(values[name]).(string); strings.HasPrefix(text, "$") {
			return name + " taken from " + strings.Trim(text, "${}")
		}
		return name + " set to " + Setting(values[name])
	}))
}

// Parameter says what a parameter takes, as a noun phrase.
func Parameter(p *v1alpha1.Parameter) string {
	text := Type(p.Type)
	if p.List {
		text = "a list, each item " + text
	}
	if limits := p.Constraints; len(limits.OneOf) > 0 {
		text += ", one of " + Either(each(limits.OneOf, func(value apiextensionsv1.JSON) string { return Setting(value) }))
	} else if bounds := between(limits.Min, limits.Max); bounds != "" {
		text += ", " + bounds
	}
	switch {
	case p.FromCaller != nil:
		return text + ", which comes from " + p.FromCaller.String() + " and cannot be chosen"
	case p.Required:
		return text + ", which must be given"
	case p.Default != nil:
		return text + ", which is " + Setting(p.Default) + " unless it is given"
	default:
		return text + ", which may be left out"
	}
}

func between(least, most *apiextensionsv1.JSON) string {
	switch {
	case least != nil && most != nil:
		return "from " + Setting(least) + " to " + Setting(most)
	case least != nil:
		return "at least " + Setting(least)
	case most != nil:
		return "at most " + Setting(most)
	default:
		return ""
	}
}

// Expectation says what a check's query must give, as a noun phrase.
func Expectation(e *v1alpha1.Expectation) string {
	switch {
	case e.Tolerance != nil:
		return Setting(e.Value) + ", give or take " + Setting(e.Tolerance)
	case e.Range != nil:
		return "a value " + strings.Replace(between(e.Range.Min, e.Range.Max), "at ", "of at ", 1)
	case e.RowCount != nil:
		return Count(int(*e.RowCount), "row")
	case e.Rows != nil:
		return "exactly " + Count(len(e.Rows), "given row")
	default:
		return Setting(e.Value)
	}
}

// Write says where a node's rows go, as a verb in its plain form and what follows that. The verb is ""
// for a node without rows.
func Write(node *v1alpha1.Node) (verb, rest string) {
	switch node.Target() {
	case v1alpha1.TargetCaller:
		return "return", "its rows as the pipeline's result"
	case v1alpha1.TargetContext:
		return "hand", "the values of its one row to later steps"
	case v1alpha1.TargetScratch:
		return "keep", "its rows as " + node.Output.Table + " for later steps"
	case v1alpha1.TargetDatasource:
	default:
		return "", ""
	}
	out := node.Output
	table := out.Table + " in " + out.Datasource
	switch {
	case out.Mode == v1alpha1.WriteMerge:
		return "update", "the rows of " + table + " that have the same " + List(out.Keys) + ", adding the others"
	case out.Mode == v1alpha1.WriteReplace && out.Where != "":
		return "replace", "the rows of " + table + " that meet the condition " + strings.Join(strings.Fields(out.Where), " ")
	case out.Mode == v1alpha1.WriteReplace:
		return "replace", "all the rows of " + table
	default:
		return "add", "its rows to those already in " + table
	}
}

var storages = map[string]string{
	"view":              "a view, worked out afresh whenever it is read",
	"table":             "a table, rebuilt in full by every run",
	"incremental":       "an incremental table, which keeps its rows from one run to the next",
	"ephemeral":         "part of the models that read it, and is not stored",
	"materialized_view": "a view whose rows the warehouse stores and refreshes",
	"disabled":          "switched off, and is not built",
}

// Storage says how dbt keeps a model, after "is".
func Storage(materialized string) string {
	return cmp.Or(storages[materialized], "stored as "+materialized)
}

// Pinned is a noun phrase for a version.
func Pinned(pin v1alpha1.Pin) string {
	if pin.Version == 0 {
		return "the current release of " + v1alpha1.ID(pin.ID)
	}
	return fmt.Sprintf("version %d of %s", pin.Version, v1alpha1.ID(pin.ID))
}

// Check says what a check demands, and when.
func Check(check *v1alpha1.Check) string {
	when := "before a release"
	if check.EveryRun {
		when += " and in every run"
	}
	return when + ", a query on " + check.Source + " must give " + Expectation(&check.Expected)
}

var whenWords = map[string]string{"eq": "is", "ne": "is not", "lt": "is less than", "le": "is at most", "gt": "is more than", "ge": "is at least"}

// When is a clause for the condition of a template's if.
func When(condition string) string {
	parts := strings.Fields(condition)
	key := func(part string) bool { return keyName.MatchString(part) }
	switch {
	case len(parts) == 1 && key(parts[0]):
		return parts[0][1:] + " is set"
	case len(parts) == 2 && parts[0] == "not" && key(parts[1]):
		return parts[1][1:] + " is not set"
	case len(parts) == 3 && whenWords[parts[0]] != "" && key(parts[1]):
		return parts[1][1:] + " " + whenWords[parts[0]] + " " + strings.TrimPrefix(parts[2], ".")
	default:
		return "the condition " + strings.Join(parts, " ") + " holds"
	}
}

var keyName = regexp.MustCompile(`^\.\w+$`)
