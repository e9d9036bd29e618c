package dashboard

import (
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Binding is a view's use of one of its source's columns.
type Binding struct {
	// Path is the field that names it, such as kpi.value.
	Path   string
	Column string
	// Numeric is true where only numbers will do.
	Numeric bool
}

// Bindings lists the columns that a view reads. A table that has none reads them all.
func Bindings(view v1alpha1.View) (bindings []Binding) {
	switch {
	case view.Plotly != nil:
		return plotlyBindings(view.Plotly)
	case view.KPI != nil:
		kpi := view.KPI
		bindings = []Binding{{"kpi.value", kpi.Value, kpi.Format != nil || kpi.Comparison != ""}}
		if kpi.Comparison != "" {
			bindings = append(bindings, Binding{"kpi.comparison", kpi.Comparison, true})
		}
	case view.Table != nil:
		for _, column := range view.Table.Columns {
			bindings = append(bindings, Binding{"table.columns", column.Name, column.Format != nil})
		}
	}
	return bindings
}

// project keeps the columns that a view reads, so that no other reaches a client. It fails unless
// each is there, with a type that the view can show.
func (t *table) project(view v1alpha1.View) (*table, error) {
	bindings, names := Bindings(view), t.names()
	if len(bindings) == 0 {
		return t, nil
	}
	part := &table{rows: t.rows}
	for _, binding := range bindings {
		at := t.place(binding.Column)
		switch {
		case at < 0:
			return nil, fault.BindingUnbound.Errorf("%s: the source has no column %q, only %s%s",
				binding.Path, binding.Column, strings.Join(names, ", "), fault.Suggest(binding.Column, slices.Values(names)))
		case binding.Numeric && !t.columns[at].Type().IsNumber() && t.columns[at].Type() != datatype.Null:
			return nil, fault.BindingMismatch.Errorf("%s needs numbers, and the column %q is %s", binding.Path, binding.Column, t.columns[at].TypeName())
		case part.place(binding.Column) < 0:
			part.columns, part.cells = append(part.columns, t.columns[at]), append(part.cells, t.cells[at])
		}
	}
	if view.KPI != nil && t.rows > 1 {
		return nil, fault.BindingMismatch.Errorf("a KPI shows one row, and the source gives %d: aggregate them", t.rows)
	}
	return part, nil
}
