package bench_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

// action does something in a workspace, and returns the time that counts.
type action func(*testing.B, *space) time.Duration

// operations are done in this order. Those on one thing are on the first team's, which both workspaces have.
var operations = []struct {
	name string
	goal float64
	do   action
}{
	{"REST read a pipeline", onOne, get("/pipelines/team000.load")},
	{"REST validate", onOne, post("/pipelines/team000.edited/validate", `{"definition": `+editedBody()+`}`)},
	{"REST save a draft", onOne, edit},
	{"REST create and purge", onOne, createAndPurge},
	{"REST review", onOne, after(edit, get("/pipelines/team000.edited/review"))},
	{"REST request a release", onOne, after(edit, requestRelease)},
	{"REST release", onOne, after(edit, releaseEdit)},
	{"REST versions", onOne, get("/pipelines/team000.load/versions")},
	{"REST edits", onOne, get("/pipelines/team000.edited/history")},
	{"REST used by", onOne, get("/templates/team000.paid-orders/used-by")},
	{"REST export", onOne, get("/pipelines/team000.summary/export")},
	{"REST run to result", onOne, post("/pipelines/team000.summary/run", "{}")},
	{"REST run after a release", onOne, after(change, post("/pipelines/team000.edited/run", "{}"))},
	{"REST probe", onOne, post("/datasources/shop/probe", `{"sql": "SELECT 1"}`)},
	{"REST list pipelines", onOne, after(edit, get("/pipelines"))},
	{"REST search pipelines", onOne, get("/pipelines?q=totals+of+team003")},
	{"REST list schedules", onOne, get("/schedules?limit=5")},
	{"REST list endpoints", onOne, get("/endpoints?limit=5")},
	{"REST save an endpoint", onOne, saveEndpoint},
	{"REST inventory", onOne, get("/promotion/inventory")},
	{"REST runs", onOne, get("/executions")},
	{"REST runs, a later page", onOne, get("/executions?offset=900")},
	{"REST runs of a pipeline", onOne, get("/executions?pipeline_id=team000/load")},
	{"REST runs by phase", onOne, get("/executions?phase=ABORTED")},
	{"REST runs by person", onOne, get("/executions?requested_by=nobody")},
	{"REST a run's events", onOne, get("/executions/past-7/events")},
	{"REST audit", onOne, get("/audit")},
	{"REST audit of an id", onOne, get("/audit?subject=team000/load")},
	{"REST audit by event", onOne, get("/audit?event=pipeline.version.discarded")},
	{"REST audit by person", onOne, get("/audit?actor=nobody")},
	{"REST audit since", onOne, get("/audit?since=2100-01-01T00:00:00Z")},
	{"REST explain", onOne, after(change, get("/pipelines/team000.load/explanation"))},
	{"REST lineage", onOne, after(change, get("/graph/nodes/team000.reports.weeks1/lineage?column=weekly"))},
	{"REST impact", onOne, after(change, get("/graph/nodes/shop.totals_team000/impact?column=revenue"))},
	{"REST graph around a node", onOne, get("/graph?around=team000/load")},
	{"REST glossary", onOne, get("/glossary")},
	{"REST whole graph", onAll, get("/graph")},
	{"REST graph search", onAll, get("/graph/search?q=weekly")},
	{"REST graph search after a release", onAll, after(change, get("/graph/search?q=weekly"))},
	{"REST OpenAPI of endpoints", onAll, after(change, get("/endpoints-openapi"))},
	{"REST dashboard refresh", onOne, post("/dashboards/team000.board/runtime/visualizations", "{}")},
	{"REST list backfills", onOne, get("/backfills?limit=5")},
	{"REST start and cancel a backfill", onOne, startBackfill},
	{"REST receive a promotion", onOne, receivePromotion},
	{"REST list lake tables", onOne, get(lakeTables + "?limit=5")},
	{"REST register and unregister a lake table", onOne, registerTable},
	{"REST run on a lake", onOne, post("/pipelines/bench.lake/run", "{}")},
	{"REST list keys", onOne, get("/auth/api-keys?limit=5")},
	{"REST create and revoke a key", onOne, createAndRevokeKey},
	{"REST evaluate a script", onOne, post("/templates/bench.double/evaluate", scriptInput)},
	{"REST run a script", onOne, post("/pipelines/bench.script/run", "{}")},
	{"endpoint call", onOne, callEndpoint},
	{"endpoint call after a release", onOne, after(change, callEndpoint)},

	{"MCP list tools", onAll, after(change, agent("tools/list", "{}"))},
	{"MCP search pipelines", onOne, tool("pipelines_list", `{"q": "totals of team003"}`)},
	{"MCP run", onOne, tool("pipelines_execute", `{"id": "team000/summary"}`)},
	{"MCP own runs", onOne, tool("executions_list", "{}")},
	{"MCP create and purge", onOne, agentCreates},
	{"MCP explain", onOne, tool("graph_explain", `{"node": "team000/load"}`)},
	{"MCP register a lake table", onOne, agentRegisters},
	{"MCP test a script", onOne, tool("templates_run_tests", `{"id": "bench/double"}`)},
	{"MCP endpoint", onOne, tool("endpoint_team000", `{"customer": 7}`)},

	{"kubectl get one", onOne, run("kubectl", "get pipeline team000.load")},
	{"kubectl get all", onAll, run("kubectl", "get pipelines")},
	{"kubectl apply to released", onOne, applyRelease},
	{"dp run", onOne, run(dp, "run team000/summary")},
	{"dp diff", onOne, after(edit, run(dp, "diff team000/edited"))},
	{"dp release", onOne, after(edit, run(dp, "release team000/edited --yes"))},
	{"dp versions", onOne, run(dp, "versions team000/load")},
	{"dp export", onOne, run(dp, "export team000/summary")},
	{"dp backfill", onOne, run(dp, "backfill team002/lookup --cron @daily "+backfillDays)},
	{"dp keys list", onAll, run(dp, "keys list")},
	{"dp executions", onOne, run(dp, "executions team000/lookup")},
	{"dp audit", onOne, run(dp, "audit team000/load")},
	{"dp explain", onOne, run(dp, "explain team000/load")},
	{"dp lineage", onOne, run(dp, "lineage team000/reports/weeks1 weekly")},
	{"dp status of an id", onOne, run(dp, "status team000/load")},
	{"dp status", onAll, run(dp, "status")},
}

