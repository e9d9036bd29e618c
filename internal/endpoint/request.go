package endpoint

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"unicode/utf8"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

const (
	maxValueBytes = 4 << 10
	maxNameShown  = 100
)

// Given are a call's values, by name.
type Given = map[string]apiextensionsv1.JSON

// Read takes the values of a URL that matches the pattern. Each is text, which is exact for every
// type, and a list's name is repeated. What is wrong with their form is left out, and reported.
func (p Pattern) Read(definition *v1alpha1.PipelineDefinition, segments []string, query url.Values) (Given, fault.Problems) {
	texts := make(map[string][]string, len(query)+len(p))
	maps.Copy(texts, query)
	var problems fault.Problems
	for i, segment := range p {
		if !isVariable(segment) {
			continue
		}
		name := segment[1 : len(segment)-1]
		if query.Has(name) {
			problems.Add(fault.ParameterRepeated, "parameters."+name, "the path gives it; leave it out of the query")
		}
		texts[name] = segments[i : i+1]
	}
	given := make(Given, len(texts))
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		values, path := texts[name], "parameters."+fault.Cut(name, maxNameShown)
		switch parameter, declared := definition.Parameters[name]; {
		case slices.ContainsFunc(values, func(text string) bool { return len(text) > maxValueBytes || !utf8.ValidString(text) }):
			problems.Add(fault.ParameterInvalid, path, "a value is UTF-8, of up to %d bytes", maxValueBytes)
		case parameter.List:
			given[name] = asJSON(values)
		case len(values) > 1 && declared:
			problems.Add(fault.ParameterRepeated, path, "it is given %d times, and is not a list", len(values))
		default:
			given[name] = asJSON(values[0])
		}
	}
	return given, problems
}

func asJSON[T string | []string](text T) apiextensionsv1.JSON {
	raw, _ := json.Marshal(text) // It is only text.
	return apiextensionsv1.JSON{Raw: raw}
}

// Check refuses the names that the pipeline does not declare, even a window's or a calculator's,
// which a run would take. Planning judges the values; if it will not be reached, because of those
// names or of what could not be read, they are judged here, so that all is reported at once.
func Check(definition *v1alpha1.PipelineDefinition, given Given, caller func() plan.Caller, unread fault.Problems) fault.Problems {
	problems, declared := slices.Clone(unread), maps.Clone(given)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, takes := definition.Parameters[name]; !takes {
			delete(declared, name)
			problems.Add(fault.ParameterUnknown, "parameters."+fault.Cut(name, maxNameShown), "there is no such parameter%s", fault.Suggest(name, maps.Keys(Takes(definition))))
		}
	}
	if len(problems) == 0 {
		return nil
	}
	_, wrong := caller().Values(definition, declared, "parameters")
	return append(problems, wrong.Except(unread)...)
}

// Takes are the parameters that a request may give.
func Takes(definition *v1alpha1.PipelineDefinition) map[string]v1alpha1.Parameter {
	takes := maps.Clone(definition.Parameters)
	maps.DeleteFunc(takes, func(_ string, parameter v1alpha1.Parameter) bool { return parameter.FromCaller != nil })
	return takes
}
