package endpoint

import (
	"encoding/json"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// Schema is a JSON Schema.
type Schema = map[string]any

// forms are the types as JSON gives them back. What a number could round is text.
var forms = map[datatype.Type]Schema{
	datatype.Boolean:    {"type": "boolean"},
	datatype.Integer:    {"type": "integer", "format": "int32"},
	datatype.BigInteger: {"type": "string", "pattern": `^-?[0-9]+$`},
	datatype.Decimal:    {"type": "number"},
	datatype.BigDecimal: {"type": "string", "pattern": `^-?[0-9]+(\.[0-9]+)?$`},
	datatype.String:     {"type": "string"},
	datatype.Binary:     {"type": "string", "contentEncoding": "base64"},
	datatype.Date:       {"type": "string", "format": "date"},
	datatype.Time:       {"type": "string", "examples": []string{"08:05:00"}},
	datatype.Timestamp:  {"type": "string", "format": "date-time"},
}

// InputSchema describes all the values that a request may give, as one object.
func InputSchema(definition *v1alpha1.PipelineDefinition) Schema {
	properties, required, takes := Schema{}, []string{}, Takes(definition)
	for _, name := range slices.Sorted(maps.Keys(takes)) {
		if properties[name] = SchemaOf(takes[name]); takes[name].Required {
			required = append(required, name)
		}
	}
	return Schema{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

// SchemaOf describes a valid parameter.
func SchemaOf(parameter v1alpha1.Parameter) Schema {
	schema := itemSchema(parameter)
	if parameter.List {
		schema = Schema{"type": "array", "items": schema}
	}
	if parameter.Description != "" {
		schema["description"] = parameter.Description
	}
	if parameter.Default != nil {
		value, _ := plan.Value(parameter, parameter.Default.Raw) // It is valid.
		schema["default"] = spell(value)
	}
	return schema
}

func itemSchema(parameter v1alpha1.Parameter) Schema {
	declared, constraints := datatype.Type(parameter.Type), parameter.Constraints
	schema := maps.Clone(forms[declared])
	spelled := func(given apiextensionsv1.JSON) any {
		value, _ := datatype.FromJSON(declared, given.Raw) // It is valid.
		return spell(value)
	}
	// JSON Schema bounds only what JSON has as a number.
	for keyword, bound := range map[string]*apiextensionsv1.JSON{"minimum": constraints.Min, "maximum": constraints.Max} {
		if bound != nil && schema["type"] == "string" {
			schema["x-"+keyword] = spelled(*bound)
		} else if bound != nil {
			schema[keyword] = spelled(*bound)
		}
	}
	for keyword, length := range map[string]int32{"minLength": constraints.MinLength, "maxLength": constraints.MaxLength} {
		if length > 0 {
			schema[keyword] = length
		}
	}
	if constraints.Pattern != "" {
		schema["pattern"] = "^(?:" + constraints.Pattern + ")$"
	}
	var choices []any
	for _, choice := range constraints.OneOf {
		choices = append(choices, spelled(choice))
	}
	if choices != nil {
		schema["enum"] = choices
	}
	return schema
}

// spell gives a value the form that its schema says.
func spell(value datatype.Value) any {
	switch {
	case value.Null:
		return nil
	case value.List:
		items := []any{}
		for _, item := range value.Items() {
			items = append(items, spell(item))
		}
		return items
	case forms[value.Type]["type"] == "string":
		return value.Text
	default:
		return json.RawMessage(value.Text)
	}
}
