package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/calculator"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// CalculatorKeys are the keys that a CALCULATOR node writes, in the order of its outputs. One that
// the node does not name is "".
func CalculatorKeys(node *v1alpha1.Node, kind *calculator.Kind) []string {
	if len(kind.Outputs) == 1 {
		return []string{node.ContextKey}
	}
	keys := make([]string, len(kind.Outputs))
	for i, output := range kind.Outputs {
		keys[i] = node.ContextKeys[output.Name]
	}
	return keys
}

// Calculated gives the type of each key that a calculator writes. It is "" for one that takes its
// type from a query's or a script's key, which only the run will tell.
func Calculated(definition *v1alpha1.PipelineDefinition) map[string]datatype.Type {
	types, writers := map[string]datatype.Type{}, map[string]func(){}
	var typeOf calculator.Keys = func(key string) datatype.Value {
		if parameter, declared := definition.Parameters[key]; declared {
			return datatype.Value{Type: datatype.Type(parameter.Type), List: parameter.List}
		}
		if _, begun := types[key]; !begun && writers[key] != nil {
			writers[key]()
		}
		return datatype.Value{Type: cmp.Or(types[key], builtinTypes[key])}
	}
	var all []string
	for i := range definition.Nodes {
		node := &definition.Nodes[i]
		if node.Type != v1alpha1.NodeCalculator {
			continue
		}
		kind, err := calculator.Find(node.Kind)
		if err != nil {
			continue
		}
		keys := CalculatorKeys(node, kind)
		all = append(all, keys...)
		for at, key := range keys {
			writers[key] = func() {
				types[key] = "" // Calculators that read each other end here.
				call, _ := kind.Bind(node.Inputs, typeOf)
				types[key] = call.Types[at]
			}
		}
	}
	for _, key := range all {
		typeOf(key)
	}
	return types
}

// addCalculator takes in the keys that a valid CALCULATOR node reads and writes.
func (f *Flow) addCalculator(node *v1alpha1.Node) error {
	kind, err := calculator.Find(node.Kind)
	if err != nil {
		return err
	}
	f.Provides = CalculatorKeys(node, kind)
	_, _ = kind.Bind(node.Inputs, func(key string) datatype.Value {
		f.Uses = append(f.Uses, key)
		return datatype.Value{}
	})
	return nil
}

// supplied reports whether the caller has given the keys that a node would write.
func supplied(keys []string, values map[string]datatype.Value) (bool, error) {
	lacking := slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		_, given := values[key]
		return given
	})
	if len(lacking) > 0 && len(lacking) < len(keys) {
		return false, fault.CalculatorKeysPartial.Errorf("give all of %s, or none; %s is missing", strings.Join(keys, ", "), lacking[0])
	}
	return len(lacking) < len(keys), nil
}

// calculation binds a CALCULATOR node to a run's values.
func calculation(node *v1alpha1.Node, values map[string]datatype.Value) (*calculator.Call, error) {
	kind, err := calculator.Find(node.Kind)
	if err != nil {
		return nil, err
	}
	call, problems := kind.Bind(node.Inputs, func(key string) datatype.Value { return values[key] })
	if len(problems) > 0 {
		// Validation could not know the type of a key that a query gives.
		return nil, fault.CalculatorFailed.Errorf("%s: %s", problems[0].Path, problems[0].Message)
	}
	return call, nil
}
