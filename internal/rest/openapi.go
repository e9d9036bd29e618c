package rest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/app"
	"github.com/datapipelines-dev/datapipelines/internal/result"
	"github.com/datapipelines-dev/datapipelines/internal/wire"
)

type object = map[string]any

// OpenAPI gives the document that describes the routes of operations, as JSON.
func OpenAPI(operations []*app.Operation) []byte {
	text, _ := json.Marshal(openAPI(operations)) // It holds only text.
	return text
}

func serveOpenAPI(operations []*app.Operation) http.Handler {
	document := sync.OnceValue(func() []byte { return OpenAPI(operations) })
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(document())
	})
}

func openAPI(operations []*app.Operation) object {
	paths := map[string]object{}
	for _, op := range routed(operations) {
		method, path := routeOf(op)
		if paths[path] == nil {
			paths[path] = object{}
		}
		paths[path][strings.ToLower(method)] = describe(op)
	}
	return object{
		"openapi":  "3.1.0",
		"info":     object{"title": "Datapipelines", "version": v1alpha1.GroupVersion.Version},
		"paths":    paths,
		"security": []object{{"bearer": []string{}}, {"key": []string{}}, {"cookie": []string{}}},
		"components": object{
			"securitySchemes": object{
				"bearer": object{"type": "http", "scheme": "bearer"},
				"key":    object{"type": "apiKey", "in": inHeader, "name": HeaderKey},
				"cookie": object{"type": "apiKey", "in": "cookie", "name": sessionCookie},
			},
			"responses": object{"Failure": object{
				"description": "Any failure. Its code decides the status.",
				"content":     object{"application/json": object{"schema": enveloped("error", wire.SchemaOf(reflect.TypeFor[app.Failure](), nil))}},
			}},
		},
	}
}

func describe(op *app.Operation) object {
	text := &wire.Schema{Type: "string"}
	parameters := []object{
		{"name": HeaderWorkspace, "in": inHeader, "schema": text, "description": "The workspace, unless the credential belongs to one."},
		{"name": HeaderCorrelationID, "in": inHeader, "schema": text, "description": "Repeated in the answer, the logs and the audit log."},
	}
	body := wire.SchemaOf(op.Input, op.Definition)
	for _, field := range wire.Fields(op.Input) {
		if place := placeOf(op, field); place != inBody {
			name := cmp.Or(field.Tag.Get("header"), field.Wire)
			parameters = append(parameters, object{"name": name, "in": place, "required": place == inPath || field.Required(), "schema": body.Properties[field.Wire]})
			delete(body.Properties, field.Wire)
			body.Required = slices.DeleteFunc(body.Required, func(name string) bool { return name == field.Wire })
		}
	}
	area, _, _ := strings.Cut(op.Route[strings.Index(op.Route, "/")+1:], "/")
	described := object{
		"operationId": op.Name, "summary": op.Summary, "tags": []string{area}, "parameters": parameters,
		"x-permission": op.Permission.Name, "x-changes-state": op.Writes,
		"responses": object{
			"200":     object{"description": "Success.", "content": contentOf(op)},
			"default": object{"$ref": "#/components/responses/Failure"},
		},
	}
	if len(body.Properties) > 0 {
		described["requestBody"] = object{"required": len(body.Required) > 0, "content": object{"application/json": object{"schema": body}}}
	}
	return described
}

func contentOf(op *app.Operation) object {
	if streams(op) {
		return object{"text/event-stream": object{"schema": &wire.Schema{Type: "string"}}}
	}
	content := object{}
	if op.Output == reflect.TypeFor[app.Page]() {
		for _, format := range result.Formats {
			content[format.MediaType] = object{}
		}
	}
	content["application/json"] = object{"schema": enveloped("data", wire.SchemaOf(op.Output, op.Definition))}
	return content
}

func enveloped(member string, schema *wire.Schema) *wire.Schema {
	return &wire.Schema{
		Type: "object", Required: []string{"schema_version", "correlation_id", member},
		Properties: map[string]*wire.Schema{"schema_version": {Type: "integer"}, "correlation_id": {Type: "string"}, member: schema},
	}
}
