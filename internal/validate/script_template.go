package validate

import (
	"maps"
	"slices"
	"strings"

	"github.com/datapipelines-dev/datapipelines/api/v1alpha1"
	"github.com/datapipelines-dev/datapipelines/internal/datatype"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/internal/script"
)

// The sizes of the largest script.
const (
	maxScriptLength = 262_144
	maxInputs       = 50
	maxColumns      = 500
	maxInvariants   = 20
	maxTests        = 50
)

var columnTypes = slices.DeleteFunc(slices.Clone(datatype.InputTypes), func(t datatype.Type) bool { return t == datatype.Binary })

// script checks all of a script but its syntax. That takes its interpreter, so its tests tell.
func (v *validator) script(path string, definition *v1alpha1.TemplateDefinition) {
	if definition.Dialect != "" || definition.Library || definition.Imports != nil {
		v.refuse(fault.FieldInvalid, path, "a script has no dialect, library or imports")
	}
	v.code(fault.StatementMissing, path+".body", definition.Body)
	before := len(v.problems)
	v.contract(path+".contract", &definition.Contract)
	if len(v.problems) == before {
		v.scriptTests(path+".tests", definition)
	}
	v.countAtMost(fault.InvariantInvalid, path+".invariants", len(definition.Invariants), maxInvariants)
	names := map[string]bool{}
	for i, invariant := range definition.Invariants {
		at := item(path+".invariants", i)
		v.distinct(fault.InvariantInvalid, at+".name", invariant.Name, names)
		v.code(fault.InvariantInvalid, at+".expression", invariant.Expression)
	}
}

func (v *validator) code(missing fault.Code, path, text string) {
	if strings.TrimSpace(text) == "" {
		v.refuse(missing, path, "it is empty")
	}
	v.atMost(fault.FieldInvalid, path, text, maxScriptLength)
	v.portable(path, text, inText)
}

func (v *validator) countAtMost(code fault.Code, path string, count, most int) {
	if count > most {
		v.refuse(code, path, "there are %d; the most is %d", count, most)
	}
}

// distinct checks a name, and adds it to those that are taken.
func (v *validator) distinct(code fault.Code, path, name string, taken map[string]bool) {
	if v.identifier(path, name) && taken[name] {
		v.refuse(code, path, "another is already called %s", name)
	}
	taken[name] = true
}

func (v *validator) contract(path string, contract *v1alpha1.Contract) {
	if !oneOf(v, fault.ContractInvalid, path+".mode", contract.Mode, v1alpha1.ModeRow, v1alpha1.ModeTable, v1alpha1.ModeValue) {
		return
	}
	before := len(v.problems)
	v.countAtMost(fault.ContractInvalid, path+".inputs", len(contract.Inputs), maxInputs)
	for _, name := range slices.Sorted(maps.Keys(contract.Inputs)) {
		v.memberName(path+".inputs."+name, name)
		v.shape(path+".inputs."+name, contract.Inputs[name])
	}
	v.shape(path+".output", contract.Output)
	switch ofValue, tables := contract.Mode == v1alpha1.ModeValue, len(script.Tables(contract)); {
	case len(v.problems) > before:
	case contract.Mode == v1alpha1.ModeRow && tables != 1:
		v.refuse(fault.ContractInvalid, path+".inputs", "row mode takes one table, and there are %d; join them in SQL, or use table mode", tables)
	case ofValue && contract.Output.IsTable():
		v.refuse(fault.ContractInvalid, path+".output", "value mode gives one value, which has a type and no columns")
	case !ofValue && !contract.Output.IsTable():
		v.refuse(fault.ContractInvalid, path+".output", "%s mode gives rows; list their columns", contract.Mode)
	case ofValue && contract.Rejects:
		v.refuse(fault.ContractInvalid, path+".rejects", "value mode has no rows to reject")
	}
}

func (v *validator) memberName(path, name string) bool {
	// JavaScript would take __proto__ for something else.
	valid := parameterName.MatchString(name) && !strings.HasPrefix(name, "__")
	if !valid {
		v.refuse(fault.ContractInvalid, path, "a name has 1 to 63 letters, digits and underscores, and starts with no digit and no __")
	}
	return valid
}

func (v *validator) shape(path string, shape v1alpha1.Shape) {
	switch {
	case !shape.IsTable() && shape.Type == "":
		v.refuse(fault.ContractInvalid, path, "give a table its columns, or a value its type")
	case shape.IsTable() && (shape.ValueType != v1alpha1.ValueType{} || shape.List):
		v.refuse(fault.ContractInvalid, path, "a table has only columns; type, precision, scale, required and list are for a value")
	case shape.Type == string(script.Object) && (shape.List || shape.Precision != nil || shape.Scale != nil):
		v.refuse(fault.ContractInvalid, path, "an OBJECT is any JSON, and has no list, precision or scale")
	case !shape.IsTable():
		v.valueType(path, shape.ValueType, slices.Concat(columnTypes, []datatype.Type{script.Object}))
	}
	v.countAtMost(fault.ContractInvalid, path+".columns", len(shape.Columns), maxColumns)
	taken := map[string]bool{}
	for i, column := range shape.Columns {
		at, folded := item(path+".columns", i), strings.ToLower(column.Name)
		if v.memberName(at+".name", column.Name) && taken[folded] {
			v.refuse(fault.ContractInvalid, at+".name", "another column is already called %s, whatever the letter case", column.Name)
		}
		taken[folded] = true
		v.valueType(at, column.ValueType, columnTypes)
	}
}

func (v *validator) valueType(path string, t v1alpha1.ValueType, allowed []datatype.Type) {
	if oneOf(v, fault.ContractInvalid, path+".type", datatype.Type(t.Type), allowed...) && t.Type != string(script.Object) {
		v.parameterType(path, v1alpha1.Parameter{Type: t.Type, Precision: t.Precision, Scale: t.Scale})
	}
}

func (v *validator) scriptTests(path string, definition *v1alpha1.TemplateDefinition) {
	v.countAtMost(fault.ScriptTestsInvalid, path, len(definition.Tests), maxTests)
	inputs, tables := definition.Contract.Inputs, script.Tables(&definition.Contract)
	names, emptyIsTested := map[string]bool{}, false
	for i := range definition.Tests {
		test, at := &definition.Tests[i], item(path, i)
		v.distinct(fault.ScriptTestsInvalid, at+".name", test.Name, names)
		for _, name := range slices.Sorted(maps.Keys(test.Input)) {
			if _, declared := inputs[name]; !declared {
				v.refuse(fault.ScriptTestsInvalid, at+".input."+name, "the contract has no such input%s", fault.Suggest(name, maps.Keys(inputs)))
			}
		}
		if _, err := script.Clock(test); err != nil {
			v.refuse(fault.ScriptTestsInvalid, at+".now", "%v", err)
		}
		if expected := test.Expected; expected.Refusal != "" && (expected.Output != nil || expected.Rejects != nil) {
			v.refuse(fault.ScriptTestsInvalid, at+".expected", "a script that is refused has no output and no rejects")
		} else if expected.Refusal != "" {
			oneOf(v, fault.ScriptTestsInvalid, at+".expected.refusal", fault.Code(expected.Refusal), fault.ScriptRefusals...)
		}
		hasRows := func(table string) bool { return strings.Contains(string(test.Input[table].Raw), "{") }
		emptyIsTested = emptyIsTested || !slices.ContainsFunc(tables, hasRows)
	}
	if !emptyIsTested {
		v.refuse(fault.ScriptTestsInvalid, path, "a script needs a test in which no table has rows, since a run will meet that")
	}
}
