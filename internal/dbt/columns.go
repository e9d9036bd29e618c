package dbt

import "github.com/datapipelines-dev/datapipelines/internal/explain"

// columnsOf gives all the columns of a resource's table, or nil if some are not known.
func (l *loader) columnsOf(r *resource) (names []string) {
	if r == nil {
		return nil
	}
	if given := l.Columns[r.qualified()]; given != nil {
		return given
	}
	// A source may be the very table that a seed or a model builds.
	if built := l.graph().built[place(l.schema(r), r.identifier())]; r.node.Kind == explain.Source && built != nil {
		r = built
	}
	if r.node.Complete {
		for _, column := range r.node.Columns {
			names = append(names, column.Name)
		}
	}
	return names
}
