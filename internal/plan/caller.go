package plan

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Caller is what is known of whoever a run is for, from a source that they cannot write: a key's
// attributes, or an identity provider's claims. The zero value is nobody, as a Schedule is.
type Caller struct {
	Attributes map[string]apiextensionsv1.JSON `json:"attributes,omitempty"`
	Claims     map[string]apiextensionsv1.JSON `json:"claims,omitempty"`
}

// CallerWith is the holder of some attributes. Each is text, or a list if it is written as a JSON array.
func CallerWith(attributes map[string]string) Caller {
	caller := Caller{Attributes: make(map[string]apiextensionsv1.JSON, len(attributes))}
	for name, text := range attributes {
		raw := []byte(text)
		if !strings.HasPrefix(text, "[") || !json.Valid(raw) {
			raw, _ = json.Marshal(text) // It is only text.
		}
		caller.Attributes[name] = apiextensionsv1.JSON{Raw: raw}
	}
	return caller
}

// Bind adds the caller's values to those that were given. It refuses a given value for a parameter
// that is the caller's, and a caller who lacks one, and leaves both without a value.
func (c Caller) Bind(parameters map[string]v1alpha1.Parameter, given map[string]apiextensionsv1.JSON, path string) (map[string]apiextensionsv1.JSON, fault.Problems) {
	var problems fault.Problems
	bound := make(map[string]apiextensionsv1.JSON, len(parameters))
	maps.Copy(bound, given)
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		from := parameters[name].FromCaller
		if from == nil {
			continue
		}
		delete(bound, name)
		switch value := c.value(from); {
		case !isNull(given[name].Raw):
			problems.Add(fault.ParameterFromCaller, path+"."+name, "it comes from %s, and cannot be given; leave it out", from)
		case isEmpty(value.Raw):
			problems.Add(fault.CallerValueMissing, path+"."+name, "it comes from %s, which this caller lacks", from)
		default:
			bound[name] = value
		}
	}
	return bound, problems
}

// value has no Raw if the caller has none. No caller has both attributes and claims.
func (c Caller) value(from *v1alpha1.FromCaller) apiextensionsv1.JSON {
	if value, has := c.Attributes[from.Attribute]; has && from.Attribute != "" {
		return value
	}
	if from.Claim == "" {
		return apiextensionsv1.JSON{}
	}
	return c.Claims[from.Claim]
}

// isEmpty values count as none, since a template's "if" would drop the filter that they are for.
func isEmpty(raw []byte) bool {
	var value any
	_ = json.Unmarshal(raw, &value) // What has no text stays nil.
	list, isList := value.([]any)
	return value == nil || value == "" || isList && len(list) == 0
}

// SeenBy is the part of the caller that a pipeline and its children bind. Two callers of whom it
// is equal get the same rows.
func (c Caller) SeenBy(definition *v1alpha1.PipelineDefinition, catalog Catalog) Caller {
	var seen Caller
	for _, pipeline := range WithChildren(definition, catalog) {
		for _, parameter := range pipeline.Parameters {
			if from := parameter.FromCaller; from != nil {
				seen.learn(from, c.Attributes[from.Attribute], c.Claims[from.Claim])
			}
		}
	}
	return seen
}

func (c *Caller) learn(from *v1alpha1.FromCaller, attribute, claim apiextensionsv1.JSON) {
	put := func(into *map[string]apiextensionsv1.JSON, name string, value apiextensionsv1.JSON) {
		if name == "" || isNull(value.Raw) {
			return
		}
		if *into == nil {
			*into = map[string]apiextensionsv1.JSON{}
		}
		(*into)[name] = value
	}
	put(&c.Attributes, from.Attribute, attribute)
	put(&c.Claims, from.Claim, claim)
}

// standIn is the caller whom a check's values describe. A release has no other, for the children
// of a pipeline that the check rehearses.
func standIn(definition *v1alpha1.PipelineDefinition, given map[string]apiextensionsv1.JSON) (caller Caller) {
	for name, parameter := range definition.Parameters {
		if parameter.FromCaller != nil {
			caller.learn(parameter.FromCaller, given[name], given[name])
		}
	}
	return caller
}

// Values gives each of a pipeline's parameters its value in a run for this caller, as Values does.
func (c Caller) Values(definition *v1alpha1.PipelineDefinition, given map[string]apiextensionsv1.JSON, path string) (map[string]datatype.Value, fault.Problems) {
	bound, refused := c.Bind(definition.Parameters, given, path)
	values, problems := Values(definition, bound, path)
	return values, append(refused, problems.Except(refused)...)
}
