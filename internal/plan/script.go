package plan

import (
	"encoding/json"
	"fmt"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/calculator"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/script"
)

// ScriptOf returns the script that a pin means.
func ScriptOf(catalog Catalog, pin v1alpha1.Pin) (*v1alpha1.TemplateDefinition, error) {
	ref := pin.Ref(v1alpha1.KindTemplate)
	found, exists := catalog.Definition(ref)
	if !exists {
		return nil, Missing(catalog, ref, fault.TemplateNotFound, fault.TemplateVersionNotFound)
	}
	if template := found.(*v1alpha1.TemplateDefinition); template.IsScript() {
		return template, nil
	}
	return nil, fault.ScriptTemplateType.Errorf("%s is SQL, and a script has type: javascript or jsonata", ref.ID)
}

// ScriptTable is the scratch table that a SCRIPT node gives an input, or "" if it gives no name.
func ScriptTable(node *v1alpha1.Node, input string) (table string) {
	_ = json.Unmarshal(node.Inputs[input].Raw, &table) // What is not text is no name.
	return table
}

// AddScript takes in what a SCRIPT node reads and writes.
func (f *Flow) AddScript(node *v1alpha1.Node, contract *v1alpha1.Contract) {
	for _, name := range script.Tables(contract) {
		f.Tables.Reads = append(f.Tables.Reads, ScriptTable(node, name))
	}
	for name, given := range node.Inputs {
		if key, _ := calculator.Reference(given.Raw); key != "" && !contract.Inputs[name].IsTable() {
			f.Uses = append(f.Uses, key)
		}
	}
	if node.Output != nil && node.Output.Rejects != "" {
		f.Tables.Creates = []string{node.Output.Rejects}
	}
	if node.ContextKey != "" {
		f.Provides = []string{node.ContextKey}
	}
}

// scriptJob binds a SCRIPT node to a run's values. The engine gives it its tables.
func (c *Context) scriptJob(node *v1alpha1.Node, values map[string]datatype.Value) (*script.Job, error) {
	template, err := ScriptOf(c.Frozen, *node.Template)
	if err != nil {
		return nil, err
	}
	job := &script.Job{
		Template: template, Values: map[string]datatype.Value{},
		Now: c.Now, Strict: node.Strict, CallTimeout: node.StatementTimeout.Or(0),
	}
	for name, shape := range template.Contract.Inputs {
		switch key, literal := calculator.Reference(node.Inputs[name].Raw); {
		case shape.IsTable():
		case key != "":
			job.Values[name] = values[key]
		default:
			if job.Values[name], err = script.Literal(shape, literal); err != nil {
				return nil, fmt.Errorf("input %s: %w", name, fault.ScriptInputViolation.Default(err))
			}
		}
	}
	return job, nil
}

// Tests plans a script's tests, each as a check.
func Tests(template *v1alpha1.TemplateDefinition) *Plan {
	p := &Plan{Tested: template, Timeout: script.SuiteTimeout, Parallel: 1, ScriptsMb: script.MemoryMb}
	for _, test := range template.Tests {
		p.Steps = append(p.Steps, Step{ID: test.Name, Action: Check})
	}
	return p
}

// Evaluation plans one call of a script on a test's input and clock. The caller gets one value,
// which is a script.Result in JSON.
func Evaluation(template *v1alpha1.TemplateDefinition, call v1alpha1.ScriptTest) *Plan {
	tried := *template
	call.Name = "evaluate"
	tried.Tests = []v1alpha1.ScriptTest{call}
	p := Tests(&tried)
	p.Steps[0].Action = Return
	return p
}
