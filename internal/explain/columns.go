package explain

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
)

// ColumnID names a column. A table that no node stands for has its own name for Node.
type ColumnID struct {
	Node   string `json:"node"`
	Column string `json:"column"`
}

func (id ColumnID) String() string { return id.Node + "." + id.Column }

func (id ColumnID) key() ColumnID { return ColumnID{id.Node, strings.ToLower(id.Column)} }

// ColumnInfo is a column that a node is known to have. One named query.Rest stands for those that are not known.
type ColumnInfo struct {
	Column
	// From are the parents' columns that it is made from.
	From []ColumnID `json:"from,omitempty"`
	// Unknown says that it may be made from others too.
	Unknown bool `json:"unknown,omitempty"`
}

// Columns lists those that a node's SQL gives, and then those that are documented for it or read from it.
func (g *Graph) Columns(name string) []ColumnInfo { return g.vertex(name).columns }

func (v *vertex) column(name string) *ColumnInfo {
	if place, found := v.places[strings.ToLower(name)]; found {
		return &v.columns[place]
	}
	return nil
}

// add notes a column, or more of where one comes from.
func (v *vertex) add(info ColumnInfo) {
	known := v.column(info.Name)
	if known == nil {
		v.places[strings.ToLower(info.Name)] = len(v.columns)
		v.columns = append(v.columns, ColumnInfo{Column: info.Column})
		known = &v.columns[len(v.columns)-1]
	}
	known.From, known.Unknown = append(known.From, info.From...), known.Unknown || info.Unknown
}

// distinct sorts columns, and keeps one of each.
func distinct(ids []ColumnID) []ColumnID {
	slices.SortFunc(ids, func(a, b ColumnID) int {
		return cmp.Or(cmp.Compare(a.Node, b.Node), cmp.Compare(a.key().Column, b.key().Column))
	})
	return slices.CompactFunc(ids, func(a, b ColumnID) bool { return a.key() == b.key() })
}

func (v *vertex) schema() query.Schema {
	if v == nil {
		return query.Schema{}
	}
	schema := query.Schema{Node: v.Name, Complete: v.complete, Columns: make([]string, 0, len(v.columns))}
	for _, column := range v.columns {
		if column.Name != query.Rest {
			schema.Columns = append(schema.Columns, column.Name)
		}
	}
	return schema
}

// isStored reports whether the node's columns begin with it, as a source's do.
func (v *vertex) isStored() bool {
	return (v.Kind == Source || v.Kind == Seed || v.Kind == Table) && len(v.Copies) == 0
}

func (g *Graph) findColumns(v *vertex) {
	switch {
	case v.query != nil:
		// Of two columns with one name only the first is listed, and then places are not known.
		v.complete = v.column(query.Rest) == nil && len(v.columns) == len(v.query.Columns)
	case len(v.Copies) > 0:
		g.copyColumns(v)
	case v.Kind == Calculator:
		for _, column := range v.Columns {
			v.add(ColumnInfo{Column: column, From: slices.Collect(maps.Values(v.Binds))})
		}
		v.complete = true
	case v.Complete:
		for _, column := range v.Columns {
			v.add(ColumnInfo{Column: column, Unknown: !v.isStored()})
		}
		v.complete = true
	case v.err != nil:
		v.add(ColumnInfo{Column: Column{Name: query.Rest}, Unknown: true})
	}
	for _, documented := range v.Columns {
		if column := g.learn(v, documented.Name); column != nil {
			documented.Name = column.Name
			column.Column = documented
		}
	}
}

func (g *Graph) traced(v *vertex, column *query.Column) ColumnInfo {
	trail := column.Trail()
	g.steps += trail.Steps
	info := ColumnInfo{Column: Column{Name: column.Name}, From: idsOf(trail), Unknown: trail.Unknown}
	for _, name := range trail.Binds {
		if from, provided := v.Binds[name]; provided {
			info.From = append(info.From, from)
		}
	}
	return info
}

