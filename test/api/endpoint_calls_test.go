package api

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	. "github.com/onsi/gomega"
)

func TestTheExampleEndpointAnswersInEachFormat(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	key := strings.TrimSpace(s.dp("keys", "create", "acme", "--kind", "endpoint", "--path", "/shop/v1", "--attribute", "customer_id=42"))
	acme := s.admin.with("Authorization", "Bearer "+key)

	first := acme.must(purchases2026)
	s.Expect(first.Body).To(MatchJSON(`{"rows": ` + rowsOf42 + `, "schema": [
		{"name": "id", "type": "INTEGER"}, {"name": "status", "type": "STRING"}, {"name": "total", "type": "DECIMAL", "precision": 12, "scale": 2}]}`))
	s.Expect(first.Header.Get("DP-Cache")).To(Equal("miss"))
	s.Expect(first.Header.Get("Cache-Control")).To(HavePrefix("private, max-age="))
	s.Expect(acme.rows(purchases2026 + "?status=open")).To(Equal(`[[2,"open",250.00]]`))
	s.Expect(acme.rows(purchases2026 + "?status=open&status=paid")).To(Equal(rowsOf42))

	s.db.Run(t, "DELETE FROM purchases")
	csv := acme.must(purchases2026 + "?format=csv")
	s.Expect(strings.Fields(csv.Body)).To(HaveExactElements(HaveSuffix("id,status,total"), "1,paid,19.90", "2,open,250.00"))
	s.Expect(csv.Header.Get("DP-Cache")).To(Equal("hit"))
	s.Expect(acme.with("Accept", "application/json;q=0.5, text/csv").must(purchases2026).Body).To(Equal(csv.Body))
	s.Expect(acme.with("Accept", "text/html").call(purchases2026)).To(refused(406, "endpoint.request.not_acceptable"))
	batches, err := ipc.NewReader(strings.NewReader(acme.with("Accept", "application/vnd.apache.arrow.stream").must(purchases2026).Body))
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(batches.Next()).To(BeTrue())
	s.Expect(batches.RecordBatch().Column(1).String()).To(Equal(`["paid" "open"]`))

	described := parse(acme.must("GET //api/openapi.json").Body).at("paths./api/shop/v1/purchases/{year}.get.parameters")
	s.Expect(described.text("*.name")).To(Equal(`["status","year","format"]`))
	s.Expect(described.text("0.schema")).To(MatchJSON(`{"type": "array", "default": ["open", "paid"], "items": {"type": "string", "enum": ["open", "paid"]}}`))
	s.Expect(described.text("1")).To(MatchJSON(`{"name": "year", "in": "path", "required": true, "schema": {"type": "integer", "format": "int32", "minimum": 2020}}`))

	s.Eventually(func() string { return s.admin.must("GET /executions?kind=endpoint").text("items.*.parameters") }).
		Should(Equal(`[{"status":["open","paid"],"year":"2026"},{"status":["open"],"year":"2026"},{"year":"2026"}]`))
	s.Expect(s.person("viewer").must("GET /executions?kind=endpoint").text("items")).To(Equal("[]"))
	s.Eventually(s.recorded).WithArguments(`SELECT concat_ws(' ', name, id, details->>'outcome', details->>'cached') FROM audit_events WHERE workspace = :ws`).
		Should(ContainElements("endpoint.published purchases", "endpoint.called purchases ok", "endpoint.called purchases ok true",
			"endpoint.called purchases endpoint.request.not_acceptable"))
	eventsOf := func(event string) string {
		actor := s.recorded(`SELECT actor FROM audit_events WHERE workspace = :ws AND name = '` + event + `'`)[0]
		return s.admin.must("GET /audit?actor=" + actor).text("items.*.name")
	}
	s.Expect(eventsOf("endpoint.called")).To(ContainSubstring("endpoint.called"))
	s.Expect(eventsOf("endpoint.published")).To(And(ContainSubstring("endpoint.published"), Not(ContainSubstring("endpoint.called"))))
}

