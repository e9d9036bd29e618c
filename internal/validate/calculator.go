package validate

import (
	"maps"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/calculator"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// calculatorKeys takes in the keys that a CALCULATOR node writes, which have the given types.
func (p *pipelineValidator) calculatorKeys(i int, types map[string]datatype.Type) {
	node, path := &p.Nodes[i], p.nodePath(i)
	kind, err := calculator.Find(node.Kind)
	if err != nil {
		p.keysUnknown = true
		p.refuse(fault.CodeOf(err), path+".kind", "%v", err)
		return
	}
	keys, outputs := plan.CalculatorKeys(node, kind), make([]string, len(kind.Outputs))
	for at, output := range kind.Outputs {
		outputs[at] = output.Name
	}
	switch incomplete := slices.Contains(keys, ""); {
	case len(keys) == 1 && (incomplete || node.ContextKeys != nil):
		p.keysUnknown = true
		p.refuse(fault.CalculatorOutputShape, path+".contextKey", "%s gives one value; name its key in contextKey alone", kind.Name)
	case len(keys) == 1:
		p.provide(i, path+".contextKey", keys[0], sampleOf(types[keys[0]], false))
	case incomplete || len(node.ContextKeys) > len(keys) || node.ContextKey != "":
		p.keysUnknown = true
		p.refuse(fault.CalculatorOutputShape, path+".contextKeys", "%s gives %s; name a key for each in contextKeys, and nothing else",
			kind.Name, strings.Join(outputs, " and "))
	default:
		for at, key := range keys {
			p.provide(i, path+".contextKeys."+outputs[at], key, sampleOf(types[key], false))
		}
	}
}

// sampleOf is the sample of a key that a node gives, and is zero if its type is not known.
func sampleOf(t datatype.Type, list bool) sample {
	if t == "" {
		return sample{}
	}
	value := datatype.Value{Type: t, Text: SampleTexts[t]}
	if list {
		value = datatype.ListOf(t, []datatype.Value{value, value})
	}
	return sample{value, value}
}

// calculator checks a CALCULATOR node's inputs, and returns its flow.
func (p *pipelineValidator) calculator(i int) (flow plan.Flow) {
	node, path := &p.Nodes[i], p.nodePath(i)
	kind, err := calculator.Find(node.Kind)
	if err != nil {
		return flow
	}
	read := map[string]bool{}
	_, problems := kind.Bind(node.Inputs, func(key string) datatype.Value {
		read[key] = true
		return p.samples[key].full
	})
	for _, problem := range problems {
		p.refuse(problem.Code, path+"."+problem.Path, "%s", problem.Message)
	}
	for _, name := range slices.Sorted(maps.Keys(node.Inputs)) {
		p.portable(path+".inputs."+name, string(node.Inputs[name].Raw), inText)
	}
	for _, key := range slices.Sorted(maps.Keys(read)) {
		if p.used(false, path+".inputs", key) {
			flow.Uses = append(flow.Uses, key)
		}
	}
	return flow
}
