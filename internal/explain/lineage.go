package explain

import (
	"slices"

	"github.com/datapipelines-dev/datapipelines/internal/explain/query"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// Lineage is where a column comes from, and what is made from it.
type Lineage struct {
	ColumnID
	// Upstream and Downstream hold every step on the way, the nearest first.
	Upstream   []Step `json:"upstream"`
	Downstream []Step `json:"downstream"`
	// Sources are the stored columns at which the way back ends.
	Sources []ColumnID `json:"sources"`
	// Unknown are the columns on the way back that may come from somewhere else too.
	Unknown []ColumnID `json:"unknown"`
}

// Step says that one column is made from another.
type Step struct {
	From ColumnID `json:"from"`
	To   ColumnID `json:"to"`
}

// Lineage follows a column both ways, through every node.
func (g *Graph) Lineage(node, column string) (*Lineage, error) {
	start, err := g.findColumn(node, column)
	if err != nil {
		return nil, err
	}
	l := &Lineage{ColumnID: start, Upstream: []Step{}, Downstream: []Step{}, Sources: []ColumnID{}, Unknown: []ColumnID{}}
	reach(start, func(id ColumnID) (from []ColumnID) {
		v := g.vertex(id.Node)
		info := v.column(id.Column)
		switch {
		case v.Node == nil || v.isStored():
			l.Sources = append(l.Sources, id)
		case info == nil || info.Unknown:
			l.Unknown = append(l.Unknown, id)
		}
		if info == nil {
			return nil
		}
		for _, parent := range info.From {
			parent = g.spelled(parent)
			l.Upstream, from = append(l.Upstream, Step{parent, id}), append(from, parent)
		}
		return from
	})
	reach(start, func(id ColumnID) []ColumnID {
		made := g.madeFrom(id)
		for _, child := range made {
			l.Downstream = append(l.Downstream, Step{id, child})
		}
		return made
	})
	return l, nil
}

// spelled gives a column's name the letter case that its own node has for it.
func (g *Graph) spelled(id ColumnID) ColumnID {
	if info := g.vertex(id.Node).column(id.Column); info != nil {
		id.Column = info.Name
	}
	return id
}

func (g *Graph) findColumn(node, column string) (ColumnID, error) {
	found, err := g.Find(node)
	if err != nil {
		return ColumnID{}, err
	}
	v := g.vertices[found.Name]
	if info := v.column(column); info != nil {
		return ColumnID{v.Name, info.Name}, nil
	}
	return ColumnID{}, fault.GraphColumnNotFound.Errorf("%s is not known to have a column %q%s",
		v.Name, column, fault.Suggest(column, slices.Values(v.schema().Columns)))
}

// madeFrom lists the columns that are made from one, and those that a * passes it on as.
func (g *Graph) madeFrom(id ColumnID) []ColumnID {
	made := slices.Clip(g.readers[id.key()])
	if id.Column == query.Rest {
		return made
	}
	for _, reader := range g.readers[ColumnID{id.Node, query.Rest}] {
		if reader.Column == query.Rest {
			if reader.Column = id.Column; g.vertex(reader.Node).column(id.Column) != nil {
				continue // it is listed there, with where it comes from
			}
		}
		if !slices.Contains(made, reader) {
			made = append(made, reader)
		}
	}
	return made
}
