// Package calculator is the catalog of pure functions that a CALCULATOR node can call: calendar and
// fiscal arithmetic, exact decimal arithmetic, and choices between values.
package calculator

import (
	"fmt"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

//go:generate go run ../../hack/calculators ../../docs/calculators.md

// The types that stand for several. Within one call each of them becomes one type: that of its
// keys, or else of its literals.
const (
	// Number is any of the four numeric types. It becomes DECIMAL, or BIGDECIMAL if an input is BIG.
	Number datatype.Type = "NUMBER"
	// Any and Other are any two types.
	Any   datatype.Type = "ANY"
	Other datatype.Type = "OTHER"
)

// Kind is one calculator.
type Kind struct {
	Name        string   `json:"kind"`
	Group       string   `json:"group"`
	Description string   `json:"description"`
	Inputs      []Input  `json:"inputs"`
	Outputs     []Output `json:"outputs"`
	Example     Example  `json:"example"`

	// compute gives a value for each output. It is never called with an input that fails its check.
	compute func(arguments) ([]datatype.Value, error)
}

// Input is a value that a calculator takes.
type Input struct {
	Name        string        `json:"name"`
	Type        datatype.Type `json:"type"`
	List        bool          `json:"list,omitempty"`
	Optional    bool          `json:"optional,omitempty"`
	Description string        `json:"description"`
	// Default is what an optional input is when it is left out, as a node would write it in JSON.
	Default string `json:"default,omitempty"`
	// Choices are the only values that it may have, in any letter case.
	Choices []string `json:"choices,omitempty"`

	check func(text string) error
	// nullable is true when NULL is a value like any other, and does not make the outputs NULL.
	nullable bool
}

// Output is a value that a calculator gives.
type Output struct {
	Name string        `json:"name"`
	Type datatype.Type `json:"type"`
}

// Example is a call, with its inputs in JSON, and the text of its outputs.
type Example struct {
	Inputs  string   `json:"inputs"`
	Outputs []string `json:"outputs"`
}

var catalog = slices.Concat(
	group("Calendar", calendarKinds), group("Periods", periodKinds), group("Text and zones", textKinds),
	group("Numbers", numberKinds), group("Values", valueKinds),
)

func group(name string, kinds []Kind) []Kind {
	for i := range kinds {
		kinds[i].Group = name
	}
	return kinds
}

// Catalog lists every calculator, group by group.
func Catalog() []Kind { return slices.Clone(catalog) }

// Find looks a calculator up by its name.
func Find(name string) (*Kind, error) {
	names := make([]string, len(catalog))
	for i := range catalog {
		if names[i] = catalog[i].Name; names[i] == name {
			return &catalog[i], nil
		}
	}
	return nil, fault.CalculatorUnknown.Errorf("there is no calculator %q%s", fault.Cut(name, 60), fault.Suggest(name, slices.Values(names)))
}

// Signature shows the inputs at a glance, such as round(value, places?, mode?).
func (k *Kind) Signature() string {
	names := make([]string, len(k.Inputs))
	for i, input := range k.Inputs {
		if names[i] = input.Name; input.List {
			names[i] += "[]"
		}
		if input.Optional {
			names[i] += "?"
		}
	}
	return k.Name + "(" + strings.Join(names, ", ") + ")"
}

// or makes the input optional.
func (i Input) or(fallback string) Input {
	i.Optional, i.Default = true, fallback
	return i
}

// admit checks a value for what its type does not say.
func (i Input) admit(value datatype.Value) error {
	switch {
	case value.Null:
	case i.Choices != nil && !slices.Contains(i.Choices, strings.ToLower(value.Text)):
		return fmt.Errorf("%q is not one of %s", fault.Cut(value.Text, 60), strings.Join(i.Choices, ", "))
	case (i.Type == datatype.Date || i.Type == datatype.Timestamp) && strings.HasSuffix(value.Text, "infinity"):
		return fmt.Errorf("%s has no place in the calendar", value.Text)
	case i.check != nil:
		return i.check(value.Text)
	case i.Type == datatype.Integer:
		_, err := datatype.FromText(i.Type, value.Text)
		return err
	}
	return nil
}

func gives(t datatype.Type) []Output { return []Output{{Name: "value", Type: t}} }

func example(inputs string, outputs ...string) Example {
	return Example{Inputs: inputs, Outputs: outputs}
}
