package plan

import (
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Values gives each declared parameter its value: the given one, else its default, else NULL.
// Problems are reported below path, and leave their parameters without a value.
func Values(declared map[string]v1alpha1.Parameter, given map[string]apiextensionsv1.JSON, path string) (map[string]datatype.Value, fault.Problems) {
	var problems fault.Problems
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, known := declared[name]; !known {
			problems.Add(fault.ParameterUnknown, path+"."+name, "the pipeline has no such parameter%s", fault.Suggest(name, maps.Keys(declared)))
		}
	}
	values := make(map[string]datatype.Value, len(declared))
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		parameter := declared[name]
		value, err := Value(parameter, given[name].Raw)
		// Kubernetes drops a null on its way in, so a null and no value are the same everywhere.
		if err == nil && value.Null && parameter.Default != nil {
			value, err = Value(parameter, parameter.Default.Raw)
		}
		switch {
		case err != nil:
			problems.Add(fault.ParameterInvalid, path+"."+name, "%v", err)
		case value.Null && parameter.Required:
			problems.Add(fault.ParameterRequired, path+"."+name, "a value of type %s is required", parameter.Type)
		default:
			values[name] = value
		}
	}
	return values, problems
}

// Value reads JSON as a value of the parameter.
func Value(parameter v1alpha1.Parameter, raw []byte) (datatype.Value, error) {
	value, err := datatype.FromJSON(datatype.Type(parameter.Type), raw)
	if err != nil || parameter.Precision == nil || parameter.Scale == nil {
		return value, err
	}
	return value.WithScale(int(*parameter.Precision), int(*parameter.Scale))
}
