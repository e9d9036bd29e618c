package wire

import (
	"reflect"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Schema is a JSON Schema.
type Schema struct {
	Type        string             `json:"type,omitempty"`
	Format      string             `json:"format,omitempty"`
	Description string             `json:"description,omitempty"`
	Properties  map[string]*Schema `json:"properties,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Items       *Schema            `json:"items,omitempty"`
	// AdditionalProperties is the schema of a map's values.
	AdditionalProperties *Schema `json:"additionalProperties,omitempty"`
}

// SchemaOf describes a type, which must not be recursive. A doc tag describes its field. An
// interface is described as concrete, if that is not nil, and otherwise as any value.
func SchemaOf(t, concrete reflect.Type) *Schema {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return SchemaOf(t.Elem(), concrete)
	case kind == reflect.Interface && concrete != nil:
		return SchemaOf(concrete, nil)
	case t == reflect.TypeFor[time.Time](), t == reflect.TypeFor[metav1.Time](), t == reflect.TypeFor[metav1.MicroTime]():
		return &Schema{Type: "string", Format: "date-time"}
	case kind == reflect.Interface, opaque(t):
		return &Schema{Description: "Any JSON value."}
	case kind == reflect.Struct:
		return structSchema(t, concrete)
	case kind == reflect.Map:
		return &Schema{Type: "object", AdditionalProperties: SchemaOf(t.Elem(), concrete)}
	case kind == reflect.Slice:
		return &Schema{Type: "array", Items: SchemaOf(t.Elem(), concrete)}
	case kind == reflect.String:
		return &Schema{Type: "string"}
	case kind == reflect.Bool:
		return &Schema{Type: "boolean"}
	default:
		return &Schema{Type: "integer"}
	}
}

func structSchema(t, concrete reflect.Type) *Schema {
	schema := &Schema{Type: "object", Properties: map[string]*Schema{}}
	for _, field := range Fields(t) {
		property := SchemaOf(field.Type, concrete)
		if doc := field.Tag.Get("doc"); doc != "" {
			property.Description = doc
		}
		schema.Properties[field.Wire] = property
		if field.Required() {
			schema.Required = append(schema.Required, field.Wire)
		}
	}
	return schema
}
