package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const maxListItems = 10_000

// The window of time that a run is for. A Schedule or a backfill gives them, and so may any caller.
const (
	IntervalStart = "interval_start"
	IntervalEnd   = "interval_end"
)

// Undeclared are the keys that a caller may give although they are not among a pipeline's
// parameters: the window, and those of calculators. One that is not given has no value at all, not even NULL.
func Undeclared(definition *v1alpha1.PipelineDefinition) map[string]v1alpha1.Parameter {
	instant := v1alpha1.Parameter{Type: string(datatype.Timestamp)}
	keys := map[string]v1alpha1.Parameter{IntervalStart: instant, IntervalEnd: instant}
	for key, t := range Calculated(definition) {
		if t != "" {
			keys[key] = v1alpha1.Parameter{Type: string(t)}
		}
	}
	maps.DeleteFunc(keys, func(name string, _ v1alpha1.Parameter) bool {
		_, declared := definition.Parameters[name]
		return declared
	})
	return keys
}

// Values gives each parameter its value: the given one, else its default, else NULL. Problems are
// reported below path, and leave their parameters without a value.
func Values(definition *v1alpha1.PipelineDefinition, given map[string]apiextensionsv1.JSON, path string) (map[string]datatype.Value, fault.Problems) {
	var problems fault.Problems
	known := Undeclared(definition)
	maps.DeleteFunc(known, func(name string, _ v1alpha1.Parameter) bool { return isNull(given[name].Raw) })
	maps.Copy(known, definition.Parameters)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, takes := known[name]; !takes && !isNull(given[name].Raw) {
			problems.Add(fault.ParameterUnknown, path+"."+name, "the pipeline has no such parameter%s", fault.Suggest(name, maps.Keys(known)))
		}
	}
	values := make(map[string]datatype.Value, len(known))
	for _, name := range slices.Sorted(maps.Keys(known)) {
		parameter, raw := known[name], given[name].Raw
		if isNull(raw) && parameter.Default != nil {
			raw = parameter.Default.Raw
		}
		switch value, err := Value(parameter, raw); {
		case err != nil:
			problems.Add(fault.CodeOf(fault.ParameterInvalid.Default(err)), path+"."+name, "%v", err)
		case value.Null && parameter.Needed():
			problems.Add(fault.ParameterRequired, path+"."+name, "a value of type %s is required", parameter.Type)
		default:
			values[name] = value
		}
	}
	return values, problems
}

// isNull counts no value as a null too, since Kubernetes drops a null on its way in.
func isNull(raw []byte) bool { return len(raw) == 0 || string(raw) == "null" }

// Value reads JSON as a value of the parameter, within its constraints.
func Value(parameter v1alpha1.Parameter, raw []byte) (datatype.Value, error) {
	declared := datatype.Type(parameter.Type)
	if isNull(raw) {
		return datatype.Value{Type: declared, Null: true, List: parameter.List}, nil
	}
	allowed, err := ReadConstraints(parameter)
	if err != nil {
		return datatype.Value{}, err
	}
	if !parameter.List {
		return allowed.read(raw)
	}
	var given []json.RawMessage
	if json.Unmarshal(raw, &given) != nil {
		given = []json.RawMessage{raw} // One value is a list of one.
	}
	if len(given) > maxListItems {
		return datatype.Value{}, fmt.Errorf("the list has %d items; the most is %d", len(given), maxListItems)
	}
	items := make([]datatype.Value, len(given))
	for i, item := range given {
		if items[i], err = allowed.read(item); err == nil && items[i].Null {
			err = errors.New("a list holds no null")
		}
		if err != nil {
			return datatype.Value{}, fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return datatype.ListOf(declared, items), nil
}
