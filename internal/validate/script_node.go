package validate

import (
	"maps"
	"slices"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/calculator"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/plan"
	"github.com/datapipelines-dev/datapipelines/internal/script"
)

// scriptOf finds a SCRIPT node's contract, and takes in the key that it gives. The contract is nil
// when there is no valid script to look at.
func (p *pipelineValidator) scriptOf(i int) (contract *v1alpha1.Contract) {
	node, path := &p.Nodes[i], p.nodePath(i)
	if node.Template == nil {
		p.refuse(fault.StatementMissing, path+".template", "pin the script to run, as in {id: sales/clean_orders, version: 1}")
	} else if p.pin(path+".template", *node.Template) {
		contract = p.pinnedContract(path+".template", *node.Template)
	}
	if node.ContextKey != "" {
		var given sample
		if contract != nil && contract.Output.Type == string(script.Object) {
			p.objects[node.ContextKey] = true
		} else if contract != nil {
			given = sampleOf(datatype.Type(contract.Output.Type), contract.Output.List)
		}
		p.provide(i, path+".contextKey", node.ContextKey, given)
	}
	p.dependent[i] = true
	return contract
}

func (p *pipelineValidator) pinnedContract(path string, pin v1alpha1.Pin) *v1alpha1.Contract {
	template, err := plan.ScriptOf(p.catalog, pin)
	if err != nil {
		p.report(true, fault.CodeOf(err), path, "%v", err)
		return nil
	}
	faults, judged := p.scripts[template]
	if !judged {
		own := &validator{}
		own.script("spec", template)
		faults, p.scripts[template] = own.problems, own.problems
	}
	if len(faults) > 0 {
		p.report(true, faults[0].Code, path, "%s v%d is not valid: %s: %s", pin.ID, pin.Version, faults[0].Path, faults[0].Message)
		return nil
	}
	return &template.Contract
}

// scriptNode checks a SCRIPT node against its contract, and returns its flow.
func (p *pipelineValidator) scriptNode(i int, contract *v1alpha1.Contract) (flow plan.Flow) {
	node, path := &p.Nodes[i], p.nodePath(i)
	switch target := node.Target(); {
	case node.ContextKey != "" && node.Output != nil:
		p.refuse(fault.ScriptOutputShape, path+".contextKey", "give either contextKey, for a value, or output, for rows")
	case target == v1alpha1.TargetDatasource || target == v1alpha1.TargetContext:
		p.refuse(fault.ScriptOutputShape, path+".output.target", "a script's rows go to tempdb or to the caller; stage them, and go on from there")
	case contract != nil:
		p.scriptOutput(path, node, contract)
	}
	if contract == nil {
		return flow
	}
	for _, name := range slices.Sorted(maps.Keys(node.Inputs)) {
		p.portable(path+".inputs."+name, string(node.Inputs[name].Raw), inText)
		if _, declared := contract.Inputs[name]; !declared {
			p.report(true, fault.ScriptInputInvalid, path+".inputs."+name, "the contract has no such input%s", fault.Suggest(name, maps.Keys(contract.Inputs)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(contract.Inputs)) {
		if shape := contract.Inputs[name]; !shape.IsTable() {
			p.scriptValue(path+".inputs."+name, shape, node.Inputs[name].Raw)
		}
	}
	flow.AddScript(node, contract)
	return flow
}

func (p *pipelineValidator) scriptOutput(path string, node *v1alpha1.Node, contract *v1alpha1.Contract) {
	misfit := func(field, format string, args ...any) {
		p.report(true, fault.ScriptOutputShape, path+field, format, args...)
	}
	switch ofValue, kept := contract.Mode == v1alpha1.ModeValue, node.Output != nil && node.Output.Rejects != ""; {
	case ofValue && node.ContextKey == "":
		misfit(".contextKey", "%s gives a value; name its key", node.Template.ID)
	case !ofValue && node.ContextKey != "":
		misfit(".contextKey", "%s gives rows, which go to an output", node.Template.ID)
	case kept && !contract.Rejects:
		misfit(".output.rejects", "%s rejects no rows", node.Template.ID)
	case node.Strict && !contract.Rejects:
		misfit(".strict", "%s rejects no rows", node.Template.ID)
	case contract.Rejects && !kept && !node.Strict:
		misfit(".output", "%s may reject rows; name a scratch table for them in output.rejects, or say strict: true", node.Template.ID)
	}
}

func (p *pipelineValidator) scriptValue(path string, shape v1alpha1.Shape, raw []byte) {
	key, literal := calculator.Reference(raw)
	declared, held := datatype.Type(shape.Type), p.samples[key].full
	if p.objects[key] {
		held.Type = script.Object
	}
	switch {
	case key == "":
		if value, err := script.Literal(shape, literal); err != nil {
			p.report(true, fault.ScriptInputInvalid, path, "%v", err)
		} else if value.Null && shape.Required {
			p.report(true, fault.ScriptInputInvalid, path, "the contract requires %s", typeName(declared, shape.List))
		}
	case held.Type == "":
		p.used(false, path, key)
	case !script.Fits(held.Type, declared) || held.List && !shape.List:
		p.report(true, fault.ScriptInputInvalid, path, "%s is %s, and the contract has %s", key, typeName(held.Type, held.List), typeName(declared, shape.List))
	}
}

// scriptTables sees that each table of a script is one that some node makes.
func (p *pipelineValidator) scriptTables(contracts map[int]*v1alpha1.Contract) {
	writers := p.graph.Writers(p.flows)
	for _, i := range slices.Sorted(maps.Keys(contracts)) {
		if contracts[i] == nil {
			continue
		}
		for _, name := range script.Tables(contracts[i]) {
			path, table := p.nodePath(i)+".inputs."+name, plan.ScriptTable(&p.Nodes[i], name)
			makers := writers[table].Makers
			if !identifierPattern.MatchString(table) {
				p.report(true, fault.ScriptInputInvalid, path, "the contract has a table here; give the name of a scratch table")
			} else if !slices.ContainsFunc(makers, func(maker int) bool { return maker != i }) {
				p.report(true, fault.ScriptInputInvalid, path, "no other node makes the scratch table %s%s", table, fault.Suggest(table, maps.Keys(writers)))
			}
		}
	}
}

// rejectsTables refuses a table of rejects that has the name of another scratch table.
func (p *pipelineValidator) rejectsTables() {
	writers := p.graph.Writers(p.flows)
	for i := range p.Nodes {
		if output := p.Nodes[i].Output; output != nil && output.Rejects != "" && len(writers[output.Rejects].Makers) > 1 {
			p.refuse(fault.DuplicateOutputTable, p.nodePath(i)+".output.rejects", "another scratch table is called %s", output.Rejects)
		}
	}
}
