package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// ParameterSetDefinition is the filters of a dashboard.
type ParameterSetDefinition struct {
	// DisplayName is the name that people see.
	DisplayName string `json:"displayName,omitempty"`
	// Description says what the filters are for.
	Description string `json:"description,omitempty"`
	// Parameters are shown in this order, 64 at most. A query or a rule may use those before its own.
	Parameters []Control `json:"parameters,omitempty"`
}

// Control is a parameter that a person sets. With options it is a choice, of several if it is a
// list, and without them a field to type in.
type Control struct {
	// Name is what queries bind, as :name.
	Name string `json:"name,omitempty"`
	// Label is what people see. It defaults to the name.
	Label     string `json:"label,omitempty"`
	Parameter `json:",inline"`
	// Options are the values to choose from, 1,000 at most.
	Options []Option `json:"options,omitempty"`
	// OptionsFrom queries them instead. Its columns are value, and optionally label and is_default.
	OptionsFrom *Lookup `json:"optionsFrom,omitempty"`
	// DefaultFrom queries the default of a field to type in. Its column is value.
	DefaultFrom *Lookup `json:"defaultFrom,omitempty"`
	// HiddenWhen hides the control, and holds it at its default. It is written as the condition of a
	// template's if, such as not .region.
	HiddenWhen string `json:"hiddenWhen,omitempty"`
	// DisabledWhen does the same, but leaves the control in sight.
	DisabledWhen string `json:"disabledWhen,omitempty"`
}

// Option is one value that can be chosen.
type Option struct {
	// Value is of the parameter's type.
	Value *apiextensionsv1.JSON `json:"value,omitempty"`
	// Label is what people see. It defaults to the value.
	Label string `json:"label,omitempty"`
}

// Lookup is a read-only query that fills a control in.
type Lookup struct {
	// Source is the Datasource to query, or tempdb for an empty scratch database.
	Source string `json:"source,omitempty"`
	// SQL is the query, written as a Template's body is.
	SQL string `json:"sql,omitempty"`
	// Template pins the query, in place of sql.
	Template *Pin `json:"template,omitempty"`
}

// IsChoice reports whether the control takes only the values that it offers.
func (c *Control) IsChoice() bool { return len(c.Options) > 0 || c.OptionsFrom != nil }

// Query is the control's lookup, seen as the node that would run it. It is nil if there is none.
func (c *Control) Query() *Node {
	lookup := c.OptionsFrom
	if lookup == nil {
		lookup = c.DefaultFrom
	}
	if lookup == nil {
		return nil
	}
	return &Node{ID: "lookup", Type: NodeDQL, Source: lookup.Source, SQL: lookup.SQL, Template: lookup.Template}
}

// queries is a pipeline that refers to all that the set does.
func (d *ParameterSetDefinition) queries() *PipelineDefinition {
	var all PipelineDefinition
	for i := range d.Parameters {
		if query := d.Parameters[i].Query(); query != nil {
			all.Nodes = append(all.Nodes, *query)
		}
	}
	return &all
}

// Pins implements Definition.
func (d *ParameterSetDefinition) Pins() []Ref { return d.queries().Pins() }

// Datasources lists the datasources that the lookups name, sorted and each once.
func (d *ParameterSetDefinition) Datasources() []string { return d.queries().Datasources() }
