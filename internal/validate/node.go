package validate

import (
	"maps"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// usage is what a node's or a check's statement may use.
type usage struct {
	parameters []string
	// tables are those in scratch.
	tables sqltext.Tables
	// dependent is true when another object has a part in the statement.
	dependent bool
}

func (p *pipelineValidator) node(i int) usage {
	node, path := &p.Nodes[i], p.nodePath(i)
	if first := p.graph.Place[node.ID]; p.identifier(path+".id", node.ID) && first != i {
		p.refuse(fault.DuplicateNodeID, path+".id", "nodes[%d] is already called %s", first, node.ID)
	}
	p.portable(path+".description", node.Description, inText)
	oneOf(p.validator, fault.TypeInvalid, path+".type", node.Type, v1alpha1.NodeDQL, v1alpha1.NodeDML, v1alpha1.NodeDDL)
	p.timeout(path+".timeout", node.Timeout)
	p.timeout(path+".statementTimeout", node.StatementTimeout)
	if node.Output != nil {
		p.output(path+".output", node)
	}
	return p.statement(path, node)
}

// source checks where a statement runs, and returns the dialects that it may have there.
func (p *pipelineValidator) source(path string, node *v1alpha1.Node) []v1alpha1.Dialect {
	switch node.Source {
	case v1alpha1.Scratch:
		return []v1alpha1.Dialect{v1alpha1.DuckDB}
	case "":
		p.refuse(fault.SourceMissing, path, "name a Datasource, or tempdb for the scratch database")
	default:
		spec := p.usedDatasource(path, node.Source, node.Type != v1alpha1.NodeDQL && plan.Changes(node) != "")
		if spec != nil && slices.Contains(allDialects, spec.Dialect) {
			return []v1alpha1.Dialect{spec.Dialect}
		}
	}
	return allDialects
}

func (p *pipelineValidator) usedDatasource(path, name string, changed bool) *v1alpha1.DatasourceSpec {
	if !p.datasourceName(path, name) {
		return nil
	}
	spec, found := p.catalog.Datasource(name)
	if !found {
		p.report(true, fault.UnknownDatasource, path, "there is no Datasource named %s", name)
		return nil
	}
	if changed && spec.Writes == v1alpha1.WritesNever {
		p.report(true, fault.DatasourceReadOnly, path, "the node would change %s, which has writes: never", name)
	}
	return spec
}

func (p *pipelineValidator) statement(path string, node *v1alpha1.Node) usage {
	dialects := p.source(path+".source", node)
	var parsed body
	var ok bool
	switch {
	case node.Template != nil && node.SQL != "":
		p.refuse(fault.StatementMissing, path+".sql", "give either template or sql, not both")
	case node.Template != nil && len(node.Imports) > 0:
		p.refuse(fault.FieldInvalid, path+".imports", "imports go with sql; a template has its own")
	case node.Template != nil:
		parsed, ok = p.pinned(path+".template", *node.Template, dialects)
	case node.SQL == "":
		p.refuse(fault.StatementMissing, path, "there is no statement; give sql, or in a node a template")
	default:
		parsed, ok = p.body(path, "sql", node.SQL, node.Imports)
		parsed.dialects = dialects
	}
	if !ok {
		return usage{}
	}
	used := p.surveyed(parsed)
	statements := p.render(parsed, p.samples)
	for _, statement := range statements {
		used.tables.Add(statement.Tables())
	}
	if at := slices.IndexFunc(statements, sqltext.Statement.OnlyAffectsSession); at >= 0 {
		p.report(parsed.dependent, fault.StatementInvalid, parsed.path,
			"this %s would affect only its own session, and each node has a fresh one", strings.ToUpper(statements[at].Verb()))
	} else if at := slices.IndexFunc(statements, sqltext.Statement.Changes); at >= 0 && node.Type == v1alpha1.NodeDQL {
		p.report(parsed.dependent, fault.StatementInvalid, parsed.path,
			"a query is read-only; %s needs a node of type DML or DDL", strings.ToUpper(statements[at].Verb()))
	}
	if node.Source != v1alpha1.Scratch {
		used.tables = sqltext.Tables{}
	}
	return used
}

// surveyed reports each undeclared parameter in any branch or macro.
func (p *pipelineValidator) surveyed(parsed body) usage {
	var own sqltext.Survey
	if parsed.own != nil {
		own = survey(parsed.own, parsed.dialects)
	}
	whole := own
	if parsed.whole != nil && parsed.whole != parsed.own {
		whole = survey(parsed.whole, parsed.dialects)
	}
	for _, name := range whole.Parameters {
		if _, declared := p.samples[name]; !declared {
			_, isOwn := slices.BinarySearch(own.Parameters, name)
			p.report(!isOwn, fault.TemplateParameterUndeclared, parsed.path,
				"it uses the parameter %s, which the pipeline does not declare%s", name, fault.Suggest(name, maps.Keys(p.samples)))
		}
	}
	return usage{parameters: whole.Parameters, tables: whole.Tables, dependent: parsed.dependent}
}

func (p *pipelineValidator) output(path string, node *v1alpha1.Node) {
	output := node.Output
	if code, refused := map[v1alpha1.NodeType]fault.Code{v1alpha1.NodeDML: fault.DMLHasOutput, v1alpha1.NodeDDL: fault.DDLHasOutput}[node.Type]; refused {
		p.refuse(code, path, "a %s node has no rows to send anywhere; remove output", node.Type)
		return
	}
	if !oneOf(p.validator, fault.OutputTargetInvalid, path+".target", output.Target, v1alpha1.TargetScratch, v1alpha1.TargetDatasource, v1alpha1.TargetCaller) {
		return
	}
	switch {
	case output.Target == v1alpha1.TargetCaller:
		if output.Table != "" {
			p.refuse(fault.OutputTargetInvalid, path+".table", "rows for the caller go to no table")
		}
	case output.Table == "":
		p.refuse(fault.OutputTableMissing, path+".table", "name the table that the rows go to")
	case output.Target == v1alpha1.TargetScratch:
		p.identifier(path+".table", output.Table)
	default:
		p.portable(path+".table", output.Table, inNames)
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
