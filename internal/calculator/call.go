package calculator

import (
	"strconv"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Call is a calculator with its inputs read, and its types settled.
type Call struct {
	// Types are those of the outputs, in the order of the kind's. One is "" if it is that of a key
	// whose type is not known.
	Types []datatype.Type

	kind *Kind
	args arguments
}

// Run gives a value for each output. As in SQL, they are NULL when an input that they need is.
func (c *Call) Run() (outputs []datatype.Value, err error) {
	null := false
	for _, input := range c.kind.Inputs {
		for _, value := range c.args[input.Name] {
			if err := input.admit(value); err != nil {
				return nil, fault.CalculatorFailed.Errorf("%s: %s: %w", c.kind.Name, input.Name, err)
			}
			null = null || value.Null && !input.nullable
		}
	}
	if null {
		outputs = make([]datatype.Value, len(c.Types))
	} else if outputs, err = c.kind.compute(c.args); err != nil {
		return nil, fault.CalculatorFailed.Errorf("%s: %w", c.kind.Name, err)
	}
	for i := range outputs {
		outputs[i].Type, outputs[i].Null = c.Types[i], outputs[i].Null || null
	}
	return outputs, nil
}

// arguments are the values of a call's inputs. An input that is not a list has one at most.
type arguments map[string][]datatype.Value

func (a arguments) value(name string) datatype.Value {
	if len(a[name]) == 0 {
		return datatype.Value{Null: true}
	}
	return a[name][0]
}

func (a arguments) text(name string) string   { return a.value(name).Text }
func (a arguments) choice(name string) string { return strings.ToLower(a.text(name)) }
func (a arguments) date(name string) day      { return dayFrom(a.value(name)) }

func (a arguments) integer(name string) int {
	n, _ := strconv.Atoi(a.text(name))
	return n
}

func one(text string) ([]datatype.Value, error) { return []datatype.Value{{Text: text}}, nil }

func integer(n int) ([]datatype.Value, error) { return one(strconv.Itoa(n)) }
