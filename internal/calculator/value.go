package calculator

import (
	"fmt"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
)

var valueKinds = []Kind{
	{
		Name: "coalesce", Description: "The first value that is not NULL, or else NULL.",
		Inputs:  []Input{{Name: "values", Type: Any, List: true, nullable: true, Description: "The values, in the order of preference."}},
		Outputs: gives(Any),
		Example: example(`{"values": [null, "EUR", "USD"]}`, "EUR"),
		compute: func(a arguments) ([]datatype.Value, error) { return firstNotNull(a["values"]...) },
	},
	{
		Name: "if_null", Description: "A value, or a default in place of NULL.",
		Inputs: []Input{
			{Name: "value", Type: Any, nullable: true, Description: "The value."},
			{Name: "default", Type: Any, nullable: true, Description: "What to give if it is NULL."},
		},
		Outputs: gives(Any),
		Example: example(`{"value": 0, "default": 10}`, "0"),
		compute: func(a arguments) ([]datatype.Value, error) { return firstNotNull(a.value("value"), a.value("default")) },
	},
	{
		Name: "map", Description: "The item of to that stands where the value first stands in from. NULL matches NULL.",
		Inputs: []Input{
			{Name: "value", Type: Other, nullable: true, Description: "The value to look up."},
			{Name: "from", Type: Other, List: true, nullable: true, Description: "The values that are known."},
			{Name: "to", Type: Any, List: true, nullable: true, Description: "What each of them becomes."},
			{Name: "default", Type: Any, Optional: true, nullable: true, Description: "What any other value becomes. Without it, NULL."},
		},
		Outputs: gives(Any),
		Example: example(`{"value": "DE", "from": ["US", "DE"], "to": ["USD", "EUR"]}`, "EUR"),
		compute: lookUp,
	},
}

func firstNotNull(values ...datatype.Value) ([]datatype.Value, error) {
	for _, value := range values {
		if !value.Null {
			return []datatype.Value{value}, nil
		}
	}
	return []datatype.Value{{Null: true}}, nil
}

func lookUp(a arguments) ([]datatype.Value, error) {
	value, from, to := a.value("value"), a["from"], a["to"]
	if len(from) != len(to) {
		return nil, fmt.Errorf("from has %d items and to has %d; they go in pairs", len(from), len(to))
	}
	for i, known := range from {
		if known.Null == value.Null && (value.Null || datatype.Compare(value, known) == 0) {
			return firstNotNull(to[i])
		}
	}
	return firstNotNull(a.value("default"))
}
