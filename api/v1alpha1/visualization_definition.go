package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// VisualizationDefinition is a way to show rows. It names columns but no pipeline, so any dashboard
// may use it on any source that has them.
type VisualizationDefinition struct {
	// DisplayName is the title of the tiles that set none of their own.
	DisplayName string `json:"displayName,omitempty"`
	// Description says what it shows.
	Description string `json:"description,omitempty"`
	View        `json:",inline"`
}

// Pins implements Definition.
func (*VisualizationDefinition) Pins() []Ref { return nil }

// View holds exactly one of plotly, table and kpi.
type View struct {
	// Plotly draws a chart.
	Plotly *Plotly `json:"plotly,omitempty"`
	// Table lists the rows.
	Table *Table `json:"table,omitempty"`
	// KPI shows one value of the one row.
	KPI *KPI `json:"kpi,omitempty"`
}

// Plotly is a figure in Plotly's own JSON, less what could load anything or hold markup.
type Plotly struct {
	// Data are the traces. An attribute takes a column when src follows its name, as in
	// {type: bar, xsrc: month, ysrc: revenue}.
	Data []apiextensionsv1.JSON `json:"data,omitempty"`
	// Layout is the figure's layout.
	Layout *apiextensionsv1.JSON `json:"layout,omitempty"`
	// SplitBy names a column. Each trace is then drawn once for each of its values.
	SplitBy string `json:"splitBy,omitempty"`
}

// Table lists rows.
type Table struct {
	// Columns are those to show, 64 at most. Without any, all are shown.
	Columns []TableColumn `json:"columns,omitempty"`
	// PageSize is how many rows are shown at once. The default is 20.
	PageSize int32 `json:"pageSize,omitempty"`
}

// TableColumn is one column of a table.
type TableColumn struct {
	// Name is the source's column.
	Name string `json:"name,omitempty"`
	// Label is its heading. It defaults to the name.
	Label string `json:"label,omitempty"`
	// Format is for a column of numbers.
	Format *NumberFormat `json:"format,omitempty"`
}

// KPI shows one value large. Its source gives one row at most.
type KPI struct {
	// Value is the column that holds it.
	Value string `json:"value,omitempty"`
	// Comparison is a column that holds a number to compare it with, such as last year's.
	Comparison string `json:"comparison,omitempty"`
	// Format is for a number.
	Format *NumberFormat `json:"format,omitempty"`
}

// NumberFormat says how a number is shown. It never changes the value that is sent.
type NumberFormat struct {
	// Decimals is how many digits follow the point, from 0 to 20. Without it, all do.
	Decimals *int32 `json:"decimals,omitempty"`
	// Percent shows 0.25 as 25%.
	Percent bool `json:"percent,omitempty"`
	// Prefix comes before the number, such as a currency's sign.
	Prefix string `json:"prefix,omitempty"`
	// Suffix comes after it, such as a unit.
	Suffix string `json:"suffix,omitempty"`
}
