package engine_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/datapipelines-dev/datapipelines/internal/engine"
	"github.com/datapipelines-dev/datapipelines/internal/fault"
	"github.com/datapipelines-dev/datapipelines/test/servers"
)

// andScript ends a spec, and begins that of version 1 of the JavaScript template test/<name>.
func andScript(name, body, contract string) string {
	quoted, _ := json.Marshal(body)
	return fmt.Sprintf("}}\n---\n{apiVersion: datapipelines.dev/v1alpha1, kind: Template, metadata: {name: test.%s}, "+
		"spec: {release: {version: 1}, type: javascript, body: %s, tests: [{name: empty}], contract: {%s}, ", name, quoted, contract)
}

// scripted is a SCRIPT node that runs the template of its own name.
func scripted(id, more string) string {
	return fmt.Sprintf("{id: %s, type: SCRIPT, template: {id: test/%[1]s, version: 1}, %s}, ", id, more)
}

func rowContract(columns string) string {
	return "mode: row, inputs: {t: {columns: [" + columns + "]}}, output: {columns: [" + columns + "]}, "
}

const (
	ofSource = "inputs: {t: src}, dependsOn: [src], "
	counter  = "{name: i, type: INTEGER}"
)

func counting(rows int) string {
	return stage("src", "tempdb", fmt.Sprintf("FROM range(%d) t(i)", rows), "")
}

func TestEveryTypeCrossesAScriptUnchanged(t *testing.T) {
	const query = `SELECT * FROM (VALUES
		(true, -2147483648, 9223372036854775807, 9999999999999.99::numeric(15,2), 0.1::float8 + 0.2, 12345678901234567890.123456789012345678::numeric(38,18),
		 'é😀', date '0001-01-01', time '24:00', timestamptz '9999-12-31 23:59:59.999999Z'),
		(false, 0, -9007199254740993, '-0.01'::numeric(15,2), 'NaN', '-0.000000000000000001'::numeric(38,18), '', 'infinity', '00:00:00.000001', '-infinity'),
		(NULL::boolean, NULL::int, NULL::bigint, NULL::numeric(15,2), NULL, NULL::numeric(38,18), NULL, NULL, NULL, NULL)) t(a, b, c, d, e, f, g, h, i, j)`
	var declarations strings.Builder
	for i, declared := range []string{
		"BOOLEAN", "INTEGER", "BIGINTEGER", "DECIMAL, precision: 15, scale: 2", "DECIMAL", "BIGDECIMAL", "STRING", "DATE", "TIME", "TIMESTAMP",
	} {
		fmt.Fprintf(&declarations, "{name: %c, type: %s}, ", 'a'+i, declared)
	}
	columns := declarations.String()
	db := servers.Postgres.New(t)
	straight := pipeline(t, nodes(node("q", "DQL", "db", query, "")), db).succeeds()
	for _, rest := range []string{
		scripted("same", ofSource),
		scripted("same", ofSource+"output: {target: tempdb, table: out}") + node("q", "DQL", "tempdb", "FROM out", "dependsOn: [same]"),
	} {
		r := pipeline(t, nodes(stage("src", "db", query, ""), rest)+andScript("same", "return input.t", rowContract(columns)), db)
		r.Expect(r.succeeds()).To(Equal(straight))
	}
}

func TestAColumnThatDoesNotFitTheContractFailsTheNodeByName(t *testing.T) {
	for _, c := range []struct {
		query, column string
		code          fault.Code
		says          string
	}{
		{"SELECT 1 AS other", "type: INTEGER", fault.ScriptInputViolation, `no column "v"`},
		{"SELECT '1' AS v", "type: INTEGER", fault.ScriptInputViolation, `column "v" is STRING`},
		{"SELECT 2147483648 AS v", "type: INTEGER", fault.ScriptInputViolation, `row 1 of t: column "v"`},
		{"SELECT NULL AS v", "type: INTEGER, required: true", fault.ScriptInputViolation, `column "v": it is null`},
		{"SELECT 9007199254740993 AS v", "type: DECIMAL", fault.ScriptPrecisionLost, `column "v": 9007199254740993 has more digits`},
		{"SELECT 1.005 AS v", "type: DECIMAL, precision: 5, scale: 2", fault.ScriptPrecisionLost, `column "v": 1.005 does not fit`},
	} {
		pipeline(t, nodes(stage("src", "tempdb", c.query, ""), scripted("same", ofSource))+
			andScript("same", "return input.t", rowContract("{name: v, "+c.column+"}"))).fails(c.code, c.says)
	}
}

