package plan

import (
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// deliveryOf is a node's delivery with its id filled in, or nil if it has none.
func deliveryOf(node *v1alpha1.Node, values map[string]datatype.Value) (*v1alpha1.Delivery, error) {
	if node.Delivery == nil {
		return nil, nil
	}
	key, refers := node.Delivery.Key()
	if !refers {
		return node.Delivery, nil
	}
	value, known := values[key]
	if !known {
		return nil, sqltext.Unknown(key)
	}
	return &v1alpha1.Delivery{Feed: node.Delivery.Feed, ID: value.Text}, nil
}

// noteLakes gives the run room for the DuckDB that each read and each write of a lake has, and marks
// the writes that publish a delivery.
func (b *builder) noteLakes() {
	p := &b.plan
	isLake := func(name string) bool {
		spec, found := b.templates.catalog.Datasource(name)
		return found && spec.Dialect == v1alpha1.Lake
	}
	delivers := slices.ContainsFunc(b.definition.Nodes, func(node v1alpha1.Node) bool { return node.Delivery != nil })
	var ends []int
	previous, overlap := -1, false
	for i := range p.Steps {
		step := &p.Steps[i]
		step.Publishes = delivers && step.Action == Write
		if own := len(slices.DeleteFunc([]string{step.Source, step.Datasource}, func(name string) bool { return !isLake(name) })); own > 0 {
			overlap = overlap || previous >= 0 && (i >= len(b.definition.Nodes) || step.IsCheck() || !b.graph.DependsOn(i, previous))
			ends, previous = append(ends, own), i
		}
	}
	if len(ends) == 0 {
		return
	}
	atOnce := 1
	if overlap {
		atOnce = min(len(ends), p.Parallel)
	}
	p.Lake = b.scratchLimits()
	p.Lake.MemoryMb = (p.Lake.MemoryMb + 1) / 2
	slices.Sort(ends)
	for _, own := range ends[len(ends)-atOnce:] {
		p.LakesMb += own * p.Lake.MemoryMb
	}
}
