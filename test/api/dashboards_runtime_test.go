package api

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/oauth2-proxy/mockoidc"
	. "github.com/onsi/gomega"
)

// released is a manifest whose spec may be written over several lines.
func released(kind, name, spec string) string {
	return manifest(kind, name, "{release: {version: 1}, "+strings.Join(strings.Fields(spec), " ")+"}") + "---\n"
}

// board is the dashboard sales/board, whose tile slow waits at the gate.
var board = released("Dashboard", "sales.board", `
	sources: [
		{id: all, pipeline: {id: sales/by_id, version: 1}}, {id: same, pipeline: {id: sales.by-id, version: 1}, parameters: {least: "1"}},
		{id: last, pipeline: {id: sales/by_id, version: 1}, parameters: {least: 3}}, {id: gated, pipeline: {id: test/gated, version: 1}}],
	tiles: [
		{id: all, source: all, table: {columns: [{name: id}]}}, {id: same, source: same, table: {columns: [{name: id}]}},
		{id: last, source: last, kpi: {value: total}}, {id: slow, source: gated, kpi: {value: passed}}]`)

func boardSite(t *testing.T) *site {
	t.Helper()
	s := newSite(t)
	s.openGate()
	s.MustApply(board)
	s.awaitReady("dashboard/sales.board")
	return s
}

const refreshBoard = "POST /dashboards/sales.board/runtime/visualizations"

// held is a refresh of which all has come but the tile slow.
func (c caller) held() (events *stream, id string) {
	c.t.Helper()
	events, tiles := c.stream(refreshBoard, ""), 0
	so := events.until(func(e event) bool {
		if e.Type == "visualization_data" {
			tiles++
		}
		return tiles == 3
	})
	return events, so[0].text("refresh_id")
}

func (s *site) waitingAtGate() []string {
	return s.db.Run(s.t, "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND state = 'active' AND query LIKE 'SELECT pass()%'")
}

func TestARefreshRunsIdenticalSourcesOnceAndAFailureStaysWithItsTiles(t *testing.T) {
	t.Parallel()
	s := boardSite(t)
	s.db.Run(t, "DROP TABLE gate")
	s.Expect(s.admin.shown("sales.board", "")).To(Equal(map[string]string{
		"all": "[[1],[2],[3]]", "same": "[[1],[2],[3]]", "last": `[["123456789012345678.91"]]`, "slow": "pipeline.node.query_execution_failed", "status": "PARTIAL",
	}))
	s.Eventually(func() any { return s.admin.must("GET /executions?kind=dashboard").at("items.*.pipeline.id").value }).
		Should(ConsistOf("sales/by_id", "sales/by_id", "test/gated"))
	s.Expect(s.Kubectl("", "get", "executions", "-o", "name")).To(BeEmpty())

	configuration := s.admin.must("GET /dashboards/sales.board/runtime/config").text("configuration_id")
	s.Expect(s.admin.shown("sales.board", `{"tiles": ["slow"], "configuration_id": "`+configuration+`"}`)).To(HaveKeyWithValue("status", "FAILED"))
	s.Expect(s.admin.call(refreshBoard, `{"configuration_id": "earlier"}`)).To(refused(409, "dashboard.runtime.configuration_stale"))
	s.Expect(s.admin.call(refreshBoard, `{"tiles": ["other"]}`)).To(refused(400, "dashboard.validation.unknown_object"))
	s.Expect(s.admin.call(refreshBoard, `{"values": {"least": 2}}`)).To(refused(400, "parameter.evaluate.unknown_parameter"))
}

func TestARefreshFollowsAReleaseAndItsRollbackAndAPinnedReleaseStays(t *testing.T) {
	t.Parallel()
	s := boardSite(t)
	configured := func() string {
		return fmt.Sprintf(`{"configuration_id": %q}`, s.admin.must("GET /dashboards/sales.board/runtime/config").text("configuration_id"))
	}
	first := configured()
	s.MustApply(manifest("Dashboard", "sales.board", `{release: {version: 2}, sources: [{id: all, pipeline: {id: sales/by_id, version: 1}}],`+
		` tiles: [{id: only, source: all, table: {columns: [{name: id}]}}]}`))
	s.Eventually(configured).ShouldNot(Equal(first))
	s.Expect(s.admin.shown("sales.board", configured())).To(Equal(map[string]string{"only": "[[1],[2],[3]]", "status": "SUCCEEDED"}))
	s.Eventually(func() answer { return s.admin.call(refreshBoard, "%s", first) }).Should(refused(409, "dashboard.runtime.configuration_stale"))

	s.MustApply(board)
	s.Eventually(configured).Should(Equal(first))
	s.Expect(s.admin.shown("sales.board", first)).To(HaveKey("slow"))
	said, err := s.Kubectl("", "delete", "pipelineversion", "test.gated.v1")
	s.Expect(fmt.Sprint(said, err)).To(ContainSubstring("is pinned by Dashboard sales/board v1"))
}

