package validate

import (
	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

const (
	maxTableColumns = 64
	maxPageSize     = 1000
	maxDecimals     = 20
)

func (v *validator) visualization(path string, definition *v1alpha1.VisualizationDefinition) {
	v.prose(path, definition.DisplayName, definition.Description)
	if kindsIn(definition.View) != 1 {
		v.refuse(fault.VisualizationInvalid, path, "give exactly one of plotly, table and kpi")
	}
	v.view(path, definition.View)
}

func kindsIn(view v1alpha1.View) (count int) {
	for _, given := range []bool{view.Plotly != nil, view.Table != nil, view.KPI != nil} {
		if given {
			count++
		}
	}
	return count
}

// view checks all but whether the columns exist, which only a run can tell.
func (v *validator) view(path string, view v1alpha1.View) {
	if view.Plotly != nil {
		v.plotly(path+".plotly", view.Plotly)
	}
	if view.KPI != nil {
		v.column(path+".kpi.value", view.KPI.Value)
		v.format(path+".kpi.format", view.KPI.Format)
	}
	if table := view.Table; table != nil && v.counted(fault.VisualizationInvalid, path+".table", "columns", len(table.Columns), 0, maxTableColumns) {
		v.within(fault.VisualizationInvalid, path+".table.pageSize", table.PageSize, 1, maxPageSize)
		for i, column := range table.Columns {
			v.column(item(path+".table.columns", i)+".name", column.Name)
			v.format(item(path+".table.columns", i)+".format", column.Format)
		}
	}
}

func (v *validator) column(path, name string) {
	if name == "" {
		v.refuse(fault.VisualizationInvalid, path, "name one of the source's columns")
	}
}

func (v *validator) format(path string, format *v1alpha1.NumberFormat) {
	if format != nil && format.Decimals != nil {
		v.within(fault.VisualizationInvalid, path+".decimals", *format.Decimals, 0, maxDecimals)
	}
}