func idsOf(trail query.Trail) []ColumnID {
	ids := make([]ColumnID, len(trail.Columns))
	for i, column := range trail.Columns {
		if ids[i] = (ColumnID{column.Table.Node, column.Name}); ids[i].Node == "" {
			ids[i].Node = strings.Join(column.Table.Name, ".")
		}
	}
	return ids
}

// copyColumns gives a node the columns of those whose rows arrive in it.
func (g *Graph) copyColumns(v *vertex) {
	first := g.vertex(v.Copies[0])
	v.complete = v.Kind != Table && len(v.Copies) == 1 && first.complete
	for _, name := range v.Copies {
		writer := g.vertex(name)
		names := writer.columns
		if writer.fillsByPlace() {
			if names = first.columns; first.fillsByPlace() || !first.complete || !writer.complete || len(names) != len(writer.columns) {
				continue
			}
		}
		if g.steps += columnSteps * len(names); g.steps > maxGraphSteps {
			v.complete = false
			return
		}
		for i, column := range writer.columns {
			v.add(ColumnInfo{Column: names[i].Column, From: []ColumnID{{name, column.Name}}})
		}
	}
}

// fillsByPlace reports whether the node is an INSERT that names no columns.
func (v *vertex) fillsByPlace() bool {
	return v.query != nil && v.query.Into != nil && v.query.Into.Positional
}

// learn finds a column that a node is said to have. Unless all of its columns are known, it takes
// in a new one, and so do the nodes that this comes from.
func (g *Graph) learn(v *vertex, name string) *ColumnInfo {
	if v.Node == nil || v.complete || name == query.Rest || v.column(name) != nil || g.steps > maxGraphSteps {
		return v.column(name)
	}
	g.steps += 2 * columnSteps
	info := ColumnInfo{Column: Column{Name: name}, Unknown: !v.isStored()}
	if v.query != nil {
		if column := v.query.Column(name); column != nil {
			info = g.traced(v, column)
		}
	} else if rest := v.column(query.Rest); rest != nil && len(v.Copies) > 0 {
		for _, from := range rest.From {
			info.From, info.Unknown = append(info.From, ColumnID{from.Node, name}), false
		}
	}
	v.add(info)
	g.teach(info.From)
	return v.column(name)
}

func (g *Graph) teach(columns []ColumnID) {
	for _, id := range columns {
		g.learn(g.vertex(id.Node), id.Column)
	}
}

// link finishes the graph. Columns are learned from readers only now, so that how a node is read
// does not depend on who else reads its parents.
func (g *Graph) link() {
	for _, node := range g.order {
		v := g.vertices[node.Name]
		for _, parent := range v.parents {
			g.vertices[parent].children = append(g.vertices[parent].children, v.Name)
		}
		if len(v.Copies) > 0 && v.query == nil {
			g.copyColumns(v) // in a cycle, a writer may have come later
		}
	}
	for _, node := range g.order {
		if q := g.vertices[node.Name].query; q != nil {
			for _, table := range q.Tables() {
				for _, name := range table.Used() {
					g.learn(g.vertex(table.Node), name)
				}
			}
		}
	}
	g.readers = map[ColumnID][]ColumnID{}
	for _, node := range g.order {
		v := g.vertices[node.Name]
		blurred := slices.ContainsFunc(v.Copies, func(writer string) bool { return g.writesUnseen(v, writer) })
		for i, column := range v.columns {
			v.columns[i].From, v.columns[i].Unknown = distinct(column.From), column.Unknown || blurred
			for _, from := range v.columns[i].From {
				g.readers[from.key()] = append(g.readers[from.key()], ColumnID{v.Name, column.Name})
			}
		}
	}
}

// writesUnseen reports whether a writer changes a table in a way that no column's lineage shows, as
// an UPDATE does.
func (g *Graph) writesUnseen(table *vertex, writer string) bool {
	return !slices.ContainsFunc(table.columns, func(column ColumnInfo) bool {
		return slices.ContainsFunc(column.From, func(from ColumnID) bool { return from.Node == writer })
	})
}
