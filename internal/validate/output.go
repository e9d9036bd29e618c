package validate

import (
	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
)

func (p *pipelineValidator) output(path string, node *v1alpha1.Node) {
	output := node.Output
	if code, refused := map[v1alpha1.NodeType]fault.Code{v1alpha1.NodeDML: fault.DMLHasOutput, v1alpha1.NodeDDL: fault.DDLHasOutput, v1alpha1.NodeCalculator: fault.FieldInvalid}[node.Type]; refused {
		p.refuse(code, path, "a %s node has no rows to send anywhere; remove output", node.Type)
		return
	}
	if !oneOf(p.validator, fault.OutputTargetInvalid, path+".target", output.Target, v1alpha1.TargetScratch, v1alpha1.TargetDatasource, v1alpha1.TargetCaller, v1alpha1.TargetContext) {
		return
	}
	switch {
	case output.Target == v1alpha1.TargetContext && node.Type == v1alpha1.NodePipeline:
		p.refuse(fault.OutputTargetInvalid, path+".target", "a child's rows give no keys; stage them in tempdb, and select from there")
	case output.Target == v1alpha1.TargetCaller || output.Target == v1alpha1.TargetContext:
		if output.Table != "" {
			p.refuse(fault.OutputTargetInvalid, path+".table", "rows for the %s go to no table", output.Target)
		}
	case output.Table == "":
		p.refuse(fault.OutputTableMissing, path+".table", "name the table that the rows go to")
	case output.Target == v1alpha1.TargetScratch:
		p.identifier(path+".table", output.Table)
	default:
		p.portable(path+".table", output.Table, inNames)
	}
	if output.Rejects != "" && p.identifier(path+".rejects", output.Rejects) && output.Target == v1alpha1.TargetCaller {
		p.refuse(fault.ScriptOutputShape, path+".rejects", "rejects go with target: tempdb; for the caller, say strict: true")
	}
	if output.Target != v1alpha1.TargetDatasource {
		if output.Datasource != "" || output.Mode != "" {
			p.refuse(fault.OutputTargetInvalid, path, "datasource and mode go with target: datasource")
		}
		return
	}
	oneOf(p.validator, fault.OutputModeInvalid, path+".mode", output.Mode, v1alpha1.WriteReplace, v1alpha1.WriteAppend)
	if output.Datasource == "" || output.Datasource == v1alpha1.Scratch {
		p.refuse(fault.OutputDatasourceMissing, path+".datasource", "name the Datasource that the rows go to")
	} else {
		p.usedDatasource(path+".datasource", output.Datasource, true)
	}
}
