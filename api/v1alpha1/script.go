package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Language is what a template's body is written in.
type Language string

// The languages.
const (
	SQL        Language = "sql"
	JSONata    Language = "jsonata"
	JavaScript Language = "javascript"
)

// IsScript reports whether the template is for a SCRIPT node.
func (d *TemplateDefinition) IsScript() bool { return d.Type == JSONata || d.Type == JavaScript }

// ScriptMode says how often a script is called, and what it gives.
type ScriptMode string

// The modes.
const (
	ModeRow   ScriptMode = "row"
	ModeTable ScriptMode = "table"
	ModeValue ScriptMode = "value"
)

// Contract is what a script takes and gives.
type Contract struct {
	// Mode is row, to be called for each row of one table; table, to be called once and give rows; or
	// value, to be called once and give one value.
	Mode ScriptMode `json:"mode,omitempty"`
	// Inputs are the members of the script's input, by name.
	Inputs map[string]Shape `json:"inputs,omitempty"`
	// Output is a table, or in value mode a value.
	Output Shape `json:"output,omitzero"`
	// Rejects lets the script set rows aside with reject(reason).
	Rejects bool `json:"rejects,omitempty"`
}

// IsZero reports whether there is no contract.
func (c Contract) IsZero() bool {
	return c.Mode == "" && len(c.Inputs) == 0 && !c.Output.IsTable() && c.Output.ValueType == ValueType{} && !c.Output.List && !c.Rejects
}

// Shape is a table, which has columns, or else a value, which has a type.
type Shape struct {
	// Columns are those of a table.
	Columns   []ScriptColumn `json:"columns,omitempty"`
	ValueType `json:",inline"`
	// List makes a value a list of its type.
	List bool `json:"list,omitempty"`
}

// IsTable reports whether the shape is a table's.
func (s Shape) IsTable() bool { return len(s.Columns) > 0 }

// ScriptColumn is a column that a script takes or gives.
type ScriptColumn struct {
	// Name is the column's name, and its member's in a row.
	Name      string `json:"name,omitempty"`
	ValueType `json:",inline"`
}

// ValueType is the type of a column or a value.
type ValueType struct {
	// Type is BOOLEAN, INTEGER, BIGINTEGER, DECIMAL, BIGDECIMAL, STRING, DATE, TIME or TIMESTAMP. A
	// value may also be an OBJECT, which is any JSON, and which only another script can take.
	Type string `json:"type,omitempty"`
	// Precision is how many digits a decimal may have in all. It goes with scale.
	Precision *int32 `json:"precision,omitempty"`
	// Scale is how many of those digits follow the point.
	Scale *int32 `json:"scale,omitempty"`
	// Required refuses NULL.
	Required bool `json:"required,omitempty"`
}

// Invariant is something that holds after every call of a script, in tests and in runs.
type Invariant struct {
	// Name names the invariant: lowercase letters, digits and underscores, 63 at most.
	Name string `json:"name,omitempty"`
	// Expression is JSONata that gives true. It sees inputs, rejects, and rows or value.
	Expression string `json:"expression,omitempty"`
}

// ScriptTest is an input, and what a script must make of it.
type ScriptTest struct {
	// Name names the test: lowercase letters, digits and underscores, 63 at most.
	Name string `json:"name,omitempty"`
	// Input has a list of rows for each table, and each value. What it leaves out is empty, or NULL.
	Input map[string]apiextensionsv1.JSON `json:"input,omitempty"`
	// Now is the timestamp that the script's clock shows. The default is 2026-01-01T00:00:00Z.
	Now string `json:"now,omitempty"`
	// Expected is the result that passes.
	Expected ScriptExpectation `json:"expected,omitzero"`
}

// ScriptExpectation holds output and rejects, or else refusal.
type ScriptExpectation struct {
	// Output is the list of rows, in order, or the value. Left out, it is no rows, or NULL.
	Output *apiextensionsv1.JSON `json:"output,omitempty"`
	// Rejects are the reasons of the rejected rows, in order.
	Rejects []string `json:"rejects,omitempty"`
	// Refusal is the code that the script must fail with, such as pipeline.script.evaluation_failed.
	Refusal string `json:"refusal,omitempty"`
}

// IsZero keeps a test's hash the same whether it leaves rejects out or lists none.
func (e ScriptExpectation) IsZero() bool {
	return e.Output == nil && len(e.Rejects) == 0 && e.Refusal == ""
}