func TestRowModeStreamsPastTheCapOfTableModeAndStoresItsRejects(t *testing.T) {
	odd := andScript("odd", `return input.t.i % 2 ? input.t : reject("even")`, rowContract(counter)+"rejects: true")
	report := node("q", "DQL", "tempdb", "SELECT (SELECT sum(i) FROM good) AS good, count(*) AS bad, max((data->>'i')::INTEGER) AS last FROM bad", "dependsOn: [odd]")
	staged := nodes(counting(210_000), scripted("odd", ofSource+"output: {target: tempdb, table: good, rejects: bad}"), report)
	r := pipeline(t, staged+odd)
	r.Expect(r.succeeds()).To(Equal(`[["11025000000","105000",209998]]`))

	pipeline(t, staged+odd+"invariants: [{name: any, expression: 'true'}]").fails(fault.ScriptInvariantsTooLarge, "more than 100000")
	pipeline(t, nodes(counting(210_000), scripted("odd", ofSource+"strict: true"))+odd).fails(fault.ScriptRejectsStrict, "row 1 of t: the node is strict")

	whole := andScript("all", "return input.t", strings.Replace(rowContract(counter), "row", "table", 1))
	pipeline(t, nodes(counting(100_001), scripted("all", ofSource))+whole).fails(fault.ScriptInputTooLarge, "use row mode")
}

func TestABrokenInvariantKeepsRowsThatWereAlreadyGivenFromCounting(t *testing.T) {
	pipeline(t, nodes(counting(5000), scripted("same", ofSource))+andScript("same", "return input.t", rowContract(counter))+
		"invariants: [{name: small, expression: '$max(rows.i) < 4999'}]").fails(fault.ScriptInvariantFailed, "invariant small")
}

func TestAValueGoesOnToAnotherScriptAndToSQL(t *testing.T) {
	r := pipeline(t, "parameters: {ids: {type: INTEGER, list: true, default: [1, 2]}}, "+nodes(
		scripted("wrap", "inputs: {ids: $ids, by: 3}, contextKey: wrapped"),
		scripted("unwrap", "inputs: {o: $wrapped}, contextKey: wanted, dependsOn: [wrap]"),
		node("q", "DQL", "tempdb", "SELECT sum(i) AS total FROM range(10) t(i) WHERE i IN (:wanted)", "dependsOn: [unwrap]"))+
		andScript("wrap", "return {ids: input.ids.map(id => id * input.by)}", "mode: value, inputs: {ids: {type: INTEGER, list: true}, by: {type: INTEGER}}, output: {type: OBJECT}")+
		andScript("unwrap", "return input.o.ids", "mode: value, inputs: {o: {type: OBJECT}}, output: {type: INTEGER, list: true}"))
	r.Expect(r.succeeds()).To(Equal(`[["9"]]`))
}

func TestAnEndlessScriptIsStoppedByEachLimitAndByACancel(t *testing.T) {
	endless := func(more string) *trial {
		return pipeline(t, nodes(counting(1_000_000), scripted("loop", ofSource+"output: {target: tempdb, table: good, rejects: bad}, "+more))+
			andScript("loop", "while (input.t.i == 3000); return input.t", rowContract(counter)+"rejects: true"))
	}
	endless("statementTimeout: 2s").fails(fault.ScriptTimeout, "row 3001 of t")
	endless("timeout: 500ms").fails(fault.NodeTimeout, "500ms")
	r := endless("statementTimeout: 1h")
	r.on = func(event engine.Event, stop func()) {
		if event.Type == engine.NodeProgress && event.Node.ID == "loop" {
			stop()
		}
	}
	r.Expect(phases(r.run())).To(Equal("src=SUCCEEDED loop=ABORTED"))
}
