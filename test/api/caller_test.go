package api

import (
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"testing"

	"github.com/oauth2-proxy/mockoidc"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	fromCaller   = "pipeline.execution.parameter_from_caller"
	lacksCallers = "pipeline.execution.caller_value_missing"
)

func TestNoSurfaceLetsARequestGiveTheCallersParameter(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	const honest, forged = `{"parameters": {"year": 2026}}`, `{"parameters": {"year": 2026, "customer": 77}}`
	program, _ := s.key("program", `"kind": "api", "role": "author", "attributes": {"customer_id": "42"}`)
	blank, _ := s.key("blank", `"kind": "api", "role": "author", "attributes": {"customer_id": ""}`)
	for route, rows := range map[string]string{"POST /pipelines/shop.purchases/run": "result.rows", "POST /pipelines/shop.purchases/nodes/purchases/run": "rows"} {
		s.Expect(program.must(route, honest).text(rows)).To(Equal(rowsOf42))
		s.Expect(program.call(route, forged)).To(refused(400, fromCaller))
		s.Expect(s.admin.call(route, forged)).To(refused(400, fromCaller))
		s.Expect(s.admin.call(route, honest)).To(refused(403, lacksCallers))
		s.Expect(blank.call(route, honest)).To(refused(403, lacksCallers))
	}
	s.Expect(s.endpointKey("nobody", `"paths": ["/"]`).call(purchases2026)).To(refused(403, lacksCallers))
	agent, _ := s.key("agent", `"kind": "mcp", "attributes": {"customer_id": "77"}`)
	s.Expect(agent.tool("pipelines_execute", `{"id": "shop/purchases", "parameters": {"year": 2026}}`).text("result.rows")).To(Equal(rowsOf77))
	s.Expect(agent.tool("pipelines_execute", `{"id": "shop/purchases", "parameters": {"year": 2026, "customer": 42}}`).Code).To(Equal(fromCaller))

	// A stamp that names a key is not believed, and neither is a value.
	id := program.must("GET /auth/me").text("key.id")
	s.MustApply(manifest("Execution", "given", "{pipeline: {id: shop/purchases}, parameters: {year: 2026, customer: 77}}"))
	s.MustApply(manifest("Execution", `stamped, annotations: {datapipelines.dev/requested-by: '{"user": "admin", "key": "`+id+`"}'}`,
		"{pipeline: {id: shop/purchases}, parameters: {year: 2026}}"))
	s.Eventually(func() string { return s.admin.must("GET /executions/given").text("error.code") }).Should(Equal(fromCaller))
	s.Eventually(func() string { return s.admin.must("GET /executions/stamped").text("phase") }).Should(Equal("ABORTED"))
	s.Expect(s.admin.call("PUT /schedules/nightly", `{"pipeline": {"id": "shop/purchases"}, "cron": "0 2 * * *", "parameters": {"year": 2026, "customer": 77}}`)).
		To(refused(400, fromCaller))
}

func TestAChildTakesItsParameterFromItsParentsCaller(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	const child = `{"id": "child", "type": "PIPELINE", "pipeline": {"id": "shop/purchases", "version": 1}, "output": {"target": "caller"}, "parameters": `
	s.Expect(s.admin.call("POST /pipelines", `{"id": "test/forger", "definition": {"nodes": [`+child+`{"year": 2026, "customer": 77}}]}}`)).
		To(refused(400, "pipeline.validation.from_caller_invalid"))

	// The check's value stands in for the caller at release, in the child too.
	s.release("parent", `parameters: {whose: {type: BIGINTEGER, fromCaller: {attribute: customer_id}}}, nodes: [`+child+`{"year": 2026}}],
		checks: [{id: two, source: tempdb, sql: SELECT * FROM result, parameters: {whose: 42}, expected: {rowCount: 2}}]`)
	s.publish("parent", "")
	s.Expect(s.customer("77").rows("GET //api/test/v1/parent")).To(Equal(rowsOf77))
	s.Expect(s.customer("42").rows("GET //api/test/v1/parent")).To(Equal(rowsOf42))
	s.Eventually(s.recorded).WithArguments(`SELECT count(*) FROM runs WHERE workspace = :ws AND kind = 'child' AND requested_by LIKE '%customer%'`).Should(ConsistOf("2"))
}

// claimants signs each user in with OIDC. The groups north and south are viewers.
func (s *site) claimants(users ...*mockoidc.MockUser) (viewers []caller) {
	s.t.Helper()
	provider, err := mockoidc.Run()
	s.Expect(err).NotTo(HaveOccurred())
	defer provider.Shutdown() //nolint:errcheck // All have signed in.
	r := s.replica("--oidc-issuer="+provider.Issuer(), "--oidc-client-id="+provider.ClientID, "--oidc-scopes=email,groups,profile", "DP_OIDC_CLIENT_SECRET="+provider.ClientSecret)
	s.Expect(s.Create(s.t.Context(), &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: "viewers"}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "datapipelines-viewer"},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.GroupKind, Name: "oidc:north"}, {Kind: rbacv1.GroupKind, Name: "oidc:south"}},
	})).To(Succeed())
	for _, user := range users {
		provider.QueueUser(user)
		jar, _ := cookiejar.New(nil)
		response, err := (&http.Client{Jar: jar}).Get(r.url + "/login")
		s.Expect(err).NotTo(HaveOccurred())
		s.Expect(response.Body.Close()).To(Succeed())
		for _, cookie := range response.Cookies() {
			if cookie.Name == "dp_session" {
				viewers = append(viewers, s.admin.with("Authorization", "Bearer "+cookie.Value).with("DP-Workspace", s.Namespace))
			}
		}
	}
	return viewers
}