func TestABadCallHearsOfEveryProblemAtOnce(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.release("echo", `parameters: {a: {type: STRING, required: true}, b: {type: INTEGER}, c: {type: DATE, required: true}, format: {type: STRING}},
		nodes: [{id: echo, type: DQL, source: db, sql: "SELECT :a::text AS a, :format::text AS format"}]`)
	s.admin.must("POST /endpoints", `{"name": "echo", "path": "/test/v1/echo/{a}", "pipeline": {"id": "test/echo"}}`)
	acme := s.customer("42")

	s.Expect(acme.rows("GET //api/test/v1/echo/x%2Fy%20'z?c=2026-01-31&format=long")).To(Equal(`[["x/y 'z","long"]]`))
	bad := acme.call("GET //api/test/v1/echo/x?a=y&b=1&b=2&nope=1&interval_start=2026-01-01T00:00:00Z&format=%ff")
	s.Expect(bad.Status).To(Equal(400))
	s.Expect(bad.text("details.problems.*.path")).To(Equal(
		`["parameters.a","parameters.b","parameters.format","parameters.interval_start","parameters.nope","parameters.c"]`))
	s.Expect(acme.call("GET //api/shop/v1/purchases/1999?status=lost&customer=77&format=xml").text("details.problems.*.code")).To(Equal(
		`["result.format.unsupported","pipeline.execution.parameter_from_caller","pipeline.execution.constraint_violation","pipeline.execution.constraint_violation"]`))
	s.Expect(acme.call(purchases2026 + "?a=%zz").Status).To(Equal(400))
	s.Expect(acme.call("GET //api/shop/v1/purchases/")).To(refused(404, "endpoint.lookup.not_found"))
	for _, method := range []string{"POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"} {
		refusal := acme.call(method + " //api/shop/v1/purchases/2026")
		s.Expect(refusal.Status).To(Equal(405), method)
		s.Expect(refusal.Header.Get("Allow")).To(Equal("GET"))
	}
}

func TestOnlyAnEndpointKeyBoundToThePathCallsIt(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	const of42 = `"attributes": {"customer_id": "42"}, `
	program, _ := s.key("program", of42+`"kind": "api"`)
	s.Expect(program.call(purchases2026)).To(refused(403, "auth.surface.refused"))
	s.Expect(s.admin.call(purchases2026)).To(refused(403, "auth.surface.refused"))
	s.Expect(s.admin.with("Authorization", "").call(purchases2026)).To(refused(401, "auth.api_key.missing"))
	s.Expect(s.admin.call("POST /auth/api-keys", `{"name": "bad", "kind": "endpoint", "paths": ["/api/shop"]}`)).To(refused(400, "endpoint.validation.path_reserved"))

	near := s.endpointKey("near", of42+`"paths": ["/shop/v1/purchase", "/shop/v2"]`)
	s.Expect(near.call(purchases2026)).To(refused(403, "endpoint.request.key_not_bound"))
	s.Expect(parse(near.must("GET //api/openapi.json").Body).text("paths")).To(Equal("{}"))
	oneYear := s.endpointKey("one-year", of42+`"paths": ["/shop/v1/purchases/2026"]`)
	s.Expect(oneYear.rows(purchases2026)).To(Equal(rowsOf42))
	s.Expect(oneYear.call("GET //api/shop/v1/purchases/2025")).To(refused(403, "endpoint.request.key_not_bound"))
	s.Expect(s.endpointKey("elsewhere", of42+`"paths": ["/"], "datasources": ["db"]`).call(purchases2026)).To(refused(403, "auth.permission.denied"))

	// The endpoints' own listener has nothing else, even for an admin.
	admin := s.admin
	admin.url = oneYear.url
	for _, route := range []string{"GET /pipelines", "POST //mcp", "POST //login", "GET //skill.md", "GET //api/V1/pipelines"} {
		s.Expect(admin.call(route)).To(refused(404, "request.route.not_found"))
	}

	s.Expect(oneYear.must(purchases2026).Header.Get("DP-Cache")).To(Equal("hit"))
	s.admin.must("DELETE /auth/api-keys/one-year")
	s.Expect(oneYear.call(purchases2026)).To(refused(401, "auth.api_key.invalid"))

	slow := s.endpointKey("slow", of42+`"paths": ["/"], "requests_per_second": 1`)
	s.Eventually(func() answer { return slow.call(purchases2026) }).Should(And(
		refused(429, "request.rate.exceeded"), HaveField("Header", HaveKey("Retry-After"))))
	s.Expect(s.customer("77").rows(purchases2026)).To(Equal(rowsOf77))
}

func TestOnlyTheListedOriginsMayReadAnEndpoint(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	const allowed, allow = "https://app.example.com", "Access-Control-Allow-Origin"
	acme := s.customer("42")
	preflight := acme.with("Authorization", "").with("Access-Control-Request-Method", "GET")
	granted := preflight.with("Origin", allowed).call("OPTIONS //api/shop/v1/purchases/2026")
	s.Expect(granted.Status).To(Equal(http.StatusNoContent))
	s.Expect(granted.Header.Get("Access-Control-Allow-Headers")).To(ContainSubstring("Authorization"))
	s.Expect(preflight.with("Origin", "https://other.example.com").call("OPTIONS //api/shop/v1/purchases/2026").Header).NotTo(HaveKey(allow))
	s.Expect(acme.with("Origin", allowed).must(purchases2026).Header.Get(allow)).To(Equal(allowed))

	// What another workspace allows at the same path does not hold here.
	s.admin.must("PUT /endpoints/purchases", `{"path": "/shop/v1/private/{year}", "pipeline": {"id": "shop/purchases"}}`)
	newSite(t).admin.must("POST /endpoints", `{"name": "open", "path": "/shop/v1/private/{least}", "pipeline": {"id": "sales/by_id"}, "cors": {"origins": ["*"]}}`)
	private := acme.with("Origin", allowed).must("GET //api/shop/v1/private/2026")
	s.Expect(private.Header).NotTo(HaveKey(allow))
	s.Expect(private.Header.Get("Cache-Control")).To(Equal("no-store"))
}