// after times the second action only, while whatever was kept before the first is stale.
func after(first, second action) action {
	return func(b *testing.B, s *space) time.Duration {
		first(b, s)
		return second(b, s)
	}
}

func get(path string) action {
	return func(b *testing.B, s *space) time.Duration {
		return s.call(b, http.MethodGet, "/api/v1"+path, "", io.Discard)
	}
}

func post(path, body string) action {
	return func(b *testing.B, s *space) time.Duration {
		return s.call(b, http.MethodPost, "/api/v1"+path, body, io.Discard)
	}
}

func run(program, args string) action {
	return func(b *testing.B, s *space) time.Duration {
		return timed(b, s.command(b, program, strings.Fields(args)...))
	}
}

func agent(method, params string) action {
	return func(b *testing.B, s *space) time.Duration {
		var text strings.Builder
		took := s.agent.call(b, http.MethodPost, "/mcp", fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": %q, "params": %s}`, method, params), &text)
		if !strings.Contains(text.String(), `"result":`) || strings.Contains(text.String(), `"isError":true`) {
			b.Fatal(text.String())
		}
		return took
	}
}

func tool(name, arguments string) action {
	return agent("tools/call", fmt.Sprintf(`{"name": %q, "arguments": %s}`, name, arguments))
}

func callEndpoint(b *testing.B, s *space) time.Duration {
	return s.caller.call(b, http.MethodGet, "/api/team000/v1/orders/7", "", io.Discard)
}

// editedBody is another each time.
func editedBody() string {
	const body = `{"nodes": [{"id": "days", "type": "DQL", "source": "shop", "sql": "SELECT day, revenue FROM totals_team000 WHERE orders < %d"}]}`
	return fmt.Sprintf(body, time.Now().UnixMicro())
}

func edit(b *testing.B, s *space) time.Duration {
	hash := s.ask(b, "GET /pipelines/team000.edited", "").Hash
	return s.ask(b, "PUT /pipelines/team000.edited", fmt.Sprintf(`{"expected_hash": %q, "definition": %s}`, hash, editedBody())).took
}

func releaseEdit(b *testing.B, s *space) time.Duration {
	hash := s.ask(b, "GET /pipelines/team000.edited", "").Hash
	released := s.ask(b, "POST /pipelines/team000.edited/release", fmt.Sprintf(`{"expected_hash": %q}`, hash))
	if released.State != "RELEASED" {
		b.Fatalf("after %s the version is %s", released.took, released.State)
	}
	return released.took
}

var change = after(edit, releaseEdit)

func requestRelease(b *testing.B, s *space) time.Duration {
	filed := s.ask(b, "POST /release-requests", `{"id": "team000/edited", "note": "A higher bound."}`)
	defer s.ask(b, "DELETE /release-requests/"+filed.Name, "")
	return filed.took + s.ask(b, "GET /release-requests/"+filed.Name, "").took
}

func purgeNew(b *testing.B, s *space) time.Duration {
	hash := s.ask(b, "GET /pipelines/team000.new", "").Hash
	return s.ask(b, "POST /pipelines/team000.new/draft/discard", fmt.Sprintf(`{"expected_hash": %q}`, hash)).took
}

func createAndPurge(b *testing.B, s *space) time.Duration {
	return s.ask(b, "POST /pipelines", `{"id": "team000/new", "definition": `+editedBody()+`}`).took + purgeNew(b, s)
}

func agentCreates(b *testing.B, s *space) time.Duration {
	return tool("pipelines_create", `{"id": "team000/new", "definition": `+editedBody()+`}`)(b, s) + purgeNew(b, s)
}

func saveEndpoint(b *testing.B, s *space) time.Duration {
	const spec = `{"path": "/team001/v1/orders/{customer}", "pipeline": {"id": "team001/lookup"}, "description": "Edit %d"}`
	return s.ask(b, "PUT /endpoints/team001", fmt.Sprintf(spec, time.Now().UnixMicro())).took
}

// applyRelease does what Git would, and waits until the release is live.
func applyRelease(b *testing.B, s *space) time.Duration {
	name, took := s.applyNew(b)
	return took + run("kubectl", "wait --for=condition=Ready --timeout=10m pipeline/"+name)(b, s)
}

func (s *space) applyNew(b *testing.B) (name string, took time.Duration) {
	name = fmt.Sprint("team001.applied", time.Now().UnixMicro())
	manifest := manifestOf("Pipeline", name, `release: {version: 1}, parameters: {since: {type: DATE}},
  nodes: [{id: orders, type: DQL, source: shop, template: {id: team001/paid_orders, version: 1}}]`)
	return name, s.kubectl(b, manifest, "-n", s.name, "apply", "-f", "-")
}