func TestAPersonsClaimFillsAParameterAndNoOtherClaimIsStamped(t *testing.T) {
	t.Parallel()
	s := newEmptySite(t)
	s.release("mine", `parameters: {regions: {type: STRING, list: true, fromCaller: {claim: groups}}},
		nodes: [{id: mine, type: DQL, source: tempdb, sql: "SELECT region FROM (VALUES ('north'), ('south'), ('west')) AS t (region) WHERE region IN (:regions) ORDER BY 1"}]`)

	viewer := s.claimants(&mockoidc.MockUser{Subject: "1", Email: "viewer@example.com", EmailVerified: true, Phone: "555-0100", Groups: []string{"north", "west"}})[0]
	s.Eventually(func() string { return viewer.call("POST /pipelines/test.mine/run", "{}").text("result.rows") }).Should(Equal(`[["north"],["west"]]`))
	stamp, err := s.Kubectl("", "get", "executions", "-o", `jsonpath={.items[0].metadata.annotations.datapipelines\.dev/requested-by}`)
	s.Expect(parse(stamp).text("claims"), err).To(Equal(`{"groups":["north","west"]}`))

	// An attribute is no claim.
	program, _ := s.key("program", `"kind": "api", "attributes": {"groups": "south"}`)
	s.Expect(program.call("POST /pipelines/test.mine/run", "{}")).To(refused(403, lacksCallers))
}

func TestAChildIsSeenOnlyByThoseWhoMaySeeItsRoot(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.release("middle", `parameters: {id: {type: INTEGER}},
		nodes: [{id: child, type: PIPELINE, pipeline: {id: sales/by_id, version: 1}, parameters: {least: "${id}"}, output: {target: caller}}]`)
	s.release("root", `parameters: {whose: {type: INTEGER, fromCaller: {attribute: customer_id}}},
		nodes: [{id: child, type: PIPELINE, pipeline: {id: test/middle, version: 1}, parameters: {id: "${whose}"}, output: {target: caller}}]`)
	s.publish("root", "")
	s.customer("4242").must("GET //api/test/v1/root")
	s.admin.must("POST /pipelines/test.middle/run", `{"parameters": {"id": 1}}`)
	viewer, author := s.person("viewer"), s.person("author")

	const children = "GET /executions?kind=child"
	s.Expect(viewer.must(children).text("items.*.pipeline.id")).To(Equal(`["sales/by_id"]`))
	all := author.must(children).at("items")
	for _, child := range []tree{all.at("1"), all.at("2")} {
		s.Expect(child.text("parameters")).To(ContainSubstring("4242"))
		s.Expect(viewer.must(children + "&requested_by=" + child.text("requested_by")).text("items")).To(Equal("[]"))
		for _, route := range []string{"GET /executions/%s", "GET /executions/%s/events", "GET /executions/%s/result", "DELETE /executions/%s"} {
			s.Expect(viewer.call(fmt.Sprintf(route, child.text("id")))).To(refused(403, "auth.permission.denied"))
		}
	}

	// As an earlier release stores them.
	s.recorded("UPDATE runs SET root_kind = NULL WHERE workspace = :ws")
	s.Expect(viewer.must(children).text("items")).To(Equal("[]"))
	s.Expect(viewer.call("GET /executions/" + all.text("1.id"))).To(refused(403, "auth.permission.denied"))
	s.admin.must("GET /executions/" + all.text("1.id"))
}

func TestAViewerSeesAnothersChildWithoutItsParameters(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.release("parent", `parameters: {whose: {type: INTEGER, fromCaller: {attribute: customer_id}}},
		nodes: [{id: child, type: PIPELINE, pipeline: {id: sales/by_id, version: 1}, parameters: {least: "${whose}"}, output: {target: caller}}]`)
	program, _ := s.key("program", `"kind": "api", "attributes": {"customer_id": "987654321"}`)
	parent := program.must("POST /pipelines/test.parent/run", "{}").at("execution")
	child := "GET /executions/" + parent.text("nodes.0.child")
	viewer, author := s.person("viewer"), s.person("author")
	agent, _ := s.key("agent", `"kind": "mcp", "role": "author"`)

	for _, route := range []string{"GET /executions?kind=child", child, child + "/events"} {
		s.Expect(viewer.must(route).Body).To(And(ContainSubstring("sales/by_id"), Not(ContainSubstring("987654321"))), route)
		s.Expect(author.must(route).Body).To(ContainSubstring("987654321"), route)
		s.Expect(program.must(route).Body).To(ContainSubstring("987654321"), route)
	}
	for _, route := range []string{"", "/events"} {
		s.Expect(viewer.must("GET /executions/" + parent.text("id") + route).Body).NotTo(ContainSubstring("987654321"))
	}
	s.Expect(viewer.call(child + "/result")).To(refused(403, "auth.permission.denied"))
	s.Expect(agent.tool("executions_list", `{"kind": "child"}`).text("items")).To(Equal("[]"))
	s.Expect(agent.tool("executions_get", fmt.Sprintf(`{"id": %q}`, parent.text("nodes.0.child"))).Code).To(Equal("auth.permission.denied"))
}
