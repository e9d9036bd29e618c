package validate

import (
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

// strayFields refuses the fields that a node's type does not take.
func (p *pipelineValidator) strayFields(path string, node *v1alpha1.Node) {
	only := func(name string, given bool, types ...v1alpha1.NodeType) {
		if given && !slices.Contains(types, node.Type) {
			p.refuse(fault.FieldInvalid, path+"."+name, "a %s node has no %s", node.Type, name)
		}
	}
	const dql, dml, ddl = v1alpha1.NodeDQL, v1alpha1.NodeDML, v1alpha1.NodeDDL
	const child, calculator, script = v1alpha1.NodePipeline, v1alpha1.NodeCalculator, v1alpha1.NodeScript
	only("source", node.Source != "", dql, dml, ddl)
	only("sql", node.SQL != "", dql, dml, ddl)
	only("imports", node.Imports != nil, dql, dml, ddl)
	only("template", node.Template != nil, dql, dml, ddl, script)
	only("statementTimeout", node.StatementTimeout != "", dql, dml, ddl, script)
	only("retry", node.Retry != v1alpha1.Retry{}, dql, dml, ddl, child)
	only("delivery", node.Delivery != nil, dql)
	only("pipeline", node.Pipeline != nil, child)
	only("parameters", node.Parameters != nil, child)
	only("kind", node.Kind != "", calculator)
	only("inputs", node.Inputs != nil, calculator, script)
	only("contextKey", node.ContextKey != "", calculator, script)
	only("contextKeys", node.ContextKeys != nil, calculator)
	only("strict", node.Strict, script)
	only("output.rejects", node.Output != nil && node.Output.Rejects != "", script)
}
