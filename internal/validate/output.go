package validate

import (
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/source"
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
		if output.Datasource != "" || output.Mode != "" || output.Keys != nil || output.Where != "" || output.Create || output.OnNewColumn != "" {
			p.refuse(fault.OutputTargetInvalid, path, "datasource, mode, keys, where, create and onNewColumn go with target: datasource")
		}
		return
	}
	p.writeMode(path, output)
	if output.Datasource == "" || output.Datasource == v1alpha1.Scratch {
		p.refuse(fault.OutputDatasourceMissing, path+".datasource", "name the Datasource that the rows go to")
	} else if spec := p.usedDatasource(path+".datasource", output.Datasource, true); spec != nil && spec.Dialect == v1alpha1.Trino {
		p.report(true, fault.OutputTargetInvalid, path+".datasource", "%v", source.ErrTakesNoRows)
	}
}

func (v *validator) writeMode(path string, output *v1alpha1.Output) {
	if output.OnNewColumn != "" {
		oneOf(v, fault.FieldInvalid, path+".onNewColumn", output.OnNewColumn, v1alpha1.NewColumnFail, v1alpha1.NewColumnIgnore, v1alpha1.NewColumnAdd)
	}
	switch merges := output.Mode == v1alpha1.WriteMerge; {
	case !oneOf(v, fault.OutputModeInvalid, path+".mode", output.Mode, v1alpha1.WriteReplace, v1alpha1.WriteAppend, v1alpha1.WriteMerge):
	case merges && (len(output.Keys) == 0 || slices.Contains(output.Keys, "")):
		v.refuse(fault.OutputModeInvalid, path+".keys", "a merge needs the names of the columns that identify a row")
	case !merges && output.Keys != nil:
		v.refuse(fault.OutputModeInvalid, path+".keys", "keys go with mode: merge")
	case output.Where != "" && output.Mode != v1alpha1.WriteReplace:
		v.refuse(fault.OutputModeInvalid, path+".where", "where goes with mode: replace")
	}
}

// window checks the condition of a node's replace, and returns the keys that it uses.
func (p *pipelineValidator) window(i int) []string {
	window := plan.Window(&p.Nodes[i])
	if window == nil {
		return nil
	}
	parsed, ok := p.body(p.nodePath(i)+".output", "where", window.SQL, nil)
	if !ok {
		return nil
	}
	parsed.dialects = v1alpha1.Syntaxes
	if spec, found := p.catalog.Datasource(window.Source); found && slices.Contains(v1alpha1.Dialects, spec.Dialect) {
		parsed.dialects = []v1alpha1.Dialect{spec.Dialect.Syntax()}
	}
	keys := survey(parsed.own, parsed.dialects).Parameters
	for _, key := range keys {
		p.used(false, parsed.path, key)
	}
	p.renderFailure(parsed, render(parsed, p.samples).failure)
	return keys
}