func TestASlowCallIsAnsweredWithAURLThatOnlyItsKeyCanUse(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.publish("gated", `, "timeout": "1s"`)
	acme, other := s.customer("42"), s.customer("77")
	accepted := acme.call("GET //api/test/v1/gated?format=csv")
	s.Expect(accepted.Status).To(Equal(http.StatusAccepted), accepted.Body)
	s.Expect(accepted.Header.Get("Location")).To(Equal(accepted.text("result_url")))
	later := "GET /" + accepted.text("result_url")
	s.Expect(acme.call(later).Status).To(Equal(http.StatusAccepted))

	// The pool is warm by now, so this one starts as a quick read.
	s.Eventually(func() string { return acme.call(later).text("phase") }).Should(Equal("RUNNING"))
	second := acme.call("GET //api/test/v1/gated")
	s.Expect(second.text("phase")).To(Equal("RUNNING"), second.Body)

	s.openGate()
	s.Eventually(func() []string { return strings.Fields(acme.call(later).Body) }).Should(HaveExactElements(HaveSuffix("passed"), "1"))
	s.Eventually(func() string { return parse(acme.call("GET /" + second.text("result_url")).Body).text("rows") }).Should(Equal("[[1]]"))
	s.Expect(other.call(later).Status).To(Equal(http.StatusNotFound))
}

func TestALargeResultArrivesWholeAndAFailureTellsAKeyOnlyItsCode(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.release("many", `parameters: {last: {type: INTEGER, required: true}},
		nodes: [{id: many, type: DQL, source: db, sql: "SELECT md5(i::text) AS hash, 1 / :last AS secret FROM generate_series(0, :last) i"}]`)
	s.publish("many", `, "cache": "1m"`)
	acme := s.customer("42")
	for _, n := range []string{"1", "2", "99999", "99999"} {
		lines := strings.Fields(acme.must("GET //api/test/v1/many?format=csv&last=" + n).Body)
		s.Expect(lines[len(lines)-1]).To(HavePrefix(s.db.Run(t, "SELECT md5('"+n+"')")[0]))
		s.Expect(s.db.Run(t, "SELECT "+n+" + 2")).To(ConsistOf(strconv.Itoa(len(lines))))
	}

	failed := acme.call("GET //api/test/v1/many?last=0")
	s.Expect(failed.Code).To(Equal("pipeline.node.query_execution_failed"))
	s.Expect(failed.Body).NotTo(ContainSubstring("division"))
	s.Eventually(func() string {
		return s.admin.call("GET /executions/" + failed.Header.Get("DP-Execution-Id")).text("error.message")
	}).Should(ContainSubstring("division by zero"))
}

func TestAnEndpointThatOptsInIsATypedTool(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.publish("gated", "")
	agent, _ := s.key("agent", `"kind": "mcp", "attributes": {"customer_id": "77"}`)
	stranger, _ := newEmptySite(t).key("stranger", `"kind": "mcp"`)
	tools := func(c caller) (endpoints []string) {
		listed := parse(c.with("Content-Type", "application/json").with("Accept", "application/json, text/event-stream").
			must("POST //mcp", `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`).Body)
		for _, tool := range listed.at("result.tools").value.([]any) {
			if tool := (tree{tool}); strings.HasPrefix(tool.text("name"), "endpoint_") {
				endpoints = append(endpoints, tool.text("name")+" "+tool.text("inputSchema.required")+" "+tool.text("inputSchema.properties.year.type"))
			}
		}
		return endpoints
	}
	s.Expect(tools(agent)).To(ConsistOf(`endpoint_purchases ["year"] integer`))
	s.Expect(tools(stranger)).To(BeEmpty())

	s.Expect(agent.tool("endpoint_purchases", `{"year": 2026}`).text("result.rows")).To(Equal(rowsOf77))
	s.Expect(agent.tool("endpoint_purchases", `{"year": 2026, "customer": 42}`).Code).To(Equal("pipeline.execution.parameter_from_caller"))
	s.Expect(parse(agent.tool("endpoint_gated", `{}`).Body).text("error.code")).To(Equal("-32602"))
	s.Expect(parse(stranger.tool("endpoint_purchases", `{"year": 2026}`).Body).text("error.code")).To(Equal("-32602"))
	s.Expect(s.recorded(`SELECT id FROM audit_events WHERE workspace = :ws AND name = 'mcp.tool.called'`)).To(ContainElement("endpoint_purchases"))
}
