package calculator

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Keys gives the value of a key of the run's context. Before a run it gives any value of the key's
// type, or the zero Value if only the run will tell.
type Keys func(name string) datatype.Value

var reference = regexp.MustCompile(`^\$(?:(\w+)|\{(\w+)\})$`)

// Reference reads a node's input. "$key" and "${key}" give the key. Anything else is a literal, in
// which a leading $$ stands for $.
func Reference(raw json.RawMessage) (key string, literal json.RawMessage) {
	var text string
	_ = json.Unmarshal(raw, &text) // What is not text is no reference.
	if parts := reference.FindStringSubmatch(text); parts != nil {
		return parts[1] + parts[2], nil
	}
	if strings.HasPrefix(text, "$$") {
		return "", datatype.Value{Text: text[1:]}.JSON()
	}
	return "", raw
}

// term is an operand as it was written.
type term struct {
	path string
	raw  json.RawMessage
	// key is set when it is one, and held is then its value.
	key  string
	held datatype.Value
}

type binder struct {
	keys     Keys
	problems fault.Problems
}

// Bind checks a node's inputs. The paths of the problems start at "inputs". A call with problems
// must not be run.
func (k *Kind) Bind(inputs map[string]apiextensionsv1.JSON, keys Keys) (*Call, fault.Problems) {
	b := &binder{keys: keys}
	terms, shared := map[string][]term{}, map[datatype.Type][]term{}
	for _, input := range k.Inputs {
		terms[input.Name] = b.terms(input, inputs[input.Name].Raw)
		shared[input.Type] = append(shared[input.Type], terms[input.Name]...)
	}
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		if _, known := terms[name]; !known {
			b.problems.Add(fault.CalculatorInputUnknown, "inputs."+name, "%s has no such input%s", k.Signature(), fault.Suggest(name, maps.Keys(terms)))
		}
	}
	call := &Call{kind: k, args: arguments{}}
	for _, input := range k.Inputs {
		t := settle(input.Type, shared[input.Type])
		for _, term := range terms[input.Name] {
			values, err := term.values(input, t)
			if err != nil {
				b.problems.Add(fault.CalculatorInputMismatch, term.path, "%v", err)
			}
			call.args[input.Name] = append(call.args[input.Name], values...)
		}
	}
	for _, output := range k.Outputs {
		call.Types = append(call.Types, settle(output.Type, shared[output.Type]))
	}
	return call, b.problems
}

// terms takes an input apart. An API server forgets a member that is null, so that is no input.
func (b *binder) terms(input Input, raw json.RawMessage) []term {
	path := "inputs." + input.Name
	if len(raw) == 0 || string(raw) == "null" {
		if !input.Optional {
			b.problems.Add(fault.CalculatorInputMissing, path, "it is missing. %s", input.Description)
		}
		if raw = json.RawMessage(input.Default); len(raw) == 0 {
			return nil
		}
	}
	var items []json.RawMessage
	if !input.List || json.Unmarshal(raw, &items) != nil {
		return b.term(input, path, raw)
	}
	var terms []term
	for i, item := range items {
		terms = append(terms, b.term(input, fmt.Sprintf("%s[%d]", path, i), item)...)
	}
	return terms
}

// term gives one term, or none if it has a problem.
func (b *binder) term(input Input, path string, raw json.RawMessage) []term {
	key, literal := Reference(raw)
	if key == "" {
		return []term{{path: path, raw: literal}}
	}
	held := b.keys(key)
	if held.List && !input.List {
		b.problems.Add(fault.CalculatorInputMismatch, path, "$%s is a list, and %s takes one value", key, input.Name)
		return nil
	}
	return []term{{path: path, key: key, held: held}}
}

// values gives the term's value as the wanted type, or the items of its list.
func (t term) values(input Input, wanted datatype.Type) ([]datatype.Value, error) {
	// A whole number from a query, such as a count, is often a BIGINTEGER, so its value decides.
	narrowed := input.Type == datatype.Integer && t.held.Type == datatype.BigInteger
	switch {
	case wanted == "":
		return nil, nil
	case t.key == "":
		value, err := datatype.FromJSON(wanted, t.raw)
		if err != nil {
			return nil, err
		}
		return []datatype.Value{value}, input.admit(value)
	case widen(t.held.Type, wanted) != wanted && !narrowed:
		return nil, fmt.Errorf("$%s is %s, and %s is needed here", t.key, t.held.Type, wanted)
	case t.held.List:
		return t.held.Items(), nil
	default:
		return []datatype.Value{t.held}, nil
	}
}

// settle gives the one type that a declared type becomes, from all the terms that have it.
func settle(declared datatype.Type, terms []term) datatype.Type {
	var settled datatype.Type
	switch declared {
	case Number:
		settled = datatype.Decimal
	case Any, Other:
	default:
		return declared
	}
	for _, term := range terms {
		settled = widen(settled, term.held.Type)
	}
	if settled == "" && slices.ContainsFunc(terms, func(t term) bool { return t.key != "" && t.held.Type == "" }) {
		return ""
	}
	for _, term := range terms {
		settled = widen(settled, literalType(term.raw))
	}
	return widen(settled, datatype.String)
}

// widen gives the numeric type that holds two others. Of any other two, it gives the first there is.
func widen(a, b datatype.Type) datatype.Type {
	switch {
	case a == "" || a == datatype.Null:
		return b
	case a == b || !a.IsNumber() || !b.IsNumber() || b == datatype.Integer:
		return a
	case a == datatype.Integer:
		return b
	default:
		return datatype.BigDecimal
	}
}

// literalType is the type that a literal has by its look, or "" for null.
func literalType(raw json.RawMessage) datatype.Type {
	if bytes.HasPrefix(raw, []byte(`"`)) {
		return datatype.String
	}
	for _, t := range []datatype.Type{datatype.Boolean, datatype.Integer, datatype.BigInteger, datatype.Decimal} {
		if value, err := datatype.FromJSON(t, raw); err == nil && !value.Null {
			return t
		}
	}
	return ""
}
