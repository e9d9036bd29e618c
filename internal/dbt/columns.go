package dbt

import (
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain"
	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
)

// behind is the seed or the model that builds a source's table, if the project has one, and else the resource itself.
func (l *loader) behind(r *resource) *resource {
	if r.node.Kind == explain.Source {
		if built := l.graph().built[place(l.schema(r), r.identifier())]; built != nil {
			return built
		}
	}
	return r
}

// SeedOf is the seed that a node is, or that builds the table of a source. It is nil for any other node.
func (p *Project) SeedOf(name string) *explain.Node {
	if r := p.resources[name]; r != nil && r.builder.node.Kind == explain.Seed && r.builder.node.Path != "" {
		return r.builder.node
	}
	return nil
}

// columnsOf gives all the columns of a resource's table, or nil if some are not known.
func (l *loader) columnsOf(r *resource) []string {
	if r == nil {
		return nil
	}
	if given := l.Columns[r.qualified()]; given != nil {
		return given
	}
	r = l.behind(r)
	if names, asked := l.columns[r]; asked {
		return names
	}
	// In a cycle, that is the answer.
	l.columns[r] = nil
	var names []string
	if l.settle(r); r.node.Complete {
		for _, column := range r.node.Columns {
			names = append(names, column.Name)
		}
	} else if r.sql != "" && len(r.assumed) == 0 {
		// Only a * needs the parents' columns, and with them all that is upstream.
		if names = l.selected(r, nil); names == nil {
			names = l.selected(r, r.tables())
		}
	}
	l.columns[r] = names
	return names
}

func (l *loader) selected(r *resource, tables map[string]reference) (names []string) {
	q, err := query.Parse(l.Dialect, r.statement())
	if err == nil {
		err = query.Resolve(q, func(name []string) query.Schema {
			to, found := tables[strings.ToLower(strings.Join(name, "."))]
			if !found {
				return query.Schema{}
			}
			columns := l.columnsOf(l.resolve(r.pack, to))
			return query.Schema{Columns: columns, Complete: columns != nil}
		})
	}
	if err != nil {
		return nil
	}
	for _, column := range q.Columns {
		names = append(names, column.Name)
	}
	if slices.Contains(names, query.Rest) {
		return nil
	}
	return names
}
