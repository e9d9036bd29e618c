package api

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheCatalogOfCalculatorsCanBeRead(t *testing.T) {
	t.Parallel()
	s := newEmptySite(t)
	viewer := s.person("viewer")
	s.Expect(viewer.must("GET /calculators").text("items.*.signature")).To(ContainSubstring(`"round(value, places?, mode?)"`))
	s.Expect(viewer.must("GET /calculators/trailing_periods").text("outputs.*.name")).To(Equal(`["start","end"]`))
	s.Expect(viewer.call("GET /calculators/rund")).To(refused(404, "calculator.lookup.not_found"))
}

func TestAnAuthorEvaluatesAndTestsADraftScriptOnAnExecutor(t *testing.T) {
	t.Parallel()
	s := newEmptySite(t)
	author := s.person("author")
	author.must("POST /templates", `{"id": "team/stamp", "definition": {
		"type": "jsonata", "body": "theRow.rowId ? {'rowId': theRow.rowId, 'at': $now()} : $reject('no id')",
		"contract": {"mode": "row", "rejects": true, "inputs": {"theRow": {"columns": [{"name": "rowId", "type": "BIGINTEGER"}]}},
			"output": {"columns": [{"name": "rowId", "type": "BIGINTEGER"}, {"name": "at", "type": "TIMESTAMP"}]}},
		"tests": [{"name": "empty"}, {"name": "wrong", "input": {"theRow": [{"rowId": 1}]}}]}}`)
	const evaluate = "POST /templates/team.stamp/evaluate"

	s.Expect(author.must(evaluate, `{"now": "2026-08-14", "input": {"theRow": [{"rowId": "9007199254740993"}, {}]}}`).text("")).To(MatchJSON(
		`{"output": [{"rowId": "9007199254740993", "at": "2026-08-14T00:00:00.000000Z"}], "rejects": [{"reason": "no id", "data": {"rowId": null}}]}`))
	s.Expect(author.call(evaluate, `{"input": {"theRow": [{"rowId": 9007199254740993}]}}`)).To(refused(422, "pipeline.script.input_contract_violation"))
	s.Expect(author.call(evaluate, `{"now": "soon"}`)).To(refused(400, "document.validation.field_invalid"))
	s.Expect(author.must("POST /templates/team.stamp/tests/run").text("checks.*.verdict")).To(Equal(`["pass","fail"]`))

	agent, _ := s.key("agent", `"kind": "mcp", "role": "author"`)
	s.Expect(agent.tool("templates_evaluate", `{"id": "team/stamp"}`).text("output")).To(Equal("[]"))
}