func TestARefreshEndsWhenItIsAbortedOnAnotherReplicaOrLeftOrItsKeyRevoked(t *testing.T) {
	t.Parallel()
	s := boardSite(t)
	s.db.Run(t, "UPDATE gate SET open = false")
	viewer, _ := s.key("viewer", `"kind": "dashboard", "dashboards": ["sales"]`)
	elsewhere := s.replica()

	events, id := viewer.held()
	abort := "POST /dashboards/sales.board/runtime/refreshes/" + id + "/abort"
	s.Eventually(s.waitingAtGate).Should(HaveLen(1))
	s.Expect(s.admin.call(abort)).To(refused(404, "dashboard.refresh.not_found"))
	viewer.on(elsewhere).must(abort)
	s.Expect(tilesIn(events.rest())).To(Equal(map[string]string{"slow": "dashboard.refresh.aborted", "status": "ABORTED"}))
	s.Eventually(s.waitingAtGate).Should(BeEmpty())
	s.Expect(viewer.call(abort)).To(refused(404, "dashboard.refresh.not_found"))

	events, _ = viewer.held()
	s.Eventually(s.waitingAtGate).Should(HaveLen(1))
	s.Expect(events.Close()).To(Succeed())
	s.Eventually(s.waitingAtGate).Should(BeEmpty())

	events, _ = viewer.held()
	s.admin.must("DELETE /auth/api-keys/viewer")
	// A credential is believed for a tenth of a second.
	s.Eventually(s.waitingAtGate).Should(HaveLen(1))
	s.Consistently(s.waitingAtGate, "100ms").Should(HaveLen(1))
	s.openGate()
	s.Expect(story(events.rest())).To(And(ContainElement("error"), Not(ContainElement("visualization_data"))))
}

func TestASeventeenthRefreshIsTurnedAwayAndTheSixteenLoseNoTile(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.openGate()
	var sources, tiles string
	for n := range 10 {
		sources += fmt.Sprintf("{id: s%d, pipeline: {id: test/paced, version: 1}, parameters: {pace: %[1]d}}, ", n)
		tiles += fmt.Sprintf("{id: t%d, source: s%[1]d, table: {}}, ", n)
	}
	s.MustApply(released("Pipeline", "test.paced", `parameters: {pace: {type: INTEGER}},
			nodes: [{id: q, type: DQL, source: db, sql: "SELECT pass() + :pace AS total FROM pg_sleep(0.1)"}]`) +
		released("Dashboard", "sales.board", "sources: ["+sources+"], tiles: ["+tiles+"]"))
	s.awaitReady("dashboard/sales.board")

	s.db.Run(t, "UPDATE gate SET open = false")
	var held []*stream
	for range 16 {
		held = append(held, s.admin.stream(refreshBoard, `{"tiles": ["t0"]}`))
	}
	s.Expect(s.admin.call(refreshBoard)).To(refused(429, "dashboard.refresh.saturated"))
	s.openGate()
	// Their 160 runs are more than the dispatcher takes at once.
	var viewers sync.WaitGroup
	for _, events := range held {
		s.Expect(tilesIn(events.rest())).To(HaveKeyWithValue("status", "SUCCEEDED"))
	}
	for range held {
		viewers.Go(func() { s.Expect(s.admin.shown("sales.board", "")).To(HaveKeyWithValue("status", "SUCCEEDED")) })
	}
	viewers.Wait()
}

func customerSite(t *testing.T) *site {
	t.Helper()
	const region = "type: STRING, fromCaller: {attribute: region, claim: preferred_username}"
	s := newSite(t)
	s.MustApply(released("Pipeline", "portal.orders", `parameters: {region: {`+region+`}, ids: {type: INTEGER, list: true}}, nodes: [{id: q, type: DQL,
			source: db, sql: "SELECT id, total FROM orders WHERE region = :region {{ if .ids }}AND id IN (:ids){{ end }} ORDER BY id"}]`) +
		released("ParameterSet", "portal.filters", `parameters: [{name: mine, `+region+`},
			{name: ids, type: INTEGER, list: true, optionsFrom: {source: db, sql: "SELECT id AS value FROM orders WHERE region = :mine ORDER BY id"}}]`) +
		released("Dashboard", "portal.home", `parameterSet: {id: portal/filters, version: 1}, checkWith: {caller: {region: nowhere}},
			sources: [{id: orders, pipeline: {id: portal/orders, version: 1}}], tiles: [{id: ids, source: orders, table: {columns: [{name: id}]}}]`))
	s.awaitReady("dashboard/portal.home")
	return s
}

func (s *site) embedder(name string, flags ...string) caller {
	key := s.dp(append([]string{"keys", "create", name, "--kind", "dashboard"}, flags...)...)
	return s.admin.with("Authorization", "Bearer "+strings.TrimSpace(key))
}

