package validate

import (
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
)

// isNoLake reports a datasource that is known to be of another dialect.
func (p *pipelineValidator) isNoLake(name string) bool {
	spec, found := p.catalog.Datasource(name)
	return name == v1alpha1.Scratch || found && spec.Dialect != v1alpha1.Lake
}

// lakeWrites refuses the changes that no table of a lake takes.
func (p *pipelineValidator) lakeWrites() {
	for i := range p.Nodes {
		node := &p.Nodes[i]
		switch spec, found := p.catalog.Datasource(plan.Changes(node)); {
		case !found || spec.Dialect != v1alpha1.Lake:
		case node.Target() != v1alpha1.TargetDatasource:
			p.report(true, fault.LakeWriteUnsupported, p.nodePath(i)+".type", "a lake runs no %s: write to it with a query whose output is one of its tables", node.Type)
		case node.Output.Mode == v1alpha1.WriteMerge || node.Output.Where != "":
			p.report(true, fault.LakeWriteUnsupported, p.nodePath(i)+".output", "a lake takes append, and replace of a whole table")
		}
	}
}

// delivery holds a pipeline that has one to the rules under which a run can be repeated at any point:
// all that it changes is guarded by a table's ledger, and nothing is published until all else has passed.
func (p *pipelineValidator) delivery() {
	reader := slices.IndexFunc(p.Nodes, func(node v1alpha1.Node) bool { return node.Delivery != nil && node.Type == v1alpha1.NodeDQL })
	if reader < 0 {
		return
	}
	p.deliveryNode(reader)
	appended := map[[2]string]string{}
	for i := range p.Nodes {
		node, path := &p.Nodes[i], p.nodePath(i)
		if i != reader && node.Delivery != nil && node.Type == v1alpha1.NodeDQL {
			p.refuse(fault.DeliveryInvalid, path+".delivery", "a pipeline reads one delivery, and %s already does", p.Nodes[reader].ID)
		}
		if node.Output != nil && node.Output.Rejects != "" && !node.Strict {
			p.refuse(fault.DeliveryInvalid, path+".strict", "a delivery is published only once, so rejected rows would be lost for good: say strict: true")
		}
		switch {
		case !p.graph.Writes(i):
		case node.Target() != v1alpha1.TargetDatasource || node.Output.Mode != v1alpha1.WriteAppend || node.Type == v1alpha1.NodePipeline:
			p.report(node.Type == v1alpha1.NodePipeline, fault.DeliveryInvalid, path, "a pipeline with a delivery changes datasources only by appending a query's or a script's rows to Iceberg tables")
		case p.isNoLake(node.Output.Datasource):
			p.report(true, fault.DeliveryInvalid, path+".output.datasource", "%s is not a lake, and only an Iceberg table remembers which deliveries it has", node.Output.Datasource)
		default:
			table := [2]string{node.Output.Datasource, strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(node.Output.Table, `"`, "")), "main.")}
			if first, taken := appended[table]; taken {
				p.refuse(fault.DeliveryInvalid, path+".output.table", "%s appends to %s too, and a table takes a delivery once: unite their rows first", first, table[1])
			}
			appended[table] = node.ID
			p.appendComesLast(i, reader)
		}
	}
}

func (p *pipelineValidator) deliveryNode(i int) {
	node, path := &p.Nodes[i], p.nodePath(i)
	if p.isNoLake(node.Source) {
		p.report(node.Source != v1alpha1.Scratch, fault.DeliveryInvalid, path+".source", "a delivery is read by a query whose source is the lake that has its feed")
	}
	p.lakeTableName(path+".delivery.feed", node.Delivery.Feed)
	if key, refers := node.Delivery.Key(); refers {
		p.used(false, path+".delivery.id", key)
	} else if !v1alpha1.IsDeliveryID(node.Delivery.ID) {
		p.refuse(fault.DeliveryInvalid, path+".delivery.id", `give the name of the delivery's folder, or "${key}" for one of this run's values`)
	}
}

func (p *pipelineValidator) appendComesLast(node, reader int) {
	for other := range p.Nodes {
		if other != node && (other == reader || !p.graph.Writes(other)) && !p.graph.DependsOn(node, other) {
			p.refuse(fault.DeliveryInvalid, p.nodePath(node)+".dependsOn", "it publishes the delivery, so it must come after every node that does not, and after the one that reads it: add %s", p.Nodes[other].ID)
			return
		}
	}
}
