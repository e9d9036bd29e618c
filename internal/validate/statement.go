package validate

import (
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/sqltext"
)

// source checks where a statement runs, and returns the dialects that it may have there.
func (p *pipelineValidator) source(path string, node *v1alpha1.Node) []v1alpha1.Dialect {
	switch node.Source {
	case v1alpha1.Scratch:
		return []v1alpha1.Dialect{v1alpha1.DuckDB}
	case "":
		p.refuse(fault.SourceMissing, path, "name a Datasource, or tempdb for the scratch database")
	default:
		spec := p.usedDatasource(path, node.Source, node.Type != v1alpha1.NodeDQL && plan.Changes(node) != "")
		if spec != nil && slices.Contains(v1alpha1.Dialects, spec.Dialect) {
			return []v1alpha1.Dialect{spec.Dialect.Syntax()}
		}
	}
	return v1alpha1.Syntaxes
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

// surveyed is a statement with what it may use: by itself, and with all that it pins.
type surveyed struct {
	body
	alone, linked sqltext.Survey
}

// parse finds a node's statement. It is nil when there is none to look at.
func (p *pipelineValidator) parse(path string, node *v1alpha1.Node) *surveyed {
	dialects := p.source(path+".source", node)
	var s surveyed
	var ok bool
	switch {
	case node.Template != nil && node.SQL != "":
		p.refuse(fault.StatementMissing, path+".sql", "give either template or sql, not both")
	case node.Template != nil && len(node.Imports) > 0:
		p.refuse(fault.FieldInvalid, path+".imports", "imports go with sql; a template has its own")
	case node.Template != nil:
		s.body, ok = p.pinned(path+".template", *node.Template, dialects)
	case node.SQL == "":
		p.refuse(fault.StatementMissing, path, "there is no statement; give sql, or in a node a template")
	default:
		s.body, ok = p.body(path, "sql", node.SQL, node.Imports)
		s.dialects = dialects
	}
	if !ok {
		return nil
	}
	if s.own != nil {
		s.alone = survey(s.own, s.dialects)
	}
	if s.linked = s.alone; s.whole != nil && s.whole != s.own {
		s.linked = survey(s.whole, s.dialects)
	}
	return &s
}

// use is a template on a source. It is rendered once, however many nodes pin it.
type use struct {
	template *sqltext.Template
	source   string
}

// statement checks one against the keys that the pipeline has, and returns its flow.
func (p *pipelineValidator) statement(node *v1alpha1.Node, s *surveyed) (flow plan.Flow) {
	if s == nil {
		return flow
	}
	flow.AddSurvey(node, s.linked)
	for _, name := range s.linked.Parameters {
		_, isOwn := slices.BinarySearch(s.alone.Parameters, name)
		p.used(!isOwn, s.path, name)
	}
	key := use{s.whole, node.Source}
	r, done := p.rendered[key]
	if !done {
		r = render(s.body, p.samples)
		p.rendered[key] = r
	}
	p.renderFailure(s.body, r.failure)
	if node.Source == v1alpha1.Scratch {
		flow.Tables.Add(r.tables)
	}
	if r.sessionVerb != "" {
		p.report(s.dependent, fault.StatementInvalid, s.path,
			"this %s would affect only its own session, and each node has a fresh one", strings.ToUpper(r.sessionVerb))
	} else if r.changingVerb != "" && node.Type == v1alpha1.NodeDQL {
		p.report(s.dependent, fault.StatementInvalid, s.path,
			"a query is read-only; %s needs a node of type DML or DDL", strings.ToUpper(r.changingVerb))
	}
	return flow
}