func TestEachCustomersKeySeesOnlyItsOwnOptionsAndRows(t *testing.T) {
	t.Parallel()
	s := customerSite(t)
	const filters = "POST /dashboards/portal.home/runtime/parameters"
	var customers sync.WaitGroup
	for region, own := range map[string][2]string{"north": {`["1","3"]`, "[[1],[3]]"}, "south": {`["2"]`, "[[2]]"}} {
		customer := s.embedder(region, "--dashboard", "portal/home", "--attribute", "region="+region)
		s.Expect(customer.must(filters).text("parameters.*.options.*.value")).To(Equal("[" + own[0] + "]"))
		s.Expect(customer.call(filters, `{"values": {"mine": "north"}}`).Code).To(HaveSuffix("from_caller"))
		for range 5 {
			customers.Go(func() {
				s.Expect(customer.shown("portal.home", `{"values": {"ids": [1, 2, 3]}}`)).To(HaveKeyWithValue("ids", own[1]))
			})
		}
	}
	customers.Wait()
	for _, nobody := range []caller{s.embedder("nobody", "--dashboard", "portal"), s.admin} {
		s.Expect(nobody.call("POST /dashboards/portal.home/runtime/visualizations").Status).To(Equal(http.StatusForbidden))
	}
}

func TestAPersonsClaimConfinesTheirOptionsTheirRowsAndTheHistoryThatTheySee(t *testing.T) {
	t.Parallel()
	s := customerSite(t)
	user := func(subject, region string) *mockoidc.MockUser {
		return &mockoidc.MockUser{Subject: subject, Email: subject + "@example.com", EmailVerified: true, PreferredUsername: region, Groups: []string{"north"}}
	}
	people := s.claimants(user("north", "north"), user("south", "south"), user("nobody", ""))
	north, south, nobody := people[0], people[1], people[2]
	const filters, history = "POST /dashboards/portal.home/runtime/parameters", "GET /executions?kind=dashboard"
	s.Eventually(func() string { return north.call(filters).text("parameters.*.options.*.value") }).Should(Equal(`[["1","3"]]`))
	s.Expect(north.shown("portal.home", `{"values": {"ids": [2, 3]}}`)).To(HaveKeyWithValue("ids", "[[3]]"))
	s.Expect(south.shown("portal.home", `{"values": {"ids": [3]}}`)).To(HaveKeyWithValue("ids", "[[2]]"))
	s.Expect(south.call(filters, `{"values": {"mine": "north"}}`)).To(refused(400, fromCaller))
	s.Expect(nobody.call(filters)).To(refused(403, lacksCallers))

	author, norths := s.person("author"), history+"&requested_by=oidc:north@example.com"
	s.Eventually(func() any { return author.must(norths).at("items").value }).Should(HaveLen(3))
	s.Expect(south.must(history).Body).NotTo(ContainSubstring("north"))
	s.Expect(south.call("GET /executions/" + author.must(norths).text("items.0.id"))).To(refused(403, "auth.permission.denied"))
}

func TestADashboardKeyShowsItsOwnReleasesToAnyOriginAndLearnsNothingOfTheDatabase(t *testing.T) {
	t.Parallel()
	s := customerSite(t)
	const config = "GET /dashboards/portal.home/runtime/config"
	own := s.embedder("own", "--dashboard", "portal", "--attribute", "region=north", "--role", "admin").with("Origin", "https://shop.example")
	s.Expect(own.must(config).Header.Get("Access-Control-Allow-Origin")).To(Equal("*"))
	asked := own.with("Authorization", "").call("OPTIONS /dashboards/portal.home/runtime/visualizations")
	s.Expect(fmt.Sprint(asked.Status, asked.Header["Access-Control-Allow-Headers"])).To(HavePrefix("204 [Authorization, Content-Type"))
	s.Expect(own.call("GET /dashboards/portal.home").Header).NotTo(HaveKey("Access-Control-Allow-Origin"))

	for i, flags := range [][]string{nil, {"--dashboard", "port"}, {"--dashboard", "portal/home/below"}} {
		s.Expect(s.embedder(fmt.Sprint("other-", i), flags...).call(config)).To(refused(403, "dashboard.key.not_bound"))
	}
	s.Expect(own.call(config + "?draft=true")).To(refused(403, "dashboard.key.not_bound"))
	s.Expect(own.call(config + "?version=1")).To(refused(403, "dashboard.key.not_bound"))

	s.db.Run(t, "ALTER TABLE orders DROP COLUMN total")
	failure := own.call("POST /dashboards/portal.home/runtime/visualizations").Body
	s.Expect(failure).To(And(ContainSubstring("pipeline.node.query_execution_failed"), Not(ContainSubstring("total"))))
}
