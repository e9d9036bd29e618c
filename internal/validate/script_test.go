package validate_test

import (
	"strings"
	"testing"
)

const (
	columns   = "{columns: [{name: a, type: DATE}]}"
	rowScript = "type: jsonata, body: t, tests: [{name: empty}], " +
		"contract: {mode: row, rejects: true, inputs: {t: " + columns + ", day: {type: DATE}}, output: " + columns + "}"
	objectScript = "type: jsonata, body: '{}', tests: [{name: empty}], contract: {mode: value, output: {type: OBJECT}}"
)

func TestOneMistakeInAScriptIsOneProblem(t *testing.T) {
	for _, c := range [][3]string{
		{"jsonata", "python", "spec.type: \"python\" is not sql"},
		{"type: jsonata, ", "", "spec.type: contract, invariants and tests are a script's"},
		{"body: t", "body: ' '", "spec.body: it is empty"},
		{"body: t", "body: t, dialect: mysql", "spec: a script has no dialect"},
		{"mode: row", "mode: rows", "spec.contract.mode:"},
		{"mode: row", "mode: value", "spec.contract.output: value mode gives one value"},
		{"{type: DATE}", columns, "spec.contract.inputs: row mode takes one table, and there are 2"},
		{"{type: DATE}", "{}", "spec.contract.inputs.day: give a table its columns"},
		{"{type: DATE}", "{type: DECIMAL, precision: 5}", "spec.contract.inputs.day.scale:"},
		{"a, type: DATE", "a, type: BINARY", "spec.contract.inputs.t.columns[0].type:"},
		{"a, type: DATE", "a, type: OBJECT", "spec.contract.inputs.t.columns[0].type:"},
		{"name: a,", "name: __proto__,", "spec.contract.inputs.t.columns[0].name:"},
		{"[{name: a,", "[{name: A, type: DATE}, {name: a,", "spec.contract.inputs.t.columns[1].name: another column"},
		{"body: t", "body: t, invariants: [{name: i}]", "spec.invariants[0].expression: it is empty"},
		{"{name: empty}", "", "spec.tests: a script needs a test in which no table has rows"},
		{"name: empty", "name: one, input: {t: [{}]}", "spec.tests: a script needs a test"},
		{"{name: empty}", "{name: empty}, {name: empty}", "spec.tests[1].name: another is already"},
		{"name: empty", "name: empty, input: {days: 1}", "spec.tests[0].input.days: the contract has no such input; did you mean"},
		{"name: empty", "name: empty, now: infinity", "spec.tests[0].now:"},
		{"name: empty", "name: empty, expected: {refusal: timeout}", "spec.tests[0].expected.refusal:"},
	} {
		expectOneProblem(t, template("t.script", strings.Replace(rowScript, c[0], c[1], 1)), c[2])
	}
}

func TestOneMistakeInAScriptNodeIsOneProblem(t *testing.T) {
	const valid = stage + "{id: x, type: SCRIPT, template: {id: t/row, version: 1}, inputs: {t: staged, day: $current_date}, " +
		"output: {target: tempdb, table: good, rejects: bad}, dependsOn: [s, o]}, " +
		"{id: o, type: SCRIPT, template: {id: t/object, version: 1}, contextKey: k}, {" + query + "sql: FROM bad, dependsOn: [x]}"
	for _, c := range [][3]string{
		{"template: {id: t/row, version: 1}, ", "", "spec.nodes[1].template: pin the script"},
		{"t/row", "t/mysql", "~spec.nodes[1].template: t/mysql is SQL"},
		{"sql: FROM bad", "template: {id: t/row, version: 1}", "~spec.nodes[3].template: t/row is a script"},
		{"id: x,", "id: x, source: pg,", "spec.nodes[1].source: a SCRIPT node has no source"},
		{"t: staged, ", "", "~spec.nodes[1].inputs.t: the contract has a table here"},
		{"t: staged", "t: stage", `~spec.nodes[1].inputs.t: no other node makes the scratch table stage; did you mean "staged"?`},
		{"day:", "days:", "~spec.nodes[1].inputs.days: the contract has no such input"},
		{"$current_date", "$time_zone", "~spec.nodes[1].inputs.day: time_zone is one STRING, and the contract has one DATE"},
		{"$current_date", "$k", "~spec.nodes[1].inputs.day: k is one OBJECT"},
		{"$current_date", "$absent", "spec.nodes[1].inputs.day: it uses the parameter absent"},
		{"$current_date", "soon", "~spec.nodes[1].inputs.day: \"soon\" is not a valid DATE"},
		{"[s, o]", "[o]", "~spec.nodes[1].dependsOn: x reads the scratch table staged"},
		{"[x]", "[s]", "spec.nodes[3].dependsOn: q reads the scratch table bad"},
		{", rejects: bad", "", "~spec.nodes[1].output: t/row may reject rows"},
		{"rejects: bad", "rejects: good", "spec.nodes[1].output.rejects: another scratch table"},
		{"target: tempdb, table: good, rejects: bad", "target: datasource, datasource: pg, table: t, mode: append", "spec.nodes[1].output.target: a script's rows go to"},
		{"contextKey: k", "output: {target: tempdb, table: k}", "~spec.nodes[2].contextKey: t/object gives a value"},
		{"contextKey: k", "contextKey: k, strict: true", "~spec.nodes[2].strict: t/object rejects no rows"},
		{"FROM bad", "'SELECT :k'", "~spec.nodes[3].sql: k is an OBJECT"},
	} {
		pipeline := document("Pipeline", "test.p", "nodes: ["+strings.Replace(valid, c[0], c[1], 1)+"]")
		expectOneProblem(t, strings.Join([]string{pipeline, template("t.row", rowScript), template("t.object", objectScript)}, "\n---\n"), c[2])
	}
}
