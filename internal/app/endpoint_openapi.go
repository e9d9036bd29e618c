package app

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/access"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/endpoint"
	"github.com/datapipelines-dev/datapipelines/internal/result"
	"github.com/datapipelines-dev/datapipelines/internal/wire"
)

func init() {
	define(Operation{
		Name: "endpoints_openapi", Route: "GET /endpoints-openapi", Permission: access.ReadEndpoints, Reach: People,
		Summary: "Describe all of the workspace's Endpoints in OpenAPI. An endpoint key gets its own part at /api/openapi.json.",
	}, func(c *Call, ctx context.Context, _ *Done) (json.RawMessage, error) {
		return c.OpenAPI(ctx, &Credential{Home: c.Namespace, HomeUID: c.workspace.UID})
	})
}

// EndpointFormats are those that a call may ask for. The first is the default.
var EndpointFormats = slices.DeleteFunc(slices.Clone(result.Formats), func(format result.Format) bool {
	return !slices.Contains([]string{"json", "csv", "csv-raw", "arrow"}, format.Name)
})

// Accepted is the answer to a call whose run goes on.
type Accepted struct {
	ID        string         `json:"id" doc:"The run's."`
	Phase     v1alpha1.Phase `json:"phase"`
	ResultURL string         `json:"result_url" doc:"With the same key it answers 202 until the run has finished, and then as the call would have."`
}

// allRows is the JSON of a call's answer.
type allRows struct {
	Schema []datatype.Field    `json:"schema"`
	Rows   [][]json.RawMessage `json:"rows" doc:"Each in the order of the schema."`
}

type object = map[string]any

// OpenAPI describes what a credential may call.
func (a *App) OpenAPI(ctx context.Context, credential *Credential) (json.RawMessage, error) {
	offers, err := a.Offers(ctx, credential)
	if err != nil {
		return nil, err
	}
	paths := object{}
	for _, offer := range offers {
		paths[endpoint.Root+offer.Spec.Path] = object{"get": object{
			"operationId": offer.Name, "description": offer.Description(), "tags": offer.Pattern[:1], "parameters": parametersOf(&offer),
			"responses": object{"200": response("Rows"), "202": response("Accepted"), "default": response("Failure")},
		}}
	}
	return json.Marshal(object{
		"openapi": "3.1.0", "info": object{"title": "Published endpoints", "version": "1"}, "paths": paths,
		"security":   []object{{"bearer": []string{}}},
		"components": object{"securitySchemes": object{"bearer": object{"type": "http", "scheme": "bearer"}}, "responses": responses()},
	})
}

func response(name string) object { return object{"$ref": "#/components/responses/" + name} }

func parametersOf(offer *Offer) []object {
	parameters, takes, inPath := []object{}, endpoint.Takes(offer.Definition), offer.Pattern.Variables()
	for _, name := range slices.Sorted(maps.Keys(takes)) {
		parameter := object{"name": name, "in": "query", "required": takes[name].Required, "schema": endpoint.SchemaOf(takes[name])}
		if slices.Contains(inPath, name) {
			parameter["in"], parameter["required"] = "path", true
		}
		parameters = append(parameters, parameter)
	}
	if _, taken := offer.Definition.Parameters[QueryFormat]; taken {
		return parameters
	}
	var formats []string
	for _, format := range EndpointFormats {
		formats = append(formats, format.Name)
	}
	return append(parameters, object{"name": QueryFormat, "in": "query", "description": "In place of Accept.", "schema": object{"type": "string", "enum": formats}})
}

func responses() object {
	asJSON := func(member string, t reflect.Type) object {
		schema := wire.SchemaOf(t, nil)
		if member != "" {
			schema = &wire.Schema{Type: "object", Properties: map[string]*wire.Schema{member: schema}, Required: []string{member}}
		}
		return object{"application/json": object{"schema": schema}}
	}
	rows := asJSON("", reflect.TypeFor[allRows]())
	for _, format := range EndpointFormats[1:] {
		rows[format.MediaType] = object{}
	}
	return object{
		"Rows":     object{"description": "All of the rows.", "content": rows},
		"Accepted": object{"description": "The run has outlasted the endpoint's timeout, and goes on.", "content": asJSON("data", reflect.TypeFor[Accepted]())},
		"Failure":  object{"description": "Any failure. Its code decides the status.", "content": asJSON("error", reflect.TypeFor[Failure]())},
	}
}
