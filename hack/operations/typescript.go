package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/rest"
	"github.com/datapipelines-dev/datapipelines/internal/wire"
)

// These are the parts of OpenAPI that a client needs.
type (
	document struct {
		Paths      map[string]map[string]operation
		Components struct{ Responses map[string]payload }
	}
	operation struct {
		OperationID string
		Permission  string `json:"x-permission"`
		Parameters  []parameter
		RequestBody payload
		Responses   map[string]payload
	}
	parameter struct {
		Name, In string
		Required bool
		Schema   *wire.Schema
	}
	payload struct {
		Content map[string]struct{ Schema *wire.Schema }
	}
)

func (p payload) schema() *wire.Schema {
	return cmp.Or(p.Content["application/json"].Schema, &wire.Schema{Type: "object"})
}

const module = `// Generated from the OpenAPI document by make generate. DO NOT EDIT.

export type Permission =
%s

export type Failure = %s;

export const routes = {
%s
} as const;

/** The JSON Schema of each family's definition. */
export const definitions = {
%s
};

export interface Operations {
%s
}
`

// typeScript writes a line for each operation's route and for its types, so that changes merge.
func typeScript(openAPI []byte) ([]byte, error) {
	var api document
	if err := json.Unmarshal(openAPI, &api); err != nil {
		return nil, err
	}
	var permissions, routes, definitions, types []string
	for _, permission := range access.Catalog() {
		permissions = append(permissions, fmt.Sprintf("  | %q", permission.Name))
	}
	for path, methods := range api.Paths {
		for method, op := range methods {
			input, headers := op.input()
			routes = append(routes, fmt.Sprintf("  %s: { method: %q, path: %q, permission: %q, headers: [%s] },",
				op.OperationID, strings.ToUpper(method), path, op.Permission, strings.Join(headers, ", ")))
			if family, updates := strings.CutSuffix(op.OperationID, "s_update"); updates && input.Properties["definition"] != nil {
				definitions = append(definitions, fmt.Sprintf("  %s: %s,", family, asJSON(input.Properties["definition"])))
			}
			types = append(types, fmt.Sprintf("  %s: { input: %s; output: %s };",
				op.OperationID, typeOf(input), typeOf(op.Responses["200"].schema().Properties["data"])))
		}
	}
	failure := api.Components.Responses["Failure"].schema().Properties["error"]
	return fmt.Appendf(nil, module, lines(permissions), typeOf(failure), lines(routes), lines(definitions), lines(types)), nil
}

func asJSON(schema *wire.Schema) []byte {
	text, _ := json.Marshal(schema) // It holds only text.
	return text
}

func lines(unordered []string) string {
	slices.Sort(unordered)
	return strings.Join(unordered, "\n")
}

// input is one object of all that an operation takes, but for the headers that every operation does.
func (op *operation) input() (input *wire.Schema, headers []string) {
	body := op.RequestBody.schema()
	input = &wire.Schema{Type: "object", Properties: map[string]*wire.Schema{}, Required: body.Required}
	maps.Copy(input.Properties, body.Properties)
	for _, parameter := range op.Parameters {
		if parameter.Name == rest.HeaderWorkspace || parameter.Name == rest.HeaderCorrelationID {
			continue
		}
		input.Properties[parameter.Name] = parameter.Schema
		if parameter.Required {
			input.Required = append(input.Required, parameter.Name)
		}
		if parameter.In == "header" {
			headers = append(headers, fmt.Sprintf("%q", parameter.Name))
		}
	}
	return input, headers
}

func typeOf(schema *wire.Schema) string {
	switch {
	case schema == nil || schema.Type == "":
		return "unknown"
	case schema.Type == "integer":
		return "number"
	case schema.Type == "array":
		return typeOf(schema.Items) + "[]"
	case schema.Type != "object":
		return schema.Type
	case schema.AdditionalProperties != nil:
		return "Record<string, " + typeOf(schema.AdditionalProperties) + ">"
	case len(schema.Properties) == 0:
		return "Record<string, never>"
	}
	var members []string
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		key := name
		if strings.Contains(name, "-") {
			key = fmt.Sprintf("%q", name)
		}
		if !slices.Contains(schema.Required, name) {
			key += "?"
		}
		members = append(members, key+": "+typeOf(schema.Properties[name]))
	}
	return "{ " + strings.Join(members, "; ") + " }"
}
